"""Trip counts against Python's own loops, and batched loops against the loops that they replace."""

import itertools
import operator

import numpy as np
import pytest
from xdsl.dialects.builtin import ModuleOp, i8, i32
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Region

import xhlo
from xhlo import ops
from xhlo.analysis.trip_counts import trip_count
from xhlo.dialects import mhlo
from xhlo.dialects.core.tensors import tensor_type
from xhlo.rewrites.framework.builder import Builder

TRIPS = 4


def counted_by_hand(start, direction, stop, step):
    """`None` if the counter leaves the range of an i8."""
    for trips, i in enumerate(itertools.count(start, step)):
        if not -128 <= i < 128:
            return None
        if not getattr(operator, direction.lower())(i, stop):
            return trips


def loop_of(start, direction, stop, step):
    with Builder():
        first, limit = ops.constant(start, i8), ops.constant(stop, i8)
        (end,) = ops.while_loop(
            [first], lambda i: ops.compare(direction, i, limit), lambda i: i + step
        )
    return end.owner


@pytest.mark.parametrize("direction", ["LT", "LE", "GT", "GE", "EQ", "NE"])
def test_trip_counts(direction):
    ends = -128, -3, 0, 7, 127
    for start, stop, step in itertools.product(ends, ends, (-5, -1, 1, 5)):
        expected = counted_by_hand(start, direction, stop, step)
        found = trip_count(loop_of(start, direction, stop, step))
        assert found == expected or (expected is None and direction == "EQ"), (start, stop, step)


def convolved(x, y):
    lhs, rhs = ops.reshape(x, [2, 3, 2]), ops.reshape(y, [3, 2, 2])
    return ops.convolution(lhs, rhs, mhlo.ConvDimensions.of("bf0", "i0o", "f0b"), padding=[(1, 0)])


def scattered(x, y):
    numbers = mhlo.ScatterDimensions((0,), (1,), (), (), (1,), 1)
    return ops.scatter(mhlo.AddOp, x, ops.reshape(ops.slice_axis(y, 0, 0, 1), [4]), x, numbers)


def corner(x):
    return ops.reshape(ops.slice(x, [range(1), range(1)]), [])


BODIES = {
    "select": lambda x, y: ops.make(mhlo.SelectOp, corner(y) > 0, x, -x),
    "moves": lambda x, y: (
        ops.broadcast(ops.reverse(ops.transpose(x, [1, 0]), [0]), [3, 2, 4], [2, 0]) + corner(y)
    ),
    "joins": lambda x, y: ops.reshape(
        ops.concatenate([ops.pad(x, 1, [0, 1], [0, 0]), y], 1), [9, 3]
    ),
    "sort": lambda x, y: ops.sort([x, y], 0)[1],
    "reduce": lambda x, y: ops.total(x, [0]) - ops.reduce(mhlo.MaxOp, y, 0, [0]),
    "window": lambda x, y: ops.reduce_window(
        mhlo.AddOp, x - y, 0, [2, 1], padding=[(1, 0), (0, 2)]
    ),
    "dot": lambda x, y: ops.dot_general(x, y, mhlo.DotDimensions((), (), (0,), (0,))),
    "convolution": convolved,
    "dynamic_slice": lambda x, y: ops.dynamic_slice(x, [1, corner(y)], [2, 3]),
    "gather": lambda x, y: ops.take(x, y, 1),
    "scatter": scattered,
    "branch": lambda x, y: ops.if_else(corner(y) > 0, lambda: x + 1, lambda: -x)[0],
}


def mapped(body, axes):
    """A loop over rows of `x` and of `y`, along these axes. With `None`, every trip has row 0."""
    shapes = [np.insert([3, 4], axis or 0, TRIPS).tolist() for axis in axes]
    block = Block(arg_types=[tensor_type(shape, i32) for shape in shapes])

    def on_row(i):
        pairs = zip(block.args, axes, strict=True)
        return body(*(ops.read_at(x, 0 if axis is None else i, axis or 0) for x, axis in pairs))

    with Builder() as builder:
        zeros = ops.constant(0, i32, [TRIPS, *on_row(0).shape])
        count = ops.constant(TRIPS, i32)
        (result,) = ops.for_loop(count, [zeros], lambda i, rows: ops.write_at(rows, on_row(i), i))
    block.add_ops([*builder.built, ReturnOp(result)])
    return ModuleOp([FuncOp("main", (block.arg_types, [result.type]), Region(block))]), shapes


@pytest.mark.parametrize("name", BODIES)
def test_a_batched_loop_gives_what_the_loop_did(name):
    random = np.random.default_rng(0)
    for axes in (1, 2), (2, None), (None, 0):
        before, shapes = mapped(BODIES[name], axes)
        after = xhlo.apply(before, "apply-rules{names=compute_without_loop}")
        assert not any(isinstance(op, mhlo.WhileOp) for op in after.walk()), axes
        arguments = [random.integers(-2, 6, shape, np.int32) for shape in shapes]
        expected, got = (xhlo.compile(x, engine="tensor")(*arguments) for x in (before, after))
        np.testing.assert_array_equal(got, expected)
