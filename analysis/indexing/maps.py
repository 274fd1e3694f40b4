"""Indexing maps, in XLA's notation."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...dialects.affine import Expr, Var


@dataclass(frozen=True)
class Constraint:
    expr: Expr
    low: int
    high: int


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
    def range_extents(self) -> tuple[int, ...]:
        return tuple(variable.extent for variable in self.ranges)

    def apply(
        self, index: Sequence[Expr], ranges: Sequence[Expr] = (), runtime: Sequence[Expr] = ()
    ) -> tuple[Expr, ...]:
        variables = *self.dimensions, *self.ranges, *self.runtime
        values = dict(zip(variables, (*index, *ranges, *runtime), strict=True))
        return tuple(result.substitute(values) for result in self.results)
