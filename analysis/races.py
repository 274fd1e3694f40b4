"""Which parallel axes of a nest are proven to keep their promise."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

from xdsl.ir import Operation, SSAValue

from ..dialects import loop
from ..dialects.core.affine import Expr, Var
from .invariants import written_by
from .nests import Place


def _keeps_apart(exprs: Sequence[Expr], axis: Var, is_fixed: Callable[[Var], bool]) -> bool:
    """Whether none of the expressions can equal another in a different iteration of the axis.

    Each must be the same multiple of the axis, plus a rest that spans less than one of its steps.
    """
    shared, rests = set[tuple[object, ...]](), list[Expr]()
    for expr in exprs:
        terms = [term for term in expr.terms if term[0] != axis]
        fixed = [term for term in terms if all(map(is_fixed, Expr((term,)).variables()))]
        shared.add((expr.coefficient(axis), *fixed))
        rests.append(Expr(tuple(term for term in terms if term not in fixed), expr.constant))
    step = abs(exprs[0].coefficient(axis))

    def fit_in_a_step(period: float) -> bool:
        """Multiples of a period that is longer than the whole axis cannot undo its steps."""
        parts = [Expr(tuple(t for t in x.terms if t[1] % period), x.constant) for x in rests]
        return max(x.high for x in parts) - min(x.low for x in parts) < step

    periods = {abs(k) for rest in rests for _, k in rest.terms if abs(k) >= step * axis.extent}
    return len(shared) == 1 and any(map(fit_in_a_step, [math.inf, *periods]))


def _never_meet(x: Place, y: Place, is_fixed: Callable[[Var], bool]) -> bool:
    """Whether a subscript of one is that of the other, moved by a constant, and neither varies."""
    pairs = zip(x.subscripts, y.subscripts, strict=True) if x.shape == y.shape else ()
    shifted = (a for a, b in pairs if a.terms == b.terms and a.constant != b.constant)
    return any(all(map(is_fixed, a.variables())) for a in shifted)


def _last_axes(nest: loop.NestOp, written: list[SSAValue]) -> dict[SSAValue, float]:
    """For each value inside, the last axis that it varies with. Infinite if it varies within it."""
    last: dict[SSAValue, float] = {x: x.index for x in nest.body.block.args}
    last |= dict.fromkeys(written, math.inf)
    for op in nest.body.walk():
        if isinstance(op, loop.NestOp):
            last |= dict.fromkeys(op.body.block.args, math.inf)
        sources = [last.get(loop.storage_of(x), -1) for x in op.operands]
        is_private = isinstance(op, loop.AllocOp)
        last |= dict.fromkeys(op.results, math.inf if is_private else max(sources, default=-1))
    return last


def unproven_axes(nest: loop.NestOp) -> list[int]:
    """The parallel axes along which one iteration may touch an element that another writes."""
    variables, shared, whole = loop.Variables(), written_by(nest), set[SSAValue]()
    loads, stores = (defaultdict[SSAValue, list[Place]](list) for _ in range(2))
    for op in nest.body.walk():
        if isinstance(op, loop.AccessOp):
            accesses = loads if isinstance(op, loop.LoadOp) else stores
            accesses[loop.storage_of(op.target)].append(Place.of(op, variables))
        elif isinstance(op, loop.LibraryOp):
            whole.update(map(loop.storage_of, op.operands))
    last = _last_axes(nest, shared)

    def is_split(storage: SSAValue, position: int) -> bool:
        def is_fixed(variable: Var) -> bool:
            return last.get(variables.value(variable), -1) < position

        axis, written = variables.of(nest.body.block.args[position]), stores[storage]
        read = [x for x in loads[storage] if not all(_never_meet(x, y, is_fixed) for y in written)]
        all_of_it = written + read
        ways: list[Sequence[Expr]] = [[x.address for x in all_of_it]]
        if len({x.shape for x in all_of_it}) == 1:
            ways += zip(*(x.subscripts for x in all_of_it), strict=True)
        return storage not in whole and any(_keeps_apart(x, axis, is_fixed) for x in ways)

    return [
        i
        for i, axis in enumerate(nest.axes)
        if axis.kind == loop.PARALLEL and axis.extent > 1
        if not all(is_split(storage, i) for storage in shared)
    ]


def order_unproven_axes(root: Operation) -> None:
    """Loops that we did not lower may break their promises, so one that may race runs in order."""
    for op in root.walk():
        if isinstance(op, loop.NestOp) and (positions := unproven_axes(op)):
            op.run_in_order(positions)
