"""Rewrites a block in the axis orders that were chosen for it."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Block, Operation, SSAValue

from ....analysis.cost import cost_of
from ....dialects import mhlo
from ....dialects.core.ops import erase
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import Shape, long_axes, rank_of, shape_of
from ....dialects.core.values import constant_of, is_pure, may_fail
from ...framework import Tensor, defined_by, ops
from ...framework.builder import building_before
from .problem import Problem, comes_in_any_order, operand_slots
from .views import Order, imposed


def rebuild(problem: Problem, allowance: int) -> bool:
    """False, and the block is as it was, if its cost would rise by more than `allowance`."""
    rebuilder, block = _Rebuilder(problem), problem.block
    limit = cost_of(block.ops) + allowance
    for op in list(block.ops):
        if not (op.results and op.results[0] in problem.views):
            with building_before(op):
                rebuilder.visit(op)
    dead = _dead_in(block)
    if not (is_kept := cost_of(op for op in block.ops if op not in dead) <= limit):
        for user, index, value in rebuilder.rewired:
            user.operands[index] = value
        dead = _dead_in(block)
    for op in dead:
        erase(op)
    return is_kept


def _dead_in(block: Block) -> dict[Operation, None]:
    """Users come before the ops that they use."""
    dead = dict[Operation, None]()

    def is_gone(user: Operation | None) -> bool:
        return user is not None and (user in dead or is_gone(user.parent_op()))

    for op in reversed(block.ops):
        is_unused = op.results and all(is_gone(u.operation) for x in op.results for u in x.uses)
        if is_unused and is_pure(op) and not may_fail(op):
            dead[op] = None
    return dead


class _Rebuilder:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.rewired: list[tuple[Operation, int, SSAValue]] = []
        """Each operand that was changed, with the value that it had."""
        self._replaced: set[SSAValue] = set()
        self._copies: dict[SSAValue, dict[Order, Tensor]] = {}
        """A tensor in each order that exists so far, the one it is made in first."""

    def visit(self, op: Operation) -> None:
        freedom = self._problem.freedoms.get(op)
        perms = self._problem.permutations_of(op) if freedom else []
        changes = not all(perm.is_identity for perm in perms)
        for user, index, value in list(operand_slots(op)):
            is_stale = value in self._problem.views or value in self._replaced
            if is_stale and not (changes and user is op):
                self.rewired.append((user, index, value))
                user.operands[index] = self._read(value, Permutation.identity(rank_of(value)))
        if freedom and changes:
            operands = [self._read(x, perm) for x, perm in zip(op.operands, perms, strict=False)]
            results = freedom.rebuild(operands, perms)
            for old, new, perm in zip(op.results, results, perms[len(operands) :], strict=True):
                self._copies[old] = {imposed(perm, long_axes(shape_of(old))): new}
                self._replaced.add(old)

    def _read(self, value: Any, perm: Permutation) -> Tensor:
        """What `transpose(value, perm)` would be."""
        view = self._problem.view_of(value)
        if perm.is_identity and view.is_direct and view.source not in self._replaced:
            return value
        axes, shape = perm.apply(view.axes), perm.apply(value.shape)
        positions = [i for i, axis in enumerate(axes) if axis is not None]
        order = tuple(axis for axis in axes if axis is not None)
        copies = self._copies_of(view.source)
        repeats = len(positions) < len(long_axes(shape))
        if repeats and order not in copies and not comes_in_any_order(view.source):
            made, x = next(iter(copies.items()))  # The broadcast can reorder it on the way.
            x = ops.reshape(x, [shape[axes.index(axis)] for axis in made])
            return ops.broadcast(x, shape, map(axes.index, made))
        x = self._in_order(view.source, order, shape)
        if not repeats:
            return ops.reshape(x, shape)
        if x.shape == tuple(size if i in positions else 1 for i, size in enumerate(shape)):
            return ops.broadcast(x, shape)
        x = ops.reshape(x, [shape[i] for i in positions])
        return ops.broadcast(x, shape, positions)

    def _copies_of(self, source: Any) -> dict[Order, Tensor]:
        return self._copies.setdefault(source, {long_axes(source.shape): source})

    def _in_order(self, source: Any, order: Order, like: Shape) -> Tensor:
        """If it can, a new copy has its axes of size 1 where `like` has."""
        copies = self._copies_of(source)
        if order not in copies:
            made, x = next(iter(copies.items()))
            places = dict(zip(made, long_axes(x.shape), strict=True))
            perm = _with_unit_axes([places[axis] for axis in order], x.shape, like)
            copies[order] = self._transposed(x, perm)
        return copies[order]

    def _transposed(self, x: Tensor, perm: Permutation) -> Tensor:
        if iota := defined_by(x, mhlo.IotaOp):
            axis = perm.inverse[iota.iota_dimension]
            return ops.iota(perm.apply(x.shape), axis, x.element)
        if comes_in_any_order(x):
            return ops.constant(constant_of(x).transpose(perm), x.element)
        return ops.transpose(x, perm)


def _with_unit_axes(axes: Sequence[int], shape: Shape, like: Shape) -> Permutation:
    """An order of the long axes, with those of size 1 put where `like` has them, or left."""
    if sorted(shape) != sorted(like):
        return Permutation(imposed(axes, range(len(shape))))
    long, unit = iter(axes), (axis for axis, size in enumerate(shape) if size == 1)
    return Permutation(next(unit if size == 1 else long) for size in like)
