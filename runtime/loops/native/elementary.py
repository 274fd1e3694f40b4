"""Vector forms of the common functions.

The coefficients, lowest degree first, are minimax fits to relative error.
docs/tasks/native-engine.md gives the errors that result.
"""

import math
from collections.abc import Sequence

from .assembly import Operand, Type, Value

_LN2_HIGH, _LN2_LOW = 0.693359375, -2.1219444005469058e-4
"""The first has so few bits that its product with an exponent is exact."""
_BIAS = 127

_EXP = 1, 1, 0.49999994, 0.16666521, 0.04166839, 0.008368735, 0.0013814559
_EXP_TAYLOR = [1 / math.factorial(k) for k in range(14)]
_LOG = (
    *(-0.5, 0.3333333, -0.2500082, 0.20001227, -0.16623357),
    *(0.14201757, -0.13160183, 0.12761576, -0.07634497),
)
_LOG_TAYLOR = [2 / (2 * k + 1) for k in range(1, 11)]
_SIN_TAYLOR = [(-1) ** k / math.factorial(2 * k + 1) for k in range(7)]
_PI_HIGH, _PI_LOW = 3.1415926534682512, 1.2154201013012384e-10
"""The first has 33 bits."""
_LARGEST_ANGLE = 2.0**20
_TANH = (
    (1, 0.13382688, 0.0034974578, 2.0635825e-05, 1.33842954e-08),
    (1, 0.46716008, 0.025884362, 0.00032885178, 7.790251e-07),
)
_ERF = (
    (1.1283792, 0.17400122, 0.050663758, 0.0030928396, 0.00027511237, 2.2414404e-06),
    (1, 0.48753923, 0.107407235, 0.013607718, 0.0010100025, 3.957464e-05),
)


def multiply_add(a: Value, b: Operand, c: Operand) -> Value:
    """One instruction, with one rounding, on a machine that has it."""
    return a.code.intrinsic("fmuladd", a, b, c)


def from_c(name: str, *operands: Value) -> Value:
    """A call to the C library for each lane."""
    code = operands[0].code
    values = code.alike(*operands)
    type, scalar = values[0].type, Type(values[0].type.scalar)
    name += "f" if scalar.scalar == "float" else ""
    code.externals[name] = f"declare {scalar} @{name}({', '.join([str(scalar)] * len(values))})"
    if type == scalar:
        return code.pure(f"call {scalar} @{name}({', '.join(map(str, values))})", scalar)
    slots = [code.variable(type) for _ in values]
    for value, slot in zip(values, slots, strict=True):
        code.store(value, slot)
    with code.loop(0, type.lanes) as lane:
        places = [code.offset(slot, scalar.scalar, lane) for slot in slots]
        arguments = ", ".join(str(code.load(place, scalar)) for place in places)
        code.store(code.define(f"call {scalar} @{name}({arguments})", scalar), places[0])
    return code.load(slots[0], type)


def _polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    total = x.code.constant(coefficients[-1], x.type.scalar)
    for coefficient in coefficients[-2::-1]:
        total = multiply_add(total, x, coefficient)
    return total


def _clamp(x: Value, low: float, high: float) -> Value:
    """NaN stays."""
    x = x.compare("olt", low).select(low, x)
    return x.compare("ogt", high).select(high, x)


def _reduced(x: Value, bias: int, fraction_bits: int = 23) -> tuple[Value, Value]:
    """n + bias, in the low bits, and r, where x = n ln 2 + r."""
    rounder = 1.5 * 2**fraction_bits + bias  # Adding it rounds a small float to a whole number.
    rounded = multiply_add(x, 1 / math.log(2), rounder)
    n = rounded - rounder
    return rounded.as_bits(), multiply_add(n, -_LN2_LOW, multiply_add(n, -_LN2_HIGH, x))


def exp(x: Value) -> Value:
    """exp(x) = 2ⁿ exp(r). 2ⁿ may not be a normal float, but its two halves are."""
    if x.type.scalar == "float":
        bits, bias, limits, coefficients = 23, _BIAS, (-104, 89), _EXP
    else:
        bits, bias, limits, coefficients = 52, 1023, (-746, 710), _EXP_TAYLOR
    exponent, r = _reduced(_clamp(x, *limits), 2 * bias, bits)
    half = exponent >> 1
    scaled = _polynomial(r, coefficients) * (half << bits).as_float()
    return scaled * ((exponent - half) << bits).as_float()


def expm1(x: Value) -> Value:
    """expm1(x) = 2 (h expm1(r) + h - ½), where h = 2ⁿ⁻¹."""
    exponent, r = _reduced(_clamp(x, -20, 89), _BIAS - 1)
    h, small = (exponent << 23).as_float(), multiply_add(r * r, _polynomial(r, _EXP[2:]), r)
    is_tiny = x.code.intrinsic("fabs", x).compare("olt", 2.0**-25)
    return is_tiny.select(x, multiply_add(h, small, h - 0.5) * 2)


