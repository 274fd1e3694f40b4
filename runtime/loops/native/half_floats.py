"""Conversions between f32 and the 16-bit floats, which are held as their bits."""

from .assembly import Value

# The bits of f16 values.
_SIGN, _INFINITY, _NAN, _LEAST_NORMAL = 0x8000, 0x7C00, 0x7E00, 0x0400

_ONE_HALF = 0x3F000000
_REBIAS = (127 - 15) << 23
"""What turns the exponent of an f16 into that of an f32. Twice this keeps it all ones."""


def from_bf16(bits: Value) -> Value:
    return (bits.cast("zext", "i32") << 16).as_float()


def to_bf16(x: Value) -> Value:
    """Rounds to even."""
    upper = x.as_bits() >> 16
    rounded = (x.as_bits() + (upper & 1) + 0x7FFF) >> 16
    return x.compare("uno", x).select(upper | 0x40, rounded).cast("trunc", "i16")


def from_f16(bits: Value) -> Value:
    """In integers: on a machine with no instruction for it, LLVM would call a missing library."""
    wide = bits.cast("zext", "i32")
    magnitude = wide & 0x7FFF
    bias = magnitude.compare("uge", _INFINITY).select(
        2 * _REBIAS, wide.code.constant(_REBIAS, "i32")
    )
    subnormal = (magnitude.cast("sitofp", "float") * 2.0**-24).as_bits()
    unsigned = magnitude.compare("ult", _LEAST_NORMAL).select(subnormal, (magnitude << 13) + bias)
    return (unsigned | (wide & _SIGN) << 16).as_float()


def to_f16(x: Value) -> Value:
    """Rounds to even."""
    magnitude = x.code.intrinsic("fabs", x)
    bits = magnitude.as_bits()
    normal = (bits + ((bits >> 13) & 1) + (0xFFF - _REBIAS)) >> 13
    subnormal = (magnitude + 0.5).as_bits() - _ONE_HALF  # Its last place is that of an f16.
    result = magnitude.compare("olt", 2.0**-14).select(subnormal, normal)
    result = magnitude.compare("oge", 2.0**16).select(_INFINITY, result)
    result = x.compare("uno", x).select(_NAN, result)
    return (result | (x.as_bits() >> 16) & _SIGN).cast("trunc", "i16")
