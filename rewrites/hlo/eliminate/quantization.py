"""After these rules, quantised values are only moved about and reinterpreted as integers."""

from functools import partial
from itertools import chain
from typing import Any

from xdsl.dialects.builtin import FunctionType, ModuleOp, TupleType
from xdsl.dialects.func import FuncOp

from ....dialects import mhlo
from ....dialects.core.base import TensorOp, retype
from ....dialects.core.dense import Dense, dense_from_bytes
from ....dialects.core.elements import involves_quantized, is_quantized
from ....dialects.core.errors import op_error
from ....dialects.core.ops import values_in
from ....dialects.core.tensors import with_element
from ....runtime.formulas.quantization import dequantized, quantized
from ...framework import Declined, Outcome, ops, rule
from ...framework.driving.driver import apply_rules
from ...framework.driving.session import Session
from ...framework.library import rules_in
from ...framework.tracing import trace
from ..simplify import converts


@rule(*mhlo.DEQUANTIZING, quantized=True)
def compute_on_dequantized(op: TensorOp) -> Outcome:
    """op(q) = quantize(op(dequantize(q)))"""
    if not involves_quantized(op):
        return Declined("no value is quantised")
    operands = [
        ops.make(mhlo.UniformDequantizeOp, x) if is_quantized(x.type) else x for x in op.operands
    ]
    types = list(map(mhlo.expressed_type, op.results))
    twin = ops.insert(
        op.create(operands=operands, result_types=types, properties=dict(op.properties))
    )
    return [
        ops.make(mhlo.UniformQuantizeOp, new, type=old.type) if is_quantized(old.type) else new
        for old, new in zip(op.results, twin.results, strict=True)
    ]


@rule(*mhlo.ACCUMULATING, quantized=True)
def requantize_for_reducer(op: TensorOp) -> Outcome:
    """reduce(q) = reduce(quantize(q) in the type that the body takes)"""
    if not (types := mhlo.requantized_types(op)):
        return Declined("the body takes no other quantised type than the operands have")
    operands = [
        ops.make(mhlo.UniformQuantizeOp, x, type=types[i]) if i in types else x
        for i, x in enumerate(op.operands)
    ]
    return ops.remake_all(op, *operands)


@rule(mhlo.UniformQuantizeOp, mhlo.UniformDequantizeOp, quantized=True)
def expand_quantize(op: mhlo.UniformQuantizeOp | mhlo.UniformDequantizeOp) -> Outcome:
    """dequantize(q) = (q - z) * s, and quantize(x) = round_even(clamp(x / s + z))"""
    x = op.operand
    if q := mhlo.quantization_of(x):
        x = trace(partial(dequantized, value=x), ops.bitcast(x, q.storage))
    return ops.bitcast(trace(partial(quantized, value=op.result), x), op.result.element)


@rule(mhlo.ConstantOp, quantized=True)
def expand_quantized_constant(op: mhlo.ConstantOp) -> Outcome:
    """a quantised constant = bitcast(its stored integers)"""
    if (q := mhlo.quantization_of(op.result)) is None or not isinstance(op.value, Dense):
        return Declined("the constant does not hold quantised numbers")
    stored = dense_from_bytes(op.value.data.data, with_element(op.value.type, q.storage))
    return ops.bitcast(ops.make(mhlo.ConstantOp, value=stored), op.result.element)


_CODING = (*mhlo.DEQUANTIZING, mhlo.UniformQuantizeOp, mhlo.UniformDequantizeOp)


def to_storage_types(module: ModuleOp, session: Session) -> None:
    functions = [op for op in module.walk() if isinstance(op, FuncOp)]
    types = (x.type for x in values_in(module))
    if all(_stored(type) is type for type in chain(types, (f.function_type for f in functions))):
        return
    apply_rules(module, rules_in("hlo.eliminate.quantization"), session)
    for op in module.walk():
        if isinstance(op, _CODING) and involves_quantized(op):
            raise op_error(op, "cannot be turned into arithmetic: a rank is not known")
    for function in functions:
        function.function_type = _stored(function.function_type)
    for value in values_in(module):
        retype(value, _stored(value.type))
    apply_rules(module, [converts.drop_identity_cast], session)


def _stored(type: Any) -> Any:
    """The type with integers for its quantised elements; the very same one if it has none."""
    if isinstance(type, FunctionType):
        inputs, outputs = (list(map(_stored, types)) for types in (type.inputs, type.outputs))
        stored = FunctionType.from_lists(inputs, outputs)
    elif isinstance(type, TupleType):
        stored = TupleType(tuple(map(_stored, type.types)))
    else:
        return with_element(type, q.storage) if (q := mhlo.quantization_of(type)) else type
    return type if stored == type else stored
