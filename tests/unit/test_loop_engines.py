"""Loop programs that a person may write, though the lowering does not, on every loop engine."""

import numpy as np
import pytest
from programs import LOOP_ENGINES, assert_same

import xhlo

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
