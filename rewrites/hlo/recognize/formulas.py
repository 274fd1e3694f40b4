"""Reads the ops between two values as a polynomial in the first, following every axis."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from xdsl.ir import Operation, OpResult, SSAValue

from ....dialects import chlo, mhlo
from ....dialects.core.elements import Kind, bits_of, compute_type, dtype_of, finfo
from ....dialects.core.tensors import element_kind
from ...framework import Tensor
from ...framework.patterns.views import Axes, Placed, aligned, layers, trailing, uniform_value
from .polynomials import Algebra, Polynomial

_ARITHMETIC: dict[type, Callable[..., Polynomial]] = {
    mhlo.AddOp: lambda x, y: x + y,
    mhlo.DivOp: lambda x, y: x * y**-1,
    mhlo.ErfOp: lambda x: x.odd("erf"),
    mhlo.LogisticOp: lambda x: (x * 0.5).odd("tanh") * 0.5 + 0.5,
    mhlo.MulOp: lambda x, y: x * y,
    mhlo.NegOp: lambda x: x * -1,
    mhlo.RsqrtOp: lambda x: x**-0.5,
    mhlo.SqrtOp: lambda x: x**0.5,
    mhlo.SubtractOp: lambda x, y: x - y,
    mhlo.TanhOp: lambda x: x.odd("tanh"),
    chlo.ErfOp: lambda x: x.odd("erf"),
    chlo.ErfcOp: lambda x: x.odd("erf") * -1 + 1,
    chlo.SquareOp: lambda x: x * x,
}
_VIEWS = mhlo.BroadcastInDimOp, mhlo.ReshapeOp, mhlo.ConvertOp, mhlo.OptimizationBarrierOp
_READ = (*_ARITHMETIC, *_VIEWS, mhlo.PowOp, mhlo.MaxOp, mhlo.ReduceOp)
_MOST_OPS = 64
_MOST_STEPS_TO_ANCHOR = 12
_MOST_STEPS_TO_INPUT = 8


def _behind(start: Tensor, steps: int, stops: tuple[type, ...] = ()) -> Iterator[Any]:
    """The value and those that it is a formula in, the nearest first."""
    level, seen = list[Any]([start]), {start}
    for _ in range(steps):
        yield from level
        makers = list[Any](x.owner for x in level if isinstance(x.owner, _READ))
        ops = (op for op in makers if not isinstance(op, stops))
        level = list(dict.fromkeys(x for op in ops for x in op.operands if x not in seen))
        seen.update(level)
        if len(seen) > _MOST_OPS:
            return


def inputs_behind(root: Tensor, anchors: tuple[type[Operation], ...]) -> list[Tensor]:
    """What a layer that ends in the root may take, if it has an op of these classes."""
    found = (
        x for x in _behind(root, _MOST_STEPS_TO_ANCHOR, anchors) if isinstance(x.owner, anchors)
    )
    behind = (
        x for at in found for x in _behind(at.owner.operands[0], _MOST_STEPS_TO_INPUT, anchors)
    )
    fitting = (x for x in behind if x.type == root.type and uniform_value(x) is None)
    return list(dict.fromkeys(fitting))


class Formula:
    """A value, in terms of `x`. Other values that it uses are atoms, whose names are `Placed`."""

    def __init__(self, root: Tensor, x: Tensor, tolerance: float = 0.0) -> None:
        self._x, self._steps = x, 0
        self._depends, self._read = cache(self._depends), cache(self._read)
        self.algebra = Algebra(max(tolerance, _rounding_of(compute_type(x.element))))
        self.x = self._atom(x, aligned(x))
        self.value = self._read(root, aligned(root))

    def mean(self, terms: Polynomial, axes: frozenset[int]) -> Polynomial:
        count = math.prod(self._x.shape[axis] for axis in axes)
        return terms.summed(axes, count) * (1 / count)

    def variance(self, axes: frozenset[int]) -> Polynomial:
        return self.mean(self.x**2, axes) - self.mean(self.x, axes) ** 2

    def _depends(self, value: Any) -> bool:
        self._steps += 1
        op = value.owner
        if value is self._x or self._steps > 4 * _MOST_OPS or not isinstance(op, _READ):
            return value is self._x
        return any([self._depends(x) for x in value.op.operands])  # noqa: C419

    def _atom(self, value: SSAValue, axes: Axes) -> Polynomial:
        return self.algebra.atom(Placed(value, axes), None, axes)

    def _read(self, value: Any, axes: Any) -> Polynomial:
        if (number := uniform_value(value)) is not None and element_kind(value) is Kind.FLOAT:
            *_, (written, _) = layers(value, axes, converts=True)
            if float(number) * 64 % 1:  # A short binary fraction was not rounded.
                self.algebra.tolerance = max(self.algebra.tolerance, _rounding_of(written.element))
            return self.algebra.number(float(number))
        for value, axes in layers(value, axes, converts=True):  # noqa: B020
            is_coarser = bits_of(value.element) < bits_of(self._x.element)
            if value is self._x or (is_coarser and self._depends(value)):
                return self._atom(value, axes)
        is_formula = isinstance(value, OpResult) and self._depends(value)
        return (is_formula and self._computed(value, axes)) or self._atom(value, axes)

    def _computed(self, value: OpResult, axes: Axes) -> Polynomial | None:
        op = value.op
        if isinstance(op, mhlo.ReduceOp):
            return self._sum(op, axes)
        if isinstance(op, mhlo.OptimizationBarrierOp) and mhlo.STOP_GRADIENT in op.attributes:
            # The gradient is unchanged if the formula is, to first order, when this value moves.
            nudge = self.algebra.atom(("nudge", value), None, axes)
            self.algebra.infinitesimals.update(atom for atom, _ in nudge.atoms)
            return self._read(op.operands[value.index], axes) + nudge
        if isinstance(op, _VIEWS):
            return None
        operands = [self._read(x, trailing(axes, x)) for x in op.operands]
        if isinstance(op, mhlo.PowOp):
            exponent = uniform_value(op.rhs)
            return None if exponent is None else operands[0] ** float(exponent)
        if isinstance(op, mhlo.MaxOp):  # A variance may be kept from rounding to less than zero.
            kept = [x for x in operands if x.terms]
            is_variance = len(kept) == 1 and any(map(kept[0].equals, self._variances(kept[0])))
            return kept[0] if is_variance else None
        return _ARITHMETIC[type(op)](*operands)

    def _variances(self, terms: Polynomial) -> list[Polynomial]:
        return list(map(self.variance, summed_axes(terms)))

    def _sum(self, op: mhlo.ReduceOp, axes: Axes) -> Polynomial | None:
        terms, shape = op.inputs[0], self._x.shape
        is_sum = mhlo.combiner_of(op.body) is mhlo.AddOp and uniform_value(op.init_values[0]) == 0
        own = aligned(terms)
        kept = tuple(axis for i, axis in enumerate(own) if i not in op.dimensions)
        if not is_sum or terms.shape != shape or kept != axes or 0 in shape:
            return None
        summed = frozenset(i - len(shape) for i in op.dimensions)
        return self._read(terms, own).summed(summed, math.prod(shape[i] for i in summed))


def summed_axes(terms: Polynomial) -> set[frozenset[int]]:
    names = (atom.name for atom, _ in terms.atoms)
    return {name[1] for name in names if isinstance(name, tuple) and name[0] == "sum"}


def _rounding_of(element: Any) -> float:
    return 4 * float(finfo(dtype_of(element)).eps)
