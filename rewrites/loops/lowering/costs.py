"""What can be computed an element at a time, and what is cheap enough to compute again."""

import math

from xdsl.ir import Block, Operation, OpResult, SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import element_kind, is_static, size_of
from ....dialects.core.values import defined_by, splat_of
from .tables import ELEMENTS

_MAX_REPEATED_WORK = 3
"""In loads and cheap ops: about what it costs to store an element and load it twice."""

_CHEAP_ARITHMETIC = mhlo.AddOp, mhlo.SubtractOp, mhlo.NegOp, mhlo.MaxOp, mhlo.MinOp
_LOGIC = mhlo.AndOp, mhlo.OrOp, mhlo.XorOp, mhlo.NotOp, mhlo.CompareOp, mhlo.SelectOp
_CONVERSIONS = mhlo.ConvertOp, mhlo.ComplexOp, mhlo.RealOp, mhlo.ImagOp
_CHEAP_UNLESS_COMPLEX = mhlo.AbsOp, mhlo.MulOp


def has_elements(op: Operation) -> bool:
    """Whether all that the op takes and gives are tensors of known shape that are not empty."""
    return all(is_static(value) and size_of(value) for value in (*op.operands, *op.results))


def is_splat_constant(value: SSAValue) -> bool:
    return defined_by(value, mhlo.ConstantOp) is not None and splat_of(value) is not None


def is_expansion(op: Operation) -> bool:
    """Whether the result is larger than all that it is made from, so that storing it is a waste."""
    if isinstance(op, mhlo.RearrangeOp):
        return size_of(op.result) > size_of(op.operand)
    return isinstance(op, mhlo.IotaOp)


def _own_work(op: Operation) -> float:
    if isinstance(op, mhlo.RearrangeOp):
        return 0
    if isinstance(op, _CHEAP_UNLESS_COMPLEX):
        return math.inf if element_kind(op.operands[0]) is Kind.COMPLEX else 1
    return 1 if isinstance(op, _CHEAP_ARITHMETIC + _LOGIC + _CONVERSIONS) else math.inf


class Costs:
    """The work for one element of each producer in a block, from values that will have buffers."""

    def __init__(self, block: Block) -> None:
        self._work: dict[Operation, float] = {}
        for op in block.ops:
            is_producer = len(op.results) == 1 and not op.regions and ELEMENTS.get(type(op))
            if is_producer and has_elements(op):
                self._work[op] = self._work_of(op)

    def is_producer(self, op: Operation) -> bool:
        return op in self._work

    def may_repeat(self, op: Operation) -> bool:
        return self._work[op] <= _MAX_REPEATED_WORK

    def _work_of(self, op: Operation) -> float:
        if is_expansion(op):
            return 0
        return _own_work(op) + sum(map(self._work_to_read, dict.fromkeys(op.operands)))

    def _work_to_read(self, value: SSAValue) -> float:
        if is_splat_constant(value):
            return 0
        if not (isinstance(value, OpResult) and self.is_producer(value.op)):
            return 1
        will_be_stored = value.has_more_than_one_use() and not self.may_repeat(value.op)
        return 1 if will_be_stored else self._work[value.op]
