"""A Hypothesis strategy for well-typed graphs of tf and mhlo ops. A new op is one function here.

A generator adds an op to the graph `g` on the value `x`, drawing what else it needs. It need not
fit every `x`: a step that an op's verifier rejects is left out.
"""

import math

import numpy as np
from hypothesis import strategies as st
from programs import finished
from xdsl.dialects.builtin import bf16, f32, f64, i1, i32
from xdsl.ir import Block
from xdsl.utils.exceptions import VerifyException

import xhlo
from xhlo.dialects import mhlo, tf
from xhlo.dialects.core.dense import dense
from xhlo.dialects.core.elements import (
    Kind,
    complex64,
    dtype_of,
    integer_type,
    kind_of,
    value_range,
)
from xhlo.dialects.core.tensors import (
    element_kind,
    element_of,
    other_axes,
    rank_of,
    require,
    shape_of,
    size_of,
    tensor_type,
)

ELEMENTS = [f32, f32, f32, f32, i32, i32, f64, bf16, i1, integer_type(8, unsigned=True), complex64]
SIZES = [2, 3, 3, 4, 2, 3, 1, 1, 5, 2, 3, 0]
MAX_RANK = 5
MAX_ELEMENTS = 200
GENERATORS = {}


def generator(function):
    GENERATORS[function.__name__] = function
    return function


class Graph(xhlo.Builder):
    """Every choice comes from `between(low, high)`, and the lowest is the simplest."""

    def __init__(self, between):
        super().__init__()
        self.between, self.block, self.values = between, Block(), []
        shape = [self.size() for _ in range(self.one_of(2, 3, 4, 1, 0))]
        self.argument(shape, self.one_of(*ELEMENTS))

    def one_of(self, *choices):
        require(choices, "there is nothing to choose from")
        return choices[self.between(0, len(choices) - 1)]

    def flag(self):
        return bool(self.between(0, 1))

    def size(self):
        return self.one_of(*SIZES)

    def shuffled(self, items):
        rest = list(items)
        return tuple(rest.pop(self.between(0, len(rest) - 1)) for _ in range(len(rest)))

    def axis(self, x):
        return self.one_of(*range(rank_of(x)))

    def axes(self, x):
        return tuple(axis for axis in range(rank_of(x)) if self.flag())

    def argument(self, shape, element):
        argument = self.block.insert_arg(tensor_type(shape, element), len(self.block.args))
        self.values.append(argument)
        return argument

    def operand(self, shape, element):
        """A value that is there already, which makes fan-out, or an argument or a constant."""
        twins = [x for x in self.values if x.type == tensor_type(shape, element)]
        source = self.one_of("twin", "argument", "twin", "splat", "constant")
        if source == "twin" and twins:
            return self.one_of(*twins)
        if source in ("twin", "argument"):
            return self.argument(shape, element)
        numbers = np.arange(math.prod(shape)).reshape(shape) % 5 - 1
        if source == "splat":
            numbers = np.array(self.one_of(0, 1, -1, 2, -0.0))
        numbers = numbers.astype(int if kind_of(element) in Kind.BITS else float)
        return self.constant(numbers.astype(dtype_of(element)), element, shape)

    def like(self, x, changes=None):
        """An operand with the type of `x`, but for the sizes of some axes."""
        shape = [(changes or {}).get(axis, size) for axis, size in enumerate(shape_of(x))]
        return self.operand(shape, element_of(x))

    def broadcastable(self, x):
        shape = [size if self.flag() else 1 for size in shape_of(x)]
        return self.operand(shape[self.between(0, len(shape)) :], element_of(x))

    def tf_ints(self, numbers):
        return self.make(tf.ConstOp, value=dense(numbers, i32))

    def combiner(self, x):
        """An op that reduces, and its identity."""
        low, high = value_range(element_of(x)) if element_kind(x) in Kind.REAL else (0, 0)
        if element_kind(x) is Kind.BOOL:
            return self.one_of((mhlo.OrOp, False), (mhlo.AndOp, True))
        ordered = [(mhlo.MaxOp, low), (mhlo.MinOp, high)] * (low != high)
        return self.one_of((mhlo.AddOp, 0), *ordered)

    def another_shape(self, x):
        shape = list(self.shuffled(shape_of(x)))
        if len(shape) > 1 and self.flag():
            shape[:2] = [shape[0] * shape[1]]
        if self.flag():
            shape.insert(self.between(0, len(shape)), 1)
        return shape

    def step(self, name):
        x, ops = self.one_of(*reversed(self.values)), self.built
        count = len(ops)
        try:
            result = GENERATORS[name](self, x)
            for op in ops[count:]:
                op.verify_()
        except VerifyException:
            while len(ops) > count:
                ops.pop().drop_all_references()
            return
        if size_of(result) <= MAX_ELEMENTS and rank_of(result) <= MAX_RANK:
            self.values.append(result)

    def module(self):
        made = [x for x in dict.fromkeys(self.values) if x.owner is not self.block]
        results = [x for x in made if x.first_use is None or self.between(0, 7) == 7]
        return xhlo.apply(finished(self.block, self, results or self.values[-1:]), "dce")


