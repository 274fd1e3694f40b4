"""What --convert-loop-to-scf prints is verified by mlir-opt, and run by mlir-runner."""

import random

import numpy as np
import pytest
import structured_programs
import upstream
from programs import assert_all_same, assert_same, function, memref_of, one_op, type_of
from random_programs import GENERATORS, Graph
from special_values import all_pairs, dtype_named, special_values

import xhlo
from xhlo.dialects.core.dense import dense
from xhlo.dialects.core.elements import dtype_of
from xhlo.dialects.core.tensors import element_of, shape_of
from xhlo.dialects.entry import entry_function
from xhlo.dialects.text.literals import spell_elements

PLAIN, SCHEDULED = "xhlo-to-loops", "xhlo-to-loops,xhlo-schedule"
ONE_ROUNDING = {"float16": 2**-10, "bfloat16": 2**-7}


def assert_runs(module, arguments, expected, tolerance=0.0):
    assert_all_same(upstream.run(module, arguments), expected, tolerance)


def assert_as_on_tensors(module, arguments, pipeline=PLAIN, tolerance=1e-4):
    lowered = xhlo.apply(module, pipeline)
    if "loop.library" in xhlo.to_text(lowered):
        upstream.verify(xhlo.apply(lowered, "convert-loop-to-scf"))
        return False
    expected = xhlo.compile(module, engine="tensor").run(*arguments)
    for actual, wanted in zip(upstream.run(lowered, arguments), expected, strict=True):
        assert_same(actual, wanted, tolerance and ONE_ROUNDING.get(wanted.dtype.name, tolerance))
    return True


def small_numbers(module):
    numbers = np.random.default_rng(0)
    return [
        numbers.integers(-3, 4, shape_of(x)).astype(dtype_of(element_of(x)))
        for x in entry_function(module).args
    ]


@pytest.mark.parametrize("seed", range(12))
def test_random_programs(seed):
    choices = random.Random(seed)
    graph = Graph(choices.randint)
    for name in choices.sample([name for name in GENERATORS if name != "sort"], 20):
        graph.step(name)
    module = xhlo.apply(graph.module(), "xla-legalize-tf")  # Without guards, any index will do.
    assert assert_as_on_tensors(module, small_numbers(module), [PLAIN, SCHEDULED][seed % 2])


@pytest.mark.parametrize(
    "build", structured_programs.EXACT + structured_programs.ROUNDED, ids=lambda f: f.__name__
)
def test_structured_ops(build):
    text, arguments = structured_programs.program(build, 4)
    has_run = assert_as_on_tensors(xhlo.parse(text), arguments)
    assert has_run or build.__name__ in ("sort", "top_k", "fft", "cholesky")


def test_a_packed_product_with_partial_tiles():
    a, b = (np.random.default_rng(0).integers(-3, 4, s).astype("f") for s in [(37, 29), (29, 43)])
    pipeline = PLAIN + ",loop-tile{sizes=8,16,4},loop-pack,loop-vectorize"
    for passes in pipeline, SCHEDULED:
        lowered = xhlo.apply(xhlo.parse(one_op("mhlo.dot", [a, b], [a @ b])), passes)
        assert_runs(lowered, [a, b], [a @ b], 1e-7)


FLOAT_OPS = ["add", "subtract", "multiply", "divide", "remainder", "maximum", "minimum"]
INTEGER_OPS = [*FLOAT_OPS, "power", "shift_left", "shift_right_logical", "shift_right_arithmetic"]


@pytest.mark.parametrize(
    "name",
    [
        "int4",
        "uint4",
        "int8",
        "uint8",
        "uint32",
        "int64",
        "uint64",
        "float8_e4m3fn",
        "float16",
        "bfloat16",
        "float64",
    ],
)
def test_special_values(name):
    a, b = all_pairs(special_values(name))
    ops, type = INTEGER_OPS if "int" in name else FLOAT_OPS, type_of(a)
    if "float8" in name:  # MLIR's emulation takes `remf` for the IEEE remainder.
        ops = [op for op in ops if op != "remainder"]
    lines = [f"%{op} = mhlo.{op} %a, %b : {type}" for op in ops]
    lines.append(f"%wide = mhlo.convert %a : ({type}) -> {type_of(a.astype('f'))}")
    results = [*[a] * len(ops), a.astype("f")]
    types = ", ".join(map(type_of, results))
    returned = ", ".join(f"%{op}" for op in [*ops, "wide"])
    lines.append(f"%r:{len(results)} = mhlo.optimization_barrier {returned} : {types}")
    module = xhlo.parse(function("\n".join(lines), [a, b], results))
    assert assert_as_on_tensors(module, [a, b], tolerance=0.0)


