"""Identities of real numbers that floats break, and that `--fast-math` therefore has to ask for."""

from ....dialects import mhlo
from ....dialects.core.elements import Kind
from ...framework import Declined, Outcome, defined_by, ops, rule
from .arithmetic import beside_constants, merge_constants, multiply_by_reciprocal


@rule(mhlo.AddOp, mhlo.SubtractOp, mhlo.MulOp, fast_math=True)
def assume_plain_zero(op: mhlo.BinaryOp) -> Outcome:
    """x + 0 = x - 0 = x and x * 0 = 0, for floats and complex numbers, whatever the zero's sign"""
    for x, zero, number in beside_constants(op):
        if number.item() == 0:
            return zero if isinstance(op, mhlo.MulOp) else x
    return Declined("no operand is zero")


@rule(mhlo.SubtractOp, fast_math=True)
def assume_finite_difference(op: mhlo.BinaryOp) -> Outcome:
    """x - x = 0, for floats and complex numbers"""
    return ops.full_like(op.lhs, 0) if op.lhs is op.rhs else Declined("the operands differ")


@rule(mhlo.AddOp, mhlo.MulOp, fast_math=True)
def merge_float_constants(op: mhlo.BinaryOp) -> Outcome:
    """(x + c) + d = x + (c + d) and (x * c) * d = x * (c * d), for floats and complex numbers"""
    return merge_constants(op, Kind.INEXACT)


@rule(mhlo.DivOp, fast_math=True)
def divide_by_constant(op: mhlo.BinaryOp) -> Outcome:
    """x / c = x * (1 / c), for floats"""
    return multiply_by_reciprocal(op, only_exact=False)


@rule(mhlo.DivOp, fast_math=True)
def divide_by_root(op: mhlo.BinaryOp) -> Outcome:
    """x / sqrt(y) = x * rsqrt(y), for floats and complex numbers"""
    if (root := defined_by(op.rhs, mhlo.SqrtOp)) is None:
        return Declined("the divisor is not a square root")
    return op.lhs * ops.rsqrt(root.operand)


@rule(mhlo.LogOp, mhlo.ExpOp, fast_math=True)
def cancel_log_and_exp(op: mhlo.UnaryOp) -> Outcome:
    """log(exp(x)) = exp(log(x)) = x, for floats"""
    inner = defined_by(op.operand, mhlo.ExpOp if isinstance(op, mhlo.LogOp) else mhlo.LogOp)
    if inner is None or op.result.kind is not Kind.FLOAT:
        return Declined("the operand is not the inverse function of a float")
    return inner.operand
