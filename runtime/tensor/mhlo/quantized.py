"""Meanings of the ops that enter and leave quantised types."""

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ...formulas.quantization import dequantized, quantized
from ..common import constant
from ..interpreter import Frame
from ..table import control, meaning, result_dtype


@meaning(mhlo.UniformQuantizeOp, mhlo.UniformDequantizeOp)
def recode(op: mhlo.UniformQuantizeOp | mhlo.UniformDequantizeOp, x: Array) -> Array:
    return quantized(dequantized(x, op.operand), op.result)


@control(mhlo.ConstantOp)
def stored_constant(op: mhlo.ConstantOp, frame: Frame) -> Array:
    """MLIR writes the constants of an unsigned quantised type as signless integers."""
    return constant.function(op, frame).view(result_dtype(op))
