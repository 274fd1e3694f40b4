"""Each fast way to a result, at sizes that take it, against NumPy."""

import ml_dtypes
import numpy as np
import pytest
from programs import (
    FAST_ENGINES,
    assert_same,
    check_body,
    check_op,
    counting,
    function,
    one_op,
    type_of,
)

import xhlo

random = np.random.default_rng(0)
COMPILED = ["vector", "native"]


def scheduled(body, arguments, results):
    module = xhlo.parse(function(body, arguments, results))
    return xhlo.to_text(xhlo.apply(module, "xhlo-to-loops,xhlo-schedule"))


def rows_to_select_from():
    x = random.normal(size=(2, 3, 1500)).astype(np.float32)
    zeros = np.where(abs(x) < 0.02, np.copysign(0, x), -abs(x))
    nans = x.copy()
    nans[0, 1, 1499], nans[1, 0, 1498] = np.nan, -np.nan  # Beyond the last whole group.
    yield from (x, zeros, -zeros, nans, nans[..., ::-1], x.round(1), x * 0)
    yield from ((x * 40).astype(np.int8), x > 2, x.astype(ml_dtypes.bfloat16), x.astype("f2"))


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("x", list(rows_to_select_from()))
def test_top_k_of_long_rows(x, largest):
    bits = x.astype(np.float64).view(np.int64)
    rank = np.where(bits < 0, -(bits & (2**63 - 1)) - 1, bits)
    order = np.argsort(~rank if largest else rank, kind="stable")[..., :7]
    expected = [np.take_along_axis(x, order, -1), order.astype(np.int32)]
    options = f"k = 7 : i64, largest = {str(largest).lower()}"
    check_op("mhlo.topk", [x], expected, options, engines=["vector"])


def test_a_few_of_a_long_row_are_selected_without_sorting():
    x = counting(2, 1500)
    text = one_op("mhlo.topk", [x], [x[:, :7], x[:, :7].astype(np.int32)], "k = 7 : i64")
    assert 'loop.library "top_k"' in xhlo.to_text(xhlo.apply(xhlo.parse(text), "xhlo-to-loops"))


def check_scan(name, x, start, axis, is_reversed, expected, tolerance=0.0, engines=FAST_ENGINES):
    window, padding = [1] * x.ndim, [[0, 0] for _ in x.shape]
    window[axis], padding[axis][is_reversed] = x.shape[axis], x.shape[axis] - 1
    scalar = type_of(x.dtype.type(0))
    body = f"""
    %start = mhlo.constant dense<{start}> : {scalar}
    %r = "mhlo.reduce_window"(%a, %start) ({{
    ^bb0(%x: {scalar}, %y: {scalar}):
      %z = mhlo.{name} %x, %y : {scalar}
      mhlo.return %z : {scalar}
    }}) {{window_dimensions = dense<{window}> : tensor<{x.ndim}xi64>,
         padding = dense<{padding}> : tensor<{x.ndim}x2xi64>}}
      : ({type_of(x)}, {scalar}) -> {type_of(x)}"""
    check_body(body, [x], [expected.astype(x.dtype)], tolerance, engines)


@pytest.mark.parametrize("axis", [0, 1])
def test_scans(axis):
    x = counting(37, 41)
    backwards = np.flip(np.flip(x, axis).cumsum(axis), axis)
    check_scan("add", x, 0.0, axis, True, backwards + 0, engines=[*COMPILED, "scalar"])
    x = random.integers(0, 2**32, x.shape).astype(np.uint32)
    check_scan("minimum", x, 2**31, axis, False, np.minimum(np.minimum.accumulate(x, axis), 2**31))


def test_a_scan_takes_its_start_once_for_each_element_of_padding():
    x = np.arange(40, dtype=np.int32)
    check_scan("add", x, 1, 0, False, x.cumsum() + 40 - x)


