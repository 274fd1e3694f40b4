"""Loop programs that a person may write, though the lowering does not, on every loop engine."""

import math

import numpy as np
import pytest
import structured_programs
from programs import LOOP_ENGINES, assert_same

import xhlo
from xhlo.analysis.races import unproven_axes
from xhlo.dialects import loop
from xhlo.dialects.entry import entry_function
from xhlo.runtime.loops.unwritten import writes_before_reading

each_engine = pytest.mark.parametrize("engine", LOOP_ENGINES)


def run(text, engine, *arguments):
    return xhlo.compile(xhlo.parse(text), engine=engine)(*arguments)


def folded(op, element, rows, columns):
    """Combines the rest of each row into its first element."""
    source, target = f"memref<{rows}x{columns}x{element}>", f"memref<{rows}x{element}>"
    return f"""
    func.func @main(%a: {source}) -> {target} {{
      %r = loop.alloc : {target}
      loop.nest (%i < {rows}) {{
        %x = loop.load %a[%i, 0] : {source}
        loop.store %x, %r[%i] : {target}
      }}
      loop.nest (%i < {rows}) reduce (%k < {columns - 1}) {{
        %x = loop.load %a[%i, %k + 1] : {source}
        %old = loop.load %r[%i] : {target}
        %new = arith.{op} %old, %x : {element.removeprefix("u")}
        loop.store %new, %r[%i] : {target}
      }}
      return %r : {target}
    }}"""


@each_engine
@pytest.mark.parametrize(
    ("op", "combine"),
    [
        ("addi", np.logical_xor),
        ("subi", np.logical_xor),
        ("muli", np.logical_and),
        ("maxsi", np.logical_and),
        ("minsi", np.logical_or),
        ("maxui", np.logical_or),
        ("minui", np.logical_and),
    ],
)
def test_one_bit_wraps_around_and_is_minus_one_when_signed(op, combine, engine):
    x = np.arange(21) < np.array([[0], [1], [2], [20], [21]])
    assert_same(run(folded(op, "i1", *x.shape), engine, x), combine.reduce(x, 1))


@each_engine
def test_a_remainder_of_one_bit_is_a_bit(engine):
    """NumPy's remainder of bools is an `int8`, which the ops after it must not see."""
    text = """
    func.func @main(%a: memref<9xi1>) -> memref<9xi1> {
      %r = loop.alloc : memref<9xi1>
      %true = arith.constant true
      loop.nest (%i < 9) {
        %x = loop.load %a[%i] : memref<9xi1>
        %zero = arith.remsi %x, %true : i1
        %one = arith.xori %zero, %true : i1
        %y = arith.andi %one, %x : i1
        loop.store %y, %r[%i] : memref<9xi1>
      }
      return %r : memref<9xi1>
    }"""
    x = np.arange(9) % 3 == 0
    assert_same(run(text, engine, x), x)


@each_engine
@pytest.mark.parametrize(("op", "combine"), [("maxui", np.max), ("minui", np.min)])
def test_unsigned_extrema(op, combine, engine):
    ranges = (1, 100), (100, 200), (200, 255)
    x = np.uint8([np.random.default_rng(0).integers(*bounds, 46) for bounds in ranges])
    assert_same(run(folded(op, "ui8", *x.shape), engine, x), combine(x, 1))


@each_engine
def test_a_float_is_truncated_to_one_bit(engine):
    text = """
    func.func @main(%a: memref<3xf32>) -> memref<3xi1> {
      %r = loop.alloc : memref<3xi1>
      loop.nest (%i < 3) {
        %x = loop.load %a[%i] : memref<3xf32>
        %y = arith.fptoui %x : f32 to i1
        loop.store %y, %r[%i] : memref<3xi1>
      }
      return %r : memref<3xi1>
    }"""
    assert run(text, engine, [0, 0.5, 1.5]).tolist() == [False, False, True]


@each_engine
def test_an_index_is_truncated_to_one_bit(engine):
    text = """
    func.func @main() -> memref<4xi1> {
      %r = loop.alloc : memref<4xi1>
      loop.nest (%i < 4) {
        %y = arith.index_cast %i : index to i1
        loop.store %y, %r[%i] : memref<4xi1>
      }
      return %r : memref<4xi1>
    }"""
    assert run(text, engine).tolist() == [False, True, False, True]


@each_engine
@pytest.mark.parametrize(
    ("routine", "complaint"),
    [("sorts", "unknown routine 'sorts'; did you mean 'sort'"), ("interpreter.print", "not fit")],
)
def test_a_call_that_no_routine_takes_is_an_error(routine, complaint, engine):
    text = f"""
    func.func @main(%a: memref<f32>) {{
      loop.library "{routine}" ins(%a, %a : memref<f32>, memref<f32>)
      return
    }}"""
    with pytest.raises(xhlo.Error, match=complaint):
        run(text, engine, 0.0)


