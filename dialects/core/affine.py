"""Index arithmetic in a canonical form.

Each variable carries its bounds, and `+`, `*`, `//` and `%` simplify with them as they build. So
equal subscripts compare equal, and opposite reshapes cancel. xDSL's `AffineExpr`, which knows no
bounds, is what the IR stores.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
)

_UNBOUNDED = 2**63
_KIND_ORDER = {"d": 0, "s": 1, "rt": 2}


@dataclass(frozen=True)
class Var:
    """A dimension (`d`), range (`s`) or runtime (`rt`) variable in `[low, high]`."""

    kind: str
    position: int
    low: int = -_UNBOUNDED
    high: int = _UNBOUNDED

    @cached_property
    def order(self) -> tuple[Any, ...]:
        return _KIND_ORDER[self.kind], self.position, 0, ""

    @cached_property
    def expr(self) -> Expr:
        return Expr(((self, 1),))

    @property
    def extent(self) -> int:
        return max(self.high - self.low + 1, 0)

    def __str__(self) -> str:
        return f"{self.kind}{self.position}"

    def __hash__(self) -> int:
        return self.position  # They are hashed very often, and few share a position.


@dataclass(frozen=True)
class Division:
    """`operand floordiv divisor`, or the `mod` that it leaves."""

    operand: Expr
    divisor: int
    is_mod: bool

    @cached_property
    def order(self) -> tuple[Any, ...]:
        return *self.operand.terms[0][0].order[:2], 1 + self.is_mod, str(Expr(((self, 1),)))

    @property
    def low(self) -> int:
        return 0 if self.is_mod else self.operand.low // self.divisor

    @property
    def high(self) -> int:
        return self.divisor - 1 if self.is_mod else self.operand.high // self.divisor


Atom: TypeAlias = Var | Division


@dataclass(frozen=True)
class Expr:
    """A constant plus multiples of atoms."""

    terms: tuple[tuple[Atom, int], ...] = ()
    constant: int = 0

    @staticmethod
    def of(value: Expr | Var | int) -> Expr:
        if isinstance(value, Expr):
            return value
        return value.expr if isinstance(value, Var) else Expr((), int(value))

    @cached_property
    def low(self) -> int:
        return self.constant + sum(k * (a.low if k > 0 else a.high) for a, k in self.terms)

    @cached_property
    def high(self) -> int:
        return self.constant + sum(k * (a.high if k > 0 else a.low) for a, k in self.terms)

    @property
    def is_linear(self) -> bool:
        return all(isinstance(atom, Var) for atom, _ in self.terms)

    @property
    def is_static(self) -> bool:
        """Whether it depends on no runtime variable."""
        return all(variable.kind != "rt" for variable in self.variables())

    def is_within(self, size: int) -> bool:
        """Whether its bounds show it to be a position on an axis of this size."""
        return self.low >= 0 and self.high < size

    @property
    def as_variable(self) -> Var | None:
        atom = self.as_atom
        return atom if isinstance(atom, Var) else None

    @property
    def as_atom(self) -> Atom | None:
        is_atom = len(self.terms) == 1 and self.terms[0][1] == 1 and not self.constant
        return self.terms[0][0] if is_atom else None

    def coefficient(self, atom: Atom) -> int:
        return next((k for other, k in self.terms if other == atom), 0)

    def stride(self, variable: Var) -> int | None:
        """How far a step of the variable moves it, if that is always the same."""
        divisions = (atom for atom, _ in self.terms if isinstance(atom, Division))
        is_divided = any(variable in atom.operand.variables() for atom in divisions)
        return None if is_divided else self.coefficient(variable)

    def atoms(self) -> Iterator[Atom]:
        """Every atom, inner ones first."""
        for atom, _ in self.terms:
            if isinstance(atom, Division):
                yield from atom.operand.atoms()
            yield atom

    def variables(self) -> list[Var]:
        return list(dict.fromkeys(atom for atom in self.atoms() if isinstance(atom, Var)))

    def evaluate(self, value_of: Callable[[Var], Any]) -> Any:
        """Compute with whatever stands for the variables: integers, arrays or expressions."""
        total: Any = self.constant
        for atom, k in self.terms:
            if isinstance(atom, Var):
                value = value_of(atom)
            else:
                value = atom.operand.evaluate(value_of)
                value = value % atom.divisor if atom.is_mod else value // atom.divisor
            total = (value if k == 1 else value * k) + total
        return total

    def substitute(self, replacements: Mapping[Var, Expr]) -> Expr:
        return Expr.of(self.evaluate(lambda var: replacements.get(var, var.expr)))

    def __add__(self, other: Expr | int) -> Expr:
        if not isinstance(other, Expr):
            return Expr(self.terms, self.constant + int(other)) if other else self
        return _recombined(_sum([*self.terms, *other.terms], self.constant + other.constant))

    def __mul__(self, factor: int) -> Expr:
        if factor == 0:
            return Expr()
        factor = int(factor)
        return Expr(tuple((atom, k * factor) for atom, k in self.terms), self.constant * factor)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Expr:
        return self * -1

    def __sub__(self, other: Expr | int) -> Expr:
        return self + -other

    def __rsub__(self, other: int) -> Expr:
        return -self + other

    def __floordiv__(self, divisor: int) -> Expr:
        multiples, rest = self._split(divisor)
        if rest.low // divisor == rest.high // divisor:
            return multiples + rest.low // divisor
        if factored := rest._factor_out(divisor):
            factor, quotient, _ = factored
            return multiples + quotient // (divisor // factor)
        inner = rest.as_atom
        if isinstance(inner, Division) and inner.is_mod and inner.divisor % divisor == 0:
            return multiples + inner.operand // divisor % (inner.divisor // divisor)
        divisions = [(a, k) for a, k in rest.terms if isinstance(a, Division) and not a.is_mod]
        if len(divisions) == 1 and divisions[0][1] == 1:
            inner = divisions[0][0]
            others = _sum([term for term in rest.terms if term[0] != inner], rest.constant)
            return multiples + (inner.operand + others * inner.divisor) // (inner.divisor * divisor)
        return multiples + Expr(((Division(rest, divisor, False), 1),))

    def __mod__(self, divisor: int) -> Expr:
        rest = self._split(divisor)[1]
        if rest.low // divisor == rest.high // divisor:
            return rest - rest.low // divisor * divisor
        for atom, k in rest.terms:
            if isinstance(atom, Division) and atom.is_mod and atom.divisor * k % divisor == 0:
                others = _sum([term for term in rest.terms if term[0] != atom], rest.constant)
                return (others + atom.operand * k) % divisor
        if factored := rest._factor_out(divisor):
            factor, quotient, remainder = factored
            return quotient % (divisor // factor) * factor + remainder
        return Expr(((Division(rest, divisor, True), 1),))

    def _split(self, divisor: int) -> tuple[Expr, Expr]:
        """`(q, r)` such that this is `q * divisor + r`."""
        whole = abs(self.constant) // divisor * (1 if self.constant > 0 else -1)
        multiples = tuple((a, k // divisor) for a, k in self.terms if k % divisor == 0)
        others = tuple((a, k) for a, k in self.terms if k % divisor)
        return Expr(multiples, whole), Expr(others, self.constant - whole * divisor)

    def _factor_out(self, divisor: int) -> tuple[int, Expr, Expr] | None:
        """`(f, q, r)` such that this is `q * f + r`, `f` divides `divisor`, and `0 <= r < f`."""
        factor = divisor
        for _, k in sorted(self.terms, key=lambda term: -abs(term[1])):
            if (factor := math.gcd(factor, k)) == 1:
                break
            quotient, rest = self._split(factor)
            if (carry := rest.low // factor) == rest.high // factor:
                return factor, quotient + carry, rest - carry * factor
        return None

    def spell(
        self, name_of: Callable[[Var], str] = str, floordiv: str = "floordiv", mod: str = "mod"
    ) -> str:
        text = ""
        for atom, k in self.terms:
            if isinstance(atom, Var):
                word = name_of(atom)
            else:
                word = atom.operand.spell(name_of, floordiv, mod)
                word = word if atom.operand.as_variable else f"({word})"
                word = f"{word} {mod if atom.is_mod else floordiv} {atom.divisor}"
                word = word if k == 1 or (k == -1 and text) else f"({word})"
            word = word if abs(k) == 1 else f"{word} * {abs(k)}"
            text += (f" {'-' if k < 0 else '+'} " if text else "-" * (k < 0)) + word
        if text and self.constant:
            text += f" {'-' if self.constant < 0 else '+'} {abs(self.constant)}"
        return text or str(self.constant)

    def __str__(self) -> str:
        return self.spell()


def _sum(terms: Iterable[tuple[Atom, int]], constant: int) -> Expr:
    merged: dict[Atom, int] = {}
    for atom, k in terms:
        merged[atom] = merged.get(atom, 0) + k
    kept = sorted(((a, k) for a, k in merged.items() if k), key=lambda term: term[0].order)
    return Expr(tuple(kept), constant)


def _recombined(expr: Expr) -> Expr:
    """Use `a = (a floordiv n) * n + a mod n` wherever two of its three parts are present."""
    for atom, k in expr.terms if len(expr.terms) > 1 else ():
        if not isinstance(atom, Division):
            continue
        a, n = atom.operand, atom.divisor
        if atom.is_mod:
            partner = a // n * (n * k)
        elif k % n == 0:
            partner = a * (-k // n)
        else:
            continue
        if partner.terms and all(expr.coefficient(x) == c for x, c in partner.terms):
            rest = _sum(
                [*expr.terms, (atom, -k), *(-partner).terms], expr.constant - partner.constant
            )
            return rest + (a * k if atom.is_mod else a % n * (-k // n))
    return expr


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def variables_for(shape: Iterable[int], kind: str = "d", first: int = 0) -> tuple[Var, ...]:
    """One variable for each axis, spanning it."""
    return _variables_for(tuple(shape), kind, first)


@lru_cache(maxsize=4096)
def _variables_for(shape: tuple[int, ...], kind: str, first: int) -> tuple[Var, ...]:
    return tuple(Var(kind, first + i, 0, size - 1) for i, size in enumerate(shape))


def linearize(index: Sequence[Expr], shape: Sequence[int]) -> Expr:
    """The row-major position of an element."""
    position = Expr()
    for subscript, size in zip(index, shape, strict=True):
        position = position * size + (subscript if size != 1 else 0)
    return position


def delinearize(position: Expr, shape: Sequence[int]) -> tuple[Expr, ...]:
    if 0 in shape:
        return (Expr(),) * len(shape)
    return tuple(position // math.prod(shape[i + 1 :]) % size for i, size in enumerate(shape))


def to_xdsl(expr: Expr, variables: Sequence[Var]) -> AffineExpr:
    """`variables[i]` becomes dimension `i`."""
    value = expr.evaluate(lambda var: AffineExpr.dimension(variables.index(var)))
    return value if isinstance(value, AffineExpr) else AffineExpr.constant(value)


def from_xdsl(expr: AffineExpr, dimensions: Sequence[Expr]) -> Expr:
    """Raises `ValueError` for an expression that is not affine in the dimensions."""
    read = _from_xdsl(expr, dimensions)
    divisors = (atom.divisor for atom, _ in read.terms if not isinstance(atom, Var))
    if any(abs(k) >= _UNBOUNDED for k in (read.constant, *(k for _, k in read.terms), *divisors)):
        raise ValueError(f"'{expr}' does not fit in 64 bits")
    return read


def _from_xdsl(expr: AffineExpr, dimensions: Sequence[Expr]) -> Expr:
    match expr:
        case AffineConstantExpr(value=value):
            return Expr.of(value)
        case AffineDimExpr(position=position) if position < len(dimensions):
            return dimensions[position]
        case AffineBinaryOpExpr(kind=kind, lhs=lhs, rhs=rhs):
            a, b = from_xdsl(lhs, dimensions), from_xdsl(rhs, dimensions)
            if kind is AffineBinaryOpKind.Add:
                return a + b
            if kind is AffineBinaryOpKind.Mul and not (a.terms and b.terms):
                return b * a.constant if b.terms else a * b.constant
            if not b.terms and b.constant > 0:
                if kind is AffineBinaryOpKind.CeilDiv:
                    a += b.constant - 1
                return a % b.constant if kind is AffineBinaryOpKind.Mod else a // b.constant
    raise ValueError(f"'{expr}' is not an affine expression")
