"""What the `arith`, `math` and `complex` ops compute, on NumPy scalars or arrays alike.

A signless integer is held as a signed one, and `i1` as a bool. An op of `math` or `complex` that
computes NumPy's function of the same name, as `math.cbrt` does, needs no row.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects.builtin import FloatAttr, IntegerAttr, i1
from xdsl.ir import Operation

from ...dialects import loop
from ...dialects.core.elements import bits_of, dtype_of, element_for, integer_type
from ...dialects.core.errors import op_error
from .. import numerics
from ..formulas import special

Function: TypeAlias = Callable[..., Any]


def as_unsigned(x: Any) -> Any:
    if x.dtype == np.bool_:
        return x
    return x.view(dtype_of(integer_type(bits_of(element_for(x.dtype)), unsigned=True)))


def _signed(x: Any) -> Any:
    return -x.astype(np.int8) if x.dtype == np.bool_ else x


def _on_unsigned(function: Function) -> Function:
    return lambda a, b: function(as_unsigned(a), as_unsigned(b)).view(a.dtype)


def _on_one_bit(function: Function) -> Function:
    return lambda a, b: (function(_signed(a), _signed(b)) & 1) != 0


_OPERATORS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "neg": operator.neg}
_FUNCTIONS: dict[str, Function] = {
    **{f"arith.{x}{kind}": function for x, function in _OPERATORS.items() for kind in "fi"},
    **{f"complex.{x}": function for x, function in _OPERATORS.items()},
    "arith.andi": operator.and_,
    "arith.divf": operator.truediv,
    "arith.divsi": lambda a, b: (a - np.fmod(a, b)) // b,
    "arith.divui": _on_unsigned(operator.floordiv),
    "arith.floordivsi": operator.floordiv,
    "arith.maximumf": numerics.maximum,
    "arith.maxnumf": np.fmax,
    "arith.maxsi": np.maximum,
    "arith.maxui": _on_unsigned(np.maximum),
    "arith.minimumf": numerics.minimum,
    "arith.minnumf": np.fmin,
    "arith.minsi": np.minimum,
    "arith.minui": _on_unsigned(np.minimum),
    "arith.ori": operator.or_,
    "arith.remf": np.fmod,
    "arith.remsi": np.fmod,
    "arith.remui": _on_unsigned(np.fmod),
    "arith.select": np.where,
    "arith.shli": operator.lshift,
    "arith.shrsi": operator.rshift,
    "arith.shrui": _on_unsigned(operator.rshift),
    "arith.xori": operator.xor,
    "math.absf": np.abs,
    "math.absi": np.abs,
    "math.ctlz": numerics.count_leading_zeros,
    "math.ctpop": numerics.count_ones,
    "math.erf": special.erf,
    "math.fma": lambda a, b, c: a * b + c,
    "math.ipowi": numerics.power,
    "math.powf": numerics.power,
    "math.round": numerics.round_half_away,
    "math.roundeven": np.rint,
    "math.rsqrt": numerics.rsqrt,
    "complex.angle": np.angle,
    "complex.create": numerics.make_complex,
    "complex.div": numerics.divide,
    "complex.eq": operator.eq,
    "complex.expm1": numerics.expm1,
    "complex.im": np.imag,
    "complex.log1p": numerics.complex_log1p,
    "complex.neq": operator.ne,
    "complex.pow": numerics.power,
    "complex.re": np.real,
    "complex.rsqrt": numerics.rsqrt,
}
_WRONG_ON_BOOLS = {
    f"arith.{name}"
    for name in ("addi", "subi", "divsi", "remsi", "floordivsi", "maxsi", "minsi", "shli", "shrsi")
}
"""NumPy's bools neither wrap around nor have a sign."""
_ORDERS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def _compare_integers(predicate: str) -> Function:
    order = _ORDERS[predicate[-2:]]
    read = as_unsigned if predicate[0] == "u" else _signed
    return lambda a, b: order(read(a), read(b))


def _compare_floats(predicate: str) -> Function:
    if predicate in ("oeq", "une", "olt", "ole", "ogt", "oge"):
        return _ORDERS[predicate[1:]]
    order = _ORDERS.get(predicate[1:], lambda a, b: np.bool_(predicate in ("ord", "true")))
    if_unordered = np.bool_(predicate[0] == "u" or predicate == "true")
    return lambda a, b: np.where((a != a) | (b != b), if_unordered, order(a, b))


def _namesake(op: Operation) -> Function | None:
    dialect, _, name = op.name.partition(".")
    function, double = vars(np).get(name), {"math": "d", "complex": "D"}.get(dialect)
    if double and isinstance(function, np.ufunc) and any(x[0] == double for x in function.types):
        return function
    return None


def _cast(op: Operation) -> Function | None:
    if not op.name.startswith("arith.") or len(op.results) != 1:
        return None
    dtype = dtype_of(op.results[0].type)
    match op.name.removeprefix("arith."):
        case "bitcast":
            return lambda x: numerics.bits_in(x).view(dtype)
        case "trunci" | "index_cast" | "index_castui" if dtype == np.bool_:
            return lambda x: (x & 1) != 0
        case "extui" | "uitofp" | "index_castui":
            return lambda x: as_unsigned(x).astype(dtype)
        case "fptosi" | "fptoui" if dtype == np.bool_:
            return lambda x: np.trunc(numerics.decode(x)) != 0
        case "fptoui":
            unsigned = as_unsigned(np.zeros((), dtype)).dtype
            return lambda x: numerics.decode(x).astype(unsigned).view(dtype)
        case "extf" | "truncf" | "fptosi":
            return lambda x: numerics.decode(x).astype(dtype, copy=False)
        case "extsi" | "sitofp" | "trunci" | "index_cast":
            return lambda x: _signed(x).astype(dtype)
    return None


def constant_value(op: arith.ConstantOp) -> Any:
    if not isinstance(op.value, IntegerAttr | FloatAttr):
        raise op_error(op, "must be a scalar in the loop dialect")
    with np.errstate(all="ignore"):
        return np.array(op.value.value.data).astype(dtype_of(op.result.type))[()]


def _index_function(op: loop.IndexOp) -> Function:
    variables = loop.Variables()
    (expr,) = op.subscripts(variables)
    positions = {variables.of(value): i for i, value in enumerate(op.operands)}
    return lambda *operands: np.int64(0) + expr.evaluate(lambda v: operands[positions[v]])


def scalar_function(op: Operation) -> Function:
    """The function from the op's operands to its one result."""
    if isinstance(op, arith.ConstantOp):
        value = constant_value(op)
        return lambda: value
    if isinstance(op, loop.IndexOp):
        return _index_function(op)
    if isinstance(op, arith.CmpiOp):
        return _compare_integers(arith.CMPI_COMPARISON_OPERATIONS[op.predicate.value.data])
    if isinstance(op, arith.CmpfOp):
        return _compare_floats(arith.CMPF_COMPARISON_OPERATIONS[op.predicate.value.data])
    if (function := _FUNCTIONS.get(op.name) or _namesake(op) or _cast(op)) is None:
        raise op_error(op, "cannot be run by the loop engines")
    if op.name in _WRONG_ON_BOOLS and op.results[0].type == i1:
        return _on_one_bit(function)
    return function
