"""Composes and inverts maps."""

from dataclasses import replace

from ...dialects.core.affine import Division, Expr, Var, variables_for
from ...dialects.core.tensors import Shape
from .maps import EMPTY, Constraint, IndexingMap, bounds_of
from .simplify import simplify


def compose(first: IndexingMap, second: IndexingMap) -> IndexingMap:
    """Follow `first` and then `second`, whose range and runtime variables are numbered first."""
    if first.is_known_empty or second.is_known_empty:
        return EMPTY
    taken = {"s": len(second.ranges), "rt": len(second.runtime)}
    symbols = *first.ranges, *first.runtime
    first = first.rename({v: replace(v, position=v.position + taken[v.kind]) for v in symbols})
    between = dict(zip(second.dimensions, first.results, strict=True))
    both = second.substitute(between, (*first.variables, *second.ranges, *second.runtime))
    in_domain = (bounds_of(variable, value) for variable, value in between.items())
    return simplify(replace(both, constraints=(*both.constraints, *first.constraints, *in_domain)))


def invert(map: IndexingMap, shape: Shape) -> IndexingMap:
    """The opposite relation, for a map into a tensor of this shape.

    The old dimensions become range variables, bound to the new ones by equations. Then every range
    variable that the equations determine is solved for.
    """
    if map.is_known_empty or 0 in shape:
        return EMPTY
    old, rank = (*map.dimensions, *map.ranges), len(map.dimensions)
    names = {variable: replace(variable, kind="s", position=i) for i, variable in enumerate(old)}
    map, unknowns, dimensions = map.rename(names), list(names.values()), variables_for(shape)
    equations = (Constraint(x - d.expr, 0, 0) for x, d in zip(map.results, dimensions, strict=True))
    constraints = _without_divisions([*equations, *map.constraints], unknowns)
    results = tuple(variable.expr for variable in unknowns[:rank])
    map = IndexingMap(dimensions, results, tuple(unknowns), map.runtime, constraints)
    while solved := _solve_one(map):
        map = solved
    return simplify(map)


def _without_divisions(
    constraints: list[Constraint], unknowns: list[Var]
) -> tuple[Constraint, ...]:
    """Linear constraints that say the same. Each quotient is added to the unknowns."""
    quotients: dict[tuple[Expr, int], Var] = {}
    linear: list[Constraint] = []

    def flatten(expr: Expr) -> Expr:
        parts = (k * (a.expr if isinstance(a, Var) else divide(a)) for a, k in expr.terms)
        return sum(parts, Expr.of(expr.constant))

    def divide(division: Division) -> Expr:
        operand, n = flatten(division.operand), division.divisor
        if (operand, n) not in quotients:
            unknowns.append(Var("s", len(unknowns), operand.low // n, operand.high // n))
            quotients[operand, n] = unknowns[-1]
            linear.append(Constraint(operand - unknowns[-1].expr * n, 0, n - 1))
        quotient = quotients[operand, n].expr
        return operand - quotient * n if division.is_mod else quotient

    flattened = [replace(constraint, expr=flatten(constraint.expr)) for constraint in constraints]
    return *flattened, *linear


def _solve_one(map: IndexingMap) -> IndexingMap | None:
    """Remove a range variable that one step takes through a whole constraint, if there is one."""
    candidates = [
        (abs(step), -variable.position, i, variable, step)
        for i, constraint in enumerate(map.constraints)
        for variable, step in constraint.expr.terms
        if isinstance(variable, Var) and variable.kind == "s"
        if abs(step) > constraint.high - constraint.low
        if variable not in (constraint.expr - variable.expr * step).variables()
    ]
    if not candidates:
        return None
    size, _, i, variable, step = min(candidates, key=lambda candidate: candidate[:3])
    constraint = map.constraints[i]
    rest = constraint.expr - variable.expr * step
    room = constraint.high - rest if step > 0 else rest - constraint.low
    reached = Constraint(room % size, 0, constraint.high - constraint.low)
    constraints = *map.constraints[:i], *map.constraints[i + 1 :], reached, bounds_of(variable)
    others = (other for other in map.variables if other != variable)
    return replace(map, constraints=constraints).substitute({variable: room // size}, others)
