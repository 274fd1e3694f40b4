"""Divides a block into kernels.

One sweep visits users before producers, and carries the index at which each nest reads each value.
So when it reaches a producer it knows every read of it, and whether fusing would repeat any work.
"""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from xdsl.ir import Block, Operation, SSAValue

from ....analysis.indexing.splitting import AxisSplits
from ....analysis.indexing.table import has_identity_maps, operand_maps
from ....dialects import mhlo
from ....dialects.core.affine import Expr, linearize, variables_for
from ....dialects.core.base import Elementwise
from ....dialects.core.ops import captured_by
from ....dialects.core.tensors import Shape, shape_of, size_of
from .costs import Costs, has_elements, is_expansion
from .pieces import Cut, boxes, cuts_for, pieces_of

MAX_DEPTH = 80
"""The longest path of ops in a nest, which bounds how deep the lowering recurses."""
_MAX_OPS = 256
"""The most elementwise ops in a nest."""
_MAX_COPIES = 3
"""How many times a cheap elementwise op may be computed."""
_SPARE_DEPTH = 8
"""Lets a nest that is full still take the broadcasts that it reads."""
_WORTH_CUTTING = 1 << 16
"""In elements. A smaller copy stays in the cache, and costs less than compiling more nests."""
_MAX_BOXES, _WIDE_BOX = 9, 32

_READS_EACH_ELEMENT_ONCE = mhlo.ReduceOp, mhlo.ConcatenateOp, mhlo.PadOp, mhlo.ScatterOp

Index: TypeAlias = tuple[Expr, ...]


@dataclass(eq=False)
class Kernel:
    root: Operation
    """The op whose results get buffers."""
    producers: list[Operation] = field(default_factory=list)
    """The ops that are computed where they are read, in program order."""
    cuts: set[Cut] = field(default_factory=set)
    """Where the pieces of those producers meet. Each box between them is a nest."""


@dataclass(eq=False)
class _Nest:
    kernel: Kernel
    shape: Shape
    only_views: bool = False
    """Set for the operand of a product, which has to be a strided view of a buffer."""
    may_be_cut: bool = False
    size: int = 0
    """How many of its ops compute, and do not only move elements."""

    @cached_property
    def index(self) -> Index:
        return tuple(axis.expr for axis in variables_for(self.shape))

    @cached_property
    def splits(self) -> AxisSplits:
        return AxisSplits(variables_for(self.shape))


class _Read(NamedTuple):
    nest: _Nest
    at: Index


class _Path(NamedTuple):
    depth: int = 0
    repeats: bool = False
    """Whether the read is under a broadcast, so that it visits an element many times."""

    def worst(self, other: "_Path") -> "_Path":
        return _Path(max(self.depth, other.depth), self.repeats or other.repeats)


_OperandReads: TypeAlias = list[tuple[SSAValue, Index | None]]
"""The index at which an op reads each operand; `None` where that depends on more than its own."""


def plan_kernels(block: Block) -> list[Kernel]:
    """A kernel for each op that has to run, the terminator included, in program order."""
    return _Planner(block).plan()


