"""The one home of each op's output-to-input maps."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.ir import Operation

from ...dialects.core.affine import Expr, Var, variables_for
from ...dialects.core.base import Elementwise
from ...dialects.core.discovery import OpTable
from ...dialects.core.tensors import NotKnown, shape_of
from .maps import IndexingMap

OPERAND_MAPS = OpTable[Callable[[Any], Sequence[IndexingMap]]](f"{__package__}.ops")
indexing = OPERAND_MAPS.row


def operand_maps(op: Operation) -> Sequence[IndexingMap]:
    """For each operand, the map from an index of the result."""
    if (maps := OPERAND_MAPS.get(type(op))) is None:
        raise NotKnown("{} has no indexing maps", op.name)
    return maps(op)


def has_identity_maps(op: Operation) -> bool:
    """The usual case, which is quicker to see than the maps are to build."""
    if not isinstance(op, Elementwise):
        return False
    shape = shape_of(op.results[0])
    return all(shape_of(operand) == shape for operand in op.operands)


def result_index(op: Operation) -> tuple[Var, ...]:
    return variables_for(shape_of(op.results[0]))


def index_map(
    dimensions: tuple[Var, ...], results: Iterable[Expr | Var | int], ranges: tuple[Var, ...] = ()
) -> IndexingMap:
    return IndexingMap(dimensions, tuple(map(Expr.of, results)), ranges)
