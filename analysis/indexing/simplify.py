"""Brings a map to a canonical form. `Expr` simplifies itself; this is about the domain."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ...dialects.core.affine import Division, Expr, Var, ceil_div
from .maps import EMPTY, Constraint, IndexingMap

_MAX_ROUNDS = 32
"""Constraints that contradict each other may otherwise narrow a bound by one in each round."""


def simplify(map: IndexingMap) -> IndexingMap:
    """The same relation, with constraints turned into bounds and no unused variable."""
    for _ in range(_MAX_ROUNDS):
        if map.is_known_empty:
            return EMPTY
        if points := {v: Expr.of(v.low) for v in map.variables if v.extent == 1}:
            map = map.substitute(points, map.variables)
        constraints = _merged(_reduced(constraint) for constraint in map.constraints)
        map, narrower = replace(map, constraints=constraints), _narrowed(constraints)
        if not narrower:
            break
        map = map.rename(narrower)
    if map.is_known_empty:
        return EMPTY
    used = {variable for expr in map.expressions for variable in expr.variables()}
    return renumbered(map, (v for v in (*map.ranges, *map.runtime) if v in used))


def renumbered(map: IndexingMap, kept: Iterable[Var]) -> IndexingMap:
    """With only these of its range and runtime variables, numbered in this order."""
    counts, names = Counter[str](), dict[Var, Var]()
    for variable in kept:
        names[variable] = replace(variable, position=counts[variable.kind])
        counts[variable.kind] += 1
    if tuple(names.values()) == tuple(names) == (*map.ranges, *map.runtime):
        return map
    values = {old: new.expr for old, new in names.items()}
    map = map.substitute(values, (*map.dimensions, *names.values()))
    return replace(map, constraints=_merged(_reduced(c) for c in map.constraints))


def _reduced(constraint: Constraint) -> Constraint:
    """With any constant, common factor, sign and outer division moved into the bounds."""
    expr = constraint.expr
    low, high = max(constraint.low, expr.low), min(constraint.high, expr.high)
    if not expr.terms or low > high:
        return Constraint(expr, low, high)
    low, high = low - expr.constant, high - expr.constant
    factor = math.gcd(*(k for _, k in expr.terms)) * (1 if expr.terms[0][1] > 0 else -1)
    low, high = (low, high) if factor > 0 else (high, low)
    expr = Expr(tuple((atom, k // factor) for atom, k in expr.terms))
    low, high = ceil_div(low, factor), high // factor
    if isinstance(atom := expr.as_atom, Division) and not atom.is_mod:
        return _reduced(Constraint(atom.operand, low * atom.divisor, (high + 1) * atom.divisor - 1))
    return Constraint(expr, low, high)


def _residue(constraint: Constraint) -> tuple[Expr, int, int] | None:
    """`(e, n, r)`, if the constraint says that `e mod n` is `r`."""
    atom = constraint.expr.as_atom
    if isinstance(atom, Division) and atom.is_mod and constraint.low == constraint.high:
        return atom.operand, atom.divisor, constraint.low
    return None


def _merged(constraints: Iterable[Constraint]) -> tuple[Constraint, ...]:
    """One for each expression, and none that always holds."""
    moduli: dict[tuple[Expr, int], int] = {}
    others: list[Constraint] = []
    for constraint in constraints:
        if found := _residue(constraint):
            expr, modulus, residue = found
            moduli[expr, residue] = math.lcm(modulus, moduli.get((expr, residue), 1))
        else:
            others.append(constraint)
    others += (_reduced(Constraint(expr % n, r, r)) for (expr, r), n in moduli.items())
    merged: dict[Expr, Constraint] = {}
    for new in others:
        old = merged.get(new.expr, new)
        merged[new.expr] = Constraint(new.expr, max(old.low, new.low), min(old.high, new.high))
    kept = (c for c in merged.values() if c.low > c.expr.low or c.high < c.expr.high)
    return tuple(sorted(kept, key=str))


def _narrowed(constraints: Iterable[Constraint]) -> dict[Var, Var]:
    """The variables to which some constraint gives tighter bounds."""
    narrower: dict[Var, Var] = {}
    for constraint in constraints:
        expr, modulus, residue = _residue(constraint) or (constraint.expr, None, 0)
        if (variable := (expr - expr.constant).as_variable) is None:
            continue
        old = narrower.get(variable, variable)
        if modulus is None:
            low, high = max(old.low, constraint.low), min(old.high, constraint.high)
        else:
            target = residue - expr.constant
            low = old.low + (target - old.low) % modulus
            high = old.high - (old.high - target) % modulus
        if (low, high) != (old.low, old.high):
            narrower[variable] = replace(variable, low=low, high=high)
    return narrower
