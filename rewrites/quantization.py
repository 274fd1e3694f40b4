"""After these rules, quantised values are only moved about and reinterpreted as integers."""

from functools import partial

from ..dialects import mhlo
from ..dialects.core.base import TensorOp
from ..dialects.core.dense import Dense, dense_from_bytes
from ..dialects.core.elements import involves_quantized, is_quantized
from ..dialects.core.tensors import element_of, with_element
from ..runtime.formulas.quantization import dequantized, quantized
from .building.builder import Builder
from .building.tracing import trace
from .rules import Declined, Outcome, rule


@rule(*mhlo.DEQUANTIZING, quantized=True)
def compute_on_dequantized(op: TensorOp, b: Builder) -> Outcome:
    """op(q) = quantize(op(dequantize(q)))"""
    if not involves_quantized(op):
        return Declined("no value is quantised")
    operands = [
        b.make(mhlo.UniformDequantizeOp, x) if is_quantized(x.type) else x for x in op.operands
    ]
    types = list(map(mhlo.expressed_type, op.results))
    twin = b.insert(
        op.create(operands=operands, result_types=types, properties=dict(op.properties))
    )
    return [
        b.make(mhlo.UniformQuantizeOp, new, type=old.type) if is_quantized(old.type) else new
        for old, new in zip(op.results, twin.results, strict=True)
    ]


@rule(*mhlo.ACCUMULATING, quantized=True)
def requantize_for_reducer(op: TensorOp, b: Builder) -> Outcome:
    """reduce(q) = reduce(quantize(q) in the type that the body takes)"""
    if not (types := mhlo.requantized_types(op)):
        return Declined("the body takes no other quantised type than the operands have")
    operands = [
        b.make(mhlo.UniformQuantizeOp, x, type=types[i]) if i in types else x
        for i, x in enumerate(op.operands)
    ]
    return b.remake_all(op, *operands)


@rule(mhlo.UniformQuantizeOp, mhlo.UniformDequantizeOp, quantized=True)
def expand_quantize(op: mhlo.UniformQuantizeOp | mhlo.UniformDequantizeOp, b: Builder) -> Outcome:
    """dequantize(q) = (q - z) * s, and quantize(x) = round_even(clamp(x / s + z))"""
    x = op.operand
    if q := mhlo.quantization_of(x):
        x = trace(b, partial(dequantized, value=x), b.bitcast(x, q.storage))
    return b.bitcast(trace(b, partial(quantized, value=op.result), x), element_of(op.result))


@rule(mhlo.ConstantOp, quantized=True)
def expand_quantized_constant(op: mhlo.ConstantOp, b: Builder) -> Outcome:
    """a quantised constant = bitcast(its stored integers)"""
    if (q := mhlo.quantization_of(op.result)) is None or not isinstance(op.value, Dense):
        return Declined("the constant does not hold quantised numbers")
    stored = dense_from_bytes(op.value.data.data, with_element(op.value.type, q.storage))
    return b.bitcast(b.make(mhlo.ConstantOp, value=stored), element_of(op.result))
