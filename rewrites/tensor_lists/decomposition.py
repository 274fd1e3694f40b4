"""Replaces lists with tensors. Where a length can change, a scalar that holds it goes along."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp, i32
from xdsl.ir import Operation, OpResult, SSAValue, SSAValues
from xdsl.utils.exceptions import VerifyException

from ...dialects import tf
from ...dialects.core.base import retype
from ...dialects.core.errors import op_error
from ...dialects.core.ops import blocks_of
from ...dialects.core.tensors import tensor_type
from ..building.builder import Builder
from ..building.placing import insert_built, replace_op
from ..driving.session import Session
from ..shapes.inference import infer_shapes
from .layouts import Layout, is_copy, plan_layouts
from .ops import HeldList, expand

_LENGTH = tensor_type((), i32)


def decompose_lists(module: ModuleOp, session: Session, *, keep_signatures: bool = False) -> None:
    """What is read from one list often tells the shape of what goes into the next."""
    while layouts := plan_layouts(module):
        _Decomposition(layouts).run(module)
        infer_shapes(module, session, keep_signatures=keep_signatures)


class _Decomposition:
    def __init__(self, layouts: dict[SSAValue, Layout]) -> None:
        self._layouts = layouts
        self._lengths: dict[SSAValue, SSAValue] = {}
        self._replaced: list[tuple[Operation, Sequence[SSAValue]]] = []

    def run(self, module: ModuleOp) -> None:
        for value, layout in self._layouts.items():
            retype(value, layout.type)
        self._inside(module)
        for op, values in reversed(self._replaced):  # A replacement may use an earlier op.
            replace_op(op, values)

    def _varying(self, values: Sequence[SSAValue]) -> list[SSAValue]:
        return [x for x in values if x in self._layouts and self._layouts[x].varies]

    def _inside(self, owner: Operation) -> None:
        for block in blocks_of(owner):
            for argument in self._varying(block.args):
                self._lengths[argument] = block.insert_arg(_LENGTH, len(block.args))
            for op in list(block.ops):
                self._inside(op)
                self._visit(op)

    def _visit(self, op: Operation) -> None:
        lists = [x for x in (*op.operands, *op.results) if x in self._layouts]
        if not lists:
            return
        if is_copy(op):
            pairs = zip(op.results, op.operands, strict=True)
            self._lengths |= {new: self._lengths[old] for new, old in pairs if old in self._lengths}
        elif isinstance(op, tf.YieldOp) or op.regions:
            op.operands = [*op.operands, *(self._lengths[x] for x in self._varying(op.operands))]
            for result in self._varying(op.results):
                self._lengths[result] = length = OpResult(_LENGTH, op, len(op.results))
                op.results = SSAValues([*op.results, length])
        else:
            b, layout = Builder(), self._layouts[lists[0]]
            held = HeldList(b, layout, self._lengths.get(lists[0], layout.capacity))
            try:
                values = expand(op, held)
            except VerifyException as failure:
                raise op_error(op, str(failure)) from None
            if self._varying(op.results):
                self._lengths[op.results[0]] = held.length_as_scalar()
            insert_built(b, op)
            self._replaced.append((op, values))
