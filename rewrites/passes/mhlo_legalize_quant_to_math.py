"""Replace quantised types by their storage types, and ops on them by explicit arithmetic."""

from itertools import chain
from typing import Any

from xdsl.dialects.builtin import FunctionType, ModuleOp, TupleType
from xdsl.dialects.func import FuncOp

from ...dialects import mhlo
from ...dialects.core.base import retype
from ...dialects.core.elements import involves_quantized
from ...dialects.core.errors import op_error
from ...dialects.core.ops import values_in
from ...dialects.core.tensors import with_element
from ..canonicalize.converts import drop_identity_cast
from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_in

_CODING = (*mhlo.DEQUANTIZING, mhlo.UniformQuantizeOp, mhlo.UniformDequantizeOp)


def run(module: ModuleOp, session: Session) -> None:
    functions = [op for op in module.walk() if isinstance(op, FuncOp)]
    types = (x.type for x in values_in(module))
    if all(_stored(type) is type for type in chain(types, (f.function_type for f in functions))):
        return
    apply_rules(module, rules_in("quantization"), session)
    for op in module.walk():
        if isinstance(op, _CODING) and involves_quantized(op):
            raise op_error(op, "cannot be turned into arithmetic: a rank is not known")
    for function in functions:
        function.function_type = _stored(function.function_type)
    for value in values_in(module):
        retype(value, _stored(value.type))
    apply_rules(module, [drop_identity_cast], session)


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
