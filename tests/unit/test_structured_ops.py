"""The windowed, indexed, sorting and matrix ops, on every engine."""

from dataclasses import replace
from functools import partial
from itertools import accumulate

import ml_dtypes
import numpy as np
import pytest
import structured_programs as programs
from numpy.lib.stride_tricks import sliding_window_view
from programs import (
    ANY_ZERO,
    ENGINES,
    FAST_ENGINES,
    check,
    check_op,
    counting,
    one_op,
)
from structured_programs import Draw
from xdsl.dialects import builtin

import xhlo
from xhlo import ops
from xhlo.analysis.nests import Nest
from xhlo.analysis.sorting import exchange_masks, sort_keys
from xhlo.dialects import loop, mhlo

f32, i32, bf16 = np.float32, np.int32, ml_dtypes.bfloat16
NWC = mhlo.ConvDimensions.of("b0f", "0io", "b0f")
GATHER_WINDOWS = mhlo.GatherDimensions((1,), start_index_map=(0,), index_vector_dim=1)
SCATTER_WINDOWS = mhlo.ScatterDimensions(
    (1,), scatter_dims_to_operand_dims=(0,), index_vector_dim=1
)


def text_of(build, *arguments):
    draw = Draw()
    with draw.b:
        return draw.text(build(*map(draw.argument, arguments)))


def check_built(build, arguments, *expected, passes=None, **options):
    text = text_of(build, *arguments)
    check(text, arguments, expected, **options)
    if passes:
        check(xhlo.to_text(xhlo.apply(xhlo.parse(text), passes)), arguments, expected, **options)


@pytest.mark.parametrize("build", programs.EXACT + programs.ROUNDED, ids=lambda f: f.__name__)
def test_loops_agree_with_the_tensor_engine(build):
    text, arguments = programs.program(build, 3, seed=3)
    expected = xhlo.compile(xhlo.parse(text), engine="tensor").run(*arguments)
    tolerance = 1e-4 if build in programs.ROUNDED else ANY_ZERO
    check(text, arguments, expected, tolerance, ["vector"])


@pytest.mark.parametrize("dtype", [np.bool_, np.uint8, ml_dtypes.int4, np.complex64, bf16])
def test_convolution_of_each_kind_of_element(dtype):
    x, kernel = np.array([1, 0, 2, 0]).astype(dtype), np.array([1, 2]).astype(dtype)
    expected = np.array([2, 1, 4, 2]).astype(dtype)
    build = partial(ops.convolution, dimensions=NWC, padding=[(1, 0)])
    check_built(build, [x.reshape(1, 4, 1), kernel.reshape(2, 1, 1)], expected.reshape(1, 4, 1))


def test_grouped_convolution_is_one_contraction_with_linear_subscripts():
    build = partial(ops.convolution, dimensions=NWC, padding=[(1, 1)], feature_groups=3)
    text = text_of(build, counting(2, 5, 6), counting(3, 2, 12))
    for pipeline in "xhlo-to-loops", "mhlo-lower-to-loops":
        module = xhlo.apply(xhlo.parse(text), pipeline)
        nests = [Nest(op) for op in module.walk() if isinstance(op, loop.NestOp)]
        (nest,) = [nest for nest in nests if nest.reduced]
        assert [axis.extent for axis in nest.axes] == [2, 5, 3, 4, 3, 2]
        assert all(access.address.is_linear for access in nest.accesses.values())
        assert [bool(x.product) for x in nest.accumulations.values()] == [True]


def test_large_convolution_is_unfolded_in_blocks():
    x, kernel = counting(2, 150, 130, 8), counting(3, 3, 8, 2)
    expected = np.einsum("bhwcij,ijco->bhwo", sliding_window_view(x, (3, 3), (1, 2)), kernel)
    build = partial(ops.convolution, dimensions=mhlo.ConvDimensions.of("b01f", "01io", "b01f"))
    check_built(build, [x, kernel], expected, tolerance=ANY_ZERO, engines=["tensor"])


