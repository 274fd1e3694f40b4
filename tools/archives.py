"""`.npy` files, and `.npz` archives of arguments (`in0`, ...) and results (`out0`, ...).

NumPy's format cannot name the types of `ml_dtypes`, so such an array is stored as its bits, under
a key like `in0:bfloat16`.
"""

import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from ..dialects.core.elements import Array
from ..dialects.core.errors import Error, counted
from ..dialects.text.files import replacing
from ..runtime.memory import require_memory

_ARGUMENT_KEY = re.compile(r"in(?P<position>\d{1,9})(?::(?P<type>\w+))?")


def is_npy(path: str) -> bool:
    return path.lower().endswith(".npy")


def read_array(path: str) -> Array:
    with _reading(path, "a .npy file"), open(path, "rb") as file:
        return _typed(_read_npy(file), None)


def read_archive(path: str) -> list[Array]:
    """The arguments in it. It may hold results too."""
    if is_npy(path) and not zipfile.is_zipfile(path):
        raise Error(f"{path} is not an .npz archive; a .npy file goes after --input")
    found: dict[int, Array] = {}
    with _reading(path, "an .npz archive"), zipfile.ZipFile(path) as archive:
        members = {name.removesuffix(".npy"): name for name in archive.namelist()}
        for key, name in members.items():
            if match := _ARGUMENT_KEY.fullmatch(key):
                if (position := int(match["position"])) in found:
                    raise Error(f"{path} has two keys for argument {position}")
                with archive.open(name) as member:
                    found[position] = _typed(_read_npy(member), match["type"])
    has_other_keys_alone = not found and not all(key.startswith("out") for key in members)
    if has_other_keys_alone or sorted(found) != list(range(len(found))):
        raise Error(f"{path} must have the keys in0, in1, ..., but has {', '.join(members)}")
    return [found[i] for i in range(len(found))]


@contextmanager
def _reading(path: str, form: str) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise Error(f"cannot read {path}: {failure.strerror or failure}") from None
    except Error:
        raise
    except Exception as failure:  # Each decompressor, and NumPy's header, fails in its own way.
        reason = str(failure) or "it is cut off or damaged"
        raise Error(f"{path} is not {form} of numbers: {reason}") from None


def _read_npy(file: IO[bytes]) -> Array:
    """Its header comes first, since a few bytes of it could claim all the memory."""
    npy = np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    require_memory(math.prod(shape) * dtype.itemsize, None)
    file.seek(0)
    array = npy.read_array(file, allow_pickle=False)
    if file.read(1):  # An archive compares its checksum only at the end.
        raise ValueError("it has more data than its header says")
    return array


def _typed(bits: Array, type_name: str | None) -> Array:
    if type_name is None:
        if bits.dtype.kind == "V":
            raise ValueError(
                "it has raw bytes, as NumPy saves bfloat16 and the like; "
                "put them in an archive under a key that names their type, as in0:bfloat16 does"
            )
        return bits
    import ml_dtypes  # It takes most of a second.

    type: Any = getattr(ml_dtypes, type_name, None)
    if not _is_stored_as_bits(type) or np.dtype(type).itemsize != bits.itemsize:
        raise ValueError(f"{bits.dtype} does not hold the bits of '{type_name}'")
    return bits.astype(bits.dtype.newbyteorder("="), copy=False).view(type)


def _is_stored_as_bits(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, np.generic) and kind.__module__ != "numpy"


def write_results(path: str, arrays: Sequence[Array]) -> None:
    entries: dict[str, Array] = {}
    for i, array in enumerate(arrays):
        if _is_stored_as_bits(array.dtype.type):
            entries[f"out{i}:{array.dtype.name}"] = array.view(f"u{array.itemsize}")
        else:
            entries[f"out{i}"] = array
    if is_npy(path) and len(arrays) != 1:
        results = counted(len(arrays), "result")
        raise Error(f"{path} can hold one array, but there are {results}; name an .npz archive")
    if is_npy(path) and "out0" not in entries:
        raise Error(f"{path} cannot name the type {arrays[0].dtype}; name an .npz archive")
    with replacing(path) as file:
        if is_npy(path):
            np.save(file, arrays[0], allow_pickle=False)
        else:
            np.savez(file, allow_pickle=False, **entries)
