"""Rules for tensors without elements. An op with an empty operand may still have a result."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.base import ConstantLike, TensorOp
from ....dialects.core.elements import Kind
from ....dialects.core.ops import blocks_of
from ....dialects.core.tensors import dims_if_ranked, element_kind, is_empty, is_static, is_tensor
from ....dialects.core.values import is_pure, may_fail
from ...framework import Declined, Outcome, Tensor, ops, rule
from ...framework.builder import building_before
from ..expand import windows


def _has_empty_axis(x: Tensor) -> bool:
    """Unlike `is_empty`, it lets the other sizes be unknown."""
    return 0 in (dims_if_ranked(x) or ())


def _could_be_constant(x: SSAValue) -> bool:
    """Whether an empty constant could take the value's place."""
    return is_tensor(x) and is_empty(x) and element_kind(x) in Kind.ANY


def _filled(result: Tensor, scalar: Tensor) -> Tensor:
    return ops.broadcast(ops.convert(scalar, result.element), result.shape)


@rule(TensorOp)
def empty_result_is_constant(op: TensorOp) -> Outcome:
    """op(x) = an empty constant, if its result has no elements"""
    if not op.results or not all(map(_could_be_constant, op.results)):
        return Declined("a result is not empty")
    if isinstance(op, ConstantLike | tf.TfOp) or not is_pure(op) or may_fail(op):
        return Declined("the op is a constant, is TensorFlow's, or has effects")
    return [ops.full_like(result, 0) for result in op.results]


@rule(mhlo.ProductOp)
def empty_product_is_zero(op: mhlo.ProductOp) -> Outcome:
    """dot(x, y) = convolution(x, y) = 0, if x or y is empty"""
    has_no_terms = any(map(_has_empty_axis, op.operands[:2]))
    if not has_no_terms or op.results[0].kind not in Kind.ANY:
        return Declined("neither operand is empty, or the result is not of plain numbers")
    return ops.constant(0, op.results[0].element, op.results[0].shape)


@rule(mhlo.ReduceOp)
def empty_reduction_is_init(op: mhlo.ReduceOp) -> Outcome:
    """reduce(x, init) = broadcast(init), if x is empty"""
    if not _has_empty_axis(op.inputs[0]):
        return Declined("the inputs are not empty")
    return [_filled(*pair) for pair in zip(op.results, op.init_values, strict=True)]


@rule(mhlo.ReduceWindowOp)
def empty_pool_is_of_padding(op: mhlo.ReduceWindowOp) -> Outcome:
    """reduce_window(x, init) = reduce_window(pad(x, init), init), if x is empty"""
    if not _has_empty_axis(op.inputs[0]):
        return Declined("the inputs are not empty")
    return windows.pad_before_pooling.function(op)


@rule(mhlo.PadOp, mhlo.DynamicPadOp)
def empty_pad_is_padding(op: mhlo.PadOp | mhlo.DynamicPadOp) -> Outcome:
    """pad(x, v) = broadcast(v), if x is empty"""
    if not _has_empty_axis(op.operand):
        return Declined("the operand is not empty")
    return _filled(op.result, op.padding_value)


@rule(mhlo.ConcatenateOp)
def concatenate_without_empties(op: mhlo.ConcatenateOp) -> Outcome:
    """concatenate(x, empty, y) = concatenate(x, y)"""
    kept = [x for x in op.inputs if not (is_static(x) and x.shape[op.dimension] == 0)]
    if len(kept) in (0, len(op.inputs)):
        return Declined("no operand is empty, or all are")
    return ops.concatenate(kept, op.dimension)


@rule(mhlo.DynamicUpdateSliceOp)
def empty_update_changes_nothing(op: mhlo.DynamicUpdateSliceOp) -> Outcome:
    """dynamic_update_slice(x, empty) = x"""
    return op.operand if _has_empty_axis(op.update) else Declined("the update is not empty")


@rule(mhlo.ScatterOp)
def empty_scatter_changes_nothing(op: mhlo.ScatterOp) -> Outcome:
    """scatter(x, indices, empty) = x"""
    if not _has_empty_axis(op.updates[0]):
        return Declined("the updates are not empty")
    return [ops.convert(x, y.element) for x, y in zip(op.inputs, op.results, strict=True)]


def bypass_empty_arguments(module: ModuleOp) -> None:
    """Their users take constants instead. The arguments themselves stay in the signature."""
    holders = [op for op in module.walk() if isinstance(op, FuncOp | mhlo.WhileOp)]
    for argument in (x for op in holders for block in blocks_of(op) for x in block.args):
        if argument.first_use and _could_be_constant(argument):
            with building_before(argument.block.first_op):
                argument.replace_all_uses_with(ops.full_like(argument, 0))