@st.composite
def random_programs(draw, generators=None, max_ops=8):
    """Modules with a `@main`, made by the named generators, or by all."""
    graph = Graph(lambda low, high: draw(st.integers(low, high)))
    for name in draw(
        st.lists(st.sampled_from(generators or list(GENERATORS)), min_size=2, max_size=max_ops)
    ):
        graph.step(name)
    return graph.module()


def _family(dialect, base, x):
    """The ops of a family that need no properties, and take the elements of `x`."""
    kinds = dialect.DIALECT.operations
    return [
        kind
        for kind in kinds
        if issubclass(kind, base)
        and element_kind(x) in (kind.ACCEPTS or Kind.OTHER)
        and set(kind.PROPS) <= {"result_accuracy"}
        and kind.infer is base.infer
        and "convert" not in kind.name
    ]


# MHLO


@generator
def unary(g, x):
    return g.make(g.one_of(*_family(mhlo, mhlo.UnaryOp, x)), x)


@generator
def binary(g, x):
    return g.make(g.one_of(*_family(mhlo, mhlo.BinaryOp, x)), *g.shuffled([x, g.like(x)]))


@generator
def arithmetic(g, x):
    return g.one_of(g.add, g.multiply, g.subtract, g.maximum)(*g.shuffled([x, g.like(x)]))


@generator
def compare_and_select(g, x):
    directions = "EQ", "NE", *("LT", "LE", "GT", "GE") * (element_kind(x) is not Kind.COMPLEX)
    return g.select(g.compare(g.one_of(*directions), x, g.like(x)), g.like(x), g.like(x))


@generator
def convert(g, x):
    return g.convert(x, g.one_of(*ELEMENTS))


@generator
def transpose(g, x):
    return g.transpose(x, g.shuffled(range(rank_of(x))))


@generator
def reshape(g, x):
    return g.reshape(x, g.another_shape(x))


@generator
def broadcast(g, x):
    shape = [g.size() for _ in range(rank_of(x) + g.between(0, 1))]
    axes = g.shuffled(range(len(shape)))[: rank_of(x)]
    for axis, size in zip(axes, shape_of(x), strict=True):
        shape[axis] = shape[axis] if size == 1 else size
    return g.broadcast(x, shape, axes)


@generator
def reverse(g, x):
    return g.reverse(x, g.axes(x))


