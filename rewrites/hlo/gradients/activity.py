"""Finds the values that vary with the chosen arguments, other than in steps."""

from collections.abc import Iterable

from xdsl.ir import Operation, SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind
from ....dialects.core.ops import captured_by, returned_by
from ....dialects.core.tensors import element_kind, is_empty, is_tensor
from ....dialects.core.values import is_pure


def kind_held_by(value: SSAValue) -> Kind:
    return element_kind(value) if is_tensor(value) else Kind.OTHER


def varied_by(sources: Iterable[SSAValue], ops: Iterable[Operation]) -> set[SSAValue]:
    varied = set(sources)
    _spread(varied, ops)
    return varied


def _spread(varied: set[SSAValue], ops: Iterable[Operation]) -> None:
    def pass_on(olds: Iterable[SSAValue], news: Iterable[SSAValue]) -> bool:
        found = {new for old, new in zip(olds, news, strict=True) if old in varied} - varied
        varied.update(found)
        return bool(found)

    for op in ops:
        inputs = [x for x in captured_by(op) if x in varied]
        is_blocked = isinstance(op, tf.StopGradientOp) or mhlo.STOP_GRADIENT in op.attributes
        if is_blocked or not inputs:
            continue
        if isinstance(op, mhlo.OptimizationBarrierOp):
            if not op.attributes.keys().isdisjoint([mhlo.BACKWARD, mhlo.FORWARD, mhlo.NO_GRADIENT]):
                varied.update(x for x in op.results if kind_held_by(x) in Kind.INEXACT)
            pass_on(op.operands, op.results)
        elif isinstance(op, mhlo.BranchOp):
            for region in op.regions:
                _spread(varied, region.ops)
                pass_on(returned_by(region), op.results)
        elif isinstance(op, mhlo.WhileOp):
            state, is_growing = op.body.block.args, True
            pass_on(op.operands, state)
            while is_growing:
                _spread(varied, op.body.ops)
                is_growing = pass_on(returned_by(op.body), state)
            pass_on(state, op.results)
        else:
            varied.update(x for x in op.results if _can_vary(x, op, inputs))
            if not is_pure(op):  # It may write to a variable, which another op then reads.
                varied.update(x for x in op.operands if kind_held_by(x) is Kind.OTHER)


def _can_vary(result: SSAValue, op: Operation, inputs: list[SSAValue]) -> bool:
    """The bits of a float vary with it, so that casting them back is an error and not a zero."""
    kind = kind_held_by(result)
    from_bits = all(kind_held_by(x) in Kind.INTEGER for x in inputs)
    if isinstance(op, mhlo.BitcastConvertOp):
        return kind is not Kind.BOOL
    if kind in Kind.INTEGER:
        return from_bits
    is_number_from_bits = from_bits and kind in Kind.INEXACT
    return not (kind is Kind.BOOL or is_number_from_bits or is_empty(result))
