"""Keeps whole programs in the cache, under names that cover all that could change them."""

import hashlib
import itertools
import os
import struct
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Data, ParametrizedAttribute, Region, SSAValue

from .. import __version__
from ..analysis.machine import host
from ..dialects import mhlo
from ..dialects.core.elements import Array
from ..dialects.core.errors import Error
from ..rewrites.framework.meanings import loaded_subjects
from ..runtime import cache as disk
from ..runtime.profiling import is_profiling
from .tiers import Executable

if TYPE_CHECKING:
    from ..runtime.loops.native.outlining import Outlined

_LIBRARIES = "xdsl", "numpy", "ml_dtypes", "llvmlite", "jaxlib"
_LONGEST_PIECE = 1 << 20


class Recalled:
    """Saved code has no locations, so a profile or an error needs the program built again."""

    def __init__(
        self, code: Executable, declaration: FuncOp, rebuild: Callable[[], Executable]
    ) -> None:
        self._code, self.declaration, self._rebuilt = code, declaration, cache(rebuild)

    def __call__(self, arguments: Sequence[Array]) -> list[Array]:
        if not is_profiling():
            with suppress(Error):
                return self._code(arguments)
        return self._rebuilt()(arguments)


def recall(identity: object, rebuild: Callable[[], Executable]) -> Recalled | None:
    if (data := disk.read(_name_for(identity))) is None:
        return None
    from ..runtime.loops.native.engine import NativeExecutable
    from ..runtime.loops.native.saving import from_bytes

    with suppress(Error):  # Compiling will say what is wrong, and where.
        if saved := from_bytes(data):
            return Recalled(NativeExecutable(saved[0]), saved[1], rebuild)
    return None


def save(identity: object, entry: FuncOp, outlined: "Outlined") -> None:
    from ..runtime.loops.native.saving import to_bytes

    declaration = FuncOp(entry.sym_name.data, entry.function_type, Region(), "private")
    declaration.attributes |= entry.attributes
    disk.write(_name_for(identity), *to_bytes(outlined, declaration))


def _name_for(identity: object) -> str:
    loaded = sorted(map(str, loaded_subjects()))
    return disk.name_for("program", repr((identity, loaded, host(), _installation())))


@cache
def _installation() -> str:
    """As for Python's own caches, a file counts as changed if its time or size has."""
    origins = (spec.origin for spec in map(find_spec, _LIBRARIES) if spec and spec.origin)
    states: list[object] = [sys.version, __version__]
    with suppress(OSError):  # A package may be in an archive.
        for file in itertools.chain(origins, _sources(str(Path(__file__).parents[1]))):
            status = os.stat(file)
            states.append((file, status.st_mtime_ns, status.st_size))
    return digest_of_text(repr(states))


def _sources(package: str) -> Iterator[str]:
    for entry in sorted(os.scandir(package), key=lambda entry: entry.name):
        if entry.name.endswith(".py"):
            yield entry.path
        elif entry.is_dir() and os.path.exists(os.path.join(entry.path, "__init__.py")):
            yield from _sources(entry.path)


def depends_on_loaded_code(module: ModuleOp) -> bool:
    """No name could cover all that a user's Python depends on."""
    subjects = {type(op) for op in module.walk()}
    if any(not kind.__module__.startswith(("xdsl.", "xhlo.")) for kind in subjects):
        return True
    targets = (op.call_target_name for op in module.walk() if isinstance(op, mhlo.CustomCallOp))
    return bool(loaded := loaded_subjects()) and not loaded.isdisjoint([*subjects, *targets])


def digest_of_text(text: str) -> str:
    digest = hashlib.sha256()
    for start in range(0, len(text), _LONGEST_PIECE):  # A model's text is too large to copy.
        digest.update(text[start : start + _LONGEST_PIECE].encode(errors="surrogatepass"))
    return digest.hexdigest()


def digest_of_module(module: ModuleOp) -> str:
    """Of all but its locations. Printing would take much longer, and spell out every weight."""
    numbers: dict[SSAValue | Block, int] = {}
    known: dict[int, str] = {}

    def number(x: SSAValue | Block) -> int:
        return numbers.setdefault(x, len(numbers))

    def spell(x: object) -> object:
        match x:
            case ParametrizedAttribute() | Data():
                if id(x) not in known:
                    parts = x.data if isinstance(x, Data) else x.parameters
                    known[id(x)] = digest_of_text(repr((type(x), spell(parts))))
                return known[id(x)]
            case Mapping():
                return {key: spell(value) for key, value in x.items()}
            case tuple() | list():
                return list(map(spell, x))
            case frozenset():
                return sorted(map(repr, x))
            case bytes():
                return hashlib.sha256(x).digest()
        return struct.pack("d", x) if isinstance(x, float) else x

    digest = hashlib.sha256()
    for op in module.walk():
        blocks = [[(number(x), spell(x.arg_types)) for x in region.blocks] for region in op.regions]
        arguments = (x for region in op.regions for block in region.blocks for x in block.args)
        values = list(map(number, (*op.operands, *op.results, *arguments, *op.successors)))
        held = spell((op.result_types, op.properties, op.attributes))
        digest.update(
            repr((op.name, op.parent and number(op.parent), values, blocks, held)).encode()
        )
    return digest.hexdigest()
