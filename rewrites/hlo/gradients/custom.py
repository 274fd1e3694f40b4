"""Custom gradients: the barriers that name a backward function."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from xdsl.dialects.func import FuncOp
from xdsl.ir import Data, Operation, SSAValue
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ....dialects import mhlo
from ....dialects.core.functions import functions_of, module_of
from ...framework import Declined, Tensor, ops
from ...framework.builder import building_before
from ...framework.casts import inline_with_casts, replace_op
from .activity import varied_by
from .table import Gradients

_RESOLVED = "xhlo.resolved"


class _Resolved(Data[FuncOp]):
    """The backward function itself, as the copies of ops that rows make are in no module."""

    name = _RESOLVED

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> FuncOp:
        raise NotImplementedError

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(self.data.sym_name.data)


@contextmanager
def custom_gradients(function: FuncOp, sources: Sequence[SSAValue]) -> Iterator[None]:
    """Make ready the custom gradients that vary with the sources, for the backward sweep."""
    marked = [_as_taken(op) for op in list(function.walk()) if mhlo.BACKWARD in op.attributes]
    varied = varied_by(sources, function.body.ops) if marked else set[SSAValue]()
    functions = functions_of(module_of(function))
    for op in marked:
        backward = mhlo.marked_function(op, mhlo.BACKWARD, functions)
        assert backward is not None
        op.attributes[_RESOLVED] = _Resolved(backward)
        forward = mhlo.marked_function(op, mhlo.FORWARD, functions)
        if forward and not varied.isdisjoint(op.results):
            rest = op.operands[len(forward.function_type.outputs) :]
            with building_before(op):
                op.operands = [*inline_with_casts(forward.body, rest), *rest]
            del op.attributes[mhlo.BACKWARD]  # A second derivative is that of `forward`.
    yield
    for op in list(function.walk()):
        if op.attributes.pop(_RESOLVED, None) and mhlo.BACKWARD not in op.attributes:
            replace_op(op, op.operands)


def _as_taken(op: Operation) -> Operation:
    """The barrier, or one in its place whose operands are in the order that its functions take."""
    if not (perms := mhlo.marked_transposes(op)):
        return op
    with building_before(op):
        operands = map(ops.transpose, op.operands, (perm.inverse for perm in perms))
        new = ops.insert(mhlo.OptimizationBarrierOp.make(*operands))
        new.attributes = {key: x for key, x in op.attributes.items() if key != mhlo.TRANSPOSED}
        results = list(map(ops.transpose, new.results, perms))
    replace_op(op, results)
    return new


def pull_back(op: Operation, *cotangents: Tensor | None) -> Gradients:
    """The gradient of a barrier, with or without a mark."""
    if (reason := op.attributes.get(mhlo.NO_GRADIENT)) is not None:
        return Declined(str(getattr(reason, "data", reason)))
    if _RESOLVED not in op.attributes:
        return cotangents
    backward = cast(_Resolved, op.attributes[_RESOLVED]).data
    count = len(backward.args) - len(op.operands)
    given = [g or ops.full_like(y, 0) for y, g in zip(op.results[:count], cotangents, strict=False)]
    parts = inline_with_casts(backward.body, [*op.results[:count], *op.operands[count:], *given])
    passed_on = list(cotangents[count:])
    for i, part in enumerate(parts):
        passed_on[i] = part if (g := passed_on[i]) is None else g + part
    return [None] * count + passed_on
