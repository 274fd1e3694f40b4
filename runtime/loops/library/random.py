"""The routines that draw random numbers."""

from xdsl.dialects.builtin import StringAttr

from ....dialects import loop
from ....dialects.elements import Array, dtype_of
from ....dialects.tensors import element_of, shape_of
from ...random_bits import generate, sample
from ..routines import routine


def _option(op: loop.LibraryOp, key: str) -> str:
    if not isinstance(attr := op.attributes[key], StringAttr):
        raise TypeError(f"'{key}' must be a string, but is {attr}")
    return attr.data


@routine("rng_bit_generator")
def rng_bit_generator(op: loop.LibraryOp, state: Array) -> list[Array]:
    output = op.outputs[1]
    return generate(_option(op, "algorithm"), state, shape_of(output), dtype_of(element_of(output)))


@routine("rng")
def rng(op: loop.LibraryOp, a: Array, b: Array) -> list[Array]:
    return [sample(_option(op, "distribution"), a, b, shape_of(op.outputs[0]))]