@generator
def strided_slice(g, x):
    starts = [g.between(0, size // 2) for size in shape_of(x)]
    stops = [size - g.between(0, size // 2) for size in shape_of(x)]
    return g.slice(x, [range(a, b, g.between(1, 2)) for a, b in zip(starts, stops, strict=True)])


@generator
def concatenate(g, x):
    axis = g.axis(x)
    return g.concatenate(g.shuffled([x, g.like(x, {axis: g.size()})]), axis)


@generator
def pad(g, x):
    low, high = ([g.one_of(0, 1, -1) for _ in shape_of(x)] for _ in range(2))
    return g.pad(x, g.operand((), element_of(x)), low, high, [g.between(0, 1) for _ in low])


@generator
def iota(g, x):
    return g.add(x, g.iota(shape_of(x), g.axis(x), element_of(x)))


@generator
def reduce(g, x):
    kind, identity = g.combiner(x)
    return g.reduce(kind, x, identity, g.axes(x))


@generator
def dot_general(g, x):
    axes, count = g.shuffled(range(rank_of(x))), g.between(0, rank_of(x))
    split = g.between(0, count)
    sizes = [*(shape_of(x)[axis] for axis in axes[:count]), g.size()]
    places = g.shuffled(range(len(sizes)))
    y = g.operand([sizes[places.index(axis)] for axis in range(len(sizes))], element_of(x))
    numbers = axes[:split], places[:split], axes[split:count], places[split:count]
    return g.dot_general(x, y, mhlo.DotDimensions(*numbers))


@generator
def convolution(g, x):
    spatial = range(rank_of(x) - 2)
    require(rank_of(x) >= 2, "it needs a batch and features")
    layouts = [g.shuffled([*letters, *spatial]) for letters in ("bf", "io", "bf")]
    features = shape_of(x)[layouts[0].index("f")]
    groups = g.one_of(1, max(features, 1))
    sizes = {"i": features // groups, "o": groups * g.between(1, 2)}
    kernel = g.operand([sizes.get(label, 2) for label in layouts[1]], element_of(x))
    return g.make(
        mhlo.ConvolutionOp,
        x,
        kernel,
        dimension_numbers=mhlo.ConvDimensions.of(*layouts),
        window_strides=[g.between(1, 2) for _ in spatial],
        padding=[(g.between(0, 1), g.between(0, 1)) for _ in spatial],
        lhs_dilation=[g.between(1, 2) for _ in spatial],
        feature_group_count=groups,
        batch_group_count=1,
    )


@generator
def reduce_window(g, x):
    kind, identity = g.combiner(x)
    return g.make(
        mhlo.ReduceWindowOp,
        x,
        g.scalar(identity, x),
        window_dimensions=[g.between(1, 2) for _ in shape_of(x)],
        window_strides=[g.between(1, 2) for _ in shape_of(x)],
        padding=[(g.between(0, 1), g.between(0, 1)) for _ in shape_of(x)],
        regions=[mhlo.combiner_region(kind, element_of(x))],
    )


@generator
def gather(g, x):
    axis = g.axis(x)
    sizes = [1 if i == axis else size for i, size in enumerate(shape_of(x))]
    numbers = mhlo.GatherDimensions(
        offset_dims=other_axes(rank_of(x), [g.axis(x)]),
        collapsed_slice_dims=(axis,),
        start_index_map=(axis,),
        index_vector_dim=1,
    )
    indices = g.operand([g.size()], i32)
    return g.make(mhlo.GatherOp, x, indices, dimension_numbers=numbers, slice_sizes=sizes)


@generator
def scatter(g, x):
    axis, count = g.axis(x), g.size()
    numbers = mhlo.ScatterDimensions(
        update_window_dims=other_axes(rank_of(x), [axis]),
        inserted_window_dims=(axis,),
        scatter_dims_to_operand_dims=(axis,),
        index_vector_dim=1,
    )
    body = mhlo.combiner_region(g.combiner(x)[0], element_of(x))
    operands = x, g.operand([count], i32), g.like(x, {axis: count})
    return g.make(mhlo.ScatterOp, *operands, scatter_dimension_numbers=numbers, regions=[body])


@generator
def dynamic_slice(g, x):
    sizes = [size - g.between(0, size // 2) for size in shape_of(x)]
    starts = [g.operand((), i32) for _ in sizes]
    if g.flag():
        return g.make(mhlo.DynamicSliceOp, x, *starts, slice_sizes=sizes)
    return g.make(mhlo.DynamicUpdateSliceOp, x, g.operand(sizes, element_of(x)), *starts)


@generator
def sort(g, x):
    require(element_kind(x) in Kind.REAL, "it needs an order")
    axis, scalar = g.axis(x), tensor_type((), element_of(x))
    order = "TOTALORDER" if element_kind(x) is Kind.FLOAT else None
    settings = {"comparison_direction": g.one_of("LT", "GT"), "compare_type": order}
    body = g.region([scalar] * 2, lambda b, p, q: b.make(mhlo.CompareOp, p, q, **settings))
    return g.make(mhlo.SortOp, x, dimension=axis, is_stable=True, regions=[body])


@generator
def loop(g, x):
    start, trips, other = g.constant(0, i32), g.between(0, 3), g.like(x)
    types = start.type, x.type
    condition = g.region(types, lambda b, i, _: b.compare("LT", i, trips))
    body = g.region(types, lambda b, i, y: [b.add(i, 1), b.add(b.reverse(y, g.axes(y)), other)])
    return g.make_all(mhlo.WhileOp, start, x, regions=[condition, body])[1]


@generator
def branch(g, x):
    predicate, other = g.operand((), i1), g.like(x)
    branches = [g.region([], lambda b: b.multiply(x, other)), g.region([], lambda b: other)]
    return g.make(mhlo.IfOp, predicate, regions=branches)


# TensorFlow


@generator
def tf_unary(g, x):
    return g.make(g.one_of(*_family(tf, tf.UnaryOp, x)), x)


@generator
def tf_binary(g, x):
    return g.make(g.one_of(*_family(tf, tf.BinaryOp, x)), *g.shuffled([x, g.broadcastable(x)]))


@generator
def tf_transpose(g, x):
    return g.make(tf.TransposeOp, x, g.tf_ints(g.shuffled(range(rank_of(x)))))


@generator
def tf_reshape(g, x):
    return g.make(tf.ReshapeOp, x, g.tf_ints(g.another_shape(x)))


@generator
def tf_matmul(g, x):
    require(rank_of(x) >= 2, "it needs a matrix")
    flip_x, flip_y = g.flag(), g.flag()
    *batch, rows, columns = shape_of(x)
    matrix = [rows if flip_x else columns, g.size()][:: -1 if flip_y else 1]
    y = g.operand([*(size if g.flag() else 1 for size in batch), *matrix], element_of(x))
    if batch or g.flag():
        return g.make(tf.BatchMatMulV2Op, x, y, adj_x=flip_x, adj_y=flip_y)
    return g.make(tf.MatMulOp, x, y, transpose_a=flip_x, transpose_b=flip_y)


@generator
def tf_reduce(g, x):
    axes = [axis - rank_of(x) * g.flag() for axis in g.axes(x)]
    return g.make(
        g.one_of(tf.SumOp, tf.MaxOp, tf.MeanOp, tf.MinOp, tf.ProdOp, tf.AllOp),
        x,
        g.tf_ints(axes),
        keep_dims=g.flag(),
    )


@generator
def tf_bias_add(g, x):
    return g.make(tf.BiasAddOp, x, g.operand(shape_of(x)[-1:], element_of(x)))


@generator
def tf_softmax(g, x):
    return g.make(tf.SoftmaxOp, x)


@generator
def tf_cast(g, x):
    return g.make(tf.CastOp, x, type=tensor_type(shape_of(x), g.one_of(*ELEMENTS)))


@generator
def tf_select(g, x):
    return g.make(tf.SelectV2Op, g.operand(shape_of(x)[1:], i1), x, g.broadcastable(x))


@generator
def tf_join(g, x):
    if g.flag():
        return g.make(tf.PackOp, x, g.like(x), axis=g.between(-1, rank_of(x)))
    axis = g.axis(x)
    return g.make(tf.ConcatV2Op, x, g.like(x, {axis: g.size()}), g.tf_ints(axis))


@generator
def tf_strided_slice(g, x):
    begin, end = ([g.between(-4, 4) for _ in shape_of(x)] for _ in range(2))
    strides = [g.one_of(1, -1, 2) for _ in shape_of(x)]
    masks = {mask: g.between(0, 2 ** rank_of(x) - 1) for mask in ("begin_mask", "end_mask")}
    return g.make(tf.StridedSliceOp, x, *map(g.tf_ints, (begin, end, strides)), **masks)


@generator
def tf_pad(g, x):
    amounts = np.reshape([g.between(0, 1) for _ in shape_of(x) * 2], (-1, 2))
    if g.flag():
        return g.make(tf.MirrorPadOp, x, g.tf_ints(amounts), mode=g.one_of("REFLECT", "SYMMETRIC"))
    return g.make(tf.PadOp, x, g.tf_ints(amounts))


@generator
def tf_tile(g, x):
    return g.make(tf.TileOp, x, g.tf_ints([g.one_of(1, 2, 1, 0) for _ in shape_of(x)]))


@generator
def tf_gather(g, x):
    axis = g.axis(x)
    require(shape_of(x)[axis], "there is nothing to gather")
    return g.make(tf.GatherV2Op, x, g.operand([g.size()], i32), g.tf_ints(axis))


@generator
def tf_scan(g, x):
    kind = g.one_of(tf.CumsumOp, tf.CumprodOp)
    return g.make(kind, x, g.tf_ints(g.axis(x)), exclusive=g.flag(), reverse=g.flag())


@generator
def tf_argmax(g, x):
    kind = g.one_of(tf.ArgMaxOp, tf.ArgMinOp)
    axis = g.axis(x)
    shape = [shape_of(x)[kept] for kept in other_axes(rank_of(x), [axis])]
    return g.make(kind, x, g.tf_ints(axis), type=tensor_type(shape, i32))


@generator
def tf_convolution_or_pooling(g, x):
    require(rank_of(x) == 4, "it needs images")
    window = {"strides": (1, g.between(1, 2), 1, 1), "padding": g.one_of("SAME", "VALID")}
    if g.flag():
        return g.make(g.one_of(tf.MaxPoolOp, tf.AvgPoolOp), x, ksize=(1, 2, 2, 1), **window)
    kernel = g.operand([2, 2, shape_of(x)[3], g.between(1, 2)], element_of(x))
    return g.make(g.one_of(tf.Conv2DOp, tf.DepthwiseConv2dNativeOp), x, kernel, **window)
