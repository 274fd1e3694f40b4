"""A compiled program: NumPy in, NumPy out."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute

from ..dialects.core.elements import Array
from ..dialects.core.errors import Error
from ..dialects.core.forks import delaying_forks
from ..dialects.core.functions import module_of
from ..dialects.core.garbage import collecting_rarely
from ..dialects.core.tensors import Shape, is_static, is_tensor, shape_of
from ..dialects.entry import entry_function
from ..rewrites.hlo.building.constraints import guard_dynamic_ops
from ..runtime import cache as disk
from ..runtime.probes import probing
from . import saved
from .arguments import Signature
from .engines import WATCHING, build, may_compile
from .progress import activity
from .running import run_passes
from .specialize import as_callable, legalize_or_ask, signature_types, specialize
from .tiers import Executable

_CACHED_SPECIALIZATIONS = 64

_Shapes: TypeAlias = tuple[Shape, ...] | None
"""Of the arguments, unless their types give them."""
_Known: TypeAlias = tuple[tuple[int, bytes], ...]
"""Some arguments' positions and values, as bytes so that they can be hashed."""


class _NeedsValues(NamedTuple):
    """In place of an executable: the arguments whose values must be known to build one."""

    positions: list[int]


class Unread(NamedTuple):
    """A program's text, which need not be read if the cache has its code."""

    text: str
    allow_unregistered: bool
    parse: Callable[..., ModuleOp]


class _Source(NamedTuple):
    entry: FuncOp
    is_ours: bool
    """Whether it needs none of the user's Python."""


def _source(module: ModuleOp, name: str | None) -> _Source:
    entry = as_callable(entry_function(module, name))
    is_ours = not saved.depends_on_loaded_code(module_of(entry))
    run_passes(module_of(entry), "xhlo-decompose,mhlo-drop-gradient-marks", verifies=False)
    for type in signature_types(entry):
        if not (is_tensor(type) or is_static(type)):
            raise Error(f"an entry function takes and returns tensors, not {type}", entry)
    guard_dynamic_ops(module_of(entry))
    return _Source(entry, is_ours)


class Program:
    """What `xhlo.compile` gives. Call it with an array for each argument.

    It is specialised for each set of shapes and, on the loop engines, of values that give sizes.
    """

    @delaying_forks()
    @collecting_rarely()
    def __init__(self, module: ModuleOp | Unread, entry: str | None, engine: str, /) -> None:
        self._engine, uses_cache = engine, may_compile(engine) and disk.is_enabled()
        self._identity: object = None
        """What the cache knows the program by, unless it is not to be used."""
        if isinstance(module, Unread):
            text, allowed, parse = module
            self._source = cache(lambda: _source(parse(allow_unregistered=allowed), entry))
            self._identity = uses_cache and (saved.digest_of_text(text), allowed, entry)
        else:
            source = _source(module, entry)
            self._source, uses_cache = lambda: source, uses_cache and source.is_ours
            self._identity = uses_cache and saved.digest_of_module(module_of(source.entry))
        self._built = lru_cache(_CACHED_SPECIALIZATIONS)(self._recall_or_build)
        self._static: Executable | _NeedsValues | None = self._recall(None, ())
        """If the types give the shapes, so that the first call is as fast as any."""
        self._signature = Signature(self._static.declaration if self._static else self._entry)
        if not self._static and all(map(is_static, self.argument_types)):
            self._static = self._build(None, ())

    @property
    def _entry(self) -> FuncOp:
        return self._source().entry

    @property
    def argument_types(self) -> tuple[Attribute, ...]:
        return self._signature.types

    def __call__(self, *arguments: ArrayLike) -> Any:
        """One array if the function has one result, and otherwise a tuple."""
        results = self.run(*arguments)
        return results[0] if len(results) == 1 else tuple(results)

    def run(self, *arguments: ArrayLike) -> list[Array]:
        """The results as a list, however many there are."""
        arrays = self._arrays(arguments)
        try:
            executable = self._executable_for(arrays)
            with probing():
                return executable(arrays)
        except MemoryError:
            raise Error("the run ran out of memory", self._entry) from None

    def __repr__(self) -> str:
        return f"<Program @{self._entry.sym_name.data} : {self._entry.function_type}>"

    def _arrays(self, arguments: Sequence[ArrayLike]) -> list[Array]:
        with suppress(Error):
            return self._signature.arrays(arguments)
        return Signature(self._entry).arrays(arguments)  # One from the cache has no location.

    def _executable_for(self, arrays: list[Array]) -> Executable:
        """Knowing some values may show that others are needed too."""
        shapes, known = None if self._static else tuple(array.shape for array in arrays), ()
        built = self._static or self._built(shapes, known)
        while isinstance(built, _NeedsValues):
            known += tuple((i, arrays[i].tobytes()) for i in built.positions)
            built = self._built(shapes, known)
        return built

    @delaying_forks()
    @collecting_rarely()
    def _recall_or_build(self, shapes: _Shapes, known: _Known) -> Executable | _NeedsValues:
        return self._recall(shapes, known) or self._build(shapes, known)

    def _recall(self, shapes: _Shapes, known: _Known) -> saved.Recalled | None:
        if not self._identity:
            return None

        def rebuild() -> Executable:
            built = self._build(shapes, known)
            assert not isinstance(built, _NeedsValues)
            return built

        return saved.recall((self._identity, shapes, known), rebuild)

    @delaying_forks()
    def _build(self, shapes: _Shapes, known: _Known) -> Executable | _NeedsValues:
        entry, is_ours = self._source()
        keep = partial(saved.save, (self._identity, shapes, known), entry)
        dtypes, shapes = self._signature.dtypes, shapes or tuple(map(shape_of, entry.args))
        values = {i: np.frombuffer(data, dtypes[i]).reshape(shapes[i]) for i, data in known}
        function = specialize(entry, shapes, values)
        if self._engine not in ("tensor", WATCHING) and (positions := legalize_or_ask(function)):
            return _NeedsValues(positions)
        with activity(f"compiling for the {self._engine} engine"):
            return build(function, self._engine, keep if self._identity and is_ours else None)
