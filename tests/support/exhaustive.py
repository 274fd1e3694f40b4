"""The fewest elements that transposes can move in a small function, by trying every axis order.

It shares nothing with the optimiser, and knows only the ops of `KINDS`.
"""

from collections import Counter
from itertools import permutations

from xhlo.dialects import mhlo
from xhlo.dialects.core.tensors import rank_of, shape_of, size_of
from xhlo.dialects.entry import entry_function

KINDS = (
    *["transpose"] * 4,
    *["binary"] * 4,
    *["unary", "center", "reduce", "slice", "pad", "concatenate", "dot", "batch_dot"],
)
SHAPES = (2, 3, 4), (3, 3, 3), (4, 2, 4)


def elements_moved(module):
    total = 0
    for op in module.walk():
        if isinstance(op, mhlo.TransposeOp):
            total += size_of(op.operand)
        elif isinstance(op, mhlo.BroadcastInDimOp):
            axes = zip(op.broadcast_dimensions, shape_of(op.operand), strict=True)
            order = [axis for axis, size in axes if size != 1]
            total += size_of(op.operand) * (order != sorted(order))
    return total


def _orders(value):
    return permutations(range(rank_of(value)))


def _ways(op):
    """Each way to run the op, as an order for each operand and then for its result."""
    if op.name == "func.return":
        yield [tuple(range(rank_of(x))) for x in op.operands]
    elif isinstance(op, mhlo.ReduceOp):
        kept = [axis for axis in range(rank_of(op.inputs[0])) if axis not in op.dimensions]
        for order in _orders(op.inputs[0]):
            yield [order, (), tuple(kept.index(axis) for axis in order if axis in kept)]
    elif isinstance(op, mhlo.BroadcastInDimOp):
        axes = op.broadcast_dimensions
        for order in _orders(op.result):
            yield [tuple(axes.index(axis) for axis in order if axis in axes), order]
    elif isinstance(op, mhlo.DotLike):
        left, right = op.axes
        count = len(left.batch)
        for lhs in _orders(op.lhs):
            for rhs in _orders(op.rhs):
                a = [count + left.free.index(axis) for axis in lhs if axis in left.free]
                b = [count + len(a) + right.free.index(axis) for axis in rhs if axis in right.free]
                for batch in permutations(range(count)):
                    yield [lhs, rhs, (*batch, *a, *b)]
                    yield [lhs, rhs, (*batch, *b, *a)]
    else:
        for order in _orders(op.results[0]):
            yield [order if rank_of(x) else () for x in op.operands] + [order]


def fewest_moved(module, at_most):
    """Dynamic programming over the orders in which each live value exists, up to a known cost."""
    function = entry_function(module)
    aliases, ops = {}, []
    for op in function.body.ops:
        if isinstance(op, mhlo.TransposeOp):
            source, axes = aliases.get(op.operand, (op.operand, range(len(op.perm))))
            aliases[op.result] = source, [axes[axis] for axis in op.perm]
        else:
            ops.append(op)

    def copy_of(value, order):
        source, axes = aliases.get(value, (value, range(len(order))))
        return source, tuple(axes[i] for i in order if shape_of(value)[i] != 1)

    reads = Counter(aliases.get(x, [x])[0] for op in ops for x in op.operands)
    states = {frozenset(copy_of(x, range(rank_of(x))) for x in function.args): 0}
    for op in ops:
        count, following = len(op.operands), {}
        ways = {tuple(map(copy_of, (*op.operands, *op.results), way)) for way in _ways(op)}
        reads.subtract(source for source, _ in next(iter(ways))[:count])
        for copies, cost in states.items():
            for way in ways:
                total = cost + sum(size_of(source) for source, _ in set(way[:count]) - copies)
                if total > at_most:
                    continue
                live = frozenset(copy for copy in copies.union(way) if reads[copy[0]])
                following[live] = min(total, following.get(live, total))
        states = following
    return min(states.values())
