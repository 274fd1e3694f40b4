"""Replaces lists with tensors. Where a length can change, a scalar that holds it goes along."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp, UnitAttr, i32
from xdsl.ir import Operation, OpResult, SSAValue, SSAValues
from xdsl.utils.exceptions import VerifyException

from ....dialects import mhlo, tf
from ....dialects.core.base import retype
from ....dialects.core.errors import Error, op_error
from ....dialects.core.ops import blocks_of, erase
from ....dialects.core.tensors import NotKnown, dims_of, tensor_type, with_dims
from ...framework import Tensor, ops, tf_ops
from ...framework.builder import building_before
from ...framework.casts import make_cast, replace_op
from ...framework.driving.session import Session
from ..prepare.shapes import infer_shapes
from .families import declared_dims, families_in, is_copy
from .layouts import Layout, layout_of
from .list_ops import HeldList, expand
from .separation import separate

_LENGTH = tensor_type((), i32)
_GUESS = "xhlo.guess"


def decompose_lists(module: ModuleOp, session: Session, keep_signatures: bool = False) -> None:
    """What is read from one list often tells the shape of what goes into the next."""

    def decompose(module: ModuleOp, session: Session, *, guessing: bool) -> None:
        while _step(module, guessing):
            infer_shapes(module, session, keep_signatures=keep_signatures)

    decompose(module, session, guessing=False)
    if not any(map(layout_of, families_in(module))):
        return
    # What is written may come from what was read. If reads of one shape give only writes of that
    # shape, then by induction all have it. A copy of the program shows whether they do.
    try:
        decompose(trial := module.clone(), Session(), guessing=True)
    except Error:
        return
    if not any(_GUESS in op.attributes for op in trial.walk()):
        decompose(module, session, guessing=True)
        for op in list(module.walk()):
            if isinstance(op, mhlo.CustomCallOp) and op.call_target_name == _GUESS:
                erase(op)


def _step(module: ModuleOp, guessing: bool) -> bool:
    """Replace the lists about which enough is known, and say whether there were any."""
    shapes = [op for op in module.walk() if isinstance(op, tf.TensorListElementShapeOp)]
    if sum(map(_fold_element_shape, shapes)):
        return True
    planned = [(family, layout_of(family)) for family in families_in(module)]
    guessed = [(family, layout) for family, layout in planned if layout]
    chosen = [(family, layout) for family, layout in guessed if not layout.guessed]
    if not chosen and sum(separate(family) for family, _ in planned):
        return True
    chosen = chosen or (guessed if guessing else [])
    if chosen:
        _Decomposition({x: layout for family, layout in chosen for x in family.lists}).run(module)
    return bool(chosen)


def _fold_element_shape(op: tf.TensorListElementShapeOp) -> bool:
    try:
        sizes = tf.shape_operand(declared_dims(op.source))
    except NotKnown:
        return False
    with building_before(op):
        constant = tf_ops.constant(sizes, op.result.element)
    replace_op(op, [constant])
    return True


def _cast_guess(op: tf.ListOp, layout: Layout) -> None:
    """Cast what the op writes. The cast goes away if inference finds that it changes nothing."""
    elements = op.elements
    assert elements is not None
    rows = () if hasattr(op, "item") else dims_of(elements, len(layout.shape))[:1]
    made = ops.insert(make_cast(elements, with_dims(elements, rows + layout.shape[1:])))
    made.attributes[_GUESS] = UnitAttr()
    # The guess may already have answered a question about a size, so the cast must not die unseen.
    ops.make_all(
        mhlo.CustomCallOp, *made.results, call_target_name=_GUESS, has_side_effect=True, type=[]
    )
    op.operands[op.operands.index(elements)] = made.results[0]


class _Decomposition:
    def __init__(self, layouts: dict[SSAValue, Layout]) -> None:
        self._layouts = layouts
        self._lengths: dict[SSAValue, Any] = {}
        self._replaced: list[tuple[Operation, Sequence[Tensor]]] = []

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
            layout = self._layouts[lists[0]]
            length, *others = (self._lengths.get(x, layout.capacity) for x in lists)
            held = HeldList(op, layout, length, others[: len(op.operands) - 1])
            with building_before(op):
                try:
                    if isinstance(op, tf.ListOp) and op in layout.guessed:
                        _cast_guess(op, layout)
                    values = expand(op, held)
                except VerifyException as failure:
                    raise op_error(op, str(failure)) from None
                if self._varying(op.results):
                    self._lengths[op.results[0]] = held.length_as_scalar()
            self._replaced.append((op, values))
