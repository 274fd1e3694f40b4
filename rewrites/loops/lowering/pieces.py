"""Concatenations and pads, which fuse into a nest that is cut where their pieces meet.

So a stencil reads its rolled or padded operand in place, and only its edges are nests of their own.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from xdsl.ir import Operation, SSAValue

from ....dialects import mhlo
from ....dialects.core.affine import Expr
from ....dialects.core.tensors import Shape, shape_of

Cut: TypeAlias = tuple[int, int]
"""An axis of a nest, and the first position after the cut."""
Box: TypeAlias = tuple[range, ...]


class Piece(NamedTuple):
    operand: SSAValue
    starts: Sequence[int]
    """Of the operand, in the result."""

    def index_at(self, at: Sequence[Expr]) -> tuple[Expr, ...]:
        return tuple(i - start for i, start in zip(at, self.starts, strict=True))


def pieces_of(op: Operation) -> list[Piece]:
    """An op of another kind has none."""
    if isinstance(op, mhlo.PadOp) and not any(op.interior_padding):
        return [Piece(op.operand, op.edge_padding_low)]
    if not isinstance(op, mhlo.ConcatenateOp):
        return []
    ends = itertools.accumulate((shape_of(x)[op.dimension] for x in op.inputs), initial=0)
    axes = range(len(shape_of(op.result)))
    return [
        Piece(x, [start * (axis == op.dimension) for axis in axes])
        for x, start in zip(op.inputs, ends, strict=False)
    ]


def cuts_for(op: Operation, at: Sequence[Expr]) -> set[Cut] | None:
    """Those that keep each box of a nest that reads `at` to one piece. `None` if none would."""
    cuts: set[Cut] = set()
    for piece in pieces_of(op):
        for i, size in zip(piece.index_at(at), shape_of(piece.operand), strict=True):
            for edge in (edge for edge in (0, size) if i.low < edge <= i.high):
                if (axis := (i - i.constant).as_variable) is None:
                    return None
                cuts.add((axis.position, edge - i.constant))
    return cuts


def source_of(op: Operation, at: Sequence[Expr]) -> tuple[SSAValue, tuple[Expr, ...]]:
    """The operand that gives an element, and where. The nest must have been cut."""
    assert cuts_for(op, at) == set()
    for piece in pieces_of(op):
        index = piece.index_at(at)
        if all(map(Expr.is_within, index, shape_of(piece.operand))):
            return piece.operand, index
    assert isinstance(op, mhlo.PadOp)
    return op.padding_value, ()


def boxes(shape: Shape, cuts: set[Cut]) -> Iterator[Box]:
    edges = (sorted({0, n, *(x for i, x in cuts if i == axis)}) for axis, n in enumerate(shape))
    return itertools.product(*(itertools.starmap(range, itertools.pairwise(x)) for x in edges))
