"""A compiled program: NumPy in, NumPy out."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute

from ..dialects.core.elements import Array
from ..dialects.core.errors import Error
from ..dialects.core.forks import delaying_forks
from ..dialects.core.functions import module_of
from ..dialects.core.tensors import Shape, is_static, is_tensor, shape_of
from ..dialects.entry import entry_function
from ..rewrites.hlo.building.constraints import guard_dynamic_ops
from ..runtime.probes import probing
from .arguments import Signature
from .engines import WATCHING, Executable, build
from .progress import activity
from .running import run_passes
from .specialize import as_callable, legalize_or_ask, signature_types, specialize

_CACHED_SPECIALIZATIONS = 64


class _NeedsValues(NamedTuple):
    """In place of an executable: the arguments whose values must be known to build one."""

    positions: list[int]


class Program:
    """What `xhlo.compile` gives. Call it with an array for each argument.

    It is specialised for each set of shapes and, on the loop engines, of values that give sizes.
    """

    @delaying_forks()
    def __init__(self, module: ModuleOp, entry: str | None, engine: str, /) -> None:
        self._entry, self._engine = as_callable(entry_function(module, entry)), engine
        run_passes(
            module_of(self._entry), "xhlo-decompose,mhlo-drop-gradient-marks", verifies=False
        )
        for type in signature_types(self._entry):
            if not (is_tensor(type) or is_static(type)):
                raise Error(f"an entry function takes and returns tensors, not {type}", self._entry)
        guard_dynamic_ops(module_of(self._entry))
        self._signature = Signature(self._entry)
        self._built = lru_cache(_CACHED_SPECIALIZATIONS)(self._build)
        if all(map(is_static, self.argument_types)):  # So that the first call is as fast as any.
            self._built(tuple(map(shape_of, self.argument_types)), ())

    @property
    def argument_types(self) -> tuple[Attribute, ...]:
        return self._signature.types

    def __call__(self, *arguments: ArrayLike) -> Any:
        """One array if the function has one result, and otherwise a tuple."""
        results = self.run(*arguments)
        return results[0] if len(results) == 1 else tuple(results)

    def run(self, *arguments: ArrayLike) -> list[Array]:
        """The results as a list, however many there are."""
        arrays = self._signature.arrays(arguments)
        try:
            executable = self._executable_for(arrays)
            with probing():
                return executable(arrays)
        except MemoryError:
            raise Error("the run ran out of memory", self._entry) from None

    def __repr__(self) -> str:
        return f"<Program @{self._entry.sym_name.data} : {self._entry.function_type}>"

    def _executable_for(self, arrays: list[Array]) -> Executable:
        """Knowing some values may show that others are needed too."""
        shapes, known = tuple(array.shape for array in arrays), ()
        while isinstance(built := self._built(shapes, known), _NeedsValues):
            known += tuple((i, arrays[i].tobytes()) for i in built.positions)
        return built

    @delaying_forks()
    def _build(
        self, shapes: tuple[Shape, ...], known: tuple[tuple[int, bytes], ...]
    ) -> Executable | _NeedsValues:
        """`known` has some arguments' positions and values, as bytes so that they can be hashed."""
        dtypes = self._signature.dtypes
        values = {i: np.frombuffer(data, dtypes[i]).reshape(shapes[i]) for i, data in known}
        function = specialize(self._entry, shapes, values)
        if self._engine not in ("tensor", WATCHING) and (positions := legalize_or_ask(function)):
            return _NeedsValues(positions)
        with activity(f"compiling for the {self._engine} engine"):
            return build(function, self._engine)