def moved(header, source, target, filled=24):
    """Fills the start of a buffer with the argument, then adds 1 to elements as it moves them."""
    return f"""
    func.func @main(%a: memref<24xi32>) -> memref<24xi32> {{
      %r = loop.alloc : memref<24xi32>
      %one = arith.constant 1 : i32
      loop.nest (%i < {filled}) {{
        %x = loop.load %a[%i] : memref<24xi32>
        loop.store %x, %r[%i] : memref<24xi32>
      }}
      loop.nest {header} {{
        %datum = loop.load %a[%i] : memref<24xi32>
        %n = arith.index_cast %datum : i32 to index
        %x = loop.load %r[{source}] : memref<24xi32>
        %y = arith.addi %x, %one : i32
        loop.store %y, %r[{target}] : memref<24xi32>
      }}
      return %r : memref<24xi32>
    }}"""


@each_engine
@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("%i * 4 + %j", "%i * 4 + %j + 1"),
        ("%j * 4 + %i", "%i * 4 + %j"),
        ("%i + %j", "%i + %j"),
        ("%i floordiv 2 + %j * 2", "%i floordiv 2 + %j * 2"),
        ("%n + %j", "%n + %j"),
        ("0", "%i * 4 + %j"),
    ],
)
def test_a_parallel_axis_that_races_runs_in_order(source, target, engine):
    a = np.arange(24, dtype=np.int32) % 3
    expected = a.copy()
    for i, j in np.ndindex(4, 4):
        formula = f"{source}, {target}".replace("%", "").replace("floordiv", "//")
        read, written = eval(formula, {"i": i, "j": j, "n": a[i]})
        expected[written] = expected[read] + 1
    assert_same(run(moved("(%i < 4, %j < 4 vector 4)", source, target), engine, a), expected)


@pytest.mark.parametrize("passes", ["loop-interchange{order=1,0}", "loop-tile{sizes=2,2}"])
def test_a_schedule_keeps_the_order_of_a_parallel_axis_that_races(passes):
    a = np.arange(24, dtype=np.int32)
    expected = a.copy()
    for i, j in np.ndindex(4, 4):
        expected[i * 4 + j + 3] = expected[i * 4 + j] + 1
    text = moved("(%i < 4, %j < 4)", "%i * 4 + %j", "%i * 4 + %j + 3")
    assert_same(run(xhlo.to_text(xhlo.apply(xhlo.parse(text), passes)), "scalar", a), expected)


@each_engine
@pytest.mark.parametrize(
    ("extent", "source", "target", "filled", "element"),
    [
        (24, "%i", "%i", 0, 0),
        (22, "%i", "%i + 1", 1, 23),
        (23, "%i + 1", "%i", 1, 1),
        (12, "%n", "%i + 12", 12, 20),
    ],
)
def test_reading_an_unwritten_element_is_an_error(extent, source, target, filled, element, engine):
    with pytest.raises(xhlo.Error, match=rf":\d+:\d+: error: .* reads element \[{element}\]"):
        run(moved(f"reduce (%i < {extent})", source, target, filled), engine, [20] * 24)


@pytest.mark.parametrize("name", ["convolution", "gather", "dynamic_slices", "sort"])
def test_what_we_lower_and_schedule_is_proven_to_keep_its_promises(name):
    text, _ = structured_programs.program(getattr(structured_programs, name), 3)
    module = xhlo.apply(xhlo.parse(text), "xhlo-to-loops,xhlo-schedule")
    assert writes_before_reading(entry_function(module).body.block)
    assert not any(unproven_axes(op) for op in module.walk() if isinstance(op, loop.NestOp))


@each_engine
@pytest.mark.parametrize("name", ["acosh", "asinh", "atan", "cbrt", "exp2", "log10", "trunc"])
def test_a_math_op_needs_no_row_to_compute_its_namesake(name, engine):
    text = f"""
    func.func @main(%a: memref<3xf64>) -> memref<3xf64> {{
      %r = loop.alloc : memref<3xf64>
      loop.nest (%i < 3) {{
        %x = loop.load %a[%i] : memref<3xf64>
        %y = math.{name} %x : f64
        loop.store %y, %r[%i] : memref<3xf64>
      }}
      return %r : memref<3xf64>
    }}"""
    x = np.array([1.25, 2.5, 70.0])
    assert_same(run(text, engine, x), [float(getattr(math, name)(v)) for v in x], 1e-14)
