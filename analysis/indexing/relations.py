"""Follows maps through functions and fusions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import TypeAlias

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import mhlo
from ...dialects.core.affine import variables_for
from ...dialects.core.base import IdentityLike
from ...dialects.core.limits import MAX_NESTING
from ...dialects.core.ops import captured_by
from ...dialects.core.tensors import NotKnown, is_static, is_tensor, shape_of
from .algebra import compose, invert
from .maps import IndexingMap
from .ops.movement import reshaping
from .simplify import renumbered, simplify
from .table import index_map, operand_maps

_MAX_MAPS = 128
_MAX_ATOMS = 128
"""Past this many maps between two values, or terms in one map, the relation is undefined."""

Relation: TypeAlias = list[IndexingMap | None]
"""Distinct maps between two tensors. `None` stands for all that could not be followed."""
_MapSet: TypeAlias = dict[IndexingMap | None, IndexingMap | None]
"""Holds one of the maps that differ only in how their variables are numbered."""


def result_maps(op: Operation) -> Sequence[IndexingMap]:
    """For each operand, the map from its index to that of the result."""
    if isinstance(op, mhlo.ReshapeOp):
        return [reshaping(shape_of(op.operand), shape_of(op.result))]
    return [invert(map, shape_of(x)) for map, x in zip(operand_maps(op), op.operands, strict=True)]


class Indexing:
    """Output-to-input maps, or if `forward`, input-to-output maps.

    Calls are followed into the `functions` that are given.
    """

    def __init__(self, functions: dict[str, FuncOp] | None = None, forward: bool = False) -> None:
        self._functions, self._forward = functions or {}, forward
        self._blocks: dict[Block, dict[tuple[int, int], Relation]] = {}
        self._entered: set[Block] = set()

    def through(self, block: Block) -> dict[tuple[int, int], Relation]:
        """By the positions of a returned value and of an argument that it depends on."""
        if block not in self._blocks:
            self._entered.add(block)
            self._blocks[block] = dict(sorted(self._relate(block)))
            self._entered.remove(block)
        return self._blocks[block]

    def _relate(self, block: Block) -> Iterator[tuple[tuple[int, int], Relation]]:
        *ops, terminator = block.ops
        edges = [edge for op in ops for edge in self.edges(op)]
        starts, ends = terminator.operands, block.args
        if self._forward:
            starts, ends = ends, starts
        else:
            edges = [(result, operand, maps) for operand, result, maps in reversed(edges)]
        for i, start in enumerate(starts):
            reached = _follow(start, edges)
            for j, end in enumerate(ends):
                if end in reached:
                    yield (j, i) if self._forward else (i, j), _relation(reached[end])

    def edges(self, op: Operation) -> Iterator[tuple[SSAValue, SSAValue, Relation]]:
        """Each operand with each result that depends on it, and the maps between them."""
        if body := self._body_of(op):
            for (result, operand), relation in self.through(body).items():
                yield op.operands[operand], op.results[result], relation
        elif isinstance(op, IdentityLike):
            for operand, result in zip(op.operands, op.results, strict=False):
                yield operand, result, [_identity(operand) and _identity(result)]
        else:
            try:
                maps = (result_maps if self._forward else operand_maps)(op)
            except NotKnown:
                maps = ()
            known = list(zip(op.operands, maps, strict=False))
            unknown = [(x, None) for x in captured_by(op) if not maps or x not in op.operands]
            for result in op.results:
                yield from ((operand, result, [map]) for operand, map in known + unknown)

    def _body_of(self, op: Operation) -> Block | None:
        callee = self._functions.get(op.callee.string_value()) if isinstance(op, CallOp) else None
        holder = op if isinstance(op, mhlo.FusionOp) else callee
        block = holder.regions[0].first_block if holder else None
        return None if block in self._entered or len(self._entered) > MAX_NESTING else block


def _identity(value: SSAValue) -> IndexingMap | None:
    if not (is_tensor(value) and is_static(value)):
        return None
    dimensions = variables_for(shape_of(value))
    return index_map(dimensions, dimensions)


def _add(maps: _MapSet, map: IndexingMap | None) -> None:
    atoms = [atom for expr in map.expressions for atom in expr.atoms()] if map else []
    if map and len(atoms) <= _MAX_ATOMS:
        key = renumbered(map, sorted((*map.ranges, *map.runtime), key=atoms.index))
        if key in maps or len(maps) < _MAX_MAPS:
            maps.setdefault(key, map)
            return
    maps[None] = None


def _relation(found: _MapSet) -> Relation:
    """An empty map is listed only if there is no other."""
    maps = sorted(found.values(), key=lambda map: (map is None, str(map)))
    return [map for map in maps if map is None or not map.is_known_empty] or maps


def _follow(
    start: SSAValue, edges: Iterable[tuple[SSAValue, SSAValue, Relation]]
) -> dict[SSAValue, _MapSet]:
    """The maps from `start` to each value. The edges into a value come before those out of it."""
    reached, identity = defaultdict[SSAValue, _MapSet](dict), _identity(start)
    _add(reached[start], identity and simplify(identity))
    for source, target, steps in edges:
        for map, step in product(reached.get(source, {}).values(), steps):
            _add(reached[target], map and step and compose(map, step))
    return reached
