"""The routines that `loop.library` calls. Every loop engine shares them."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from xdsl.ir import Operation

from ...dialects import loop
from ...dialects.core.elements import Array, dtype_of
from ...dialects.core.errors import op_error, suggestion
from ...dialects.core.tensors import element_of, shape_of
from ...dialects.mhlo import lapack_targets
from .. import random_bits, sorting
from ..targets import TARGETS, WITHOUT_EFFECTS, is_lower
from . import shortcuts

Routine: TypeAlias = Callable[..., Sequence[Array]]
"""`(op, *inputs) -> outputs`"""


def _rng_bit_generator(op: loop.LibraryOp, state: Array) -> list[Array]:
    shape, dtype = shape_of(op.outputs[1]), dtype_of(element_of(op.outputs[1]))
    return random_bits.generate(op.option("algorithm"), state, shape, dtype)


def _rng(op: loop.LibraryOp, a: Array, b: Array) -> list[Array]:
    return [random_bits.sample(op.option("distribution"), a, b, shape_of(op.outputs[0]))]


def _sort(op: loop.LibraryOp, *inputs: Array) -> list[Array]:
    """The inputs are a key for each entry of `descending`, and then the buffers to reorder."""
    axis = op.option("dimension")
    orders = zip(op.option("descending"), op.option("total_order"), strict=True)
    keys = [
        sorting.ascending_key(inputs[i], descending=descending, total_order=total_order)
        for i, (descending, total_order) in enumerate(orders)
    ]
    return sorting.reordered(inputs[len(keys) :], sorting.sorting_order(keys, axis), axis)


_ROUTINES: dict[str, Routine] = {
    "cholesky": lambda op, a: [shortcuts.cholesky(a, lower=op.option("lower"))],
    "fft": lambda op, x: [shortcuts.fft(x, op.option("type"), op.option("length"))],
    "rng": _rng,
    "rng_bit_generator": _rng_bit_generator,
    "sort": _sort,
    "top_k": lambda op, x: shortcuts.top_k(x, op.option("k"), largest=op.option("largest")),
    **dict.fromkeys(
        lapack_targets("potrf"), lambda op, a: shortcuts.potrf(a, lower=is_lower(op.attributes))
    ),
}


def routine_for(op: loop.LibraryOp) -> Routine:
    """Each target of a custom call is a routine too."""
    name = op.routine.data
    if name not in _ROUTINES and (target := TARGETS.get(name)):
        return lambda op, *inputs: target(op, op.attributes, *inputs)
    if name not in _ROUTINES:
        hint = suggestion(name, [*TARGETS, *_ROUTINES])
        raise op_error(op, f"calls the unknown routine '{name}'{hint}")
    return _ROUTINES[name]


def gives_new_arrays(op: loop.LibraryOp) -> bool:
    """Whether its results certainly share no memory with its inputs or with each other."""
    return op.routine.data in _ROUTINES and op.routine.data != "rng_bit_generator"


def is_repeatable(function: Operation) -> bool:
    """Whether nothing outside could tell that a run was abandoned and started again."""
    names = {op.routine.data for op in function.walk() if isinstance(op, loop.LibraryOp)}
    return "rng" not in names and names <= {*_ROUTINES, *WITHOUT_EFFECTS}
