"""Reads a sum as weighted terms, or a product as powers of factors, and writes it again shorter.

So one law cancels, factors and regroups in every order and grouping. It is exact for integers.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from xdsl.dialects.builtin import bf16, f32, f64
from xdsl.ir import Operation, SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import value_range
from ....dialects.core.operators import open_builder
from ....dialects.core.tensors import NotKnown, element_kind
from ...framework import Declined, Equations, Kind, Outcome, Tensor, laws, ops, rule
from ...framework.outcomes import unless_dearer
from ...framework.patterns.views import uniform_value

_MOST_OPS = 16
_HIGHEST_POWER = 64
_WIDE_RANGE = bf16, f32, f64

_Weighted: TypeAlias = Sequence[tuple[Any, Any]]
"""Values or numbers, each with a weight."""
_Reader: TypeAlias = Callable[[Operation, Any], _Weighted | None]
"""The parts of an op that has some weight, each with its own weight within the op."""


@dataclass
class _Collection:
    weights: dict[Any, Any] = field(default_factory=lambda: defaultdict(int))
    numbers: list[tuple[Any, Any]] = field(default_factory=list)
    """The uniform constants, each with its weight."""
    read: list[Operation] = field(default_factory=list)
    has_shared: bool = False

    def dying(self) -> list[Operation]:
        """The ops that were read, less those that have a user elsewhere."""
        read = dict.fromkeys(self.read)
        inner = (
            op for op in list(read)[1:] if all(x.operation in read for x in op.results[0].uses)
        )
        return [*self.read[:1], *inner]


def _collected(root: mhlo.ElementwiseOp, parts_of: _Reader, opens_shared: bool) -> _Collection:
    """Ops of other blocks are left whole, lest they move into a loop."""
    found, pending = _Collection(), list[tuple[Any, Any]]([(root.result, 1)])
    while pending:
        x, weight = pending.pop()
        if (number := _number(x) if isinstance(x, SSAValue) else x) is not None:
            found.numbers.append((number, weight))
            continue
        op, is_shared = x.owner, x is not root.result and not x.has_one_use()
        may_open = len(found.read) < _MOST_OPS and (opens_shared or not is_shared)
        is_near = isinstance(op, Operation) and op.parent is root.parent
        if may_open and is_near and isinstance(op, Operation) and (parts := parts_of(op, weight)):
            found.read.append(op)
            found.has_shared |= is_shared
            pending += [(part, weight * own) for part, own in reversed(parts)]
        else:
            found.weights[x] += weight
    return found


def _shortened(
    op: mhlo.ElementwiseOp, parts_of: _Reader, write: Callable[[_Collection, Tensor], Outcome]
) -> Outcome:
    """Values with other users are opened too, unless that would only compute them twice."""
    found = _collected(op, parts_of, opens_shared=True)
    outcome = unless_dearer(write(found, op.operands[0]))
    if isinstance(outcome, Declined) and found.has_shared:
        open_builder().discard()
        return unless_dearer(write(_collected(op, parts_of, opens_shared=False), op.operands[0]))
    return outcome


def _number(x: SSAValue) -> Any:
    return None if (number := uniform_value(x)) is None else number.item()


def _stored(number: Any, like: Tensor) -> Any:
    """The number as the value's type holds it. An integer wraps around."""
    if like.kind in Kind.INTEGER:
        least, most = value_range(like.element)
        return (number - least) % (most - least + 1) + least
    with np.errstate(all="ignore"):
        rounded = float(np.array(number, np.float64).astype(like.dtype))
    if not math.isfinite(rounded) or (rounded == 0) != (number == 0):
        raise NotKnown("the type cannot hold a collected constant")
    return rounded


def _grouped(weights: Iterable[tuple[Tensor, Any]]) -> dict[Any, list[Tensor]]:
    groups: dict[Any, list[Tensor]] = defaultdict(list)
    for x, weight in weights:
        groups[weight].append(x)
    groups.pop(0, None)
    return groups


# Sums


def _terms(op: Operation, _: Any) -> _Weighted | None:
    if signs := _SIGNS.get(type(op)):
        return list(zip(op.operands, signs, strict=True))
    for x, c in (op.operands, op.operands[::-1]) if isinstance(op, mhlo.MulOp) else ():
        if (number := _number(c)) is not None:
            return [(x, number)]
    return None


_SIGNS: dict[type, Sequence[int]] = {
    mhlo.AddOp: (1, 1),
    mhlo.SubtractOp: (1, -1),
    mhlo.NegOp: (-1,),
}


def _difference(added: Sequence[Tensor], taken: Sequence[Tensor]) -> Tensor:
    if not added:
        return -reduce(ops.add, taken)
    return reduce(ops.subtract, taken, reduce(ops.add, added))


