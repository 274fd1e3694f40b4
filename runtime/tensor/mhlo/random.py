"""Meanings of the random ops."""

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ....dialects.core.tensors import shape_of
from ...memory import require_array_fits
from ...random_bits import generate, sample
from ..table import meaning, result_dtype


@meaning(mhlo.RngBitGeneratorOp)
def rng_bit_generator(op: mhlo.RngBitGeneratorOp, state: Array) -> list[Array]:
    return generate(op.rng_algorithm, state, shape_of(op.output), result_dtype(op, 1))


@meaning(mhlo.RngOp)
def rng(op: mhlo.RngOp, a: Array, b: Array, shape: Array) -> Array:
    require_array_fits(shape.tolist(), a)
    return sample(op.rng_distribution, a, b, tuple(shape.tolist()))
