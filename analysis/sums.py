"""The type in which a sum is accumulated. The engines, the schedules and the export ask here."""

from xdsl.dialects.builtin import f64
from xdsl.ir import Attribute

from ..dialects.core.elements import Kind, complex128, compute_type, kind_of

LONG_SUM = 1024
"""A float sum of more terms than this is accumulated in double precision, or in blocks."""
LONG_SUM_OF_PRODUCTS = 8192
"""A fused multiply-add rounds half as often, so these stay in f32 for longer."""


def total_type(element: Attribute, terms: float = 0, *, is_fused: bool = False) -> Attribute:
    """Of a total that takes this many terms, one after another.

    A lowering gives no count: whatever runs its nest knows how the terms are then grouped.
    """
    kind = kind_of(element)
    if kind not in Kind.INEXACT or terms <= (LONG_SUM_OF_PRODUCTS if is_fused else LONG_SUM):
        return compute_type(element)
    return complex128 if kind is Kind.COMPLEX else f64
