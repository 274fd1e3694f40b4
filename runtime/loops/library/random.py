"""The routines that draw random numbers."""

from ....dialects import loop
from ....dialects.core.elements import Array, dtype_of
from ....dialects.core.properties import one_of
from ....dialects.core.tensors import element_of, shape_of
from ...random_bits import generate, sample
from ..routines import option, routine


@routine("rng_bit_generator")
def rng_bit_generator(op: loop.LibraryOp, state: Array) -> list[Array]:
    algorithm = option(op, "algorithm", one_of("DEFAULT", "THREE_FRY", "PHILOX"))
    output = op.outputs[1]
    return generate(algorithm, state, shape_of(output), dtype_of(element_of(output)))


@routine("rng")
def rng(op: loop.LibraryOp, a: Array, b: Array) -> list[Array]:
    distribution = option(op, "distribution", one_of("UNIFORM", "NORMAL"))
    return [sample(distribution, a, b, shape_of(op.outputs[0]))]
