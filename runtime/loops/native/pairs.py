"""Recognises the sum of the products of two words' halves, which is often one instruction."""

from xdsl.dialects import arith
from xdsl.dialects.builtin import i32
from xdsl.ir import Operation, SSAValue

from ....dialects.core.values import defined_by
from ..scalar_ops import constant_value
from .assembly import Type, Value


def paired_words(op: Operation) -> list[SSAValue] | None:
    """`a` and `b`, of `(a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16)`."""
    if not isinstance(op, arith.AddiOp) or op.result.type != i32:
        return None
    low, high = (defined_by(x, arith.MuliOp) for x in op.operands)
    if low is None or high is None:
        return None
    words = [word for x in high.operands if (word := _unshifted(x, arith.ShRSIOp))]
    others = [_unshifted(_unshifted(x, arith.ShRSIOp), arith.ShLIOp) for x in low.operands]
    return words if words == others else None


def _unshifted(value: SSAValue | None, kind: type[Operation]) -> SSAValue | None:
    shift = value and defined_by(value, kind)
    amount = shift and defined_by(shift.operands[1], arith.ConstantOp)
    return shift.operands[0] if shift and amount and constant_value(amount) == 16 else None


def multiply_pairs(a: Value, b: Value) -> Value:
    """In the form that LLVM knows."""
    code, lanes = a.code, max(a.lanes, b.lanes)
    width = 1 << (lanes - 1).bit_length()
    halves = Type("i16", 2 * width)
    a, b = (code.pure(f"bitcast {x.resized(width)} to {halves}", halves) for x in (a, b))
    products = a.cast("sext", "i32") * b.cast("sext", "i32")
    even, odd = (products.shuffle(range(start, halves.lanes, 2)) for start in (0, 1))
    return (even + odd).resized(lanes)
