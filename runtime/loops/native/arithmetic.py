"""The `arith` and `math` ops as LLVM instructions, on scalars and vectors alike.

An op of `math` that has no row here calls the C function of the same name.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeAlias

from xdsl.dialects import arith
from xdsl.dialects.builtin import bf16, f16, f32, f64, i1
from xdsl.ir import Attribute, Operation

from ....dialects.core.elements import index, integer_type
from ..scalar_ops import constant_value
from . import elementary, half_floats
from .assembly import Code, Value

Instruction: TypeAlias = Callable[..., Value]
"""A function of the operands."""

SCALARS: dict[Attribute, str] = {
    **{integer_type(bits): f"i{bits}" for bits in (8, 16, 32, 64)},
    **{i1: "i1", index: "i64", f32: "float", f64: "double", f16: "i16", bf16: "i16"},
}
"""The types that compile. The 16-bit floats are held as bits, and only moved and converted."""

_WIDENING = {f16: half_floats.from_f16, bf16: half_floats.from_bf16}
_NARROWING = {f16: half_floats.to_f16, bf16: half_floats.to_bf16}

# Rough numbers of instructions.
_CONVERSION_COST, _INLINED_COST, _CALL_COST = 8, 20, 200
_HEAVIER = {"math.cos": 3, "math.powf": 7, "math.sin": 3}


def _binary(name: str, a: Value, b: Value) -> Value:
    return a.code.binary(name, a, b)


def _intrinsic(name: str, *operands: Value, flag: str = "") -> Value:
    return operands[0].code.intrinsic(name, *operands, flag=flag)


def _shift(name: str, a: Value, b: Value) -> Value:
    return a.code.binary(name, a, b).frozen()


def _divide(name: str, a: Value, b: Value) -> Value:
    """What would trap is undefined in `arith`, so it may as well divide by 1."""
    b = b.frozen()
    traps = b.compare("eq", 0)
    if name.startswith("s"):
        a = a.frozen()
        traps |= a.compare("eq", a.type.least) & b.compare("eq", -1)
    return a.code.binary(name, a, traps.select(1, b))


def _floor_divide(a: Value, b: Value) -> Value:
    rest = _divide("srem", a, b)
    is_over = rest.compare("ne", 0) & _binary("xor", rest, b).compare("slt", 0)
    return _divide("sdiv", a, b) - is_over.cast("zext", a.type.scalar)


_INLINED: dict[tuple[str, Attribute], Instruction] = {
    ("math.cos", f32): elementary.cos,
    ("math.erf", f32): elementary.erf,
    ("math.exp", f32): elementary.exp,
    ("math.exp", f64): elementary.exp,
    ("math.expm1", f32): elementary.expm1,
    ("math.log", f32): elementary.log,
    ("math.log", f64): elementary.log,
    ("math.log1p", f32): elementary.log1p,
    ("math.powf", f32): elementary.power,
    ("math.sin", f32): elementary.sin,
    ("math.tanh", f32): elementary.tanh,
}
_NAMES_IN_C = {"arith.remf": "fmod", "math.powf": "pow"}
_SAME_IN_LLVM = "ceil", "copysign", "ctpop", "floor", "round", "sqrt", "trunc"
_INSTRUCTIONS: dict[str, Instruction] = {
    **{f"arith.{x}f": partial(_binary, f"f{x}") for x in ("add", "sub", "mul", "div")},
    **{f"arith.{x}i": partial(_binary, x) for x in ("add", "sub", "mul", "and", "or", "xor")},
    **{f"arith.{x}f": partial(_intrinsic, x) for x in ("maximum", "minimum", "maxnum", "minnum")},
    **{f"arith.{x}{s}i": partial(_intrinsic, s + x) for x in ("max", "min") for s in "su"},
    **{f"arith.{x}{s}i": partial(_divide, s + x) for x in ("div", "rem") for s in "su"},
    **{f"math.{x}": partial(_intrinsic, x) for x in _SAME_IN_LLVM},
    "arith.floordivsi": _floor_divide,
    "arith.negf": lambda x: x.code.pure(f"fneg {x}", x.type),
    "arith.shli": partial(_shift, "shl"),
    "arith.shrsi": partial(_shift, "ashr"),
    "arith.shrui": partial(_shift, "lshr"),
    "math.absf": partial(_intrinsic, "fabs"),
    "math.absi": partial(_intrinsic, "abs", flag="i1 false"),
    "math.ctlz": partial(_intrinsic, "ctlz", flag="i1 false"),
    "math.fma": partial(_intrinsic, "fmuladd"),
    "math.roundeven": partial(_intrinsic, "rint"),
    "math.rsqrt": lambda x: x.code.binary("fdiv", 1, _intrinsic("sqrt", x)),
}
_CASTS = {
    **{f"arith.{x}": x for x in ("bitcast", "sitofp", "uitofp", "fptosi", "fptoui")},
    **{"arith.extf": "fpext", "arith.extsi": "sext", "arith.extui": "zext"},
    **{"arith.truncf": "fptrunc", "arith.trunci": "trunc"},
}


def constant(code: Code, op: arith.ConstantOp) -> Value:
    value, type = constant_value(op), op.result.type
    return code.constant((value.view("i2") if type in _WIDENING else value).item(), SCALARS[type])


def instruction_for(op: Operation) -> Instruction | None:
    """`None` if the op does not compile."""
    if len(op.results) != 1 or not op.operands:
        return None
    instruction = _lookup(op.name, op.operands[-1].type, op.results[0].type)
    if instruction is not None and isinstance(op, arith.CmpiOp):
        return partial(instruction, arith.CMPI_COMPARISON_OPERATIONS[op.predicate.value.data])
    if instruction is not None and isinstance(op, arith.CmpfOp):
        return partial(instruction, arith.CMPF_COMPARISON_OPERATIONS[op.predicate.value.data])
    return instruction


@cache
def _lookup(name: str, source: Attribute, target: Attribute) -> Instruction | None:
    if source not in SCALARS or target not in SCALARS:
        return None
    if name == "arith.select":
        return Value.select
    if name != "arith.bitcast" and (source in _WIDENING or target in _NARROWING):
        if name == "arith.extf" and target == f32:
            return _WIDENING[source]
        return _NARROWING[target] if name == "arith.truncf" and source == f32 else None
    if name in ("arith.cmpi", "arith.cmpf"):
        return lambda predicate, a, b: a.compare(predicate, b)
    if name == "arith.index_cast":
        name = "arith.extsi" if target == index else "arith.trunci"
    if name in ("arith.fptosi", "arith.fptoui"):
        return lambda x: x.cast(_CASTS[name], SCALARS[target]).frozen()
    if name in _CASTS:
        return lambda x: x.cast(_CASTS[name], SCALARS[target])
    if (function := _c_function(name)) and source in (f32, f64):
        return _INLINED.get((name, target)) or partial(elementary.from_c, function)
    return _INSTRUCTIONS.get(name)


def _c_function(name: str) -> str | None:
    is_namesake = name.startswith("math.") and name not in _INSTRUCTIONS
    return _NAMES_IN_C.get(name, name.removeprefix("math.") if is_namesake else None)


def cost_of(op: Operation) -> int:
    """Roughly the instructions that the op becomes."""
    if _c_function(op.name):
        inlined = _INLINED_COST * _HEAVIER.get(op.name, 1)
        return inlined if (op.name, op.results[0].type) in _INLINED else _CALL_COST
    if isinstance(op, arith.ExtFOp | arith.TruncFOp):
        return _CONVERSION_COST
    return 0 if isinstance(op, arith.ConstantOp) else 1
