"""Rules for tensors without elements. An op with an empty operand may still have a result."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.base import ConstantLike, TensorOp
from ....dialects.core.elements import Kind
from ....dialects.core.ops import blocks_of
from ....dialects.core.tensors import (
    dims_if_ranked,
    element_kind,
    element_of,
    is_empty,
    is_static,
    is_tensor,
    shape_of,
)
from ....dialects.core.values import is_pure, may_fail
from ...framework.builder import Builder
from ...framework.placing import insert_built
from ...framework.rules import Declined, Outcome, rule
from . import windows


def _has_empty_axis(x: SSAValue) -> bool:
    """Unlike `is_empty`, it lets the other sizes be unknown."""
    return 0 in (dims_if_ranked(x) or ())


def _could_be_constant(x: SSAValue) -> bool:
    """Whether an empty constant could take the value's place."""
    return is_tensor(x) and is_empty(x) and element_kind(x) in Kind.ANY


def _bypass_empty_arguments(block: Block) -> None:
    """Their users take constants instead. The arguments themselves stay in the signature."""
    for argument in block.args:
        if argument.first_use and block.first_op and _could_be_constant(argument):
            b = Builder()
            argument.replace_all_uses_with(b.full_like(argument, 0))
            insert_built(b, block.first_op)


def _filled(b: Builder, result: SSAValue, scalar: SSAValue) -> SSAValue:
    return b.broadcast(b.convert(scalar, element_of(result)), shape_of(result))


@rule(TensorOp)
def empty_result_is_constant(op: TensorOp, b: Builder) -> Outcome:
    """op(x) = an empty constant, if its result has no elements"""
    if not op.results or not all(map(_could_be_constant, op.results)):
        return Declined("a result is not empty")
    if isinstance(op, ConstantLike | tf.TfOp) or not is_pure(op) or may_fail(op):
        return Declined("the op is a constant, is TensorFlow's, or has effects")
    return [b.full_like(result, 0) for result in op.results]


@rule(mhlo.ProductOp)
def empty_product_is_zero(op: mhlo.ProductOp, b: Builder) -> Outcome:
    """dot(x, y) = convolution(x, y) = 0, if x or y is empty"""
    has_no_terms = any(map(_has_empty_axis, op.operands[:2]))
    if not has_no_terms or element_kind(op.results[0]) not in Kind.ANY:
        return Declined("neither operand is empty, or the result is not of plain numbers")
    return b.constant(0, element_of(op.results[0]), shape_of(op.results[0]))


@rule(mhlo.ReduceOp)
def empty_reduction_is_init(op: mhlo.ReduceOp, b: Builder) -> Outcome:
    """reduce(x, init) = broadcast(init), if x is empty"""
    if not _has_empty_axis(op.inputs[0]):
        return Declined("the inputs are not empty")
    return [_filled(b, *pair) for pair in zip(op.results, op.init_values, strict=True)]


@rule(mhlo.ReduceWindowOp)
def empty_pool_is_of_padding(op: mhlo.ReduceWindowOp, b: Builder) -> Outcome:
    """reduce_window(x, init) = reduce_window(pad(x, init), init), if x is empty"""
    if not _has_empty_axis(op.inputs[0]):
        return Declined("the inputs are not empty")
    return windows.pad_before_pooling.function(op, b)


@rule(mhlo.PadOp, mhlo.DynamicPadOp)
def empty_pad_is_padding(op: mhlo.PadOp | mhlo.DynamicPadOp, b: Builder) -> Outcome:
    """pad(x, v) = broadcast(v), if x is empty"""
    if not _has_empty_axis(op.operand):
        return Declined("the operand is not empty")
    return _filled(b, op.result, op.padding_value)


@rule(mhlo.ConcatenateOp)
def concatenate_without_empties(op: mhlo.ConcatenateOp, b: Builder) -> Outcome:
    """concatenate(x, empty, y) = concatenate(x, y)"""
    kept = [x for x in op.inputs if not (is_static(x) and shape_of(x)[op.dimension] == 0)]
    if len(kept) in (0, len(op.inputs)):
        return Declined("no operand is empty, or all are")
    return b.concatenate(kept, op.dimension)


@rule(mhlo.DynamicUpdateSliceOp)
def empty_update_changes_nothing(op: mhlo.DynamicUpdateSliceOp, b: Builder) -> Outcome:
    """dynamic_update_slice(x, empty) = x"""
    return op.operand if _has_empty_axis(op.update) else Declined("the update is not empty")


@rule(mhlo.ScatterOp)
def empty_scatter_changes_nothing(op: mhlo.ScatterOp, b: Builder) -> Outcome:
    """scatter(x, indices, empty) = x"""
    if not _has_empty_axis(op.updates[0]):
        return Declined("the updates are not empty")
    return [b.convert(x, element_of(y)) for x, y in zip(op.inputs, op.results, strict=True)]


def bypass_empty_arguments(module: ModuleOp) -> None:
    for op in list(module.walk()):
        if isinstance(op, FuncOp | mhlo.WhileOp):
            for block in blocks_of(op):
                _bypass_empty_arguments(block)