@pytest.mark.parametrize("low", [-1, 0, 2, 3])
def test_convolution_with_padding_that_is_data(low):
    x, kernel, padding = counting(1, 5, 1), counting(2, 1, 1), np.array([[low, 2 - low]], i32)
    padded = np.pad(x[0, :, 0], 3)[3 - low :][:7]
    expected = np.correlate(padded, kernel.ravel()).reshape(1, 6, 1)
    properties = """dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>,
        feature_group_count = 1, batch_group_count = 1"""
    for constants in (), (2,):
        check_op(
            "mhlo.dynamic_conv", [x, kernel, padding], expected, properties, constants, ANY_ZERO
        )


def test_narrow_floats_accumulate_in_f32():
    def build(x):
        body = ops.combining(lambda p, q, r, t: (p + r, ops.maximum(q, t)), x, x)
        zeros, middle = [ops.scalar(0, x)] * 2, ops.slice_axis(x, 1, 0, 1)
        return [
            ops.convolution(x, ops.reshape(x, [300, 1, 1]), NWC),
            ops.reduce_window(mhlo.AddOp, x, 0, [1, 300, 1]),
            ops.select_and_scatter(middle, x, [1, 300, 1], padding=[(0, 0), (299, 299), (0, 0)]),
            *ops.make_all(mhlo.ReduceOp, x, x, *zeros, dimensions=[1], regions=[body]),
        ]

    ones, total = np.ones((1, 300, 1), bf16), np.full((1, 1, 1), 300, bf16)
    check_built(build, [ones], total, total, total, total[0], ones[:, 0], engines=FAST_ENGINES)


def test_batch_norm_sums_from_positive_zero():
    """The specification's sums start from 0.0, so the mean is 0.0 and `x - mean` is -0.0."""
    x, zeros = np.full((3, 2), -0.0, f32), np.zeros(2, f32)
    properties = "epsilon = 1.0 : f32, feature_index = 1"
    check_op("mhlo.batch_norm_training", [x, zeros + 1, -zeros], [x, zeros, zeros], properties)


def test_padding_of_a_window_holds_the_initial_value():
    def build(x):
        return ops.reduce_window(mhlo.AddOp, x, 10, [2], padding=[(1, 0)], base_dilations=[2])

    check_built(build, [np.array([1, 2], i32)], np.array([21, 21, 22], i32))


def test_long_cumulative_sum_takes_n_log_n_steps():
    x = counting(200_000, dtype=i32)

    def build(x):
        return ops.reduce_window(mhlo.AddOp, x, 0, [200_000], padding=[(199_999, 0)])

    check_built(build, [x], x.cumsum(dtype=i32), engines=["tensor", "vector"])


@pytest.mark.parametrize("kind", [mhlo.AddOp, mhlo.MaxOp, mhlo.MinOp])
@pytest.mark.parametrize(("stride", "dilation"), [(1, 1), (2, 3)])
def test_long_windows_that_overlap(kind, stride, dilation):
    sign = -1 if kind is mhlo.MinOp else 1
    x = (
        np.random.default_rng(0).choice(f32([0, -0.0, -1, -2]), 400, p=[0.02, 0.1, 0.4, 0.48])
        * sign
    )
    windows = sliding_window_view(x, 39 * dilation + 1)[::stride, ::dilation]
    in_order = [sorted(row, key=lambda v: (v, not np.signbit(v)))[::sign] for row in windows]
    expected, init = f32(in_order)[:, -1], -sign * np.inf
    if kind is mhlo.AddOp:
        expected, init = windows.sum(1), 0
    options = {"strides": [stride], "window_dilations": [dilation]}
    build = lambda x: ops.reduce_window(kind, x, init, [40], **options)  # noqa: E731
    check_built(build, [x], expected, engines=["tensor", "vector"])


def _unless_greater(x, y):
    return ops.select(x > y, x, y)


@pytest.mark.parametrize(
    ("body", "function"),
    [
        (lambda x, y: x - y, np.subtract),
        (_unless_greater, lambda x, y: x if x > y else y),
    ],
)
def test_a_body_that_is_not_associative_runs_in_order(body, function):
    x = counting(70)
    x[3], x[40] = 99, np.nan if body is _unless_greater else 1
    totals = f32(list(accumulate(x, function, initial=f32(0))))[1:]

    def build(x):
        total = ops.make(mhlo.ReduceOp, x, ops.scalar(0, x), regions=[region(x)], dimensions=[0])
        return [ops.reduce_window(body, x, 0, [70], padding=[(69, 0)]), total]

    def region(x):
        return ops.combining(body, x)

    check_built(build, [x], totals, totals[-1], engines=FAST_ENGINES)


