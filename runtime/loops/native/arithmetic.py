"""The `arith` and `math` ops as LLVM instructions, on scalars and vectors alike."""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeAlias

from xdsl.dialects import arith
from xdsl.dialects.builtin import bf16, f16, f32, f64, i1
from xdsl.ir import Attribute, Operation

from ....dialects.core.elements import index, integer_type
from ..scalar_ops import constant_value
from . import elementary
from .assembly import Code, Value

Instruction: TypeAlias = Callable[..., Value]
"""A function of the operands."""

SCALARS: dict[Attribute, str] = {
    **{integer_type(bits): f"i{bits}" for bits in (8, 16, 32, 64)},
    **{i1: "i1", index: "i64", f32: "float", f64: "double", f16: "i16", bf16: "i16"},
}
"""The types that compile. The 16-bit floats are held as bits, and only moved and converted."""

_WIDENING = {f16: elementary.from_f16, bf16: elementary.from_bf16}
_NARROWING = {f16: elementary.to_f16, bf16: elementary.to_bf16}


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
        a, least = a.frozen(), -(1 << int(a.type.scalar[1:]) - 1)
        traps |= a.compare("eq", least) & b.compare("eq", -1)
    return a.code.binary(name, a, traps.select(1, b))


def _floor_divide(a: Value, b: Value) -> Value:
    rest = _divide("srem", a, b)
    is_over = rest.compare("ne", 0) & _binary("xor", rest, b).compare("slt", 0)
    return _divide("sdiv", a, b) - is_over.cast("zext", a.type.scalar)


def _library(name: str, *operands: Value) -> Value:
    """A call to the C library for each lane."""
    code = operands[0].code
    values = code.alike(*operands)
    scalar = values[0].lane(0).type
    name += "f" if scalar.scalar == "float" else ""
    code.externals[name] = f"declare {scalar} @{name}({', '.join([str(scalar)] * len(values))})"
    lanes = (", ".join(str(x.lane(i)) for x in values) for i in range(values[0].lanes))
    return code.vector([code.pure(f"call {scalar} @{name}({lane})", scalar) for lane in lanes])


def _elementary(name: str, x: Value) -> Value:
    inlined = getattr(elementary, name if x.type.scalar == "float" else f"{name}_f64", None)
    return inlined(x) if inlined else _library(name, x)


def _family(emit: Callable[..., Value], dialect: str, names: str) -> dict[str, Instruction]:
    """`names` has `op=instruction` for each op, or one word where they are spelled the same."""
    pairs = (name.partition("=") for name in names.split())
    return {f"{dialect}.{op}": partial(emit, target or op) for op, _, target in pairs}


_LIBRARY_CALLS = {
    **_family(_library, "arith", "remf=fmod"),
    **_family(_library, "math", "exp2 log2 log10 cbrt powf=pow atan2 erfc"),
    **_family(_library, "math", "sin cos tan sinh cosh asin acos atan asinh acosh atanh"),
}
_ELEMENTARY = _family(_elementary, "math", "exp expm1 log log1p tanh erf")
_INSTRUCTIONS: dict[str, Instruction] = {
    **_LIBRARY_CALLS,
    **_family(_binary, "arith", "addf=fadd subf=fsub mulf=fmul divf=fdiv"),
    **_family(_binary, "arith", "addi=add subi=sub muli=mul andi=and ori=or xori=xor"),
    **_family(_shift, "arith", "shli=shl shrsi=ashr shrui=lshr"),
    **_family(_divide, "arith", "divsi=sdiv divui=udiv remsi=srem remui=urem"),
    **_family(_intrinsic, "arith", "maxsi=smax maxui=umax minsi=smin minui=umin"),
    **_family(_intrinsic, "arith", "maximumf=maximum minimumf=minimum"),
    **_family(_intrinsic, "arith", "maxnumf=maxnum minnumf=minnum"),
    **_family(_intrinsic, "math", "absf=fabs copysign ceil floor round roundeven=rint trunc"),
    **_family(_intrinsic, "math", "sqrt ctpop fma=fmuladd"),
    **_family(partial(_intrinsic, flag="i1 false"), "math", "absi=abs ctlz"),
    **_ELEMENTARY,
    "arith.floordivsi": _floor_divide,
    "arith.negf": lambda x: x.code.pure(f"fneg {x}", x.type),
    "math.rsqrt": lambda x: x.code.binary("fdiv", 1, _intrinsic("sqrt", x)),
}
_CASTS = {
    "arith.bitcast": "bitcast",
    "arith.extf": "fpext",
    "arith.truncf": "fptrunc",
    "arith.extsi": "sext",
    "arith.extui": "zext",
    "arith.trunci": "trunc",
    "arith.sitofp": "sitofp",
    "arith.uitofp": "uitofp",
    "arith.fptosi": "fptosi",
    "arith.fptoui": "fptoui",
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
    return _INSTRUCTIONS.get(name)


def cost_of(op: Operation) -> int:
    """Roughly the instructions that the op becomes."""
    if op.name in _ELEMENTARY:
        return 20 if op.results[0].type == f32 or op.name == "math.exp" else 200
    if op.name in ("arith.extf", "arith.truncf"):
        return 8
    return 200 if op.name in _LIBRARY_CALLS else int(not isinstance(op, arith.ConstantOp))
