"""Indexing maps, in XLA's notation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...dialects.core.affine import Expr, Var


@dataclass(frozen=True)
class Constraint:
    expr: Expr
    low: int
    high: int

    def __str__(self) -> str:
        return f"{self.expr} in [{self.low}, {self.high}]"


def bounds_of(variable: Var, value: Expr | None = None) -> Constraint:
    """That the variable, or the value that stands for it, is within its bounds."""
    return Constraint(variable.expr if value is None else value, variable.low, variable.high)


@dataclass(frozen=True)
class IndexingMap:
    """`(d0, ...)[s0, ...]{rt0, ...} -> (results)`, wherever the constraints hold.

    The dimensions are an index of one tensor, and the results index another. Range variables
    enumerate a one-to-many relation. Runtime variables are offsets that are read from a tensor.
    """

    dimensions: tuple[Var, ...]
    results: tuple[Expr, ...]
    ranges: tuple[Var, ...] = ()
    runtime: tuple[Var, ...] = ()
    constraints: tuple[Constraint, ...] = ()

    @property
    def variables(self) -> tuple[Var, ...]:
        return *self.dimensions, *self.ranges, *self.runtime

    @property
    def expressions(self) -> tuple[Expr, ...]:
        return *self.results, *(constraint.expr for constraint in self.constraints)

    @property
    def range_extents(self) -> tuple[int, ...]:
        return tuple(variable.extent for variable in self.ranges)

    @property
    def is_known_empty(self) -> bool:
        return any(x.low > x.high for x in (*self.variables, *self.constraints))

    def apply(
        self, index: Sequence[Expr], ranges: Sequence[Expr] = (), runtime: Sequence[Expr] = ()
    ) -> tuple[Expr, ...]:
        values = dict(zip(self.variables, (*index, *ranges, *runtime), strict=True))
        return tuple(result.substitute(values) for result in self.results)

    def substitute(self, values: Mapping[Var, Expr], variables: Iterable[Var]) -> "IndexingMap":
        """This map with values put in, which are written in the `variables` that it then has."""
        variables = sorted(variables, key=lambda variable: variable.order)
        d, s, rt = (tuple(v for v in variables if v.kind == kind) for kind in ("d", "s", "rt"))
        results = tuple(result.substitute(values) for result in self.results)
        constraints = (
            Constraint(c.expr.substitute(values), c.low, c.high) for c in self.constraints
        )
        return IndexingMap(d, results, s, rt, tuple(constraints))

    def rename(self, names: Mapping[Var, Var]) -> "IndexingMap":
        """A new name may have other bounds, or be of another kind."""
        values = {old: new.expr for old, new in names.items()}
        return self.substitute(values, (names.get(old, old) for old in self.variables))

    def __str__(self) -> str:
        if self.is_known_empty:
            return "KNOWN EMPTY"
        text = f"({_listed(self.dimensions)})"
        text += f"[{_listed(self.ranges)}]" if self.ranges else ""
        text += f"{{{_listed(self.runtime)}}}" if self.runtime else ""
        text += f" -> ({_listed(self.results)})"
        domain = [*map(bounds_of, self.variables), *sorted(self.constraints, key=str)]
        return f"{text}, domain: {_listed(domain)}" if domain else text


EMPTY = IndexingMap((), (), constraints=(Constraint(Expr(), 1, 0),))
"""What every map simplifies to if it is seen to relate nothing."""


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
