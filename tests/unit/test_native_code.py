"""What the native engine's kernels compute: functions, conversions, sums, layouts and bounds."""

import math
import re

import llvmlite.binding as llvm
import ml_dtypes
import numpy as np
import pytest
from programs import assert_same, check_body, check_op, memref_of, type_of

import xhlo
from xhlo.dialects import loop
from xhlo.runtime.loops.native import jit, kernels

random = np.random.default_rng(0)


def mapped(op, x, result=None):
    """An op of `math` or a cast of `arith`, applied to each element natively."""
    source, target = memref_of(x), memref_of(x.astype(result or x.dtype))
    types = dict.fromkeys(re.search(r"x(\w+)>", type)[1] for type in (source, target))
    text = f"""
    func.func @main(%a: {source}) -> {target} {{
      %r = loop.alloc : {target}
      loop.nest (%i < {x.size}) {{
        %x = loop.load %a[%i] : {source}
        %y = {op} %x : {" to ".join(types)}
        loop.store %y, %r[%i] : {target}
      }}
      return %r : {target}
    }}"""
    return xhlo.compile(xhlo.parse(text), engine="native")(x)


def floats_of_every_size():
    spread = np.arange(0, 2**32, 4099, dtype=np.uint64).astype(np.uint32).view(np.float32)
    special = [0, -0.0, np.inf, -np.inf, np.nan, 1, -1, 88.72283, 88.72284, -103.97, 1e-45]
    return np.concatenate([spread, random.uniform(-10, 10, 200_000), special], dtype=np.float32)


@pytest.mark.parametrize(
    ("name", "reference", "ulps"),
    [
        ("exp", np.exp, 1.5),
        ("expm1", np.expm1, 2.5),
        ("log", np.log, 1),
        ("log1p", np.log1p, 2),
        ("sin", np.sin, 0.6),
        ("cos", np.cos, 0.6),
        ("tanh", np.tanh, 7),
        ("erf", np.vectorize(math.erf), 8),
    ],
)
@np.errstate(all="ignore")
def test_a_function_is_within_its_documented_error(name, reference, ulps):
    x = floats_of_every_size()
    actual, exact = mapped(f"math.{name}", x), reference(x.astype(np.float64))
    rounded = exact.astype(np.float32)
    is_special = ~np.isfinite(rounded) | (exact == 0) | np.isinf(x)
    assert_same(actual[is_special], rounded[is_special])
    errors = np.abs(actual - exact) / np.spacing(np.abs(rounded))
    assert errors[~is_special].max() <= ulps


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
@np.errstate(all="ignore")
def test_sixteen_bit_floats_convert_exactly(dtype):
    narrow = np.arange(2**16, dtype=np.uint16).view(dtype)
    wide = narrow.astype(np.float32)
    assert_same(mapped("arith.extf", narrow, np.float32), wide)
    ties = wide[:-1] / 2 + wide[1:] / 2
    x = np.concatenate([wide, ties, np.nextafter(ties, 0), [65519.996, 65520]], dtype=np.float32)
    x = np.concatenate([x, floats_of_every_size()])
    assert_same(mapped("arith.truncf", x, dtype), x.astype(dtype))


def check_reduction(op, x, start, axes, result, tolerance=0.0):
    scalar = type_of(start)
    body = f"""%r = stablehlo.reduce(%a init: %b) applies stablehlo.{op} across dimensions = {axes}
        : ({type_of(x)}, {scalar}) -> {type_of(result)}"""
    check_body(body, [x, start], [result], tolerance, ["native"])


@pytest.mark.parametrize(("shape", "axis"), [((10**6,), 0), ((10**6, 3), 0), ((2, 10**6 + 7), 1)])
def test_a_long_sum_stays_accurate(shape, axis):
    x, zero = np.full(shape, 0.1, np.float32), np.float32(0)
    total = x.sum(axis, np.float64).astype(np.float32)
    check_reduction("add", x, zero, [axis], total, 1e-5)


@pytest.mark.parametrize("depth", [10**6, 3 * 10**6])
def test_a_long_contraction_stays_accurate(depth):
    a, b = np.full((2, depth), 0.1, np.float32), np.ones((depth, 9), np.float32)
    total = np.full((2, 9), depth / 10, np.float32)
    check_op("mhlo.dot", [a, b], total, tolerance=1e-4, engines=["native"])


