"""The element types and constants of drawn programs."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np
from xdsl.dialects.builtin import bf16, f16, f32, f64, i1, i8, i16, i32, i64
from xdsl.ir import Attribute

from ....dialects.core.elements import (
    Array,
    Kind,
    bits_of,
    complex64,
    dtype_of,
    integer_type,
    kind_of,
    value_range,
)

ui8, ui32 = (integer_type(bits, unsigned=True) for bits in (8, 32))
ELEMENTS = f32, i32, i8, ui8, f16, bf16, i1, f64, i64, ui32, i16, complex64
"""Any other is drawn only for a rule that names it."""
USUAL = "0", "1", "2", "-1", "-0.0", "3", "4", "0.5", "least", "greatest"
"""Numbers are chosen by their spelling, which tells -0.0 from 0 and suits every type."""
RARE = (
    *("-2", "5", "7", "8", "10", "-3", "-4", "16", "64", "100", "128", "255", "256", "1024"),
    *("0.25", "0.1", "1.5", "-0.5", "nan", "bits", "bits - 1", "top bit"),
)
FILLS = "counting", "small", "positions", "ends", "diagonal"


def number(spelling: str, element: Attribute) -> Array:
    """The nearest that the type has to it. Integers wrap around."""
    kind, bits = kind_of(element), bits_of(element)
    least, greatest = (-math.inf, math.inf) if kind is Kind.COMPLEX else value_range(element)
    named = {"least": least, "greatest": greatest, "bits": bits, "bits - 1": bits - 1}
    value = (named | {"top bit": 2 ** (bits - 1)}).get(spelling)
    if value is None:
        value = int(spelling) if spelling.lstrip("-").isdigit() else float(spelling)
    if kind in Kind.INEXACT:
        return np.array(float(value)).astype(dtype_of(element))
    whole = int(value) if math.isfinite(value) else int(greatest if value > 0 else least)
    return np.array(whole % 2**64, np.uint64).astype(dtype_of(element))


def tensor(fill: str, seed: int, shape: Sequence[int], element: Attribute) -> Array:
    positions, random = np.arange(math.prod(shape)).reshape(shape), Random(seed)
    match fill:
        case "counting":
            values = positions + 1
        case "positions":
            values = positions % max(shape[-1], 1) if shape else positions
        case "diagonal" if len(shape) > 1:
            values = np.broadcast_to(np.eye(*shape[-2:], dtype=int), shape)
        case "ends":
            pool = np.stack([number(x, element) for x in random.sample(USUAL, 3)])
            return pool[positions % 3]
        case _:
            values = np.array([random.randint(-2, 4) for _ in range(11)])[positions % 11]
    return np.asarray(values % 2 if kind_of(element) is Kind.BOOL else values).astype(
        dtype_of(element)
    )
