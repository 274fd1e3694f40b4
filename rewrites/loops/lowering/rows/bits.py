"""The ops that see an element's bits, and so depend on the width of its stored type."""

from typing import Any

from xdsl.dialects.builtin import ComplexType
from xdsl.ir import Attribute, Operation

from .....dialects import mhlo
from .....dialects.core.affine import Expr
from .....dialects.core.discovery import Row
from .....dialects.core.elements import Kind, bits_of, compute_type, integer_type, real_type
from .....dialects.core.tensors import element_of
from ..body import Body, Index
from ..emitter import Scalar
from ..tables import ELEMENTS, SCALARS


def _unsigned(bits: int) -> Attribute:
    return integer_type(bits, unsigned=True) if bits > 1 else integer_type(1)


def _bits_in(body: Body, x: Scalar) -> Scalar:
    """The bits of an element, as an unsigned integer of a byte or more."""
    width = bits_of(x.element)
    return body.convert(body.bitcast(x, _unsigned(width)), _unsigned(max(width, 8)))


@SCALARS.row(mhlo.PopulationCountOp)
def count_ones(body: Body, _op: Operation | None, x: Scalar) -> Scalar:
    return body.convert(body.emit("math.ctpop", _bits_in(body, x)), compute_type(x.element))


@SCALARS.row(mhlo.ClzOp)
def count_leading_zeros(body: Body, _op: Operation | None, x: Scalar) -> Scalar:
    count = body.emit("math.ctlz", _bits_in(body, x))
    if padding := bits_of(count.element) - bits_of(x.element):
        count = body.emit("arith.subi", count, body.like(count, padding))
    return body.convert(count, compute_type(x.element))


def _shift(kind: type[Operation], name: str) -> Row[Any]:
    """`arith` leaves a shift by the width or more undefined."""

    def shift(body: Body, _op: Operation | None, x: Scalar, amount: Scalar) -> Scalar:
        element, width = x.element, bits_of(x.element)
        keeps_sign = kind is mhlo.ShiftRightArithmeticOp
        x = body.decode(body.bitcast(x, integer_type(width))) if keeps_sign else _bits_in(body, x)
        amount = _bits_in(body, amount)
        if (known := body.known_value(amount)) is not None and 0 <= known < width:
            shifted = body.emit(name, x, amount)
        else:
            limited = body.emit("arith.minui", amount, body.like(amount, width - 1))
            shifted = body.emit(name, x, limited)
            if not keeps_sign:
                fits = body.compare("LT", amount, width)
                shifted = body.select(fits, shifted, body.like(shifted, 0))
        return body.convert(shifted, element)

    return SCALARS.row(kind)(shift)


SHIFTS = [
    _shift(mhlo.ShiftLeftOp, "arith.shli"),
    _shift(mhlo.ShiftRightArithmeticOp, "arith.shrsi"),
    _shift(mhlo.ShiftRightLogicalOp, "arith.shrui"),
]


def _from_bits(body: Body, bits: Scalar, element: Attribute) -> Scalar:
    """The element that the low bits of an unsigned integer spell."""
    if isinstance(element, ComplexType):
        high = body.emit("arith.shrui", bits, body.like(bits, bits_of(real_type(element))))
        parts = (_from_bits(body, part, real_type(element)) for part in (bits, high))
        return body.emit("complex.create", *parts, element=element)
    if bits_of(element) == 1:
        return body.emit("arith.trunci", bits, element=element)
    return body.bitcast(body.convert(bits, _unsigned(bits_of(element))), element)


def _join(body: Body, parts: list[Scalar], element: Attribute) -> Scalar:
    """The element whose bits are those of the real parts, the lowest first."""
    wide, total = _unsigned(max(bits_of(element), 8)), None
    for i, part in enumerate(parts):
        bits = body.convert(_bits_in(body, part), wide)
        bits = body.emit("arith.shli", bits, body.like(bits, i * bits_of(part.element)))
        total = body.emit("arith.ori", total, bits) if total else bits
    assert total is not None
    return _from_bits(body, total, element)


@ELEMENTS.row(mhlo.BitcastConvertOp)
def bitcast_convert(body: Body, op: mhlo.BitcastConvertOp, at: Index) -> Scalar:
    element = element_of(op.result)
    source, target = bits_of(element_of(op.operand)), bits_of(element)
    if source == target:
        return body.bitcast(body.element(op.operand, at), element)
    if source < target:
        parts = [body.element(op.operand, [*at, Expr.of(i)]) for i in range(target // source)]
        if parts[0].kind is not Kind.COMPLEX:
            return _join(body, parts, element)
        halves = (_join(body, [body.real(z), body.imag(z)], real_type(element)) for z in parts)
        return body.emit("complex.create", *halves, element=element)
    whole, position = body.element(op.operand, at[:-1]), body.as_scalar(at[-1])
    if whole.kind is Kind.COMPLEX:
        half = body.select(body.compare("EQ", position, 0), body.real(whole), body.imag(whole))
        return _from_bits(body, _bits_in(body, half), element)
    bits = _bits_in(body, whole)
    offset = body.emit("arith.muli", body.convert(position, bits.element), body.like(bits, target))
    return _from_bits(body, body.emit("arith.shrui", bits, offset), element)
