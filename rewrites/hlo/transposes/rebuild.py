"""Rewrites a block in the axis orders that were chosen for it."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from ....dialects import mhlo
from ....dialects.core.ops import erase
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import Shape, long_axes, rank_of, shape_of
from ....dialects.core.values import constant_of, is_dead
from ...framework import Tensor, defined_by, ops
from ...framework.builder import building_before
from .problem import Problem, comes_in_any_order, operand_slots
from .views import Order, imposed


def rebuild(problem: Problem) -> None:
    rebuilder = _Rebuilder(problem)
    for op in list(problem.block.ops):
        if not (op.results and op.results[0] in problem.views):
            with building_before(op):
                rebuilder.visit(op)
    for op in reversed(list(problem.block.ops)):
        if is_dead(op):
            erase(op)


class _Rebuilder:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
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
        x = self._in_order(view.source, tuple(axis for axis in axes if axis is not None), shape)
        if len(positions) == len(long_axes(shape)):
            return ops.reshape(x, shape)
        if x.shape == tuple(size if i in positions else 1 for i, size in enumerate(shape)):
            return ops.broadcast(x, shape)
        x = ops.reshape(x, [shape[i] for i in positions])
        return ops.broadcast(x, shape, positions)

    def _in_order(self, source: Any, order: Order, like: Shape) -> Tensor:
        """If it can, a new copy has its axes of size 1 where `like` has."""
        copies = self._copies.setdefault(source, {long_axes(source.shape): source})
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
