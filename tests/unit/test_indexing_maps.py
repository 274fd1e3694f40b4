"""Maps against brute force. Which elements an op reads is found by making each of them a NaN."""

from functools import cache

import numpy as np
import pytest
from graphs import Graph, random_graph
from hypothesis import given, settings
from hypothesis import strategies as st
from relations import pairs
from xdsl.dialects.builtin import f64, i32

import xhlo
from xhlo.analysis.indexing.algebra import compose
from xhlo.analysis.indexing.maps import IndexingMap
from xhlo.analysis.indexing.relations import Indexing, result_maps
from xhlo.analysis.indexing.simplify import simplify
from xhlo.analysis.indexing.table import operand_maps
from xhlo.dialects import mhlo
from xhlo.dialects.core.tensors import shape_of, tensor_type
from xhlo.dialects.entry import entry_function
from xhlo.runtime.tensor.interpreter import Frame


def flipped(relation):
    return {(b, a) for a, b in relation}


def dependences(run, arguments, position):
    found = set()
    for at in np.ndindex(arguments[position].shape):
        tainted = [x.copy() for x in arguments]
        tainted[position][at] = np.nan
        found |= {(tuple(index), at) for index in np.argwhere(np.isnan(run(tainted))).tolist()}
    return found


class Draw:
    def __init__(self, data):
        self.draw, self.graph = data.draw, Graph()
        self.b = self.graph.b

    def integer(self, low, high):
        return self.draw(st.integers(low, high))

    def integers(self, count, low, high):
        return [self.integer(low, high) for _ in range(count)]

    def perm(self, rank):
        return self.draw(st.permutations(range(rank)))

    def axes(self, rank):
        return self.perm(rank)[: self.integer(0, rank)]

    def tensor(self, shape=None):
        shape = self.integers(self.integer(1, 3), 1, 4) if shape is None else shape
        return self.graph.argument(*shape).value

    def indices(self, *shape):
        values = np.reshape(self.integers(int(np.prod(shape)), -1, 4), shape).astype(np.int32)
        self.graph.arguments.append(values)
        return self.graph.block.insert_arg(tensor_type(shape, i32), len(self.graph.block.args))

    def padding(self, rank):
        return [tuple(self.integers(2, -1, 2)) for _ in range(rank)]


def elementwise(d):
    x = d.tensor()
    return d.b.make(mhlo.ClampOp, d.tensor([]), x, d.tensor(shape_of(x)))


def transpose(d):
    x = d.tensor()
    return d.b.transpose(x, d.perm(len(shape_of(x))))


def broadcast_in_dim(d):
    shape, axes = d.integers(3, 1, 3), d.axes(3)
    x = d.tensor([shape[axis] if d.integer(0, 2) else 1 for axis in axes])
    type = tensor_type(shape, f64)
    return d.b.make(mhlo.BroadcastInDimOp, x, broadcast_dimensions=axes, type=type)


def broadcast(d):
    return d.b.make(mhlo.BroadcastOp, d.tensor(), broadcast_sizes=d.integers(2, 1, 2))


def reshape(d):
    def shape():
        parts = np.split(np.array(factors)[d.perm(4)], sorted(d.integers(d.integer(0, 3), 0, 4)))
        return [int(part.prod()) for part in parts]

    factors = [*d.integers(3, 1, 3), 2]
    return d.b.make(mhlo.ReshapeOp, d.tensor(shape()), type=tensor_type(shape(), f64))


def reverse(d):
    x = d.tensor()
    return d.b.reverse(x, d.axes(len(shape_of(x))))


def strided_slice(d):
    x = d.tensor(d.integers(2, 1, 7))
    return d.b.slice(x, [range(*sorted(d.integers(2, 0, n)), d.integer(1, 3)) for n in shape_of(x)])


def concatenate(d):
    shape, axis = d.integers(2, 1, 3), d.integer(0, 1)
    sizes = d.integers(3, 0, 3)
    return d.b.concatenate([d.tensor([*shape[:axis], n, *shape[axis + 1 :]]) for n in sizes], axis)


def pad(d):
    x = d.tensor(d.integers(2, 3, 4))
    return d.b.pad(x, 0, d.integers(2, -2, 2), d.integers(2, -1, 2), d.integers(2, 0, 2))


def reduce(d):
    x = d.tensor()
    return d.b.reduce(mhlo.AddOp, x, d.tensor([]), d.axes(len(shape_of(x))))


def dot_general(d):
    batch, contracting = d.integer(0, 1), d.integer(0, 2)
    shared, operands, roles = d.integers(batch + contracting, 1, 3), [], []
    for _ in range(2):
        sizes = shared + d.integers(d.integer(0, 2), 1, 2)
        perm = d.perm(len(sizes))
        operands.append(d.tensor([sizes[axis] for axis in perm]))
        roles.append(tuple(perm.index(axis) for axis in range(len(shared))))
    numbers = mhlo.DotDimensions(*(x[:batch] for x in roles), *(x[batch:] for x in roles))
    return d.b.dot_general(*operands, numbers)


def reduce_window(d):
    x, steps = (
        d.tensor(d.integers(2, 3, 5)),
        ("window_strides", "base_dilations", "window_dilations"),
    )
    return d.b.make(
        mhlo.ReduceWindowOp,
        *(x, d.b.constant(0.0)),
        regions=[mhlo.combiner_region(mhlo.AddOp, f64)],
        window_dimensions=d.integers(2, 1, 3),
        padding=d.padding(2),
        **{name: d.integers(2, 1, 2) for name in steps},
    )