class _Planner:
    def __init__(self, block: Block) -> None:
        self._ops, self._costs = list(block.ops), Costs(block)
        self._reads: dict[SSAValue, dict[_Read, _Path]] = defaultdict(dict)
        self._stored: set[SSAValue] = set()
        self._kernels: dict[Operation, Kernel] = {}
        self._hosts: dict[Operation | Block, dict[Kernel, None]] = defaultdict(dict)
        """The kernels that compute each producer, as an ordered set."""

    def plan(self) -> list[Kernel]:
        for op in reversed(self._ops):
            fuse = self._fuse_into_readers if self._costs.is_producer(op) else self._fuse_by_cutting
            if not fuse(op):
                self._start_kernel(op)
        for op in self._ops:
            for kernel in list(self._hosts[op]):
                self._settle(op, kernel)
        return [self._kernels[op] for op in self._ops if op in self._kernels]

    def _settle(self, op: Operation, kernel: Kernel) -> None:
        if isinstance(op, mhlo.ReshapeOp) and kernel not in self._hosts[op.operand.owner]:
            del self._hosts[op][kernel]  # It reshapes a buffer, which a view does for nothing.
            self._kernels.setdefault(op, Kernel(op))
        else:
            kernel.producers.append(op)

    def _start_kernel(self, op: Operation) -> None:
        kernel = self._kernels[op] = Kernel(op)
        is_product = isinstance(op, mhlo.DotLike)
        if self._costs.is_producer(op) and not isinstance(op, mhlo.ReshapeOp):
            nest = _Nest(kernel, shape_of(op.results[0]))
            nest.may_be_cut = size_of(op.results[0]) >= _WORTH_CUTTING
            self._record(op, nest, _Path(), _operand_reads(op, nest.index))
        elif (is_product or isinstance(op, _READS_EACH_ELEMENT_ONCE)) and has_elements(op):
            shared: dict[Shape, _Nest] = {}  # The inputs of a reduction are read side by side.
            for operand in op.operands:
                nest = _Nest(kernel, shape_of(operand), only_views=is_product)
                if isinstance(op, mhlo.ReduceOp):
                    nest = shared.setdefault(nest.shape, nest)
                self._reads[operand][_Read(nest, nest.index)] = _Path()
            if isinstance(op, mhlo.ScatterOp):  # Each index is read for a whole window.
                self._stored.add(op.scatter_indices)
            for inner in (inner for region in op.regions for inner in region.block.ops):
                self._stored.update(captured_by(inner))
        else:
            self._stored.update(captured_by(op))

    def _fuse_into_readers(self, op: Operation) -> bool:
        """Whether every reader now computes the op for itself, so that it needs no buffer."""
        result = op.results[0]
        reads, is_stored = self._reads.pop(result, {}), result in self._stored
        expands = is_expansion(op)
        if not reads:
            return False
        if not expands and (is_stored or not self._is_worth_fusing(op, reads)):
            return False
        fits = {read: self._fit(op, read, path) for read, path in reads.items()}
        fits_all = None not in fits.values()
        if fits_all or expands:
            for read, operands in fits.items():
                if operands is not None:
                    self._hosts[op][read.nest.kernel] = None
                    read.nest.size += not isinstance(op, mhlo.RearrangeOp)
                    read.nest.may_be_cut &= not isinstance(op, mhlo.ReshapeOp)  # It may divide.
                    self._record(op, read.nest, reads[read], operands)
        return fits_all and not is_stored

    def _fuse_by_cutting(self, op: Operation) -> bool:
        """Whether every reader now takes the op's pieces from its operands."""
        reads = self._reads.get(op.results[0]) if op.results else None
        if not (reads and has_elements(op) and (pieces := pieces_of(op))):
            return False
        if op.results[0] in self._stored or len(pieces) > _MAX_BOXES:
            return False
        cuts = {read.nest: set(read.nest.kernel.cuts) for read in reads}
        for read, path in reads.items():
            is_free = read.nest.may_be_cut and path.depth < MAX_DEPTH and not path.repeats
            if not is_free or (more := cuts_for(op, read.at)) is None:
                return False
            cuts[read.nest] |= more
        if not all(_is_worth_cutting(nest, own) for nest, own in cuts.items()):
            return False
        for read, path in reads.items():
            self._hosts[op][read.nest.kernel], read.nest.kernel.cuts = None, cuts[read.nest]
            for piece in pieces:
                own = self._reads[piece.operand]
                inner, longer = _Read(read.nest, piece.index_at(read.at)), _Path(path.depth + 1)
                own[inner] = longer.worst(own.get(inner, longer))
        self._stored.update(op.operands[len(pieces) :])
        return True

    def _is_worth_fusing(self, op: Operation, reads: dict[_Read, _Path]) -> bool:
        if len(reads) == 1 and not any(path.repeats for path in reads.values()):
            return True
        has_few_copies = len(reads) <= _MAX_COPIES or self._is_view_of_buffer(op)
        return has_few_copies and self._costs.may_repeat(op)

    def _is_view_of_buffer(self, op: Operation) -> bool:
        source = op.operand.owner if isinstance(op, mhlo.RearrangeOp) else op
        return isinstance(source, Block) or not self._costs.is_producer(source)

    def _fit(self, op: Operation, read: _Read, path: _Path) -> _OperandReads | None:
        """How the nest would read the op's operands, or `None` if it cannot take the op."""
        nest, moves = read.nest, isinstance(op, mhlo.RearrangeOp)
        if path.depth >= MAX_DEPTH + _SPARE_DEPTH * is_expansion(op):
            return None
        if (nest.only_views and not _suits_product(op)) or (nest.size >= _MAX_OPS and not moves):
            return None
        operands = _operand_reads(op, read.at)
        if isinstance(op, Elementwise | mhlo.ReshapeOp):
            return operands  # The position in memory stays what it was.
        positions = [linearize(at, shape_of(x)) for x, at in operands if at is not None]
        return operands if all(map(nest.splits.make_linear, positions or read.at)) else None

    def _record(self, op: Operation, nest: _Nest, path: _Path, operands: _OperandReads) -> None:
        size = size_of(op.results[0])
        for operand, index in operands:
            if index is None:
                self._stored.add(operand)
                continue
            longer = _Path(path.depth + 1, path.repeats or size_of(operand) < size)
            reads, read = self._reads[operand], _Read(nest, index)
            reads[read] = longer.worst(reads.get(read, longer))


def _is_worth_cutting(nest: _Nest, cuts: set[Cut]) -> bool:
    """Each box has a copy of the code, and the widest should still fill vectors."""
    widths = [len(box[-1]) for box in itertools.islice(boxes(nest.shape, cuts), _MAX_BOXES + 1)]
    is_small = len(widths) <= _MAX_BOXES and len(widths) * nest.size <= _MAX_OPS // 2
    return is_small and max(widths) >= min(nest.shape[-1], _WIDE_BOX)


def _suits_product(op: Operation) -> bool:
    if isinstance(op, mhlo.SliceOp):
        return set(op.strides) <= {1}
    return isinstance(op, mhlo.TransposeOp)


def _operand_reads(op: Operation, index: Index) -> _OperandReads:
    if has_identity_maps(op):
        return [(operand, index) for operand in op.operands]
    maps = operand_maps(op)
    if any(map.ranges or map.runtime or map.constraints for map in maps):
        return [(operand, None) for operand in op.operands]
    return [(operand, map.apply(index)) for operand, map in zip(op.operands, maps, strict=True)]