def test_gradient_of_a_body_that_is_not_associative():
    def build(x):
        body = lambda x, y: x + x - y  # noqa: E731
        windows = ops.reduce_window(body, x, 0, [2, 2], strides=[1, 2], window_dilations=[2, 1])
        regions = [ops.combining(body, x)]
        return ops.make(
            mhlo.ReduceOp, windows, ops.scalar(0, x), regions=regions, dimensions=[0, 1]
        )

    x = counting(3, 6)
    gradient = xhlo.compile(xhlo.grad(xhlo.parse(text_of(build, x))), engine="tensor")(x, 1)
    np.testing.assert_array_equal(gradient, np.kron([4, 2, 1], [[8, 4], [0, 0], [2, 1]]))


def test_the_tensor_engine_does_not_trust_the_keys_of_a_sort(monkeypatch):
    def reversed_keys(op):
        return [replace(key, descending=not key.descending) for key in sort_keys(op)]

    monkeypatch.setattr("xhlo.runtime.tensor.mhlo.sorting.sort_keys", reversed_keys)
    x = counting(3, 9)
    check_built(lambda x: ops.sort([x], 1), [x], np.sort(x), engines=["tensor"])


def test_long_scan_with_a_body_of_its_own_keeps_its_order():
    """The recurrence `h = a * h + x`, whose steps compose but do not commute."""
    size = 200
    a, x = np.random.default_rng(0).choice(i32([-1, 1]), size), counting(size, dtype=i32)

    def compose(a, x, next_a, next_x):
        return a * next_a, x * next_a + next_x

    def build(a, x):
        return ops.make_all(
            mhlo.ReduceWindowOp,
            *(a, x, ops.scalar(1, a), ops.scalar(0, x)),
            regions=[ops.combining(compose, a, x)],
            window_dimensions=[size],
            padding=[(size - 1, 0)],
        )

    signs = a.cumprod(dtype=i32)
    states = signs * (signs * x).cumsum(dtype=i32)
    check_built(build, [a, x], signs, states, engines=["tensor", "vector"])


def test_select_and_scatter_takes_the_first_maximum_and_never_the_padding():
    build = partial(ops.select_and_scatter, window=[2], padding=[(2, 1)])
    x, source = np.array([-3, -1, -1], f32), np.array([1, 2, 4, 8, 16], f32)
    check_built(build, [x, source], np.array([2, 12, 16], f32))


def test_select_and_scatter_does_not_walk_a_window_that_fits_nowhere():
    build = partial(ops.select_and_scatter, window=[10**9])
    check_built(build, [counting(3), counting(0)], np.zeros(3, f32))


def test_argmax_of_a_long_axis_takes_the_first_of_equals_and_may_skip_nans():
    x = counting(3, 5000)
    x[:, ::2] = np.nan

    def build(x):
        positions = ops.iota([3, 5000], 1)
        body = ops.combining(programs.larger_of_pairs, x, positions)
        inits = ops.scalar(-np.inf, x), ops.scalar(0, positions)
        return ops.make_all(mhlo.ReduceOp, x, positions, *inits, dimensions=[1], regions=[body])

    check_built(build, [x], np.nanmax(x, 1), np.nanargmax(x, 1).astype(i32), engines=FAST_ENGINES)


