"""TensorFlow's activations, and the ops that apply the derivatives of elementwise functions."""

from ..core.base import define, member
from ..core.elements import Kind
from ..core.properties import FLOAT, prop
from .elementwise import BinaryOp, UnaryOp

_DEFAULT_LEAK = 0.20000000298023224  # 0.2 as an f32 attribute holds it.
SELU_ALPHA, SELU_SCALE = 1.6732632423543772, 1.0507009873554805

EluOp = member(UnaryOp, "tf.Elu", accepts=Kind.FLOAT)
ReluOp = member(UnaryOp, "tf.Relu", accepts=Kind.REAL)
Relu6Op = member(UnaryOp, "tf.Relu6", accepts=Kind.REAL)
SeluOp = member(UnaryOp, "tf.Selu", accepts=Kind.FLOAT)
SoftplusOp = member(UnaryOp, "tf.Softplus", accepts=Kind.FLOAT)
SoftsignOp = member(UnaryOp, "tf.Softsign", accepts=Kind.FLOAT)

# These take the incoming gradient, and then the operand (for Elu and Selu, the result).
EluGradOp = member(BinaryOp, "tf.EluGrad", accepts=Kind.FLOAT)
Relu6GradOp = member(BinaryOp, "tf.Relu6Grad", accepts=Kind.REAL)
ReluGradOp = member(BinaryOp, "tf.ReluGrad", accepts=Kind.REAL)
SeluGradOp = member(BinaryOp, "tf.SeluGrad", accepts=Kind.FLOAT)
SoftplusGradOp = member(BinaryOp, "tf.SoftplusGrad", accepts=Kind.FLOAT)
SoftsignGradOp = member(BinaryOp, "tf.SoftsignGrad", accepts=Kind.FLOAT)
# These take the result, and then the incoming gradient.
ReciprocalGradOp = member(BinaryOp, "tf.ReciprocalGrad", accepts=Kind.INEXACT)
RsqrtGradOp = member(BinaryOp, "tf.RsqrtGrad", accepts=Kind.INEXACT)
SigmoidGradOp = member(BinaryOp, "tf.SigmoidGrad", accepts=Kind.INEXACT)
SqrtGradOp = member(BinaryOp, "tf.SqrtGrad", accepts=Kind.INEXACT)
TanhGradOp = member(BinaryOp, "tf.TanhGrad", accepts=Kind.INEXACT)


@define("tf.LeakyRelu", accepts=Kind.FLOAT)
class LeakyReluOp(UnaryOp):
    alpha = prop(FLOAT, _DEFAULT_LEAK)


@define("tf.LeakyReluGrad", accepts=Kind.FLOAT)
class LeakyReluGradOp(BinaryOp):
    alpha = prop(FLOAT, _DEFAULT_LEAK)
