"""What the `arith`, `math` and `complex` ops compute, on NumPy scalars or arrays alike.

A signless integer is held as a signed one, and `i1` as a bool.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects.builtin import FloatAttr, IntegerAttr
from xdsl.ir import Operation

from ...dialects.core.elements import bits_of, dtype_of, element_for, integer_type
from ...dialects.core.errors import op_error
from .. import numerics
from ..formulas import special

Function: TypeAlias = Callable[..., Any]


def _unsigned(x: Any) -> Any:
    if x.dtype == np.bool_:
        return x
    return x.view(dtype_of(integer_type(bits_of(element_for(x.dtype)), unsigned=True)))


def _signed(x: Any) -> Any:
    return -x.astype(np.int8) if x.dtype == np.bool_ else x


def _on_unsigned(function: Function) -> Function:
    return lambda a, b: function(_unsigned(a), _unsigned(b)).view(a.dtype)


def _truncating_divide(a: Any, b: Any) -> Any:
    return (a - np.fmod(a, b)) // b


def _table(dialect: str, **functions: Function) -> dict[str, Function]:
    return {f"{dialect}.{name}": function for name, function in functions.items()}


_FUNCTIONS = {
    **_table("arith", addf=operator.add, subf=operator.sub, mulf=operator.mul, negf=operator.neg),
    **_table("arith", divf=operator.truediv, remf=np.fmod, maxnumf=np.fmax, minnumf=np.fmin),
    **_table("arith", maximumf=numerics.maximum, minimumf=numerics.minimum, select=np.where),
    **_table("arith", addi=operator.add, subi=operator.sub, muli=operator.mul),
    **_table("arith", divsi=_truncating_divide, remsi=np.fmod, floordivsi=operator.floordiv),
    **_table("arith", divui=_on_unsigned(operator.floordiv), remui=_on_unsigned(np.fmod)),
    **_table("arith", maxsi=np.maximum, maxui=_on_unsigned(np.maximum)),
    **_table("arith", minsi=np.minimum, minui=_on_unsigned(np.minimum)),
    **_table("arith", andi=operator.and_, ori=operator.or_, xori=operator.xor),
    **_table("arith", shli=operator.lshift, shrsi=operator.rshift),
    **_table("arith", shrui=_on_unsigned(operator.rshift)),
    **_table("math", absf=np.abs, absi=np.abs, copysign=np.copysign, ceil=np.ceil, floor=np.floor),
    **_table("math", round=numerics.round_half_away, roundeven=np.rint, trunc=np.trunc),
    **_table(
        "math", exp=np.exp, exp2=np.exp2, expm1=np.expm1, powf=numerics.power, erf=special.erf
    ),
    **_table("math", log=np.log, log1p=np.log1p, log2=np.log2, log10=np.log10),
    **_table("math", sqrt=np.sqrt, rsqrt=lambda x: 1 / np.sqrt(x), cbrt=np.cbrt),
    **_table("math", sin=np.sin, cos=np.cos, tan=np.tan, sinh=np.sinh, cosh=np.cosh, tanh=np.tanh),
    **_table("math", asin=np.arcsin, acos=np.arccos, atan=np.arctan, atan2=np.arctan2),
    **_table("math", asinh=np.arcsinh, acosh=np.arccosh, atanh=np.arctanh),
    **_table("math", ctlz=numerics.count_leading_zeros, fma=lambda a, b, c: a * b + c),
    **_table("math", ctpop=numerics.count_ones, ipowi=numerics.power),
    **_table("complex", add=operator.add, sub=operator.sub, mul=operator.mul, neg=operator.neg),
    **_table("complex", div=operator.truediv, eq=operator.eq, neq=operator.ne, pow=np.power),
    **_table("complex", create=numerics.make_complex, re=np.real, im=np.imag, conj=np.conj),
    **_table("complex", abs=np.abs, angle=np.angle, sqrt=np.sqrt, rsqrt=lambda z: 1 / np.sqrt(z)),
    **_table("complex", exp=np.exp, expm1=np.expm1, log=np.log, log1p=numerics.complex_log1p),
    **_table("complex", sin=np.sin, cos=np.cos, tan=np.tan, tanh=np.tanh),
}
_ORDERS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}


def _compare_integers(predicate: str) -> Function:
    order = _ORDERS[predicate[-2:]]
    read = _unsigned if predicate[0] == "u" else _signed
    return lambda a, b: order(read(a), read(b))


def _compare_floats(predicate: str) -> Function:
    if predicate in ("oeq", "une", "olt", "ole", "ogt", "oge"):
        return _ORDERS[predicate[1:]]
    order = _ORDERS.get(predicate[1:], lambda a, b: np.bool_(predicate in ("ord", "true")))
    if_unordered = np.bool_(predicate[0] == "u" or predicate == "true")
    return lambda a, b: np.where((a != a) | (b != b), if_unordered, order(a, b))


def _cast(name: str, dtype: np.dtype[Any]) -> Function | None:
    match name.removeprefix("arith."):
        case "bitcast":
            return lambda x: numerics.bits_in(x).view(dtype)
        case "extui" | "uitofp":
            return lambda x: _unsigned(x).astype(dtype)
        case "trunci" if dtype == np.bool_:
            return lambda x: (x & 1) != 0
        case "fptoui":
            unsigned = _unsigned(np.zeros((), dtype)).dtype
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


def scalar_function(op: Operation) -> Function:
    """The function from the op's operands to its one result."""
    if isinstance(op, arith.ConstantOp):
        value = constant_value(op)
        return lambda: value
    if isinstance(op, arith.CmpiOp):
        return _compare_integers(arith.CMPI_COMPARISON_OPERATIONS[op.predicate.value.data])
    if isinstance(op, arith.CmpfOp):
        return _compare_floats(arith.CMPF_COMPARISON_OPERATIONS[op.predicate.value.data])
    function = _FUNCTIONS.get(op.name)
    if function is None and op.name.startswith("arith.") and len(op.results) == 1:
        function = _cast(op.name, dtype_of(op.results[0].type))
    if function is None:
        raise op_error(op, "cannot be run by the loop engines")
    if op.name in ("arith.addi", "arith.subi") and bits_of(op.results[0].type) == 1:
        return operator.xor
    return function