@pytest.mark.parametrize("direction", ["GT", "LT"])
@pytest.mark.parametrize("ties", ["LT", "GT"])
@pytest.mark.parametrize("step", [1, -1])
def test_argmax_as_jax_writes_it_and_its_relatives(direction, ties, step):
    def better(x, i, y, j):
        wins = ops.compare(direction, x, y) | ops.not_equal(x, x)
        keeps = wins | ops.equal(x, y) & ops.compare(ties, i, j)
        return ops.select(wins, x, y), ops.select(keeps, i, j)

    def build(x, positions):
        inits = ops.scalar(-np.inf if direction == "GT" else np.inf, x), ops.scalar(0, positions)
        body = ops.combining(better, x, positions)
        return ops.make_all(mhlo.ReduceOp, x, positions, *inits, dimensions=[1], regions=[body])

    x, positions = counting(2, 40), np.tile(np.arange(40, dtype=i32)[::step], (2, 1))
    x[1, [7, 30]] = np.nan
    best = x.max(1) if direction == "GT" else x.min(1)
    tied = positions[0, x[0] == best[0]]
    expected = np.array([tied.min() if ties == "LT" else tied.max(), positions[1, 7]], i32)
    check_built(build, [x, positions], best, expected, engines=["tensor", "vector"])


def test_gather_clamps_and_scatter_drops_whole_windows():
    starts, x = np.array([[-1], [1], [4]], i32), np.arange(10, 15, dtype=i32)
    gather = partial(ops.gather, dimensions=GATHER_WINDOWS, sizes=[2])
    expected = np.array([[10, 11], [11, 12], [13, 14]], i32)
    check_built(gather, [x, starts], expected, passes="mhlo-expand-gather")

    def scatter(*operands):
        return ops.scatter(mhlo.AddOp, *operands, SCATTER_WINDOWS)

    arguments = [np.zeros(5, i32), starts, np.ones((3, 2), i32)]
    check_built(scatter, arguments, np.array([0, 1, 1, 0, 0], i32), passes="mhlo-expand-scatter")


@pytest.mark.parametrize("dtype", [np.int64, np.uint64, np.int8, np.uint8])
def test_extreme_indices_stay_inside_the_buffers(dtype):
    x, (least, most) = np.arange(5, dtype=i32), (np.iinfo(dtype).min, np.iinfo(dtype).max)
    starts = np.array([[least or most - 1], [most]], dtype)

    def build(x, starts, updates, start):
        return [
            ops.gather(x, starts, GATHER_WINDOWS, [3]),
            ops.scatter(ops.overwrite, x, starts, updates, SCATTER_WINDOWS),
            ops.dynamic_slice(x, [start], [2]),
            ops.dynamic_update_slice(x, ops.constant([8, 9], builtin.i32), [start]),
        ]

    expected = (
        np.stack([x[:3] if least else x[2:], x[2:]]),
        x,
        x[3:],
        np.array([0, 1, 2, 8, 9], i32),
    )
    arguments = [x, starts, np.full((2, 3), 7, i32), np.array(most, dtype)]
    check_built(build, arguments, *expected, passes="mhlo-expand-gather,mhlo-expand-scatter")


def test_scatter_applies_duplicates_in_order_and_orders_zeros():
    def build(x, starts, updates):
        combiners = ops.overwrite, mhlo.MaxOp, lambda old, new: new - old
        return [ops.scatter(f, x, starts, updates, SCATTER_WINDOWS) for f in combiners]

    arguments = np.array([-0.0, -9, 0], f32), np.array([[1], [0], [1]], i32)
    updates = np.array([[1, -0.0], [0, 4], [2, -0.0]], f32)
    expected = np.array([[0, 2, -0.0], [0, 4, 0], [0, 8, 0]], f32)
    check_built(build, [*arguments, updates], *expected, passes="mhlo-expand-scatter")


_CONVOLVES = """dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>,
    window_strides = array<i64: 2>, feature_group_count = 1, batch_group_count = 1"""
_GATHERS = """dimension_numbers = #mhlo.gather<offset_dims = [0], collapsed_slice_dims = [1],
    start_index_map = [1], index_vector_dim = 0>"""
_SPREADS = "broadcast_dimensions = array<i64: 0>"
_DYNAMIC_OPS = {
    "dynamic_pad": ([counting(3), f32(0)], [3], "", [[-1], [-1], [1]]),
    "real_dynamic_slice": ([counting(6)], [2], "", [[1], [5], [3]]),
    "dynamic_reshape": ([counting(6)], [2, 3], "", [[2, 3]]),
    "dynamic_iota": ([], [3], "iota_dimension = 0", [[3]]),
    "dynamic_broadcast_in_dim": ([counting(1)], [3], _SPREADS, [[3]]),
    "dynamic_conv": ([counting(1, 4, 1), counting(2, 1, 1)], [1, 3, 1], _CONVOLVES, [[[1, 2]]]),
    "dynamic_gather": ([counting(3, 4), i32([1])], [2], _GATHERS, [[2, 1]]),
}
"""The data, the result's shape, the properties, and sizes that give that shape."""