@pytest.mark.parametrize("width", [5, 16, 77, 141])
def test_vector_reductions_keep_nan_and_the_sign_of_zero(width):
    x = np.full((4, width), -0.0, np.float32)
    x[1, -1], x[2, width // 2], x[3, 0] = 0.0, -np.nan, np.nan
    for op, start in ("maximum", -np.inf), ("add", -0.0):
        start, expected = np.float32(start), np.array([-0.0, 0.0, np.nan, np.nan], np.float32)
        check_reduction(op, x, start, [1], expected)


@pytest.mark.parametrize(
    ("op", "combine", "start"),
    [("minimum", np.minimum, 127), ("multiply", np.multiply, 1), ("and", np.bitwise_and, -1)],
)
def test_vector_reductions_of_integers(op, combine, start):
    x, start = random.integers(-64, 64, (3, 91), np.int8) | 65, np.int8(start)
    expected = combine.reduce(x, 1, np.int8)
    check_reduction(op, x, start, [1], expected)


@pytest.mark.parametrize(
    ("shape", "permutation", "dtype"),
    [
        ((150, 141), (1, 0), np.float32),
        ((19, 19, 19), (1, 2, 0), np.float64),
        ((5, 37, 3), (2, 0, 1), np.int16),
        ((3, 7, 33, 18), (3, 0, 2, 1), np.bool_),
    ],
)
def test_transposes_through_registers(shape, permutation, dtype):
    x = random.integers(0, 2 if dtype is np.bool_ else 30000, shape).astype(dtype)
    properties = f"permutation = array<i64: {', '.join(map(str, permutation))}>"
    check_op("stablehlo.transpose", [x], x.transpose(permutation), properties, engines=["native"])


INDEXED = """
func.func @main(%a: memref<8xf32>, %at: memref<37xi64>) -> memref<37xf32> {
  %r = loop.alloc : memref<37xf32>
  loop.nest (%i < 37 FACTORS) {
    %raw = loop.load %at[%i] : memref<37xi64>
    %j = arith.index_cast %raw : i64 to index
    %x = loop.load %a[READ] : memref<8xf32>
    loop.store %x, %r[WRITE] : memref<37xf32>
  }
  return %r : memref<37xf32>
}"""


@pytest.mark.parametrize("factors", ["", "vector 8 unroll 2"])
@pytest.mark.parametrize(("read", "write", "size"), [("%j", "%i", 8), ("%i mod 8", "%j", 37)])
def test_an_index_from_data_is_checked(factors, read, write, size):
    text = INDEXED.replace("FACTORS", factors).replace("READ", read).replace("WRITE", write)
    program, a = xhlo.compile(xhlo.parse(text), engine="native"), np.arange(8, dtype=np.float32)
    at = random.permutation(37) % size
    expected = a[at] if size == 8 else a[np.argsort(at) % 8]
    assert_same(program(a, at), expected)
    for position, wrong in (0, -1), (21, size), (36, 2**62), (5, -(2**63)):
        bad = np.where(np.arange(37) == position, wrong, at)
        with pytest.raises(xhlo.Error, match=f"has subscript {wrong} on an axis of size {size} "):
            program(a, bad)


def test_factors_that_would_break_a_dependence_are_ignored():
    text = """
    func.func @main(%a: memref<40xi32>) -> memref<41xi32> {
      %r = loop.alloc : memref<41xi32>
      %zero = arith.constant 0 : i32
      loop.store %zero, %r[0] : memref<41xi32>
      loop.nest reduce (%i < 40 vector 8 unroll 2) {
        %x = loop.load %a[%i] : memref<40xi32>
        %before = loop.load %r[%i] : memref<41xi32>
        %sum = arith.addi %before, %x : i32
        loop.store %sum, %r[%i + 1] : memref<41xi32>
      }
      return %r : memref<41xi32>
    }"""
    a = np.arange(40, dtype=np.int32)
    expected = np.cumulative_sum(a, dtype=np.int32, include_initial=True)
    assert_same(xhlo.compile(xhlo.parse(text), engine="native")(a), expected)


def test_a_division_that_would_trap_does_not():
    text = """
    func.func @main(%a: memref<3xi32>, %b: memref<3xi32>) -> memref<3xi32> {
      %r = loop.alloc : memref<3xi32>
      loop.nest (%i < 3) {
        %x = loop.load %a[%i] : memref<3xi32>
        %y = loop.load %b[%i] : memref<3xi32>
        %z = arith.floordivsi %x, %y : i32
        loop.store %z, %r[%i] : memref<3xi32>
      }
      return %r : memref<3xi32>
    }"""
    program = xhlo.compile(xhlo.parse(text), engine="native")
    assert program([1, -(2**31), -7], [0, -1, 2])[2] == -4


@pytest.mark.parametrize("triple", ["aarch64-linux-gnu", "riscv64-linux-gnu", "x86_64-linux-gnu"])
def test_kernels_compile_for_other_machines_without_a_support_library(triple):
    text = """
    func.func @main(%a: tensor<19x21xf16>, %b: tensor<23x21xbf16>) -> tensor<23x19xf16> {
      %x = mhlo.convert %a : (tensor<19x21xf16>) -> tensor<19x21xf32>
      %y = mhlo.convert %b : (tensor<23x21xbf16>) -> tensor<23x21xf32>
      %p = stablehlo.dot_general %y, %x, contracting_dims = [1] x [1]
          : (tensor<23x21xf32>, tensor<19x21xf32>) -> tensor<23x19xf32>
      %t = mhlo.tanh %p : tensor<23x19xf32>
      %r = mhlo.convert %t : (tensor<23x19xf32>) -> tensor<23x19xf16>
      return %r : tensor<23x19xf16>
    }"""
    schedule = "loop-optimize-contractions{vector-bits=128},loop-vectorize{vector-bits=128}"
    module = xhlo.apply(xhlo.parse(text), f"xhlo-to-loops,{schedule}")
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    features = "+m,+f,+d" if triple.startswith("riscv") else ""
    machine = llvm.Target.from_triple(triple).create_target_machine(features=features)
    nests = [op for op in module.body.block.first_op.body.ops if isinstance(op, loop.NestOp)]
    assert nests
    for nest in nests:
        frame, _ = kernels.write_kernel(nest, kernels.form_of([nest])[1])
        code = jit.compile_object(frame.text(kernels.SIGNATURE), machine)
        assert code.startswith(b"\x7fELF")
        assert not re.search(rb"\0__[a-z_]+\d?\0", code)


@np.errstate(all="ignore")
def test_exp_in_f64_is_within_its_documented_error():
    x = np.concatenate([random.uniform(-750, 712, 100_000), floats_of_every_size()[::7]])
    actual, exact = mapped("math.exp", x), np.exp(x.astype(np.longdouble))
    rounded = exact.astype(np.float64)
    assert_same(actual[~np.isfinite(rounded)], rounded[~np.isfinite(rounded)])
    assert (np.abs(actual - exact) / np.spacing(rounded))[np.isfinite(rounded)].max() <= 1.5


@np.errstate(all="ignore")
def test_log_in_f64_is_within_its_documented_error():
    x = np.concatenate([np.exp(random.uniform(-745, 709, 50_000)), floats_of_every_size()[::7]])
    actual, exact = mapped("math.log", x), np.log(x.astype(np.longdouble))
    rounded = exact.astype(np.float64)
    assert_same(actual[~np.isfinite(rounded)], rounded[~np.isfinite(rounded)])
    assert (np.abs(actual - exact) / np.spacing(abs(rounded)))[np.isfinite(rounded)].max() <= 1.5


@np.errstate(all="ignore")
def test_pow_is_within_its_documented_error():
    sizes = [0, 1e-45, 0.5, 1, 1.0000001, 2, 2.5, 3, 2**24 - 1, 2**24, 3e38, np.inf, np.nan]
    sizes = np.concatenate([sizes, random.uniform(0, 30, 60)], dtype=np.float32)
    x, y = (grid.ravel() for grid in np.meshgrid(*[np.concatenate([sizes, -sizes])] * 2))
    expected = np.power(x.astype(np.float64), y).astype(np.float32)
    check_op("mhlo.power", [x, y], expected, engines=["native"])


def test_a_tall_buffer_is_summed_a_few_rows_at_a_time():
    x, zero = random.integers(-9, 9, (77, 2501)).astype(np.float32), np.float32(0)
    check_reduction("add", x, zero, [0], x.sum(0))
    a, product = x[:, :3].T.copy(), x[:, :3].T @ x
    check_op("mhlo.dot", [a, x], product, tolerance=1e-9, engines=["native"])
