"""Legalization of TensorFlow's activations, and of the ops that apply their derivatives.

At a kink, each form has the gradient that TensorFlow gives: on a tie, that of `maximum` and
`minimum` goes to the first operand. The branch that is not chosen never overflows, since zero
times its gradient would be NaN.
"""

from ....dialects import tf
from ...framework import Outcome, Tensor, ops
from .base import formula, legalization, wide, zero_factor

_SELU_FLOOR = tf.SELU_SCALE * tf.SELU_ALPHA


@legalization(tf.LeakyReluOp, tf.LeakyReluGradOp)
def legalize_leaky_relu(op: tf.LeakyReluOp | tf.LeakyReluGradOp) -> Outcome:
    """LeakyReluGrad(g, x) = select(x > 0, g, alpha * g); LeakyRelu(x) is the same with g = x"""
    g, x = op.operands[0], op.operands[-1]
    leak = ops.convert(ops.widened(g) * op.alpha, g.element)
    return ops.select(x > 0, g, leak)


def _elu(x: Tensor) -> Tensor:
    return ops.select(x < 0, ops.expm1(ops.minimum(x, 0)), x)


def _selu(x: Tensor) -> Tensor:
    below = ops.expm1(ops.minimum(x, 0)) * _SELU_FLOOR
    return ops.select(x < 0, below, x * tf.SELU_SCALE)


def _softplus(x: Tensor) -> Tensor:
    is_positive = x > 0
    small = ops.exp(ops.select(is_positive, -x, x))
    return ops.select(is_positive, x, 0) + ops.log1p(small)


def _square(x: Tensor) -> Tensor:
    return x * x


def _masked(g: Tensor, mask: Tensor) -> Tensor:
    return g * ops.convert(mask, g.element)


def _elu_grad(g: Tensor, y: Tensor) -> Tensor:
    return ops.select(y < 0, (y + 1) * g, g)


def _selu_grad(g: Tensor, y: Tensor) -> Tensor:
    return g * ops.select(y >= 0, tf.SELU_SCALE, y + _SELU_FLOOR)


def _rsqrt_grad(y: Tensor, g: Tensor) -> Tensor:
    y = ops.conjugate(y)
    return g * y * -0.5 * _square(y)


ACTIVATIONS = [
    formula(tf.EluOp, "(x) = select(x < 0, exp(x) - 1, x)", _elu),
    formula(tf.ReluOp, "(x) = maximum(0, x)", lambda x: ops.maximum(0, x)),
    formula(
        tf.Relu6Op, "(x) = minimum(6, maximum(0, x))", lambda x: ops.minimum(6, ops.maximum(0, x))
    ),
    wide(tf.SeluOp, "(x) = scale * select(x < 0, alpha * (exp(x) - 1), x)", _selu),
    wide(tf.SoftplusOp, "(x) = max(x, 0) + log(1 + exp(-|x|))", _softplus),
    wide(tf.SoftsignOp, "(x) = x / (|x| + 1)", lambda x: x / (abs(x) + 1)),
]

DERIVATIVES = [
    wide(tf.EluGradOp, "(g, y) = select(y < 0, (y + 1) * g, g)", _elu_grad),
    wide(
        tf.ReciprocalGradOp,
        "(y, g) = -g * conj(y)², or 0 if g is",
        zero_factor(1, lambda y, g: -g * _square(ops.conjugate(y))),
    ),
    formula(tf.Relu6GradOp, "(g, x) = g * (0 < x < 6)", lambda g, x: _masked(g, (x > 0) & (x < 6))),
    formula(tf.ReluGradOp, "(g, x) = g * (x > 0)", lambda g, x: _masked(g, x > 0)),
    wide(tf.RsqrtGradOp, "(y, g) = -g * conj(y)³ / 2, or 0 if g is", zero_factor(1, _rsqrt_grad)),
    wide(tf.SeluGradOp, "(g, y) = g * select(y >= 0, scale, y + scale * alpha)", _selu_grad),
    wide(tf.SigmoidGradOp, "(y, g) = g * y * (1 - y)", lambda y, g: g * y * (1 - y)),
    wide(tf.SoftplusGradOp, "(g, x) = g * logistic(x)", lambda g, x: g * ops.logistic(x)),
    wide(tf.SoftsignGradOp, "(g, x) = g / (|x| + 1)²", lambda g, x: g / _square(abs(x) + 1)),
    wide(
        tf.SqrtGradOp,
        "(y, g) = g / (2 * conj(y)), or 0 if g is",
        zero_factor(1, lambda y, g: g * 0.5 / ops.conjugate(y)),
    ),
    wide(tf.TanhGradOp, "(y, g) = g * (1 - y²)", lambda y, g: g * (1 - _square(y))),
]