def test_constants_of_every_kind():
    names = "bool int2 int4 uint4 uint8 int16 uint64 float8_e5m2 float16 bfloat16 float32 float64"
    arrays = [special_values(name) for name in names.split()]
    arrays += [np.resize(x, (7, 19)) for x in arrays]  # These are printed in hexadecimal.
    arrays += [np.array([1 + 2j, -3j], "F"), np.full((2, 3), 7, "B"), np.zeros((2, 0), "f")]
    lines = [
        f"%c{i} = loop.constant dense<{spell_elements(dense(x))}> : {type_of(x)}\n"
        for i, x in enumerate(arrays)
    ]
    types = ", ".join(map(memref_of, arrays))
    returned = ", ".join(f"%c{i}" for i in range(len(arrays)))
    text = f"func.func @main() -> ({types}) {{ {''.join(lines)} return {returned} : {types} }}"
    assert_runs(xhlo.parse(text), [], arrays)


@pytest.mark.parametrize("pipeline", [PLAIN, SCHEDULED])
@pytest.mark.parametrize("name", ["float32", "complex64", "bfloat16"])
def test_long_sums_stay_accurate(name, pipeline):
    """Summed in f32, a million tenths are off by 1%."""
    tenth = np.array(0.1, dtype_named(name))
    scalar, columns = type_of(tenth), type_of(np.broadcast_to(tenth, (10**6, 16)))
    sums = np.full(16, tenth.astype("D").real * 10**6).astype(tenth.dtype)
    body = f"""
        %x = "mhlo.broadcast_in_dim"(%a) {{broadcast_dimensions = dense<1> : tensor<1xi64>}}
          : ({type_of(sums)}) -> {columns}
        %zero = mhlo.subtract %b, %b : {scalar}
        %r = mhlo.reduce(%x init: %zero) applies mhlo.add across dimensions = [0]
          : ({columns}, {scalar}) -> {type_of(sums)}"""
    arguments = [np.full(16, tenth), tenth]
    lowered = xhlo.apply(xhlo.parse(function(body, arguments, [sums])), pipeline)
    assert_runs(lowered, arguments, [sums], 1e-5)


def test_a_long_sum_into_computed_places():
    module = xhlo.parse("""
    func.func @main(%x: memref<f32>) -> memref<2xf32> {
      %sums = loop.alloc : memref<2xf32>
      %zero = arith.constant 0.0 : f32
      %two = arith.constant 2 : index
      loop.nest (%i < 2) { loop.store %zero, %sums[%i] : memref<2xf32> }
      loop.nest reduce (%k < 3000000) {
        %at = loop.index [%k mod 3]
        %inside = arith.cmpi ult, %at, %two : index
        %term = loop.load %x[] : memref<f32>
        %old = loop.load %sums[%k mod 3 mod 2] : memref<2xf32>
        %new = arith.addf %old, %term : f32
        loop.store %new, %sums[%k mod 3 mod 2] if %inside : memref<2xf32>
      }
      return %sums : memref<2xf32>
    }""")
    assert_runs(module, [np.float32(0.1)], [np.float32([1e5, 1e5])], 1e-6)


