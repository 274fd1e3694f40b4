"""Sums and other chains of terms on sibling slices, as one reduction."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import reduce
from math import inf
from typing import Any, NamedTuple

from ....dialects import mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.tensors import long_axes, size_of
from ....dialects.core.values import splat_of
from ...framework import Declined, Kind, Outcome, Tensor, defined_by, ops, rule
from ..batching.lanes import Run, Stacker
from ..batching.stacks import before_reshapes, reshaped, sliced
from ..batching.totals import ASSOCIATIVE, IDEMPOTENT, allow_regrouping, neutral, total
from .siblings import ROWS

_SMALL = 1 << 12
_MANY_TERMS = 8
"""Fewer terms that are not small fuse into one nest, which a reduction would not beat."""
_SPARE_ELEMENTS = 1 << 20
_MOST_ROWS = 256


class _Term(NamedTuple):
    """An operand in a chain of associative ops, and the slices that it comes from."""

    value: Tensor
    source: Tensor
    slices: Sequence[Sequence[range]]
    is_plain: bool
    """Whether it is just those slices combined, and not computed from them."""


@rule(*ASSOCIATIVE, if_cheaper=True, examples=[ROWS])
def reduce_sibling_slices(op: Any) -> Outcome:
    """f(x[0]) + f(x[1]) + ... = sum(f(x)), and so for any associative op; exactly unless three
    or more floats are added or multiplied
    """
    if _continues(op):
        return Declined("the chain goes on")
    links, terms = _chain(op)
    groups: dict[Hashable, list[_Term]] = defaultdict(list)
    rest = list[Tensor]()
    for x in dict.fromkeys(terms) if isinstance(op, IDEMPOTENT) else terms:
        if term := _as_term(x, type(op)):
            form = term.is_plain or (type(x.owner), x.type)
            groups[term.source, tuple(map(len, term.slices[0])), form].append(term)
        else:
            rest.append(x)
    is_pair = len(links) == 1 and all(len(x.slices) == 1 for each in groups.values() for x in each)
    if all(len(group) == 1 for group in groups.values()):
        return Declined("no two terms come from slices of one value")
    for link in links:
        if not (is_pair and op.result.kind is Kind.FLOAT and not isinstance(op, IDEMPOTENT)):
            allow_regrouping(link)
    parts = [x for group in groups.values() for x in _totals(type(op), group, op.result)]
    if len(parts) + len(rest) >= len(terms):
        return Declined("the slices are not evenly spaced, or are few and large")
    parts = [reshaped(x, op.result.shape) for x in (*parts, *rest)]
    return reduce(lambda x, y: ops.make(type(op), x, y), parts)


def _continues(op: Any) -> bool:
    user = op.result.get_user_of_unique_use()
    while isinstance(user, mhlo.ReshapeOp) and user.parent is op.parent:
        user = user.result.get_user_of_unique_use()
    return type(user) is type(op) and user.parent is op.parent and op.result.has_one_use()  # pyright: ignore[reportOptionalMemberAccess]


def _chain(root: Any) -> tuple[list[TensorOp], list[Tensor]]:
    """Its ops, and their other operands."""
    links, terms = [root], list[Tensor]()
    for link in links:
        for x in map(before_reshapes, link.operands):
            if type(x.owner) is type(root) and _continues(x.owner):
                links.append(x.owner)
            else:
                terms.append(x)
    return links, terms


def _starts(ranges: Sequence[range]) -> list[int]:
    return [r.start for r in ranges]


def _as_term(x: Tensor, combiner: type[TensorOp]) -> _Term | None:
    if part := defined_by(x, mhlo.SliceOp):
        return _Term(x, part.operand, [part.ranges], is_plain=True)
    if (inner := defined_by(x, mhlo.ReduceOp)) and (term := _as_rows(inner, combiner)):
        return term
    level = [x]
    for _ in range(3):
        level = [
            y for each in level if each.has_one_use() for y in getattr(each.owner, "operands", ())
        ]
        if part := next((y.owner for y in level if isinstance(y.owner, mhlo.SliceOp)), None):
            return _Term(x, part.operand, [part.ranges], is_plain=False)
    return None


def _as_rows(op: mhlo.ReduceOp, combiner: type[TensorOp]) -> _Term | None:
    """A reduction over one axis of a slice stands for its rows."""
    x, result = op.inputs[0], op.results[0]
    part, axes = defined_by(x, mhlo.SliceOp), {*op.dimensions} & {*long_axes(x.shape)}
    if not part or len(axes) != 1 or mhlo.combiner_of(op.body) is not combiner:
        return None
    if splat_of(op.init_values[0]) != neutral(combiner, x) or x.element != result.element:
        return None
    ranges, (axis,) = part.ranges, axes
    rows = [
        [*ranges[:axis], range(i, i + 1), *ranges[axis + 1 :]] for i in ranges[axis][:_MOST_ROWS]
    ]
    return _Term(result, part.operand, rows, is_plain=True) if len(rows) == x.shape[axis] else None


def _totals(combiner: type[TensorOp], terms: Sequence[_Term], result: Tensor) -> list[Tensor]:
    """As few values as will stand for these terms."""
    terms = sorted(terms, key=lambda x: _starts(x.slices[0]))
    lanes, source = tuple(term.value for term in terms), terms[0].source
    slices = sorted((x for term in terms for x in term.slices), key=_starts)
    if len(terms) == 1 or not 0 < size_of(result) <= (_SMALL if len(slices) < _MANY_TERMS else inf):
        return list(lanes)
    if not terms[0].is_plain:
        stacker = Stacker(_SPARE_ELEMENTS)
        return [total(combiner, stacker.stack(lanes))] if stacker.is_regular(lanes) else [*lanes]
    totals = list[Tensor]()
    while slices:
        if (run := Run.leading(source, slices)) is None:
            totals.append(sliced(source, slices[0]))
        else:
            totals.append(
                total(combiner, run.stack()) if run.is_tiling else _sliding_total(combiner, run)
            )
        del slices[: run.length if run else 1]
    return totals


def _sliding_total(combiner: type[TensorOp], run: Run) -> Tensor:
    """For slices that overlap, or have gaps between them."""
    ranges, r = list(run.first), run.first[run.axis]
    ranges[run.axis] = range(r.start, r[-1] + run.step * (run.length - 1) + 1)

    def along(number: int) -> list[int]:
        return [number if axis == run.axis else 1 for axis in range(len(ranges))]

    x = sliced(run.source, ranges)
    return ops.reduce_window(
        combiner,
        x,
        neutral(combiner, x),
        along(run.length),
        strides=along(r.step),
        window_dilations=along(run.step),
    )
