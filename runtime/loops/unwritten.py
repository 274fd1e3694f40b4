"""Proves that a function reads no element of an allocation before it has written it.

Each access has a time, which is linear in the axes around it as its address is. So NumPy can find
when each element is first written, and compare that with the time of each read.
"""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np
from xdsl.ir import Block, Operation, SSAValue

from ...analysis.nests import Nest, Place
from ...dialects import loop
from ...dialects.core.affine import Expr, Var, linearize
from ...dialects.core.elements import Array
from ...dialects.core.tensors import size_of
from ..memory import bytes_of, require_memory

_Times = dict[SSAValue, Array]
"""For an allocation, when each element is certain to be written. One time may stand for all."""

_MOST_VISITS = 64
"""An access is followed through at most this many iterations for each element of its buffer."""


def _duration(op: Operation) -> int:
    inside = sum(_duration(inner) for region in op.regions for inner in region.ops)
    trips = math.prod(axis.extent for axis in op.axes) if isinstance(op, loop.NestOp) else 1
    return 1 + inside * trips


class _Proof:
    def __init__(self) -> None:
        self.holds, self._variables = True, loop.Variables()
        self._depths: dict[SSAValue, int] = {}

    def follow(self, block: Block, written: _Times, time: Expr, axes: Sequence[Var | None]) -> None:
        """`axes` are those around the block, with `None` for any that may not always reach it."""
        for op in block.ops:
            match op:
                case loop.AllocOp():
                    written[op.result] = np.array(math.inf if size_of(op.result) else -1)
                    self._depths[op.result] = len(axes)
                case loop.NestOp() if all(extents := [axis.extent for axis in op.axes]):
                    own = list(map(self._variables.of, op.body.block.args))
                    trip = linearize([x.expr for x in own], extents)
                    start = time + trip * sum(map(_duration, op.body.ops))
                    self.follow(op.body.block, written, start, [*axes, *own])
                case loop.WhileOp():
                    self.follow(op.body.block, written, time, [None] * len(axes))
                case loop.ConditionOp():
                    written = dict(written)  # The rest of the body may never run.
                case loop.CaseOp():
                    outcomes = [dict(written) for _ in op.branches]
                    for branch, outcome in zip(op.branches, outcomes, strict=True):
                        self.follow(branch.block, outcome, time, [None] * len(axes))
                    for storage, before in written.items():
                        if all(x[storage] is not before for x in outcomes):
                            written[storage] = reduce(np.maximum, (x[storage] for x in outcomes))
                case loop.AccessOp():
                    if loop.storage_of(op.target) in written:
                        self._access(op, written, time, axes)
                case loop.ViewOp():
                    pass
                case _:
                    outputs = op.outputs if isinstance(op, loop.LibraryOp) else ()
                    for x in map(loop.storage_of, op.operands[: len(op.operands) - len(outputs)]):
                        self.holds &= x not in written or bool(written[x].max() < time.low)
                    for x in map(loop.storage_of, outputs):
                        written[x] = np.minimum(written[x], float(time.low))
            time += _duration(op)

    def _access(
        self, op: loop.AccessOp, written: _Times, time: Expr, axes: Sequence[Var | None]
    ) -> None:
        access = Place.of(op, self._variables)
        storage, size = access.storage, size_of(op.target)
        if written[storage].max() < time.low or op.is_masked:
            return
        if _fills(op):
            written[storage] = np.minimum(written[storage], float(time.low))
            return
        used = access.address.variables()
        extents = [x.extent for x in used]
        is_known = {*used} <= {*axes[self._depths[storage] :]} and access.is_static
        if not is_known or math.prod(extents) > _MOST_VISITS * size:
            self.holds &= isinstance(op, loop.StoreOp)
            return
        require_memory(bytes_of(storage), op)
        grid = dict(zip(used, np.indices(extents, sparse=True), strict=True))
        addresses = np.broadcast_to(access.address.evaluate(grid.__getitem__), extents).ravel()
        times = np.broadcast_to(time.evaluate(lambda x: grid.get(x, 0) * 1.0), extents).ravel()
        first = np.full(size, written[storage], np.float64)
        if isinstance(op, loop.StoreOp):
            np.minimum.at(first, addresses, times)
            written[storage] = first
        else:
            self.holds &= bool((first[addresses] < times).all())


def _fills(op: loop.AccessOp) -> bool:
    """The usual case, which needs no array: all that an outermost nest does with a buffer."""
    parent, storage = op.parent_op(), loop.storage_of(op.target)
    if not isinstance(op, loop.StoreOp) or not isinstance(parent, loop.NestOp):
        return False
    if parent.parent is not storage.owner.parent or not (nest := Nest(parent)).is_perfect:
        return False
    return nest.access_counts[storage] == 1 and nest.covers(op)


def writes_before_reading(body: Block) -> bool:
    proof = _Proof()
    proof.follow(body, {}, Expr(), [])
    return proof.holds
