"""A compiled program: NumPy in, NumPy out."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute

from ..dialects.core.elements import Array, Kind, dtype_of, element_for, kind_of
from ..dialects.core.errors import Error
from ..dialects.core.functions import entry_function
from ..dialects.core.tensors import (
    Shape,
    dims_agree,
    dims_if_ranked,
    element_of,
    is_static,
    is_tensor,
    shape_of,
    tensor_type,
)
from ..runtime.probes import probing
from .engines import Executable, build, check_engine
from .progress import activity
from .specialize import arguments_that_give_sizes, as_callable, specialize

_CACHED_SPECIALIZATIONS = 64


class Program:
    """Call it with an array for each argument.

    It is specialised for each set of shapes and, on the loop engines, of values that give sizes.
    """

    def __init__(self, module: ModuleOp, entry: str | None = None, engine: str = "auto") -> None:
        check_engine(engine)
        self._entry, self._engine = as_callable(entry_function(module, entry)), engine
        self._executable_for = lru_cache(_CACHED_SPECIALIZATIONS)(self._build)
        for type in (*self.argument_types, *self._entry.function_type.outputs):
            if not (is_tensor(type) or is_static(type)):
                raise Error(f"an entry function takes and returns tensors, not {type}", self._entry)
        self._expected = [(dims_if_ranked(t), dtype_of(element_of(t))) for t in self.argument_types]
        if all(map(is_static, self.argument_types)):
            self._executable_for(tuple(map(shape_of, self.argument_types)), ())

    @property
    def argument_types(self) -> tuple[Attribute, ...]:
        return self._entry.function_type.inputs.data

    def __call__(self, *arguments: ArrayLike) -> Any:
        """One array if the function has one result, and otherwise a tuple."""
        results = self.run(*arguments)
        return results[0] if len(results) == 1 else tuple(results)

    def run(self, *arguments: ArrayLike) -> list[Array]:
        """The results as a list, however many there are."""
        if len(arguments) != len(self._expected):
            name, count = self._entry.sym_name.data, len(self._expected)
            raise Error(f"@{name} takes {count} arguments, but got {len(arguments)}", self._entry)
        arrays = [self._checked(i, argument) for i, argument in enumerate(arguments)]
        try:
            shapes, fixed = tuple(array.shape for array in arrays), ()
            while isinstance(found := self._executable_for(shapes, fixed), list):
                fixed += tuple((i, arrays[i].tobytes()) for i in found)
            with probing():
                return found(arrays)
        except MemoryError:
            raise Error("the run ran out of memory", self._entry) from None

    def _build(
        self, shapes: tuple[Shape, ...], fixed: tuple[tuple[int, bytes], ...]
    ) -> Executable | list[int]:
        """An executable, or the positions of further arguments whose values must be fixed first."""
        values = {i: np.frombuffer(x, self._expected[i][1]).reshape(shapes[i]) for i, x in fixed}
        function = specialize(self._entry, shapes, values)
        if self._engine != "tensor" and (positions := arguments_that_give_sizes(function)):
            return positions
        with activity(f"compiling for the {self._engine} engine"):
            return build(function, self._engine)

    def _checked(self, position: int, argument: ArrayLike) -> Array:
        dims, dtype = self._expected[position]
        try:
            array = np.asarray(argument)
            if not hasattr(argument, "dtype"):  # Python numbers take the argument's type.
                array = _from_python(array, dtype)
            if not array.dtype.isnative:
                array = array.astype(array.dtype.newbyteorder("="))
            if array.dtype == dtype and dims_agree(dims, array.shape):
                return array
            actual = tensor_type(array.shape, element_for(array.dtype))
        except (ValueError, TypeError, Error):
            actual = f"a value that is no array of numbers: {repr(argument)[:60]}"
        expected = self.argument_types[position]
        raise Error(f"argument {position} must be {expected}, but is {actual}", self._entry)


def _from_python(array: Array, dtype: np.dtype[Any]) -> Array:
    """Floats may round, but nothing else may change its value."""
    if array.dtype.kind not in "biufc" or (array.dtype.kind == "c" and dtype.kind != "c"):
        return array
    with np.errstate(all="ignore"):
        converted = array.astype(dtype)
    is_inexact = kind_of(element_for(dtype)) in Kind.INEXACT
    return (
        converted if is_inexact or np.array_equal(converted.astype(array.dtype), array) else array
    )
