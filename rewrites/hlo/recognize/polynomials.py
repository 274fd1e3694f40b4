"""Formulas multiplied out, so that all spellings of one come to the same sum of products."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from ....dialects.core.tensors import NotKnown

_MOST_TERMS = 40
_HIGHEST_EXPANDED_POWER = 4


@dataclass(eq=False)
class Atom:
    """A factor that is not multiplied out: a value, or a function of a polynomial."""

    name: Hashable
    argument: "Polynomial | None"
    axes: frozenset[int]
    """Those along which it varies."""


Product: TypeAlias = frozenset[tuple[Atom, float]]
"""Atoms and their exponents."""
ONE: Product = frozenset()


class Algebra:
    """It makes each atom once. Coefficients count as equal within a relative tolerance."""

    def __init__(self, tolerance: float) -> None:
        self.tolerance, self._atoms = tolerance, list[Atom]()
        self.infinitesimals: set[Atom] = set()
        """Atoms whose square is zero."""

    def number(self, value: float) -> "Polynomial":
        return Polynomial(self, [(ONE, value)])

    def atom(
        self, name: Hashable, argument: "Polynomial | None", axes: Iterable[int | None]
    ) -> "Polynomial":
        twins = (x for x in self._atoms if x.name == name)
        atom = next((x for x in twins if argument is None or argument.equals(x.argument)), None)
        if atom is None:
            atom = Atom(name, argument, frozenset(axis for axis in axes if axis is not None))
            self._atoms.append(atom)
        return Polynomial(self, [(frozenset([(atom, 1.0)]), 1.0)])


class Polynomial:
    def __init__(self, algebra: Algebra, terms: Iterable[tuple[Product, float]]) -> None:
        self.algebra, self.terms = algebra, dict[Product, float]()
        for product, coefficient in terms:
            total = self.terms.pop(product, 0) + coefficient
            vanishes = any(n > 1 and x in algebra.infinitesimals for x, n in product)
            if not (vanishes or abs(total) <= algebra.tolerance * abs(coefficient)):
                self.terms[product] = total
        if len(self.terms) > _MOST_TERMS or not all(map(math.isfinite, self.terms.values())):
            raise NotKnown("the formula is too long, or not finite")

    @property
    def atoms(self) -> list[tuple[Atom, float]]:
        return [factor for product in self.terms for factor in product]

    @property
    def axes(self) -> set[int]:
        return {axis for atom, _ in self.atoms for axis in atom.axes}

    def equals(self, other: "Polynomial | None") -> bool:
        return other is not None and not (self - other).terms

    def _lifted(self, other: "Polynomial | float") -> "Polynomial":
        return other if isinstance(other, Polynomial) else self.algebra.number(other)

    def __add__(self, other: "Polynomial | float") -> "Polynomial":
        return Polynomial(self.algebra, [*self.terms.items(), *self._lifted(other).terms.items()])

    def __sub__(self, other: "Polynomial | float") -> "Polynomial":
        return self + other * -1

    def __mul__(self, other: "Polynomial | float") -> "Polynomial":
        ours, theirs = self.terms.items(), self._lifted(other).terms.items()
        return Polynomial(self.algebra, ((_times(p, q), a * b) for p, a in ours for q, b in theirs))

    def __pow__(self, exponent: float) -> "Polynomial":
        if exponent in range(1, _HIGHEST_EXPANDED_POWER + 1):
            return self if exponent == 1 else self * self ** (exponent - 1)
        if len(self.terms) == 1:
            ((product, coefficient),) = self.terms.items()
            is_root = coefficient > 0 and all(x.name == "base" and n % 1 for x, n in product)
            if is_root or exponent == -1:  # But the root of a square is not what was squared.
                raised = frozenset((x, n * exponent) for x, n in product)
                return Polynomial(self.algebra, [(raised, coefficient**exponent)])
        ((base, _),) = self.algebra.atom("base", self, self.axes).atoms
        return Polynomial(self.algebra, [(frozenset([(base, exponent)]), 1.0)])

    def odd(self, function: str) -> "Polynomial":
        """A function for which f(-x) = -f(x)."""
        sign = math.copysign(1, sum(self.terms.values()))
        return self.algebra.atom(function, self * sign, self.axes) * sign

    def summed(self, axes: frozenset[int], count: int) -> "Polynomial":
        """Over `count` elements. A factor that is steady along the axes comes out of the sum."""
        total = self.algebra.number(0)
        for product, coefficient in self.terms.items():
            varying = frozenset((x, n) for x, n in product if x.axes & axes)
            inside = Polynomial(self.algebra, [(varying, 1.0)])
            part = (
                self.algebra.atom(("sum", axes), inside, inside.axes - axes) if varying else count
            )
            total += Polynomial(self.algebra, [(product - varying, coefficient)]) * part
        return total

    def over(self, factor: Product) -> "Polynomial":
        """What multiplies the factor, in the terms that have it."""
        terms = self.terms.items()
        return Polynomial(self.algebra, ((p - factor, a) for p, a in terms if factor <= p))


def _times(p: Product, q: Product) -> Product:
    exponents = dict(p)
    for atom, exponent in q:
        exponents[atom] = exponents.get(atom, 0) + exponent
    return frozenset((atom, n) for atom, n in exponents.items() if n)