def test_division_rounds_down():
    module = xhlo.parse("""
    func.func @main(%x: memref<15xi64>) -> memref<15x5xindex> {
      %r = loop.alloc : memref<15x5xindex>
      loop.nest (%i < 15) {
        %loaded = loop.load %x[%i] : memref<15xi64>
        %n = arith.index_cast %loaded : i64 to index
        %0 = loop.index [%n floordiv 3]
        %1 = loop.index [%n ceildiv 3]
        %2 = loop.index [%n mod 3]
        %3 = loop.index [(%i - 7) floordiv 4]
        %4 = loop.index [(5 - %i * 3) mod 4]
        loop.store %0, %r[%i, 0] : memref<15x5xindex>
        loop.store %1, %r[%i, 1] : memref<15x5xindex>
        loop.store %2, %r[%i, 2] : memref<15x5xindex>
        loop.store %3, %r[%i, 3] : memref<15x5xindex>
        loop.store %4, %r[%i, 4] : memref<15x5xindex>
      }
      return %r : memref<15x5xindex>
    }""")
    n = (i := np.arange(15)) - 7
    assert_runs(module, [n], [np.stack([n // 3, -(-n // 3), n % 3, n // 4, (5 - i * 3) % 4], 1)])


def test_each_result_is_an_allocation_of_its_own():
    """The driver frees every result, which aborts on an argument, a global or a second free."""
    types = (
        "memref<2x3xui8>, memref<6xui8>, memref<i1>, memref<1x1xi1>, memref<i1>, memref<3x0x2xf32>"
    )
    module = xhlo.parse(f"""
    func.func @main(%x: memref<2x3xui8>, %none: memref<0xf32>) -> ({types}) {{
      %flat = loop.view %x : memref<2x3xui8> to memref<6xui8>
      %unused = loop.alloc : memref<4xf32>
      %flag = loop.alloc : memref<1x1xi1>
      %scalar = loop.view %flag : memref<1x1xi1> to memref<i1>
      %true = arith.constant true
      loop.store %true, %scalar[] : memref<i1>
      %empty = loop.view %none : memref<0xf32> to memref<3x0x2xf32>
      return %x, %flat, %scalar, %flag, %scalar, %empty : {types}
    }}""")
    x, true = np.arange(250, 256, dtype="B").reshape(2, 3), np.array(True)
    expected = [x, x.ravel(), true, true.reshape(1, 1), true, np.zeros((3, 0, 2), "f")]
    assert_runs(module, [x, np.zeros(0, "f")], expected)


@pytest.mark.parametrize("limit", [0, 100])
def test_values_that_cross_the_condition_of_a_loop(limit):
    module = xhlo.parse("""
    func.func @main(%limit: memref<i32>) -> memref<i32> {
      %x = loop.alloc : memref<i32>
      %one = arith.constant 1 : i32
      loop.store %one, %x[] : memref<i32>
      loop.while {
        %old = loop.load %x[] : memref<i32>
        %scratch = loop.alloc : memref<1xi32>
        %twice = arith.addi %old, %old : i32
        loop.store %twice, %scratch[0] : memref<1xi32>
        %view = loop.view %scratch : memref<1xi32> to memref<i32>
        %end = loop.load %limit[] : memref<i32>
        %go = arith.cmpi slt, %old, %end : i32
        loop.condition %go
        %kept = loop.load %view[] : memref<i32>
        %thrice = arith.addi %kept, %old : i32
        loop.store %thrice, %x[] : memref<i32>
      }
      return %x : memref<i32>
    }""")
    assert_runs(module, [np.int32(limit)], [np.int32(243 if limit else 1)])


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_selector_out_of_range_takes_the_last_branch(count):
    selectors = np.array([0, 1, 2, 3, 4, -1, 2**32, 2**32 + 1])
    branches = ", ".join(
        f"{{ %n = arith.constant {n} : i64  loop.store %n, %r[%i] : memref<8xi64> }}"
        for n in range(count)
    )
    module = xhlo.parse(f"""
    func.func @main(%x: memref<8xi64>) -> memref<8xi64> {{
      %r = loop.alloc : memref<8xi64>
      loop.nest (%i < 8) {{
        %loaded = loop.load %x[%i] : memref<8xi64>
        %selector = arith.index_cast %loaded : i64 to index
        loop.case %selector {branches}
      }}
      return %r : memref<8xi64>
    }}""")
    expected = np.where(selectors < 0, count - 1, np.minimum(selectors, count - 1))
    assert_runs(module, [selectors], [expected])


def test_a_routine_gets_its_inputs_and_then_its_outputs():
    x = np.array([200, 3], "B")
    body = """
        %r = "mhlo.sort"(%a) ({
        ^bb0(%x: tensor<ui8>, %y: tensor<ui8>):
          %less = mhlo.compare LT, %x, %y : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
          mhlo.return %less : tensor<i1>
        }) {dimension = 0} : (tensor<2xui8>) -> tensor<2xui8>"""
    routine = """
    func.func private @xhlo_sort(%key: memref<2xi8>, %x: memref<2xi8>, %sorted: memref<2xi8>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %a = memref.load %x[%c0] : memref<2xi8>
      %b = memref.load %x[%c1] : memref<2xi8>
      %low = arith.minui %a, %b : i8
      %high = arith.maxui %a, %b : i8
      memref.store %low, %sorted[%c0] : memref<2xi8>
      memref.store %high, %sorted[%c1] : memref<2xi8>
      return
    }"""
    lowered = xhlo.apply(xhlo.parse(function(body, [x], [x])), PLAIN)
    (result,) = upstream.run(lowered, [x], routine)
    assert_same(result, np.sort(x))


def test_a_missing_tool_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(pytest.fail.Exception, match="mlir-22-tools"):
        upstream.tool.__wrapped__("mlir-opt")