def convolution(d):
    groups, (batch, inputs, outputs) = (
        [d.integer(1, 2), 1][:: d.integer(0, 1) or -1],
        d.integers(3, 1, 2),
    )
    shapes = (
        [batch * groups[1], inputs * groups[0], d.integer(3, 5)],
        [inputs, outputs * max(groups), d.integer(1, 3)],
    )
    orders = [d.perm(3) for _ in range(3)]
    x, k = (
        d.tensor(np.array(n)[np.argsort(o)].tolist()) for n, o in zip(shapes, orders, strict=False)
    )
    return d.b.convolution(
        *(x, k, mhlo.ConvDimensions.of_orders(*orders)),
        padding=d.padding(1),
        reversal=[bool(d.integer(0, 1))],
        feature_groups=groups[0],
        batch_groups=groups[1],
        **{name: d.integers(1, 1, 2) for name in ("strides", "lhs_dilation", "rhs_dilation")},
    )


def batch_norm_inference(d):
    x = d.tensor()
    axis = d.integer(0, len(shape_of(x)) - 1)
    vectors = [d.tensor([shape_of(x)[axis]]) for _ in range(4)]
    return d.b.make(mhlo.BatchNormInferenceOp, x, *vectors, epsilon=2.0, feature_index=axis)


def dynamic_slice(d):
    x = d.tensor()
    sizes = [d.integer(1, n) for n in shape_of(x)]
    return d.b.dynamic_slice(x, [d.indices() for _ in sizes], sizes)


def dynamic_update_slice(d):
    x = d.tensor()
    update = d.tensor([d.integer(1, n) for n in shape_of(x)])
    return d.b.dynamic_update_slice(x, update, [d.indices() for _ in shape_of(x)])


def gather(d):
    x, indexed, collapsed = d.tensor(d.integers(3, 1, 4)), d.perm(3)[:2], sorted(d.axes(3))
    sizes = [1 if axis in collapsed else d.integer(1, n) for axis, n in enumerate(shape_of(x))]
    vector, grid = d.integer(0, 2), d.integers(2, 1, 2)
    offsets = sorted(d.perm(5 - len(collapsed))[2:])
    numbers = mhlo.GatherDimensions(
        tuple(offsets), tuple(collapsed), (), (), tuple(indexed), vector
    )
    return d.b.gather(x, d.indices(*grid[:vector], 2, *grid[vector:]), numbers, sizes)


OPS = [
    *(elementwise, transpose, broadcast_in_dim, broadcast, reshape, reverse, strided_slice),
    *(concatenate, pad, reduce, dot_general, reduce_window, convolution, batch_norm_inference),
    *(dynamic_slice, dynamic_update_slice, gather),
]
READS_WHAT_IT_DISCARDS = {(dynamic_update_slice, 0), (convolution, 1)}
"""As in XLA, these maps also hold elements that are overwritten, or that meet padding."""


def runtime_values(op, maps, arrays):
    """The clamped starts for an index of the result, read through the maps of the indices."""
    runtime = next((map.runtime for map in maps if map.runtime), ())
    reads = [
        (x, sorted(pairs(map))) for x, map in zip(arrays, maps, strict=True) if x.dtype == np.int32
    ]

    @cache
    def values(index):
        starts = [x[at] for x, relation in reads for source, at in relation if source == index]
        return tuple(int(np.clip(x, v.low, v.high)) for x, v in zip(starts, runtime, strict=True))

    return values


@pytest.mark.parametrize("build", OPS)
@settings(max_examples=15)
@given(st.data())
def test_the_maps_of_an_op_hold_what_it_reads(build, data):
    d = Draw(data)
    op = build(d).owner
    arguments = dict(zip(d.graph.block.args, d.graph.arguments, strict=True))
    arrays = [arguments.get(x, np.zeros(())) for x in op.operands]
    maps, inverses = operand_maps(op), result_maps(op)
    runtime = runtime_values(op, maps, arrays)
    for position, (operand, map, inverse) in enumerate(
        zip(op.operands, maps, inverses, strict=True)
    ):
        assert pairs(inverse) == flipped(pairs(map))
        assert pairs(simplify(map)) == pairs(map)
        if operand in arguments and arrays[position].dtype == np.float64:
            actual = dependences(lambda x: Frame().evaluate(op, x)[0], arrays, position)
            claimed = pairs(map, runtime)
            assert (
                actual <= claimed
                if (build, position) in READS_WHAT_IT_DISCARDS
                else actual == claimed
            )


@pytest.mark.parametrize("seed", range(16))
def test_composed_maps_hold_what_a_function_reads_with_and_without_fusion(seed):
    text, arguments, _ = random_graph(seed, 6, shapes=[(2, 3, 2), (2, 2, 2), (4, 1, 3)])
    module = xhlo.parse(text)
    program = xhlo.compile(module, engine="tensor")
    actual = dependences(lambda x: program.run(*x)[0], arguments, 0)
    for form, forward in (module, False), (module, True), (xhlo.apply(module, "mhlo-fuse"), False):
        maps = Indexing(forward=forward).through(entry_function(form).body.block)[0, 0]
        assert set().union(*map(pairs, maps)) == (flipped(actual) if forward else actual)


@settings(max_examples=100)
@given(st.data())
def test_opposite_reshapes_cancel(data):
    op = reshape(Draw(data)).owner
    (there,), (back,) = operand_maps(op), result_maps(op)
    identity = IndexingMap(there.dimensions, tuple(d.expr for d in there.dimensions))
    assert compose(there, back) == simplify(identity)
