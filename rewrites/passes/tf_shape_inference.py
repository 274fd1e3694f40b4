"""Propagate shapes through each function, folding the arithmetic on them."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ...dialects.base import TensorOp, retype
from ...dialects.errors import op_error
from ...dialects.functions import functions_of, symbols_used_by
from ...dialects.tensors import meet
from ..canonicalize.folding import fold_shape_arithmetic
from ..casts import CAST, make_cast
from ..driver import Driver
from ..library import rules_in
from ..session import Session


def run(module: ModuleOp, session: Session) -> None:
    driver = Driver([*rules_in("canonicalize.sizes"), fold_shape_arithmetic], session)
    called = set(symbols_used_by(module))
    for name, function in functions_of(module).items():
        if function.body.blocks:
            _refine(function, driver, keep_signature=name in called)


def _refine(function: FuncOp, driver: Driver, *, keep_signature: bool) -> None:
    declared = {op: op.operand_types for op in function.walk() if not isinstance(op, TensorOp)}
    for op in list(function.body.walk()):
        if op.parent is None:
            continue
        if isinstance(op, TensorOp):
            try:
                op.refine_types()
            except VerifyException as failure:
                raise op_error(op, str(failure)) from None
            driver.rewrite(op)
        elif op.name == CAST:
            _refine_cast(op)
        elif isinstance(op, ReturnOp) and not keep_signature:
            op.operands = [_before_casts(value) for value in op.operands]
            function.update_function_type()
        else:
            _restore_operand_types(op, declared[op])


def _before_casts(value: SSAValue) -> SSAValue:
    owner = value.owner
    if isinstance(owner, Operation) and owner.name == CAST:
        source = owner.operands[0]
        return source if meet(source.type, value.type) == source.type else value
    return value


def _refine_cast(op: Operation) -> None:
    source, result = op.operands[0], op.results[0]
    if (type := meet(source.type, result.type)) is None:
        raise op_error(op, f"cannot cast {source.type} to {result.type}")
    retype(result, type)
    if type == source.type:
        result.replace_all_uses_with(source)
        op.detach()
        op.drop_all_references()


def _restore_operand_types(op: Operation, types: Sequence[Attribute]) -> None:
    assert op.parent is not None
    for i, (operand, type) in enumerate(zip(op.operands, types, strict=True)):
        if operand.type != type:
            op.parent.insert_op_before(cast := make_cast(operand, type, op), op)
            op.operands[i] = cast.results[0]
