"""The steps of a nest that combine new terms into the totals in a buffer."""

from collections.abc import Sequence

from xdsl.ir import Region, SSAValue

from ....dialects import mhlo
from ....dialects.core.tensors import element_of
from .body import Body, Index
from .emitter import Scalar


def combine_at(
    body: Body,
    combiner: Region,
    totals: Sequence[SSAValue],
    at: Index,
    terms: Sequence[Scalar],
    mask: Scalar | None = None,
) -> None:
    """Combine the terms into the totals. A total that is only overwritten is not read."""
    terms = [body.convert(x, element_of(total)) for x, total in zip(terms, totals, strict=True)]
    olds = [
        term if argument.first_use is None else body.load(total, at)
        for term, total, argument in zip(terms, totals, combiner.block.args, strict=False)
    ]
    for new, total in zip(body.inline(combiner, *olds, *terms), totals, strict=True):
        body.store(new, total, at, mask)


def add_product(body: Body, total: SSAValue, lhs: Scalar, rhs: Scalar) -> None:
    """`total += lhs * rhs`, at the nest's parallel index. The total must be of a compute type."""
    product = body.apply(mhlo.MulOp, *(body.convert(x, element_of(total)) for x in (lhs, rhs)))
    body.store(body.apply(mhlo.AddOp, body.load(total, body.index), product), total, body.index)
