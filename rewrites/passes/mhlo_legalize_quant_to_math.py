"""Replace quantised types by their storage types, and ops on them by explicit arithmetic."""

from xdsl.dialects.builtin import FunctionType, ModuleOp, TupleType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, SSAValue

from ...dialects import mhlo
from ...dialects.core.base import retype
from ...dialects.core.elements import involves_quantized
from ...dialects.core.errors import op_error
from ...dialects.core.tensors import with_element
from ..canonicalize.converts import drop_identity_cast
from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_in

_CODING = (*mhlo.DEQUANTIZING, mhlo.UniformQuantizeOp, mhlo.UniformDequantizeOp)


def run(module: ModuleOp, session: Session) -> None:
    if all(_stored(value.type) is value.type for value in _values_in(module)):
        return
    apply_rules(module, rules_in("quantization"), session)
    for op in module.walk():
        if isinstance(op, _CODING) and involves_quantized(op):
            raise op_error(op, "cannot be turned into arithmetic: a rank is not known")
        if isinstance(op, FuncOp):
            inputs, outputs = op.function_type.inputs, op.function_type.outputs
            op.function_type = FunctionType.from_lists(
                list(map(_stored, inputs)), list(map(_stored, outputs))
            )
    for value in _values_in(module):
        retype(value, _stored(value.type))
    apply_rules(module, [drop_identity_cast], session)


def _values_in(module: ModuleOp) -> list[SSAValue]:
    arguments = [value for block in module.walk_blocks() for value in block.args]
    return [*arguments, *(value for op in module.walk() for value in op.results)]


def _stored(type: Attribute) -> Attribute:
    if isinstance(type, TupleType):
        parts = tuple(map(_stored, type.types))
        return type if parts == type.types.data else TupleType(parts)  # pyright: ignore[reportArgumentType]
    return with_element(type, q.storage) if (q := mhlo.quantization_of(type)) else type
