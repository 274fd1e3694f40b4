"""The ops that see an element's bits, and so depend on the width of its stored type."""

from functools import reduce

from xdsl.dialects.builtin import ComplexType
from xdsl.ir import Attribute, Operation

from .....dialects import mhlo
from .....dialects.core.affine import Expr
from .....dialects.core.elements import Kind, bits_of, integer_type, real_type
from .....dialects.core.tensors import element_of
from ..body import Body, Index
from ..emitter import Scalar
from ..tables import ELEMENTS


def _unsigned(bits: int) -> Attribute:
    return integer_type(bits, unsigned=True) if bits > 1 else integer_type(1)


def _bits_in(body: Body, x: Scalar) -> Scalar:
    """The bits of an element, as an unsigned integer of a byte or more."""
    width = bits_of(x.element)
    return body.convert(body.bitcast(x, _unsigned(width)), _unsigned(max(width, 8)))


@ELEMENTS.row(mhlo.PopulationCountOp, mhlo.ClzOp)
def count_bits(body: Body, op: Operation, at: Index) -> Scalar:
    (x,), counts_zeros = body.operand_elements(op, at), isinstance(op, mhlo.ClzOp)
    count = body.emit("math.ctlz" if counts_zeros else "math.ctpop", _bits_in(body, x))
    padding = bits_of(count.element) - bits_of(x.element)
    return body.convert(count - padding if counts_zeros and padding else count, x.element)


_SHIFTS: dict[type[Operation], str] = {
    mhlo.ShiftLeftOp: "arith.shli",
    mhlo.ShiftRightArithmeticOp: "arith.shrsi",
    mhlo.ShiftRightLogicalOp: "arith.shrui",
}


@ELEMENTS.row(*_SHIFTS)
def shift(body: Body, op: Operation, at: Index) -> Scalar:
    """`arith` leaves a shift by the width or more undefined."""
    x, amount = body.operand_elements(op, at)
    name, element, width = _SHIFTS[type(op)], x.element, bits_of(x.element)
    keeps_sign = isinstance(op, mhlo.ShiftRightArithmeticOp)
    x = body.decode(body.bitcast(x, integer_type(width))) if keeps_sign else _bits_in(body, x)
    amount = _bits_in(body, amount)
    if (known := body.known_value(amount)) is not None and 0 <= known < width:
        return body.convert(body.emit(name, x, amount), element)
    shifted = body.emit(name, x, body.minimum(amount, width - 1))
    return body.convert(shifted if keeps_sign else body.select(amount < width, shifted, 0), element)


def _from_bits(body: Body, bits: Scalar, element: Attribute) -> Scalar:
    """The element that the low bits of an unsigned integer spell."""
    if isinstance(element, ComplexType):
        high = body.emit("arith.shrui", *body.alike(bits, bits_of(real_type(element))))
        return body.make_complex(*(_from_bits(body, x, real_type(element)) for x in (bits, high)))
    if bits_of(element) == 1:
        return body.emit("arith.trunci", bits, element=element)
    return body.bitcast(body.convert(bits, _unsigned(bits_of(element))), element)


def _join(body: Body, parts: list[Scalar], element: Attribute) -> Scalar:
    """The element whose bits are those of the real parts, the lowest first."""
    wide, width = _unsigned(max(bits_of(element), 8)), bits_of(parts[0].element)
    widened = (body.convert(_bits_in(body, part), wide) for part in parts)
    placed = (body.emit("arith.shli", *body.alike(x, i * width)) for i, x in enumerate(widened))
    return _from_bits(body, reduce(body.or_, placed), element)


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
        return body.make_complex(*halves)
    whole, position = body.element(op.operand, at[:-1]), body.as_scalar(at[-1])
    if whole.kind is Kind.COMPLEX:
        half = body.select(body.equal(position, 0), body.real(whole), body.imag(whole))
        return _from_bits(body, _bits_in(body, half), element)
    bits = _bits_in(body, whole)
    offset = body.convert(position, bits.element) * target
    return _from_bits(body, body.emit("arith.shrui", bits, offset), element)
