"""Layer norm, RMS norm and GELU, which are found by multiplying their formulas out."""

import math
from collections.abc import Callable

from ....dialects import chlo, mhlo
from ....dialects.core.tensors import NotKnown
from ...framework import Declined, Kind, Outcome, Tensor, ops, rule
from ...framework.composites import composite
from ...framework.patterns.views import Placed
from . import references
from .formulas import Formula, inputs_behind, summed_axes
from .polynomials import ONE, Polynomial

_LAST_OPS = mhlo.AddOp, mhlo.SubtractOp, mhlo.MulOp, mhlo.DivOp, mhlo.ConvertOp
_STEPS = mhlo.ErfOp, mhlo.TanhOp, mhlo.LogisticOp, chlo.ErfOp, chlo.ErfcOp
_TYPED_DIGITS = 5e-5
"""People type the constants of a GELU to five digits or so."""


def _first_layer(
    root: Tensor, anchors: tuple[type, ...], *finders: Callable[[Tensor, Tensor], Tensor | None]
) -> Outcome:
    inputs = inputs_behind(root, anchors)
    for find in finders:
        for x in inputs:
            try:
                if layer := find(root, x):
                    return layer
            except NotKnown:
                continue
    return Declined("it is no such formula in any value behind it")


@rule(*_LAST_OPS, only_for=Kind.FLOAT, fast_math=True)
def recognize_norm(op: mhlo.ElementwiseOp) -> Outcome:
    """(x - mean(x)) / sqrt(variance(x) + epsilon) * scale + shift = xhlo.layer_norm, and without
    the means, xhlo.rms_norm
    """
    return _first_layer(op.result, (mhlo.ReduceOp,), _layer_norm, _rms_norm)


def _layer_norm(root: Tensor, x: Tensor) -> Tensor | None:
    return _norm(Formula(root, x), x, centres=True)


def _rms_norm(root: Tensor, x: Tensor) -> Tensor | None:
    return _norm(Formula(root, x), x, centres=False)


def _norm(f: Formula, x: Tensor, centres: bool) -> Tensor | None:
    for base in {atom.argument for atom, exponent in f.value.atoms if exponent == -0.5}:
        for axes in summed_axes(base) if base else ():
            assert base is not None
            epsilon = base - (f.variance(axes) if centres else f.mean(f.x**2, axes))
            if epsilon.atoms:
                continue
            inverse = base**-0.5
            scale = f.value.over(*(f.x * inverse).terms)
            shift = f.value - (f.x - f.mean(f.x, axes) * centres) * inverse * scale
            if scale.terms and all(_is_parameter(part, f, axes) for part in (scale, shift)):
                places = sorted(axes)
                is_plain = scale.equals(f.algebra.number(1)) and not shift.terms
                return composite(
                    "xhlo.layer_norm" if centres else "xhlo.rms_norm",
                    references.layer_norm if centres else references.rms_norm,
                    x,
                    None if is_plain else _parameter(scale, x, places),
                    _parameter(shift, x, places) if shift.terms else None,
                    axes=[x.rank + axis for axis in places],
                    epsilon=float(epsilon.terms.get(ONE, 0)),
                )
    return None


def _is_parameter(part: Polynomial, f: Formula, axes: frozenset[int]) -> bool:
    """Whether it is a number, or a value that varies only along the axes."""
    if not part.atoms:
        return True
    (atom, _), *_ = part.atoms
    is_value = isinstance(atom.name, Placed) and part.equals(f.algebra.atom(atom.name, None, ()))
    return is_value and atom.axes <= axes and not part.equals(f.x)


def _parameter(part: Polynomial, x: Tensor, places: list[int]) -> Tensor:
    shape = [x.shape[axis] for axis in places]
    if not part.atoms:
        return ops.constant(part.terms[ONE], x.element, shape)
    ((atom, _),) = part.atoms
    assert isinstance(atom.name, Placed) and atom.name.axes is not None
    own = tuple(axis and places.index(axis) - len(places) for axis in atom.name.axes)
    value = Placed(atom.name.value, own).as_operand()
    assert isinstance(value, Tensor)
    return ops.broadcast(ops.reshape(value, value.shape[-len(shape) :]), shape)


@rule(*_LAST_OPS, only_for=Kind.FLOAT, fast_math=True)
def recognize_gelu(op: mhlo.ElementwiseOp) -> Outcome:
    """x / 2 * (1 + erf(x / √2)) = xhlo.gelu, and so is its approximation by tanh"""
    return _first_layer(op.result, _STEPS, _gelu)


def _gelu(root: Tensor, x: Tensor) -> Tensor | None:
    f = Formula(root, x, _TYPED_DIGITS)
    exact = (f.x * math.sqrt(0.5)).odd("erf")
    near = ((f.x + f.x**3 * references.GELU_CUBIC) * references.GELU_SLOPE).odd("tanh")
    for step in exact, near:
        if f.value.equals(f.x * (step + 1) * 0.5):
            return composite("xhlo.gelu", references.gelu, x, approximate=step is near)
    return None
