"""Moves data before an op or after it, whichever is cheaper."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeAlias

from xdsl.ir import Operation

from .....analysis.cost import START
from .....analysis.views import Run, View, reversal, strides_of
from .....dialects import mhlo
from .....dialects.core.operators import open_builder
from .....dialects.core.tensors import Shape, size_of
from .....dialects.core.values import is_constant
from ....framework import Declined, Outcome, Tensor, defined_by, ops, rule
from ....framework.patterns import siblings
from .planning import plans
from .planning.layers import JOINS, is_plain, placements, repeated_axes
from .planning.planner import SEEN_THROUGH, Planner
from .planning.plans import Plan, cheapest

_Join: TypeAlias = mhlo.ConcatenateOp | mhlo.PadOp | mhlo.DynamicUpdateSliceOp
_REORDERS = mhlo.ReshapeOp, mhlo.TransposeOp, mhlo.ReverseOp
_MOST_SIBLINGS = 16
_MOST_OPS = 16


def _replanned(planner: Planner, x: Tensor) -> Plan | None:
    return planner.view(x, View.whole(x.shape))


def _may_vanish(op: mhlo.ElementwiseOp) -> bool:
    """Whether a move of its result might merge with those before it, and leave less to do."""
    pending, opaque, moves = [op], set[Tensor](), 0
    for inner in islice(pending, _MOST_OPS):
        for x in inner.operands:
            maker, is_own = x.owner, all(use.operation is inner for use in x.uses)
            if isinstance(maker, mhlo.ElementwiseOp) and is_own:
                pending.append(maker)
            elif isinstance(maker, mhlo.BroadcastInDimOp | mhlo.IotaOp | mhlo.ConstantOp):
                moves += _only_reorders(maker)
            elif isinstance(maker, SEEN_THROUGH) and not isinstance(maker, mhlo.ElementwiseOp):
                moves += 1
            else:
                opaque.add(x)
    return len(opaque) <= moves


def _may_shorten(op: mhlo.RearrangeOp, source: mhlo.RearrangeOp) -> bool:
    """Beyond what `merge_moves` does, which keeps a transpose from becoming a broadcast."""
    transposes = mhlo.TransposeOp in (type(op), type(source))
    is_shared = not source.result.has_one_use()
    return transposes or is_shared or isinstance(source.operand.owner, SEEN_THROUGH)


@rule(mhlo.RearrangeOp, after=SEEN_THROUGH, if_cheaper=True)
def move_before_computing(op: mhlo.RearrangeOp) -> Outcome:
    """move(f(x, y)) = f(move(x), move(y)), for any chain of moves, through any number of
    elementwise ops, concatenations, pads, updates and iotas, if that is cheaper
    """
    source, growth = op.operand.owner, size_of(op.result) - size_of(op.operand)
    if isinstance(source, mhlo.ElementwiseOp):
        if growth > 0 or not op.operand.has_one_use():
            return Declined("more elements would be computed")
        if not growth and not _may_vanish(source):
            return Declined("there is no other move to merge with")
    elif isinstance(source, mhlo.RearrangeOp) and not _may_shorten(op, source):
        return Declined("the chain is as short as it can be")
    planner = Planner(op)
    return planner.outcome(_replanned(planner, op.result))


def _is_only_sliced(x: Tensor) -> bool:
    users = [use.operation for use in islice(x.uses, _MOST_SIBLINGS + 1)]
    are_slices = all(isinstance(user, mhlo.SliceOp) for user in users)
    return isinstance(x.owner, SEEN_THROUGH) and 1 < len(users) <= _MOST_SIBLINGS and are_slices


@rule(
    lambda x, r: siblings(ops.slice(x.where(_is_only_sliced), r), sharing=x),
    after=SEEN_THROUGH,
    if_cheaper=True,
    equation="f(x)[r], f(x)[s] = f(x[r]), f(x[s]), likewise, if only slices use f(x)",
    examples=[
        """func.func @main(%x: tensor<40xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
          %0 = stablehlo.exponential %x : tensor<40xf32>
          %1 = stablehlo.slice %0 [0:3] : (tensor<40xf32>) -> tensor<3xf32>
          %2 = stablehlo.slice %0 [20:29:3] : (tensor<40xf32>) -> tensor<3xf32>
          return %1, %2 : tensor<3xf32>, tensor<3xf32>
        }"""
    ],
)
def slice_all_before_computing(x: Tensor, r: Sequence[Sequence[range]]) -> Outcome:
    planner = Planner(*open_builder().roots)
    return planner.outcome(*(planner.view(x, View.part(x.shape, ranges)) for ranges in r))


def _reshape_before(x: Tensor) -> mhlo.ReshapeOp | None:
    """One among the first operands of the elementwise ops that lead to `x`, constants aside."""
    for _ in range(_MOST_OPS):
        if not isinstance(op := x.owner, mhlo.ElementwiseOp):
            break
        x = min(op.operands, key=lambda y: (not defined_by(y, mhlo.ReshapeOp), is_constant(y)))
    return defined_by(x, mhlo.ReshapeOp)


def _is_only_moved(x: Tensor) -> bool:
    """A sole move that repeats nothing is left to `move_before_computing`."""
    users = [use.operation for use in islice(x.uses, _MOST_SIBLINGS + 1)]
    kind = mhlo.RearrangeOp if len(users) > 1 else mhlo.BroadcastInDimOp
    are_moves = len(users) <= _MOST_SIBLINGS and all(isinstance(user, kind) for user in users)
    return are_moves and _reshape_before(x) is not None


@rule(
    lambda x: siblings(ops.make(mhlo.RearrangeOp, x.where(_is_only_moved)), sharing=x, at_least=1),
    after=(mhlo.ElementwiseOp,),
    if_cheaper=True,
    equation="move(f(reshape(x))) = move(f(x)), for all the users of f at once, if that is cheaper",
)
def compute_before_reshaping(x: Tensor) -> Outcome:
    moves, reshape = open_builder().roots, _reshape_before(x)
    assert reshape is not None
    planner = Planner(*moves)
    inner = planner.view(x, View.whole(reshape.operand.shape))
    views = (View.whole(move.result.shape).before(move) for move in moves)
    return planner.outcome(*(inner and view and plans.viewed(inner, view) for view in views))


def _reordered_source(x: Tensor) -> Tensor:
    while isinstance(x.owner, _REORDERS):
        x = x.owner.operand
    return x


@rule(*JOINS, if_cheaper=True)
def rearrange_pieces(op: _Join) -> Outcome:
    """Any nest of concatenations, pads and updates of moved data = the cheapest that puts the same
    pieces in the same places
    """
    data = op.operands[: {mhlo.PadOp: 1, mhlo.DynamicUpdateSliceOp: 2}.get(type(op))]
    sources = {_reordered_source(x) for x in data}
    are_parts = any(
        isinstance(x.owner, (mhlo.RearrangeOp, mhlo.ConstantOp, *JOINS)) for x in sources
    )
    if not are_parts and len(sources) == len(data):
        return Declined("each operand is all of another value")
    if placements(op) is None:
        return Declined("an operand does not lie in a known box")
    planner = Planner(op)
    return planner.outcome(_replanned(planner, op.result))


def _data_of(op: Operation) -> Sequence[Tensor]:
    """The operands that are not scalars."""
    return [x for x in op.operands if x.rank]  # pyright: ignore[reportAttributeAccessIssue, reportReturnType]


def _by_way_of(planner: Planner, x: Tensor, there: View, back: View) -> Plan | None:
    """`x`, by a view of it from which the other view gives all of it back."""
    plan = planner.view(x, there)
    return plan and plans.viewed(plan, back)


def _reshaped_frames(op: Operation, shape: Shape, move: mhlo.ReshapeOp) -> Iterator[Shape]:
    """The shapes that the op might have had before one of its operands was reshaped."""
    source = move.operand.shape
    if move.result.shape == shape:
        yield source
    elif isinstance(op, mhlo.ConcatenateOp):
        outer = math.prod(shape[: op.dimension])
        for axis, size in enumerate(source):
            grown, rest = divmod(size * math.prod(shape), math.prod(source))
            if math.prod(source[:axis]) == outer and not rest:
                yield (*source[:axis], grown, *source[axis + 1 :])


def _ways_around(op: Operation, shape: Shape, move: Operation) -> Iterator[tuple[View, View]]:
    """Views of the op's result that undo a move, each with the view that does it again."""
    match move:
        case mhlo.ReshapeOp():
            yield from (
                (View.whole(x), View.whole(shape)) for x in _reshaped_frames(op, shape, move)
            )
        case mhlo.ReverseOp():
            flipped = View.strided(shape, *reversal(shape, move.dimensions))
            yield flipped, flipped
        case mhlo.TransposeOp():
            yield _compacted(shape, move.perm.inverse, [1] * len(shape))
        case mhlo.BroadcastInDimOp() if size_of(move.operand) == size_of(move.result):
            if size_of(move.result) == math.prod(shape):
                yield _compacted(shape, move.broadcast_dimensions, [1] * len(shape))


