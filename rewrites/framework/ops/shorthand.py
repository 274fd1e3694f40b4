"""Small steps that many rules take. Each builds nothing where there is nothing to do."""

from collections.abc import Iterable, Sequence

from xdsl.dialects.builtin import i32
from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import compute_type
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import element_of, rank_of
from ..builder import Builder, Operand, Size, as_shape


def widened(b: Builder, x: SSAValue) -> SSAValue:
    """In its compute type, so that an op on f16 or bf16 rounds once however many steps it takes."""
    return b.convert(x, compute_type(element_of(x)))


def total(b: Builder, x: SSAValue, axes: Iterable[int] | None = None) -> SSAValue:
    """The sum over some axes, by default all."""
    axes = tuple(range(rank_of(x)) if axes is None else axes)
    return b.reduce(mhlo.AddOp, x, 0, axes) if axes else x


def transposed(b: Builder, x: SSAValue, order: Iterable[int]) -> SSAValue:
    perm = Permutation(order)
    return x if perm.is_identity else b.transpose(x, perm)


def padded(
    b: Builder,
    x: SSAValue,
    low: Sequence[Size],
    high: Sequence[Size],
    gaps: Sequence[int] = (),
    fill: Operand = 0,
) -> SSAValue:
    """Amounts that are values give a `dynamic_pad`."""
    gaps, before, after = gaps or [0] * len(low), as_shape(low), as_shape(high)
    if before is None or after is None:
        amounts = b.shape_vector(low), b.shape_vector(high), b.constant(gaps, i32)
        return b.make(mhlo.DynamicPadOp, x, b.scalar(fill, x), *amounts)
    return b.pad(x, fill, before, after, gaps) if any((*before, *after, *gaps)) else x
