"""Writes small programs around arrays, and runs them on every engine."""

import textwrap

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Region

import xhlo
from xhlo.compiler.engines import ENGINES as _ALL_ENGINES
from xhlo.dialects.core.elements import element_for
from xhlo.dialects.core.tensors import tensor_type
from xhlo.rewrites.framework.rules import RuleFailed

ENGINES = [engine for engine in _ALL_ENGINES if engine != "auto"]
FAST_ENGINES = [engine for engine in ENGINES if engine != "scalar"]
LOOP_ENGINES = [engine for engine in ENGINES if engine != "tensor"]

ANY_ZERO = 1e-30
"""A tolerance that asks for equal values, but lets a sum that is zero have either sign."""


def counting(*shape, dtype=np.float32):
    """Small whole numbers in no simple order, so that sums of them are exact."""
    return (np.arange(np.prod(shape, dtype=int)) * 7 % 11 - 5).reshape(shape).astype(dtype)


def type_of(array):
    array = np.asarray(array)
    return str(tensor_type(array.shape, element_for(array.dtype)))


def memref_of(array):
    return type_of(array).replace("tensor", "memref")


def dense_of(array):
    """The array as an attribute, bit for bit."""
    data = np.asarray(array).tobytes().hex()
    literal = f'"0x{data}"' if data else ""
    return f"dense<{literal}> : {type_of(array)}"


def finished(block, builder, results):
    """A module whose `@main` has the block's arguments and the builder's ops."""
    block.add_ops([*builder.built, ReturnOp(*results)])
    signature = block.arg_types, [result.type for result in results]
    return ModuleOp([FuncOp("main", signature, Region(block))])


def function(body, arguments, results):
    """`@main`, whose `body` takes %a, %b, ... and defines %r (or %r#0, %r#1, ...)."""
    parameters = ", ".join(f"%{chr(97 + i)}: {type_of(x)}" for i, x in enumerate(arguments))
    types = ", ".join(map(type_of, results))
    returned = "%r" if len(results) == 1 else ", ".join(f"%r#{i}" for i in range(len(results)))
    body = textwrap.indent(textwrap.dedent(body).strip(), "  ")
    return (
        f"func.func @main({parameters}) -> ({types}) {{\n{body}\n  return {returned} : {types}\n}}"
    )


def one_op(name, arguments, results, properties="", constants=()):
    """A program of one op. The operands at the positions in `constants` are constants too."""
    lines, operands = [], []
    for i, array in enumerate(arguments):
        operands.append(f"%k{i}" if i in constants else f"%{chr(97 + i)}")
        if i in constants:
            lines.append(f"%k{i} = mhlo.constant {dense_of(array)}")
    signature = f"({', '.join(map(type_of, arguments))}) -> ({', '.join(map(type_of, results))})"
    lines.append(
        f'%r:{len(results)} = "{name}"({", ".join(operands)}) {{{properties}}} : {signature}'
    )
    return function("\n".join(lines), arguments, results)


def assert_same(actual, expected, tolerance=0.0):
    """Equal in type, shape and value. With no tolerance, the signs of zeros count too."""
    expected = np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind in "biu":
        np.testing.assert_array_equal(actual, expected)
        return
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    actual, expected = actual.astype(wide), expected.astype(wide)
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
    if not tolerance and wide is np.float64:
        zeros = expected == 0
        np.testing.assert_array_equal(np.signbit(actual[zeros]), np.signbit(expected[zeros]))


def assert_all_same(actual, expected, tolerance=0.0, where=""):
    for i, (x, y) in enumerate(zip(actual, expected, strict=True)):
        try:
            assert_same(x, y, tolerance)
        except AssertionError as failure:
            failure.add_note(f"in result {i} {where}")
            raise


def is_refusal(error):
    """A located error about the program, and not the failure of one of xhlo's own rules."""
    is_ours = isinstance(error, RuleFailed | xhlo.DoesNotSettle)
    return isinstance(error, xhlo.Error) and error.position is not None and not is_ours


def check(text, arguments, results, tolerance=0.0, engines=ENGINES):
    """Every engine gives the results; the loop engines run the lowered program from its text."""
    module, lowered = xhlo.parse(text), None
    for engine in engines:
        if engine != "tensor":
            lowered = lowered or xhlo.parse(xhlo.to_text(xhlo.apply(module, "xhlo-to-loops")))
        program = xhlo.compile(module if engine == "tensor" else lowered, engine=engine)
        assert_all_same(program.run(*arguments), results, tolerance, f"on the {engine} engine")


def check_body(body, arguments, results, tolerance=0.0, engines=ENGINES):
    """`body` is as for `function`."""
    check(function(body, arguments, results), arguments, results, tolerance, engines)


def check_op(
    name, arguments, expected, properties="", constants=(), tolerance=0.0, engines=ENGINES
):
    """`expected` is one array, or a list of them."""
    results = expected if isinstance(expected, list) else [expected]
    text = one_op(name, arguments, results, properties, constants)
    check(text, arguments, results, tolerance, engines)