@pytest.mark.parametrize(
    ("name", "sizes", "complaint"),
    [
        ("dynamic_pad", [[1], [1], [-1]], "interior_padding -1"),
        ("dynamic_pad", [[1], [0], [0]], "size 4, but its type has 3"),
        ("real_dynamic_slice", [[5], [12], [6]], "take 5:12"),
        ("real_dynamic_slice", [[0], [2], [0]], "stride 0"),
        ("real_dynamic_slice", [[0], [3], [1]], "size 3"),
        ("dynamic_reshape", [[3, 2]], "size 3"),
        ("dynamic_iota", [[-1]], "size -1"),
        ("dynamic_broadcast_in_dim", [[4]], "size 4"),
        ("dynamic_conv", [[[0, 1]]], "size 2"),
        ("dynamic_gather", [[3, 1]], "size 3"),
        ("dynamic_gather", [[2, 2]], "size 2"),
    ],
)
def test_sizes_that_break_a_constraint_are_refused(name, sizes, complaint):
    data, shape, properties, good = _DYNAMIC_OPS[name]
    text = one_op(f"mhlo.{name}", [*data, *map(i32, good)], [counting(*shape)], properties)
    for engine in FAST_ENGINES:
        program = xhlo.compile(xhlo.parse(text), engine=engine)
        assert program(*data, *good).shape == tuple(shape)
        with pytest.raises(xhlo.Error, match=f":2:10: error: 'mhlo.{name}' op .*{complaint}"):
            program(*data, *sizes)


@pytest.mark.parametrize("engine", ["tensor", "vector"])
def test_a_size_over_its_bound_is_refused(engine):
    text = """
    !bounded = tensor<?xf32, #stablehlo.bounds<4>>
    func.func @main(%x: tensor<4xf32>, %n: tensor<i32>) -> !bounded {
      %0 = stablehlo.set_dimension_size %x, %n, dim = 0 : (tensor<4xf32>, tensor<i32>) -> !bounded
      return %0 : !bounded
    }"""
    program = xhlo.compile(xhlo.parse(text), engine=engine)
    assert program([1, 2, 3, 4], 2).tolist() == [1, 2]
    with pytest.raises(xhlo.Error, match="size 5, over its bound of 4"):
        program([1, 2, 3, 4], 5)


def test_gather_with_sizes_that_are_data():
    arguments = [counting(5), np.array([[1], [9]], i32), np.array([2], i32)]
    numbers = "#mhlo.gather<offset_dims = [1], start_index_map = [0], index_vector_dim = 1>"
    expected = arguments[0][1:].reshape(2, 2)
    check_op("mhlo.dynamic_gather", arguments, expected, f"dimension_numbers = {numbers}")


def test_empty_operands_with_results_that_are_not():
    def build(empty, kernel, indices, x):
        flat, none = ops.reshape(empty, [0]), ops.reshape(empty, [0, 2])
        return [
            ops.convolution(empty, kernel, NWC, padding=[(1, 2)]),
            ops.convolution(kernel, ops.reshape(empty, [0, 1, 1]), NWC),
            ops.reduce_window(mhlo.MaxOp, flat, 7, [1], padding=[(2, 0)]),
            ops.take(flat, indices, 0),
            ops.scatter(mhlo.AddOp, x, ops.convert(flat, builtin.i32), none, SCATTER_WINDOWS),
            ops.dynamic_update_slice(x, flat, [1]),
        ]

    arguments = [counting(1, 0, 1), np.ones((2, 1, 1), f32), np.array([0, 3], i32), counting(3)]
    zeros, x = np.zeros(2, f32), arguments[-1]
    check_built(
        build, arguments, zeros.reshape(1, 2, 1), np.zeros((2, 2, 1), f32), zeros + 7, zeros, x, x
    )


