"""`.npz` archives of arguments (`in0`, `in1`, ...) and results (`out0`, `out1`, ...).

NumPy's format cannot name the types of `ml_dtypes`, so such an array is stored as its bits, under
a key like `in0:bfloat16`.
"""

import math
import re
import zipfile
import zlib
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from ..dialects.core.elements import Array
from ..dialects.core.errors import Error
from ..dialects.text.files import replacing
from ..runtime.memory import require_memory


def read_archive(path: str, prefix: str = "in") -> list[Array]:
    found: dict[int, Array] = {}
    try:
        with zipfile.ZipFile(path) as archive:
            keys = [name.removesuffix(".npy") for name in archive.namelist()]
            for name, key in zip(archive.namelist(), keys, strict=True):
                if match := re.fullmatch(rf"{prefix}(\d{{1,9}})(?::(\w+))?", key):
                    with archive.open(name) as member:
                        found[int(match[1])] = _typed(_read_array(member), match[2])
    except OSError as failure:
        raise Error(f"cannot read {path}: {failure.strerror or failure}") from None
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError) as failure:
        raise Error(f"{path} is not an .npz archive of numbers: {failure}") from None
    if sorted(found) != list(range(len(found))) or (keys and not found and "out0" not in str(keys)):
        raise Error(
            f"{path} must have the keys {prefix}0, {prefix}1, ..., but has {', '.join(keys)}"
        )
    return [found[i] for i in range(len(found))]


def _read_array(member: IO[bytes]) -> Array:
    version = np.lib.format.read_magic(member)
    header = (
        np.lib.format.read_array_header_1_0
        if version == (1, 0)
        else np.lib.format.read_array_header_2_0
    )
    shape, _, dtype = header(member)
    require_memory(math.prod(shape) * dtype.itemsize, None)
    member.seek(0)
    return np.lib.format.read_array(member, allow_pickle=False)


def _typed(bits: Array, type_name: str | None) -> Array:
    if type_name is None:
        return bits
    import ml_dtypes  # It takes most of a second.

    type: Any = getattr(ml_dtypes, type_name, None)
    if not _is_stored_as_bits(type) or np.dtype(type).itemsize != bits.itemsize:
        raise ValueError(f"{bits.dtype} does not hold the bits of '{type_name}'")
    return bits.view(type)


def _is_stored_as_bits(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, np.generic) and kind.__module__ != "numpy"


def write_archive(path: str, arrays: Sequence[Array], prefix: str = "out") -> None:
    entries: dict[str, Array] = {}
    for i, array in enumerate(arrays):
        if _is_stored_as_bits(array.dtype.type):
            entries[f"{prefix}{i}:{array.dtype.name}"] = array.view(f"u{array.itemsize}")
        else:
            entries[f"{prefix}{i}"] = array
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **entries)
