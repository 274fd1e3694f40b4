"""The functions that MHLO has and StableHLO lacks, in terms of those that both have."""

import math

from ....dialects import mhlo
from ....dialects.core.elements import Kind
from ....runtime.formulas.special import erf
from ...framework import Declined, Outcome, Tensor, ops, rule
from ...framework.tracing import trace_decoded
from ..expand.variadic import start_of_sort

_LARGE = 2.0**28
"""From here on, x * x + 1 is x * x even in f64."""


def _other_leg(x: Tensor) -> Tensor:
    return ops.sqrt((1 - x) * (1 + x))


def _acosh(x: Tensor) -> Tensor:
    near = ops.log1p(x - 1 + ops.sqrt(x - 1) * ops.sqrt(x + 1))
    return ops.select(x > _LARGE, ops.log(x) + math.log(2), near)


def _asinh(x: Tensor) -> Tensor:
    size = ops.select(x < 0, -x, x)  # Unlike abs, it keeps -0.0 and has a slope there.
    near = ops.log1p(size * (1 + size / (1 + ops.sqrt(size * size + 1))))
    y = ops.select(size > _LARGE, ops.log(size) + math.log(2), near)
    return ops.select(x < 0, -y, y)


def _half_exp(x: Tensor) -> Tensor:
    """It is finite for a little longer than exp(x) is."""
    root = ops.exp(x * 0.5)
    return root * 0.5 * root


def _sinh(x: Tensor) -> Tensor:
    near = (ops.expm1(x) - ops.expm1(-x)) * 0.5
    return ops.select(abs(x) < 1, near, _half_exp(x) - _half_exp(-x))


_FORMULAS = {
    mhlo.AcosOp: lambda x: ops.atan2(_other_leg(x), x),
    mhlo.AcoshOp: _acosh,
    mhlo.AsinOp: lambda x: ops.atan2(x, _other_leg(x)),
    mhlo.AsinhOp: _asinh,
    mhlo.AtanhOp: lambda x: (ops.log1p(x) - ops.log1p(-x)) * 0.5,
    mhlo.CoshOp: lambda x: _half_exp(x) + _half_exp(-x),
    mhlo.ErfOp: erf,
    mhlo.SinhOp: _sinh,
}


@rule(*_FORMULAS)
def expand_real_function(op: mhlo.UnaryOp) -> Outcome:
    """f(x) = its formula in the functions that StableHLO has, for a real x"""
    if op.result.kind is not Kind.FLOAT:
        return Declined("the operand is not real")
    return trace_decoded(_FORMULAS[type(op)], op)  # pyright: ignore[reportArgumentType]


@rule(mhlo.TopKOp)
def expand_top_k(op: mhlo.TopKOp) -> Outcome:
    """topk(x, k) = slice(sort(x, iota), k)"""
    return start_of_sort(op)