def test_the_network_sorts_every_sequence_of_bits():
    for length in range(12):
        bits = np.arange(2**length)[:, None] >> np.arange(length) & 1
        for mask in exchange_masks(length):
            for i in range(length):
                if i < i ^ mask < length:
                    bits[:, [i, i ^ mask]] = np.sort(bits[:, [i, i ^ mask]])
        assert (np.diff(bits) >= 0).all()


def _by_branching(x, y, *_):
    choices = (lambda: x < y), (lambda: x > y)
    return ops.if_else(ops.equal(x, x), *choices)[0]


@pytest.mark.parametrize(
    ("comparator", "is_library_call"),
    [(programs.COMPARATORS[0], True), (programs.COMPARATORS[4], False), (_by_branching, False)],
)
def test_sort_is_stable_with_any_comparator(comparator, is_library_call):
    def build(x):
        return ops.sort([x, ops.iota([13, 2], 0)], 0, comparator)

    x = counting(13, 2) // 2
    check_built(build, [x], np.sort(x, 0), x.argsort(0, kind="stable").astype(i32))
    lowered = xhlo.to_text(xhlo.apply(xhlo.parse(text_of(build, x)), "xhlo-to-loops"))
    assert ("loop.library" in lowered) == is_library_call


def test_an_inconsistent_comparator_still_gives_a_permutation():
    x = np.arange(11, dtype=i32)
    module = xhlo.parse(text_of(lambda x: ops.sort([x], 0, "NE"), x))
    for engine in ENGINES:
        assert sorted(xhlo.compile(module, engine=engine)(x)) == list(x)


@pytest.mark.parametrize("dtype", [f32, np.float64, bf16, ml_dtypes.float8_e5m2])
def test_top_k_is_in_total_order(dtype):
    x = np.array([-0.0, np.nan, 0, -np.inf, 0, np.inf]).astype(dtype)
    order = np.array([1, 5, 2, 4, 0], i32)
    check_op("mhlo.topk", [x], [x[order], order], "k = 5")


def test_cholesky_of_a_matrix_that_has_no_factor_is_nan():
    a = np.array([[[4, 99], [2, 10]], [[1, 0], [2, 1]]], f32)
    expected = np.array([[[2, 0], [1, 3]], np.full((2, 2), np.nan)], f32)
    check_op("mhlo.cholesky", [a], expected, "lower = true")


@pytest.mark.parametrize("lower", [True, False])
def test_large_triangular_solve_reads_one_triangle(lower):
    n, keep = 131, np.tril if lower else np.triu
    a, b = counting(n, n, dtype=np.float64) / n + np.eye(n), counting(n, 2, dtype=np.float64)

    def build(a, b):
        flags = {"left_side": True, "unit_diagonal": False, "transpose_a": "NO_TRANSPOSE"}
        return ops.make(mhlo.TriangularSolveOp, a, b, lower=lower, **flags)

    arguments = [np.where(keep(np.ones_like(a)), a, np.nan), b]
    check_built(build, arguments, np.linalg.solve(keep(a), b), tolerance=1e-9, engines=FAST_ENGINES)


def test_unknown_sizes_are_inferred_when_the_program_is_called():
    text = """
    func.func @main(%x: tensor<?x?x2xf32>, %k: tensor<3x2x4xf32>, %i: tensor<?xi32>)
        -> tensor<?x?x4xf32> {
      %0 = mhlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {}
        {batch_group_count = 1, feature_group_count = 1}
        : (tensor<?x?x2xf32>, tensor<3x2x4xf32>) -> tensor<?x?x4xf32>
      %1 = "mhlo.torch_index_select"(%0, %i) {dim = 1, batch_dims = 0}
        : (tensor<?x?x4xf32>, tensor<?xi32>) -> tensor<?x?x4xf32>
      return %1 : tensor<?x?x4xf32>
    }"""
    x, kernel, indices = counting(2, 6, 2), counting(3, 2, 4), np.array([3, 0], i32)
    expected = np.einsum("bwci,ico->bwo", sliding_window_view(x, 3, 1), kernel)[:, indices]
    for engine in ENGINES:
        program = xhlo.compile(xhlo.parse(text), engine=engine)
        np.testing.assert_array_equal(program(x, kernel, indices), expected)