def test_a_running_maximum_prefers_the_positive_zero_and_keeps_nan():
    x = np.array([-1, -0.0, -2, 0, -0.0] + [-0.0] * 40 + [np.nan, 3], np.float32)
    expected = np.array([-1, -0.0, -0.0] + [0] * 42 + [np.nan] * 2)
    check_scan("maximum", x, -9.0, 0, False, expected)


def test_a_long_scan_stays_accurate_across_blocks():
    x = np.full(600_000, 0.1, np.float32)
    check_scan("add", x, 0.0, 0, False, x.cumsum(dtype=np.float64), 2e-7, COMPILED)


@pytest.mark.parametrize("lower", [True, False])
def test_large_cholesky_factors(lower):
    root = random.normal(size=(2, 131, 131))
    a = root @ root.swapaxes(1, 2) / 131 + np.eye(131)
    factor, options = np.linalg.cholesky(a), f"lower = {str(lower).lower()}"
    a = np.where(np.tri(131, dtype=bool), a, np.nan)
    for _ in range(2):
        given, expected = ((x if lower else x.swapaxes(1, 2)).astype("f4") for x in (a, factor))
        check_op("mhlo.cholesky", [given], expected, options, tolerance=1e-5, engines=["vector"])
        a[1, 100, 100], factor[1] = -1, np.nan


def test_large_fourier_transforms():
    x = random.normal(size=(9, 30, 70)).astype(np.float32)
    for kind, given, transform in ("RFFT", x, np.fft.rfft2), ("FFT", x * 1j + x, np.fft.fft2):
        expected = transform(given.astype(np.result_type(given, "f8"))).astype(np.complex64)
        options = f"fft_type = #mhlo<fft_type {kind}>, fft_length = dense<[30, 70]> : tensor<2xi64>"
        check_op("mhlo.fft", [given], expected, options, tolerance=1e-4, engines=["vector"])


@pytest.mark.parametrize(("dtype", "depth"), [("i1", 33), ("u1", 40), ("i2", 21), ("u2", 20)])
def test_narrow_integers_multiply_in_pairs(dtype, depth):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    a, b = (random.integers(low, high, x, dtype, True) for x in [(7, depth), (depth, 37)])
    a[0], b[:, 0] = low or high, low or high
    product = a.astype(np.int32) @ b.astype(np.int32)
    module = xhlo.parse(one_op("mhlo.dot", [a, b], [product]))
    text = xhlo.to_text(xhlo.apply(module, "xhlo-to-loops,xhlo-schedule"))
    assert ("arith.shrsi" in text) == (dtype != "u2")
    for engine in COMPILED:
        assert_same(xhlo.compile(xhlo.parse(text), engine=engine)(a, b), product)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["maximum", "minimum"])
def test_the_extreme_of_a_row_heeds_every_nan_and_zero(name, dtype):
    sign = 1 if name == "maximum" else -1
    x = np.full((6, 75), -sign * np.inf, dtype)
    x[0, 3], x[1, 70], x[2, 5:9] = np.nan, -np.nan, [-0.0, 0, 0, -0.0]
    x[3, 20:23], x[4] = [-2, -1, -3], np.linspace(-1, 1, 75)
    x[0].view(f"i{x.itemsize}")[3] = -1
    expected = np.array([np.nan, np.nan, sign * 0.0, sign - 2, sign, -sign * np.inf], dtype)
    start = dtype(-sign * np.inf)
    body = f"""%r = stablehlo.reduce(%a init: %b) applies stablehlo.{name} across dimensions = [1]
        : ({type_of(x)}, {type_of(start)}) -> {type_of(expected)}"""
    check_body(body, [x, start], [expected], engines=["native"])


