"""The routines that draw random numbers."""

from ....dialects import loop
from ....dialects.core.elements import Array, dtype_of
from ....dialects.core.tensors import element_of, shape_of
from ...random_bits import generate, sample
from ..routines import routine


@routine("rng_bit_generator")
def rng_bit_generator(op: loop.LibraryOp, state: Array) -> list[Array]:
    algorithm, output = op.option("algorithm"), op.outputs[1]
    return generate(algorithm, state, shape_of(output), dtype_of(element_of(output)))


@routine("rng")
def rng(op: loop.LibraryOp, a: Array, b: Array) -> list[Array]:
    return [sample(op.option("distribution"), a, b, shape_of(op.outputs[0]))]
