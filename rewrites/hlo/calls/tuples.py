"""Takes tuples apart wherever a value is passed on, and folds the packing that is left."""

from collections.abc import Iterator, Sequence

from xdsl.dialects import func
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, ModuleOp, TupleType
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue, SSAValues

from ....dialects import mhlo
from ....dialects.core.ops import blocks_of
from ...framework import ops
from ...framework.builder import building_before
from ...framework.driving.driver import apply_rules
from ...framework.driving.session import Session
from ..simplify.control_flow import take_member_of_tuple

_PASS_VALUES_ON = (
    func.CallOp,
    func.FuncOp,
    mhlo.BranchOp,
    mhlo.CompositeOp,
    mhlo.OptimizationBarrierOp,
    mhlo.WhileOp,
)


def flatten_tuples(module: ModuleOp, session: Session) -> None:
    every = list(module.walk())
    if not any(_has_tuple(_types_in(op)) for op in every):
        return
    module.attributes.pop("mhlo.cross_program_prefetches", None)  # They count members of tuples.
    for op in every:
        if isinstance(op, _PASS_VALUES_ON):
            _flatten_operands(op)
            _flatten_results(op)
            for block in blocks_of(op):
                _flatten_block(block)
        if isinstance(op, func.FuncOp):
            _flatten_signature(op)
        elif isinstance(op, mhlo.CustomCallOp) and _returns_plain_tuple(op):
            _flatten_results(op)
        elif isinstance(op, mhlo.CopyOp) and _has_tuple(op.result_types):
            op.result.replace_all_uses_with(op.operand)
    apply_rules(module, [take_member_of_tuple], session)


def flatten_custom_calls(module: ModuleOp) -> None:
    """A call with aliases or layouts stays, since those count the members of its tuples."""
    for op in list(module.walk()):
        if isinstance(op, mhlo.CustomCallOp) and not (
            op.output_operand_aliases or op.result_layouts
        ):
            _flatten_operands(op)
            _flatten_results(op)


def _types_in(op: Operation) -> Sequence[Attribute]:
    if isinstance(op, func.FuncOp):
        return *op.function_type.inputs, *op.function_type.outputs
    return op.result_types


def _has_tuple(types: Sequence[Attribute]) -> bool:
    return any(isinstance(type, TupleType) for type in types)


def _returns_plain_tuple(call: mhlo.CustomCallOp) -> bool:
    """XLA takes several results to mean just that, so the aliases and layouts stay right."""
    match call.result_types:
        case [TupleType(types=members)]:
            return len(members) > 1 and not _has_tuple(members.data)
    return False


def _leaves(*types: Attribute) -> list[Attribute]:
    nested = (_leaves(*type.types) if isinstance(type, TupleType) else [type] for type in types)
    return [leaf for leaves in nested for leaf in leaves]


def _unpack(value: SSAValue) -> list[SSAValue]:
    if not isinstance(value.type, TupleType):
        return [value]
    positions = range(len(value.type.types))
    return [x for i in positions for x in _unpack(ops.make(mhlo.GetTupleElementOp, value, index=i))]


def _pack(type: Attribute, leaves: Iterator[SSAValue]) -> SSAValue:
    if not isinstance(type, TupleType):
        return next(leaves)
    return ops.make(mhlo.TupleOp, *[_pack(member, leaves) for member in type.types])


def _repack(old: Sequence[SSAValue], new: Sequence[SSAValue], before: Operation) -> None:
    """Replace the old values by tuples of the new."""
    leaves = iter(new)
    with building_before(before):
        for value in old:
            value.replace_all_uses_with(_pack(value.type, leaves))


def _flatten_operands(op: Operation) -> None:
    if _has_tuple(op.operand_types):
        with building_before(op):
            op.operands = [leaf for value in op.operands for leaf in _unpack(value)]


def _flatten_results(op: Operation) -> None:
    if _has_tuple(op.result_types) and op.next_op:
        old, types = op.results, _leaves(*op.result_types)
        op.results = SSAValues(OpResult(type, op, i) for i, type in enumerate(types))
        _repack(old, op.results, op.next_op)


def _flatten_block(block: Block) -> None:
    assert block.first_op is not None and block.last_op is not None
    if _has_tuple(block.arg_types):
        old = block.args
        new = [block.insert_arg(type, len(block.args)) for type in _leaves(*block.arg_types)]
        _repack(old, new, block.first_op)
        for argument in reversed(old):
            block.erase_arg(argument)
    _flatten_operands(block.last_op)


def _without_alias(attributes: DictionaryAttr, results: Sequence[Attribute]) -> DictionaryAttr:
    """An alias would name another result once their tuples are gone."""
    if not _has_tuple(results):
        return attributes
    return DictionaryAttr({k: x for k, x in attributes.data.items() if k != "mhlo.result_alias"})


def _flatten_signature(function: func.FuncOp) -> None:
    inputs, outputs = function.function_type.inputs.data, function.function_type.outputs.data
    function.function_type = FunctionType.from_lists(_leaves(*inputs), _leaves(*outputs))
    for key, types in ("arg_attrs", inputs), ("res_attrs", outputs):
        if isinstance(attrs := function.properties.get(key), ArrayAttr):
            flat = [
                DictionaryAttr({}) if isinstance(type, TupleType) else _without_alias(attr, outputs)
                for type, attr in zip(types, attrs, strict=False)
                for _ in _leaves(type)
            ]
            if all(attr == DictionaryAttr({}) for attr in flat):
                del function.properties[key]
            else:
                function.properties[key] = ArrayAttr(flat)
