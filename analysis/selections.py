"""Reductions that pick an element, as argmax does, and how every engine groups their steps."""

from xdsl.ir import Region

from ..dialects import mhlo
from ..dialects.core.elements import Kind
from ..dialects.core.tensors import element_kind

SELECTION_BLOCK = 16
_MANY_RESULTS = 1024

_SELECTING = mhlo.CompareOp, mhlo.SelectOp, mhlo.MaxOp, mhlo.MinOp, mhlo.ConstantOp, mhlo.ReturnOp
_LOGICAL = mhlo.AndOp, mhlo.OrOp, mhlo.NotOp


def only_selects(body: Region) -> bool:
    """Whether a reducer picks among its arguments without computing, and so rounds nothing."""
    return all(
        isinstance(op, _SELECTING)
        or (isinstance(op, _LOGICAL) and element_kind(op.results[0]) is Kind.BOOL)
        for op in body.block.ops
    )


def selects_in_blocks(body: Region, length: int, results: int) -> bool:
    """Whether to reduce blocks first, which gives a reduction with few results parallel work.

    Each block starts from the initial values, as the specification allows, and so does a first
    block that is short. A reducer that skips NaNs therefore still skips them.
    """
    is_worthwhile = length > 2 * SELECTION_BLOCK and 0 < results < _MANY_RESULTS
    return is_worthwhile and mhlo.combiners_of(body) is None and only_selects(body)