def log(x: Value) -> Value:
    """log(x) = n ln 2 + log(1 + f), where 1 + f is between √½ and √2."""
    code, scalar = x.code, x.type.scalar
    if scalar == "float":
        width, least, root_of_half = 23, 2.0**-126, 0x3F3504F3
    else:
        width, least, root_of_half = 52, 2.0**-1022, 0x3FE6A09E667F3BCD
    is_subnormal = x.compare("olt", least)
    bits = is_subnormal.select(x * 2.0**width, x).as_bits()
    exponent = (bits - root_of_half) >> width
    f = (bits - (exponent << width)).as_float() - 1
    n = is_subnormal.select(exponent - width, exponent).cast("trunc", "i32").cast("sitofp", scalar)
    if scalar == "float":
        small = multiply_add(f * f, _polynomial(f, _LOG), n * _LN2_LOW)
    else:  # log(1 + f) = 2 atanh(s)
        s, half_square = f / (f + 2), f * f * 0.5
        tail = multiply_add(s * s, _polynomial(s * s, _LOG_TAYLOR), half_square)
        small = multiply_add(s, tail, n * _LN2_LOW) - half_square
    result = x.compare("olt", math.inf).select(multiply_add(n, _LN2_HIGH, f + small), x)
    special = x.compare("oeq", 0).select(-math.inf, code.constant(math.nan, scalar))
    return x.compare("ole", 0).select(special, result)


def log1p(x: Value) -> Value:
    """log(u), where u = 1 + x, corrected for what the rounding of u lost."""
    u = x + 1
    is_inside = u.compare("ogt", 0) & u.compare("olt", 2.0**24)
    return u.compare("oeq", 1).select(x, log(u) + is_inside.select((x - (u - 1)) / u, 0))


def power(x: Value, y: Value) -> Value:
    """exp(y log |x|) in double precision, with the signs and special cases of C."""
    code, (x, y) = x.code, x.code.alike(x, y)
    size = code.intrinsic("fabs", x)
    exponent = y.cast("fpext", "double") * log(size.cast("fpext", "double"))
    is_one = y.compare("oeq", 0) | size.compare("oeq", 1) & y.compare("ord", y)
    result = (is_one | x.compare("oeq", 1)).select(1, exp(exponent).cast("fptrunc", "float"))
    is_odd = _is_whole(y) & code.binary("xor", _is_whole(y * 0.5), 1)
    has_no_root = x.compare("olt", 0) & x.compare("ogt", -math.inf)
    result = is_odd.select(code.intrinsic("copysign", result, x), result)
    return _is_whole(y).select(result, has_no_root.select(math.nan, result))


def _is_whole(x: Value) -> Value:
    return x.code.intrinsic("trunc", x).compare("oeq", x)


def _sine(name: str, x: Value, phase: float) -> Value:
    """sin(x + phase π) = ±sin(r), where r = x + (phase - n) π. C reduces the largest angles."""
    wide, rounder = x.cast("fpext", "double"), 1.5 * 2**52
    rounded = multiply_add(wide, 1 / math.pi, phase) + rounder
    n = rounded - rounder - phase
    r = multiply_add(n, -_PI_LOW, multiply_add(n, -_PI_HIGH, wide))
    sine = (r * _polynomial(r * r, _SIN_TAYLOR)).as_bits()
    near = x.code.binary("xor", sine, rounded.as_bits() << 63).as_float().cast("fptrunc", "float")
    is_far, slot = (
        x.code.intrinsic("fabs", x).compare("ogt", _LARGEST_ANGLE),
        x.code.variable(x.type),
    )
    x.code.store(near, slot)
    with x.code.when(is_far.any_lane()):
        x.code.store(is_far.select(from_c(name, x), near), slot)
    return x.code.load(slot, x.type)


def sin(x: Value) -> Value:
    return _sine("sin", x, 0)


def cos(x: Value) -> Value:
    return _sine("cos", x, 0.5)


def _sigmoid(x: Value, limit: float, fraction: Sequence[Sequence[float]]) -> Value:
    """x P(x²) / Q(x²), which rounds to ±1 from `limit` on."""
    magnitude, (numerator, denominator) = x.code.intrinsic("fabs", x), fraction
    square = x * x
    y = magnitude * _polynomial(square, numerator) / _polynomial(square, denominator)
    y = magnitude.compare("oge", limit).select(1, y.compare("ogt", 1).select(1, y))
    return x.code.intrinsic("copysign", y, x)


def tanh(x: Value) -> Value:
    return _sigmoid(x, 9.02, _TANH)


def erf(x: Value) -> Value:
    return _sigmoid(x, 3.92, _ERF)
