"""Legalization of TensorFlow's activations, and of the ops that apply their derivatives.

At a kink, each form has the gradient that TensorFlow gives: on a tie, that of `maximum` and
`minimum` goes to the first operand. The branch that is not chosen never overflows, since zero
times its gradient would be NaN.
"""

from xdsl.ir import SSAValue

from ....dialects import tf
from ...framework.builder import Builder
from ...framework.ops.shorthand import widened
from ...framework.rules import Outcome
from .base import legalization
from .formulas import formula, zero_factor
from .steps import (
    narrowed,
)

_SELU_FLOOR = tf.SELU_SCALE * tf.SELU_ALPHA


@legalization(tf.LeakyReluOp, tf.LeakyReluGradOp)
def legalize_leaky_relu(op: tf.LeakyReluOp | tf.LeakyReluGradOp, b: Builder) -> Outcome:
    """LeakyReluGrad(g, x) = select(x > 0, g, alpha * g); LeakyRelu(x) is the same with g = x"""
    g, x = op.operands[0], op.operands[-1]
    leak = narrowed(b, b.multiply(widened(b, g), op.alpha), g)
    return b.select(b.compare("GT", x, 0), g, leak)


def _elu(b: Builder, x: SSAValue) -> SSAValue:
    return b.select(b.compare("LT", x, 0), b.expm1(b.minimum(x, 0)), x)


def _selu(b: Builder, x: SSAValue) -> SSAValue:
    below = b.multiply(b.expm1(b.minimum(x, 0)), _SELU_FLOOR)
    return b.select(b.compare("LT", x, 0), below, b.multiply(x, tf.SELU_SCALE))


def _softplus(b: Builder, x: SSAValue) -> SSAValue:
    is_positive = b.compare("GT", x, 0)
    small = b.exp(b.select(is_positive, b.negate(x), x))
    return b.add(b.select(is_positive, x, 0), b.log1p(small))


def _softsign_grad(b: Builder, g: SSAValue, x: SSAValue) -> SSAValue:
    return b.divide(g, _square(b, b.add(b.abs(x), 1)))


def _square(b: Builder, x: SSAValue) -> SSAValue:
    return b.multiply(x, x)


def _masked(b: Builder, g: SSAValue, mask: SSAValue) -> SSAValue:
    return b.multiply(g, narrowed(b, mask, g))


def _elu_grad(b: Builder, g: SSAValue, y: SSAValue) -> SSAValue:
    return b.select(b.compare("LT", y, 0), b.multiply(b.add(y, 1), g), g)


def _selu_grad(b: Builder, g: SSAValue, y: SSAValue) -> SSAValue:
    return b.multiply(g, b.select(b.compare("GE", y, 0), tf.SELU_SCALE, b.add(y, _SELU_FLOOR)))


def _rsqrt_grad(b: Builder, y: SSAValue, g: SSAValue) -> SSAValue:
    y = b.conjugate(y)
    return b.multiply(b.multiply(b.multiply(g, y), -0.5), _square(b, y))


ACTIVATIONS = [
    formula(tf.EluOp, "(x) = select(x < 0, exp(x) - 1, x)", _elu),
    formula(tf.ReluOp, "(x) = maximum(0, x)", lambda b, x: b.maximum(0, x)),
    formula(
        tf.Relu6Op, "(x) = minimum(6, maximum(0, x))", lambda b, x: b.minimum(6, b.maximum(0, x))
    ),
    formula(tf.SeluOp, "(x) = scale * select(x < 0, alpha * (exp(x) - 1), x)", _selu, wide=True),
    formula(tf.SoftplusOp, "(x) = max(x, 0) + log(1 + exp(-|x|))", _softplus, wide=True),
    formula(
        tf.SoftsignOp,
        "(x) = x / (|x| + 1)",
        lambda b, x: b.divide(x, b.add(b.abs(x), 1)),
        wide=True,
    ),
]

DERIVATIVES = [
    formula(tf.EluGradOp, "(g, y) = select(y < 0, (y + 1) * g, g)", _elu_grad, wide=True),
    formula(
        tf.ReciprocalGradOp,
        "(y, g) = -g * conj(y)², or 0 if g is",
        zero_factor(1, lambda b, y, g: b.multiply(b.negate(g), _square(b, b.conjugate(y)))),
        wide=True,
    ),
    formula(
        tf.Relu6GradOp,
        "(g, x) = g * (0 < x < 6)",
        lambda b, g, x: _masked(b, g, b.and_(b.compare("GT", x, 0), b.compare("LT", x, 6))),
    ),
    formula(
        tf.ReluGradOp, "(g, x) = g * (x > 0)", lambda b, g, x: _masked(b, g, b.compare("GT", x, 0))
    ),
    formula(
        tf.RsqrtGradOp,
        "(y, g) = -g * conj(y)³ / 2, or 0 if g is",
        zero_factor(1, _rsqrt_grad),
        wide=True,
    ),
    formula(
        tf.SeluGradOp,
        "(g, y) = g * select(y >= 0, scale, y + scale * alpha)",
        _selu_grad,
        wide=True,
    ),
    formula(
        tf.SigmoidGradOp,
        "(y, g) = g * y * (1 - y)",
        lambda b, y, g: b.multiply(b.multiply(g, y), b.subtract(1, y)),
        wide=True,
    ),
    formula(
        tf.SoftplusGradOp,
        "(g, x) = g * logistic(x)",
        lambda b, g, x: b.multiply(g, b.logistic(x)),
        wide=True,
    ),
    formula(tf.SoftsignGradOp, "(g, x) = g / (|x| + 1)²", _softsign_grad, wide=True),
    formula(
        tf.SqrtGradOp,
        "(y, g) = g / (2 * conj(y)), or 0 if g is",
        zero_factor(1, lambda b, y, g: b.divide(b.multiply(g, 0.5), b.conjugate(y))),
        wide=True,
    ),
    formula(
        tf.TanhGradOp,
        "(y, g) = g * (1 - y²)",
        lambda b, y, g: b.multiply(g, b.subtract(1, _square(b, y))),
        wide=True,
    ),
]
