"""Random uses of the windowed, indexed, sorting and matrix ops, many to a program.

Elements are small integers wherever that makes the results exact.
"""

import ml_dtypes
import numpy as np
from programs import finished
from xdsl.ir import Block, SSAValue

import xhlo
from xhlo import ops
from xhlo.dialects import mhlo
from xhlo.dialects.core.elements import element_for, value_range
from xhlo.dialects.core.spelling import set_spelling
from xhlo.dialects.core.tensors import element_of, shape_of, tensor_type
from xhlo.rewrites.framework.builder import Builder

REALS = [np.float32, np.float32, np.float64, np.int32, np.float16, ml_dtypes.bfloat16]
INDICES = [np.int32, np.int64, np.int8, np.uint8, np.uint32]
INEXACT = [np.float32, np.float64, np.complex64, np.complex128]


class Draw:
    """Makes random choices, and arguments of the program that is being built."""

    def __init__(self, seed=0):
        self.rng, self.b = np.random.default_rng(seed), Builder()
        self.block, self.arguments = Block(), []

    def int(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def flag(self):
        return bool(self.int(0, 1))

    def pick(self, choices):
        return choices[self.int(0, len(choices) - 1)]

    def shape(self, rank, high, low=1):
        """Now and then a size is 0."""
        return [self.int(low, high) if self.int(0, 24) else 0 for _ in range(rank)]

    def order(self, rank):
        return self.rng.permutation(rank).tolist()

    def argument(self, array):
        array = np.asarray(array)
        self.arguments.append(array)
        type = tensor_type(array.shape, element_for(array.dtype))
        return self.block.insert_arg(type, len(self.block.args))

    def values(self, shape, dtype, high=3):
        real, imag = self.rng.integers(-high, high + 1, (2, *shape))
        return np.asarray(real + 1j * imag if np.dtype(dtype).kind == "c" else real).astype(dtype)

    def tensor(self, shape, dtype, high=3):
        return self.argument(self.values(shape, dtype, high))

    def text(self, results, stablehlo=True):
        module = finished(
            self.block, self.b, [results] if isinstance(results, SSAValue) else results
        )
        set_spelling(module, stablehlo=stablehlo)
        return xhlo.to_text(module)


def program(build, count, seed=0, stablehlo=True):
    """The text and the arguments of a program that returns `count` random uses of an op."""
    draw, results = Draw(seed), []
    for _ in range(count):
        with draw.b:
            made = build(draw)
        results += [made] if isinstance(made, SSAValue) else made
    return draw.text(results, stablehlo), draw.arguments


def convolution(d):
    rank, dtype = d.int(0, 3), d.pick([*REALS, np.complex64, np.int8])
    groups = [d.int(1, 3), 1][:: d.pick([1, -1])]
    batch, features, outputs = d.shape(3, 3) if max(groups) == 1 else d.ints(3, 1, 3)
    dimensions = mhlo.ConvDimensions.of_orders(*(d.order(rank + 2) for _ in range(3)))
    lhs = [batch * groups[1], features * groups[0], *d.shape(rank, 6, 3)]
    rhs = [features, outputs * max(groups), *d.ints(rank, 1, 3)]
    shapes = (
        order.inverse.apply(x) for order, x in zip(dimensions.orders, (lhs, rhs), strict=False)
    )
    return ops.convolution(
        *(d.tensor(shape, dtype, 2) for shape in shapes),
        dimensions,
        strides=d.ints(rank, 1, 3),
        padding=[d.ints(2, -1 if size else 0, 3) for size in lhs[2:]],
        lhs_dilation=d.ints(rank, 1, 2),
        rhs_dilation=d.ints(rank, 1, 2),
        reversal=[d.flag() for _ in range(rank)],
        feature_groups=groups[0],
        batch_groups=groups[1],
        element=element_for(np.dtype(np.int32)) if dtype is np.int8 else None,
    )


def larger_of_pairs(x, i, y, j):
    wins = (y > x) | ops.equal(y, x) & (j < i)
    return ops.select(wins, y, x), ops.select(wins, j, i)


def _with_positions(d, shape):
    """The operands and the body of an argmax."""
    x = d.tensor(shape, np.float32, 9)
    positions = d.argument(np.arange(np.prod(shape), dtype=np.int32).reshape(shape))
    operands = x, positions, ops.scalar(-np.inf, x), ops.scalar(-1, positions)
    return operands, [ops.combining(larger_of_pairs, x, positions)]


def argmax(d):
    rank = d.int(1, 3)
    operands, regions = _with_positions(d, d.shape(rank, [300, 40, 9][rank - 1]))
    axes = d.order(rank)[: d.int(0, rank)]
    return ops.make_all(mhlo.ReduceOp, *operands, regions=regions, dimensions=axes)


def reduce_window(d):
    rank = d.int(1, 3)
    shape, window = d.shape(rank, 7, 3), d.ints(rank, 1, 3)
    settings = {
        "padding": [d.ints(2, -1 if size else 0, 2) for size in shape],
        "base_dilations": d.ints(rank, 1, 2),
        "window_dilations": d.ints(rank, 1, 2),
    }
    if d.int(0, 3) == 0:
        operands, regions = _with_positions(d, shape)
        settings |= {"window_dimensions": window, "window_strides": d.ints(rank, 1, 3)}
        return ops.make_all(mhlo.ReduceWindowOp, *operands, regions=regions, **settings)
    x = d.tensor(shape, d.pick(REALS))
    low, high = value_range(element_of(x))
    combiner, init = d.pick([(mhlo.AddOp, 0), (mhlo.MaxOp, low), (mhlo.MinOp, high)])
    return ops.reduce_window(combiner, x, init, window, strides=d.ints(rank, 1, 3), **settings)


def long_window(d):
    size, axis = d.int(17, 90), d.int(0, 1)

    def along(own, other):
        return [own, other][:: 1 - 2 * axis]

    x = d.tensor(along(size + d.int(0, 60), 3), d.pick([np.float32, np.int32]))
    return ops.reduce_window(
        mhlo.AddOp,
        x,
        0,
        along(size, d.int(1, 2)),
        strides=along(d.pick([1, 1, 2, 40]), 1),
        padding=along((size - 1, d.int(-2, 2)), (0, 0)),
        window_dilations=along(d.int(1, 2), 1),
    )


def select_and_scatter(d, ties=False):
    """XLA may take any of the elements that tie, where the specification goes through in order."""
    rank, dtype = d.int(1, 3), d.pick(REALS)
    shape, window, strides = d.ints(rank, 3, 6), d.ints(rank, 1, 3), d.ints(rank, 1, 3)
    padding = [d.ints(2, 0, size - 1) for size in window]
    axes = [mhlo.WindowAxis(stride, *pair) for stride, pair in zip(strides, padding, strict=True)]
    distinct = d.rng.permutation(np.prod(shape)).reshape(shape).astype(dtype)
    x = d.tensor(shape, dtype) if ties else d.argument(distinct)
    operands = x, d.tensor(mhlo.window_counts(axes, shape, window), dtype)
    direction = d.pick(["GE", "LE", "GT"])
    return ops.select_and_scatter(
        *operands, window, strides=strides, padding=padding, direction=direction
    )


def slices(d, starts, dtypes=INDICES):
    """Dimension numbers, the operand's shape, slice sizes, and indices drawn by `starts`."""
    rank = d.int(1, 4)
    shape, roles = d.ints(rank, 1, 5), [d.pick("wwcb") for _ in range(rank)]
    window, collapsed, batch = ([i for i in range(rank) if roles[i] == x] for x in "wcb")
    sizes = [min(shape[i], *d.shape(1, 4)) if i in window else 1 for i in range(rank)]
    indexed = [i for i in d.order(rank) if i not in batch and d.int(0, 3)]
    grid = d.shape(len(batch) + d.int(0, 2), 3)
    paired = d.order(len(grid))[: len(batch)]
    for axis, other in zip(batch, paired, strict=True):
        grid[other] = shape[axis]
    indices, vector = np.zeros([len(indexed), *grid], np.int64), d.int(0, len(grid))
    for component, axis in enumerate(indexed):
        indices[component] = d.rng.choice(starts(shape[axis], sizes[axis]), grid)
    indices = np.moveaxis(indices, 0, vector).astype(d.pick(dtypes))
    if len(indexed) == 1 and vector == len(grid) and d.flag():
        indices = indices[..., 0]
    offsets = sorted(d.order(len(grid) + len(window))[: len(window)])
    lists = offsets, collapsed, batch, [i + (i >= vector) for i in paired], indexed
    axes = mhlo.SliceAxes(*map(tuple, lists), vector)
    order = axes.grid_first(len(grid) + len(window)).inverse
    return axes, shape, sizes, d.argument(indices), order.apply(grid + [sizes[i] for i in window])


def gather(d):
    axes, shape, sizes, indices, _ = slices(d, lambda extent, size: range(-2, extent + 2))
    x = d.tensor(shape, d.pick([*REALS, np.bool_, np.complex64]), 99)
    return ops.gather(x, indices, mhlo.GatherDimensions(*axes), sizes)


def scatter(d):
    """Some windows straddle an edge. The order of the updates, which is left open, is XLA's."""
    axes, shape, _, indices, updates = slices(d, lambda extent, _: range(-2, extent + 1), INDICES)
    numbers, dtype = mhlo.ScatterDimensions(*axes), d.pick(REALS)
    if d.int(0, 3) == 0:
        inputs, news = ([d.tensor(x, np.int32) for _ in range(2)] for x in (shape, updates))
        settings = {"regions": [ops.combining(larger_of_pairs, *inputs)]}
        operands = *inputs, indices, *news
        return ops.make_all(
            mhlo.ScatterOp, *operands, scatter_dimension_numbers=numbers, **settings
        )
    combiner = d.pick([mhlo.AddOp, mhlo.MaxOp, ops.overwrite, lambda x, y: y - x])
    return ops.scatter(combiner, d.tensor(shape, dtype), indices, d.tensor(updates, dtype), numbers)


def dynamic_slices(d):
    shape, dtype, index = d.shape(d.int(0, 3), 5), d.pick(REALS), d.pick(INDICES)
    x, sizes = d.tensor(shape, dtype, 99), [min(n, *d.shape(1, 4)) for n in shape]
    starts = [d.tensor([], index, 5) if d.int(0, 3) else d.int(0, 5) for _ in shape]
    update = d.tensor(sizes, dtype, 99)
    return ops.dynamic_slice(x, starts, sizes), ops.dynamic_update_slice(x, update, starts)


def _lexicographic(x, y, i, j):
    return (x > y) | ops.equal(x, y) & (i < j)


COMPARATORS = [
    "LT",
    "GT",
    _lexicographic,
    lambda x, y, i, j: y * y > x * x,
    lambda x, y, i, j: x - y < 0,
    lambda x, y, i, j: ops.select(ops.equal(i, j), x < y, i > j),
]


def sort(d):
    rank = d.int(1, 3)
    shape = d.shape(rank, [40, 9, 5][rank - 1])
    inputs = d.tensor(shape, d.pick(REALS)), d.tensor(shape, d.pick([np.uint8, np.int32, np.bool_]))
    return ops.sort(inputs, d.int(-rank, rank - 1), d.pick(COMPARATORS))


def top_k(d):
    shape, dtype = d.ints(d.int(1, 3), 1, 7), d.pick([np.float32, np.float64, np.float16])
    x = d.rng.choice([-np.inf, -1, -0.0, 0, 2, 3, np.inf, np.nan], shape).astype(dtype)
    return ops.make_all(mhlo.TopKOp, d.argument(x), k=d.int(1, shape[-1]), largest=d.flag())


def fft(d):
    kind, lengths = d.pick(["FFT", "IFFT", "RFFT", "IRFFT"]), d.ints(d.int(1, 3), 1, 6)
    dtype = d.pick(INEXACT[:2] if kind == "RFFT" else INEXACT[2:])
    last = lengths[-1] // 2 + 1 if kind == "IRFFT" else lengths[-1]
    x = d.tensor([*d.shape(d.int(0, 2), 3), *lengths[:-1], last], dtype)
    return ops.make(mhlo.FftOp, x, fft_type=kind, fft_length=lengths)


def cholesky(d):
    n, dtype, lower = d.int(1, 6), d.pick(INEXACT), d.flag()
    root = d.values([*d.shape(d.int(0, 2), 3), n, n], dtype)
    a = root @ root.swapaxes(-1, -2).conj() + n * np.eye(n, dtype=dtype)
    unread = np.triu(root, 1) if lower else np.tril(root, -1)
    return ops.make(mhlo.CholeskyOp, d.argument(a + unread), lower=lower)


def triangular_solve(d):
    batch, dtype, left = d.shape(d.int(0, 2), 2), d.pick(INEXACT), d.flag()
    n, m = d.pick([1, 2, 3, 5, 7, 37]), *d.shape(1, 4)
    a = d.values([*batch, n, n], dtype) / (4 * n) + 2 * np.eye(n, dtype=dtype)
    return ops.make(
        mhlo.TriangularSolveOp,
        d.argument(a),
        d.tensor([*batch, n, m] if left else [*batch, m, n], dtype),
        left_side=left,
        lower=d.flag(),
        unit_diagonal=d.flag(),
        transpose_a=d.pick(["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"]),
    )


def batch_norm(d):
    x = d.tensor(d.ints(d.int(1, 4), 2, 4), np.float32)
    axis = d.int(0, len(shape_of(x)) - 1)
    scale, offset, mean = (d.tensor([shape_of(x)[axis]], np.float32) for _ in range(3))
    variance = d.argument(d.rng.random(shape_of(mean), np.float32) + 0.5)
    kind, *operands = d.pick(
        [
            (mhlo.BatchNormInferenceOp, offset, mean, variance),
            (mhlo.BatchNormTrainingOp, offset),
            (mhlo.BatchNormGradOp, mean, variance, d.tensor(shape_of(x), np.float32)),
        ]
    )
    return ops.make_all(kind, x, scale, *operands, epsilon=0.25, feature_index=axis)


def dot_general(d):
    counts = batch, summed, left, right = d.ints(4, 0, 2)
    sizes = [d.shape(count, 3) for count in counts]
    narrow, wide = d.pick(
        [
            (np.int8, np.int32),
            (np.uint8, np.uint32),
            (ml_dtypes.bfloat16, np.float32),
            (np.float16, np.float16),
            (np.float32, np.float64),
            (np.complex64, np.complex64),
            (np.bool_, np.bool_),
        ]
    )
    orders = d.order(batch + summed + left), d.order(batch + summed + right)
    operands = [
        d.argument(d.values(sizes[0] + sizes[1] + own, narrow).transpose(np.argsort(order)))
        for own, order in zip(sizes[2:], orders, strict=True)
    ]
    parts = slice(batch), slice(batch, batch + summed)
    dimensions = mhlo.DotDimensions(*(tuple(order[part]) for part in parts for order in orders))
    return ops.dot_general(*operands, dimensions, element_for(np.dtype(wide)))


def index_select(d):
    shape = d.ints(d.int(1, 4), 1, 4)
    axis = d.int(0, len(shape) - 1)
    batch = d.int(0, axis)
    index = d.rng.integers(0, shape[axis], shape[:batch] + d.ints(d.int(0, 2), 1, 3), np.int32)
    operands = d.tensor(shape, np.float32, 99), d.argument(index)
    selected = ops.make(mhlo.TorchIndexSelectOp, *operands, dim=axis, batch_dims=batch)
    return ops.make(mhlo.BroadcastOp, selected, broadcast_sizes=d.ints(d.int(0, 2), 1, 3))


EXACT = [
    convolution,
    argmax,
    reduce_window,
    long_window,
    select_and_scatter,
    gather,
    scatter,
    dynamic_slices,
    sort,
    top_k,
    dot_general,
    index_select,
]
ROUNDED = [fft, cholesky, triangular_solve, batch_norm]