def _sum(found: _Collection, like: Tensor) -> Outcome:
    groups = _grouped(found.weights.items())
    constant = sum(number * weight for number, weight in found.numbers)
    scales = dict.fromkeys(map(abs, groups))
    needed = sum(map(len, groups.values())) - 1 + len(scales.keys() - {1}) + (constant != 0)
    if needed >= len(found.dying()):
        return Declined("no terms merge")
    added, taken = list(groups.get(1, ())), list(groups.get(-1, ()))
    for scale in (x for x in scales if x != 1):
        scale = scale if scale in groups else -scale
        total = _difference(groups[scale], groups.get(-scale, ()))
        added.append(total + total if scale == 2 else total * _stored(scale, like))
    if constant or not (added or taken):
        added.append(ops.full_like(like, _stored(constant, like)))
    return _difference(added, taken)


@rule(*_SIGNS, mhlo.MulOp, only_for=Kind.REAL, exact_for=Kind.INTEGER)
def collect_terms(op: mhlo.ElementwiseOp) -> Outcome:
    """a sum of multiples = the same with each term, weight and constant once, if that is cheaper:
    (x + y) - y = x, and 3 * x - 3 * y = (x - y) * 3. It is exact for integers
    """
    return _shortened(op, _terms, _sum)


@laws(only_for=Kind.NUMBER, exact_for=Kind.INTEGER, if_cheaper=True)
def take_out_common_factor(x: Tensor, y: Tensor, z: Tensor) -> Equations:
    for f in ops.add, ops.subtract:
        yield f(x * z, y * z), f(x, y) * z
        yield f(x / z, y / z).where(lambda z: z.kind in Kind.INEXACT), f(x, y) / z


# Products

_EXPONENTS: dict[type, Sequence[float]] = {
    mhlo.MulOp: (1, 1),
    mhlo.DivOp: (1, -1),
    mhlo.SqrtOp: (0.5,),
    mhlo.RsqrtOp: (-0.5,),
}


def _factors(op: Operation, weight: Any) -> _Weighted | None:
    if weight % 1:  # The root of a product is not that of each factor, which may be negative.
        return None
    if isinstance(op, mhlo.NegOp):
        return [(-1, 1), (op.operand, 1)]
    is_power = isinstance(op, mhlo.PowOp)
    exponents = [_number(op.rhs)] if isinstance(op, mhlo.PowOp) else _EXPONENTS.get(type(op))
    if not exponents or None in exponents or not abs(weight * exponents[0]) <= _HIGHEST_POWER:
        return None
    if min(exponents) < 0 and element_kind(op.results[0]) in Kind.INTEGER:
        return None
    return list(zip(op.operands, exponents, strict=not is_power))


def _raised(x: Tensor, exponent: Any) -> Tensor:
    if exponent > 1 and exponent % 1 == 0.5:
        return _raised(x, exponent // 1) * ops.sqrt(x)
    if exponent % 1:
        return {0.5: ops.sqrt, -0.5: ops.rsqrt}.get(exponent, lambda x: x**exponent)(x)
    if exponent == 1:
        return x
    half = _raised(x, exponent // 2)
    return half * half * x if exponent % 2 else half * half


def _may_shorten(found: _Collection, groups: dict[Any, list[Tensor]]) -> bool:
    """Whether it would take fewer ops, or fewer quotients and roots."""
    dying, whole = found.dying(), [int(n) for n in groups if not n % 1]
    if any(isinstance(op, mhlo.PowOp) for op in dying):
        return True
    roots, divides = len(groups) - len(whole), min(whole, default=0) < 0
    squarings = sum(n.bit_length() + n.bit_count() - 2 for n in whole)
    needed = sum(map(len, groups.values())) - 1 + bool(found.numbers) + squarings + roots
    dear = sum(not isinstance(op, mhlo.MulOp) for op in dying)
    return needed < len(dying) or roots + divides < dear


def _product(found: _Collection, like: Tensor) -> Outcome:
    groups = _grouped(found.weights.items())
    if not _may_shorten(found, groups):
        return Declined("no factors merge")
    exact = int if like.kind in Kind.INTEGER else np.float64
    with np.errstate(all="ignore"):
        constant = _stored(math.prod(exact(c) ** n for c, n in found.numbers), like)
    above, below = list[Tensor](), list[Tensor]()
    for exponent, bases in groups.items():
        divides, base = exponent < 0 and not exponent % 1, reduce(ops.multiply, bases)
        (below if divides else above).append(_raised(base, -exponent if divides else exponent))
    if constant == 0:
        return ops.full_like(like, 0)
    if abs(constant) != 1 or not above:
        above, constant = [*above, ops.full_like(like, constant)], 1
    product = reduce(ops.multiply, above)
    product = product / reduce(ops.multiply, below) if below else product
    return product if constant == 1 else -product


@rule(mhlo.MulOp, mhlo.DivOp, mhlo.PowOp, only_for=Kind.REAL, exact_for=Kind.INTEGER)
def collect_factors(op: mhlo.ElementwiseOp) -> Outcome:
    """a product of powers = the same with each factor, exponent and constant once, if that is
    cheaper: x / y / z = x / (y * z), x ** 0.5 = sqrt(x), and x ** 4 is two squarings. It is exact
    for integers
    """
    is_narrow = op.result.kind is Kind.FLOAT and op.result.element not in _WIDE_RANGE
    if is_narrow and not isinstance(op, mhlo.PowOp):
        return Declined("a product of two ordinary numbers may overflow this type")
    return _shortened(op, _factors, _product)