def _compacted(shape: Shape, axes: Sequence[int], repeats: Sequence[int]) -> tuple[View, View]:
    """Keeps some axes, in this order, and one element of each block of repeats along them."""
    small, strides = tuple(shape[axis] // repeats[axis] for axis in axes), strides_of(shape)
    there = View.strided(small, (strides[axis] * repeats[axis] for axis in axes))
    back = dict(zip(axes, strides_of(small), strict=True))
    runs = (
        run
        for axis, n in enumerate(repeats)
        for run in (Run(shape[axis] // n, back.get(axis, 0)), Run(n, 0))
    )
    return there, View.of(shape, runs)


@rule(
    mhlo.ElementwiseOp,
    mhlo.ConcatenateOp,
    mhlo.DynamicUpdateSliceOp,
    after=(*_REORDERS, mhlo.BroadcastInDimOp),
    if_cheaper=True,
)
def compute_before_moving(op: mhlo.ElementwiseOp | _Join) -> Outcome:
    """f(move(x), y) = move(f(x, move⁻¹(y))), for a reshape, transpose or reversal, and any
    elementwise op, concatenation or update, if that is cheaper
    """
    makers = [x for x in dict.fromkeys(y.owner for y in op.operands) if isinstance(x, SEEN_THROUGH)]
    moves = [x for x in makers if isinstance(x, _REORDERS) or _only_reorders(x)]
    if not moves or sum(x in moves or not isinstance(x, mhlo.BroadcastInDimOp) for x in makers) < 2:
        return Declined("no two operands are moved data")
    planner, shape = Planner(op), op.result.shape
    moves = [x for x in moves if planner.owns(x) and is_plain(x) and x.result.rank == len(shape)]
    if sum(isinstance(x, _REORDERS) or _only_reorders(x) for x in planner.owned) < 2:
        return Declined("no two moves would be spared")
    ways = dict.fromkeys(way for move in moves for way in _ways_around(op, shape, move))
    return planner.outcome(cheapest(_by_way_of(planner, op.result, *x) for x in islice(ways, 4)))


def _only_reorders(op: object) -> bool:
    return isinstance(op, mhlo.BroadcastInDimOp) and size_of(op.operand) == size_of(op.result)


@rule(mhlo.ElementwiseOp, *JOINS, after=(mhlo.BroadcastInDimOp,), if_cheaper=True)
def compute_before_broadcast(op: mhlo.ElementwiseOp | _Join) -> Outcome:
    """f(broadcast(x), broadcast(y)) = broadcast(f(x, y)), along the axes on which all operands
    repeat, for any elementwise op, concatenation, pad or update, if that is cheaper
    """
    broadcasts: list[mhlo.BroadcastInDimOp] = []
    for x in op.operands:
        if isinstance(x.owner, mhlo.BroadcastInDimOp):
            broadcasts.append(x.owner)
        elif not isinstance(x.owner, mhlo.IotaOp | mhlo.ConstantOp) and x.rank:
            return Declined("an operand is neither a broadcast nor a constant")
    placed = placements(op) if isinstance(op, JOINS) else []
    if placed is None:
        return Declined("an operand does not lie in a known box")
    planner, shape = Planner(op), op.result.shape
    repeats = [1] * len(shape)
    for axis in set(range(len(shape))).intersection(*map(repeated_axes, _data_of(op))):
        edges = (at for _, box in placed if box for at in (box[axis].start, box[axis].stop))
        repeats[axis] = math.gcd(shape[axis], *edges)
    if math.prod(repeats) == 1:
        return Declined("there is no axis on which all operands repeat")
    varying = tuple(axis for axis, size in enumerate(shape) if repeats[axis] < size)
    frames = (x.broadcast_dimensions for x in broadcasts if x.result.rank)
    orders = dict.fromkeys([*(axes for axes in frames if set(axes) >= set(varying)), varying])
    ways = (_compacted(shape, axes, repeats) for axes in orders)
    return planner.outcome(cheapest(_by_way_of(planner, op.result, *way) for way in ways))


@rule(mhlo.ConcatenateOp, after=(mhlo.ElementwiseOp,), if_cheaper=True)
def concatenate_before_computing(op: mhlo.ConcatenateOp) -> Outcome:
    """concatenate(f(a, b), f(c, d)) = f(concatenate(a, c), concatenate(b, d)), for any elementwise
    op, if that is cheaper
    """
    parts = [part for x in op.inputs if (part := defined_by(x, mhlo.ElementwiseOp))]
    if len(parts) < len(op.inputs) or not all(_are_alike(x, parts[0]) for x in parts):
        return Declined("the operands are not computed by like elementwise ops")
    operands = list(zip(*(part.operands for part in parts), strict=True))
    copied = sum(
        not all(map(is_constant, xs)) and not all(isinstance(x.owner, mhlo.RearrangeOp) for x in xs)
        for xs in operands
    )
    if (copied - 1) * size_of(op.result) >= START * len(parts):
        return Declined("more elements would be copied")
    planner, columns = Planner(op), list[Plan | None]()
    boxes = [box for _, box in placements(op) or () if box]
    for column in operands:
        if not all(x.rank for x in column):
            columns.append(planner.kept(column[0]) if len(set(column)) == 1 else None)
            continue
        pairs = zip(column, boxes, strict=True)
        columns.append(planner.arranged([y for x, box in pairs for y in planner.layers(x, box)]))
    return planner.outcome(plans.applied(parts[0], op.result.shape, columns))


def _are_alike(a: mhlo.ElementwiseOp, b: mhlo.ElementwiseOp) -> bool:
    if type(a) is not type(b) or a.properties != b.properties or a.attributes != b.attributes:
        return False
    return is_plain(a) and [x.element for x in a.operands] == [x.element for x in b.operands]