def test_a_value_with_several_users_stays_in_a_register():
    x = counting(5, 67)
    t, body = type_of(x), "%e = mhlo.divide %a, %b : {t}\n%n = mhlo.negate %e : {t}\n"
    body = (body + "%m = mhlo.abs %e : {t}\n").format(t=t)
    body += f"%r:2 = mhlo.optimization_barrier %n, %m : {t}, {t}"
    arguments, results = [x, x * 0 + 2], [-(x / 2), abs(x / 2)]
    text = scheduled(body, arguments, results)
    assert (text.count("loop.nest"), text.count("loop.store")) == (1, 2)
    check_body(body, arguments, results, engines=["native"])


def looping(state, step):
    """17 trips of `%next = step(%x)`, from %a: too many to be unrolled."""
    return f"""
    %zero = mhlo.constant dense<0> : tensor<i32>
    %w:2 = mhlo.while(%i = %zero, %x = %a) : tensor<i32>, {state}
    cond {{
      %limit = mhlo.constant dense<17> : tensor<i32>
      %go = mhlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
      mhlo.return %go : tensor<i1>
    }} do {{
      %one = mhlo.constant dense<1> : tensor<i32>
      %j = mhlo.add %i, %one : tensor<i32>
      {step}
      mhlo.return %j, %next : tensor<i32>, {state}
    }}
    %r = mhlo.copy %w#1 : {state}"""


def test_a_loop_does_not_overwrite_what_it_has_yet_to_read():
    x = counting(70, dtype=np.int32)
    t = type_of(x)
    step = f"""%back = "mhlo.reverse"(%x) {{dimensions = dense<0> : tensor<1xi64>}} : ({t}) -> {t}
      %twice = mhlo.add %x, %x : {t}
      %next = mhlo.subtract %twice, %back : {t}"""
    expected = x
    for _ in range(17):
        expected = 2 * expected - expected[::-1]
    check_body(looping(t, step), [x], [expected], engines=["native"])


def test_a_loop_packs_its_weights_once():
    x, w = counting(40, 150, dtype=np.int32), counting(150, 150, dtype=np.int32)
    t = type_of(x)
    body = looping(t, f'%next = "mhlo.dot"(%x, %b) : ({t}, {type_of(w)}) -> {t}')
    weights = scheduled(body, [x, w], [x]).split("loop.while")
    assert ["loop.load %arg1[" in part for part in weights] == [True, False]
    check_body(body, [x, w], [x @ np.linalg.matrix_power(w, 17)], engines=["native"])


def sliced(name, source, x, rows, columns):
    ranges = ", ".join(f"{part.start}:{part.stop}" for part in (rows, columns))
    types = f"({type_of(x)}) -> {type_of(x[rows, columns])}"
    return f"{name} = stablehlo.slice {source} [{ranges}] : {types}"


def test_a_stencil_reads_its_rolled_and_padded_operands_in_place():
    x, s = counting(200, 331), np.s_
    t, padded = type_of(x), np.pad(x[:, 2:], [(1, 1), (0, 2)], constant_values=9)
    body = f"""
    {sliced("%left", "%a", x, s[0:200], s[0:329])}
    {sliced("%right", "%a", x, s[0:200], s[329:331])}
    %rolled = stablehlo.concatenate %right, %left, dim = 1
        : (tensor<200x2xf32>, tensor<200x329xf32>) -> {t}
    %nine = stablehlo.constant dense<9.0> : tensor<f32>
    %p = stablehlo.pad %a, %nine, low = [1, -2], high = [1, 2], interior = [0, 0]
        : ({t}, tensor<f32>) -> {type_of(padded)}
    {sliced("%up", "%p", padded, s[0:200], s[0:331])}
    {sliced("%down", "%p", padded, s[2:202], s[0:331])}
    %d = stablehlo.subtract %up, %down : {t}
    %r = stablehlo.add %d, %rolled : {t}"""
    expected = padded[:-2] - padded[2:] + np.roll(x, 2, 1)
    assert scheduled(body, [x], [x]).count("loop.alloc") == 1
    check_body(body, [x], [expected], engines=COMPILED)
