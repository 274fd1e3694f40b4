"""Removes `floordiv` and `mod` from subscripts by splitting the axes that they run over."""

import math
from collections.abc import Collection, Mapping, Sequence

from ...dialects.core.affine import Division, Expr, Var, linearize, variables_for


class AxisSplits:
    """With `d0 < 15` split into `a < 3` and `b < 5`, `d0 floordiv 5` is `a`, and `d0 mod 5` is `b`.

    The parts of an axis visit its positions in the same order.
    """

    def __init__(self, axes: Sequence[Var]) -> None:
        self.parts: dict[Var, tuple[Var, ...]] = {axis: (axis,) for axis in axes}
        """The parts of each axis, outermost first."""
        self._unused = max((axis.position for axis in axes), default=-1) + 1

    @property
    def splits_any(self) -> bool:
        return any(len(parts) > 1 for parts in self.parts.values())

    def apply(self, expr: Expr) -> Expr:
        """An expression in the axes, as one in their parts."""
        return _in_parts(expr, self.parts)

    def make_linear(self, expr: Expr) -> bool:
        """Split further until the expression is linear. If it cannot be, change nothing."""
        if expr.is_linear:
            return True
        parts = self.parts
        while not (rest := _in_parts(expr, parts)).is_linear:
            if (cut := find_cut(rest, [part for own in parts.values() for part in own])) is None:
                return False
            old, inner = cut
            halves = variables_for((old.extent // inner, inner), first=self._unused)
            self._unused += 2
            parts = {
                axis: tuple(new for part in own for new in (halves if part == old else [part]))
                for axis, own in parts.items()
            }
        self.parts = parts
        return True


def _in_parts(expr: Expr, parts: Mapping[Var, Sequence[Var]]) -> Expr:
    joined = {
        axis: linearize([part.expr for part in own], [part.extent for part in own])
        for axis, own in parts.items()
        if len(own) > 1
    }
    return expr.substitute(joined) if joined else expr


def find_cut(expr: Expr, axes: Collection[Var]) -> tuple[Var, int] | None:
    """One of the axes that is divided, and how many of its steps make a multiple of the divisor."""
    for division in expr.atoms():
        if isinstance(division, Division):
            for axis, step in division.operand.terms:
                if not isinstance(axis, Var) or axis not in axes:
                    continue
                inner = division.divisor // math.gcd(step, division.divisor)
                if 1 < inner < axis.extent and axis.extent % inner == 0:
                    return axis, inner
    return None
