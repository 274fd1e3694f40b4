"""Folds batch norms, and other scales and shifts of each feature, into a convolution or dot."""

from collections.abc import Iterator
from typing import Any

from xdsl.ir import Operation

from .....dialects import mhlo
from .....dialects.core.values import is_constant
from ....framework import Declined, Kind, Outcome, Tensor, ops, rule
from .sums import is_plain_dot, may_regroup
from .terms import Term, is_only_for

_SHIFTS = mhlo.AddOp, mhlo.SubtractOp


class _Layer:
    """A product, and the axes of its result along which only its weights vary."""

    def __init__(self, op: mhlo.ProductOp) -> None:
        self.op, self.result = op, Term.of(op.result)
        self.side = int(is_constant(op.rhs) or not is_constant(op.lhs))
        if isinstance(op, mhlo.DotLike):
            free = op.axes[self.side].free
            first = op.result.rank - len(free) if self.side else len(op.axes[0].batch)
            places = {axis: i for i, axis in enumerate(free, first)}
        else:
            self.side, d = 1, op.dimension_numbers  # pyright: ignore[reportAttributeAccessIssue]
            places = {d.kernel_output_feature_dimension: d.output_feature_dimension}
        weights = op.operands[self.side]
        self.weights = Term.of(weights, (places.get(i, ~i) for i in range(weights.rank)))
        self.features = {at: n for at, n in self.weights.sizes.items() if at >= 0}

    def gathered(self, term: Term) -> Tensor | None:
        """A number for each feature, if the term has no more."""
        if not (source := term.source()).sizes.keys() <= self.features.keys():
            return None
        return source.laid_out(list(self.features), list(self.features.values()))

    def spread(self, x: Tensor, like: Term) -> Tensor:
        return Term.of(x, self.features).laid_out(like.labels, like.shape)

    def rebuilt(self, scale: Tensor | None, shift: Tensor | None) -> Tensor:
        result, operands = self.op.result, list(self.op.operands)
        if scale is not None:
            operands[self.side] *= self.spread(scale, self.weights)
            result = ops.remake(self.op, *operands, type=result.type)
        return result if shift is None else result + self.spread(shift, self.result)


def _sides(op: Any) -> list[tuple[Tensor, Tensor]]:
    return [(op.lhs, op.rhs), (op.rhs, op.lhs)][: 1 + op.COMMUTES]


def _is_product(x: Tensor, root: Operation) -> bool:
    op = x.owner
    is_plain = isinstance(op, mhlo.ConvolutionOp) and op.lhs.element == op.rhs.element == x.element
    return (is_plain or is_plain_dot(op)) and is_only_for(x, root) and may_regroup(x)


def _layers(x: Tensor, root: Operation) -> Iterator[tuple[_Layer, Tensor | None]]:
    """The ways to read it as a product and perhaps a bias."""
    if _is_product(x, root):
        yield _Layer(x.owner), None  # pyright: ignore[reportArgumentType]
    elif isinstance(x.owner, _SHIFTS) and is_only_for(x, root):
        for y, b in _sides(x.owner):
            if _is_product(y, root) and (bias := (layer := _Layer(y.owner)).gathered(Term.of(b))):  # pyright: ignore[reportArgumentType]
                yield layer, bias if isinstance(x.owner, mhlo.AddOp) else -bias


@rule(*_SHIFTS, mhlo.MulOp, mhlo.DivOp, only_for=Kind.FLOAT, fast_math=True, if_cheaper=True)
def fold_scale_into_weights(op: mhlo.BinaryOp) -> Outcome:
    """(product(x, w) + b) * c = product(x, w * c) + b * c and (product(x, w) + b) + c = product(x,
    w) + (b + c), for a convolution or dot and a b and c for each feature, if that is cheaper;
    likewise for / and -
    """
    for x, other in _sides(op):
        for layer, bias in _layers(x, op):
            shifts = isinstance(op, _SHIFTS)
            if (bias or not shifts) and (c := layer.gathered(Term.of(other))):
                shift = bias and ops.make(type(op), bias, c)
                scale = None if shifts else c if isinstance(op, mhlo.MulOp) else 1 / c
                return layer.rebuilt(scale, shift)
    return Declined("it does not scale or shift each feature of a product that only it uses")


@rule(mhlo.BatchNormInferenceOp, fast_math=True, if_cheaper=True)
def fold_batch_norm_into_weights(op: mhlo.BatchNormInferenceOp) -> Outcome:
    """batch_norm_inference(product(x, w) + b) = product(x, w * s) + ((b - mean) * s + offset), for
    s = scale / sqrt(variance + epsilon), if that is cheaper
    """
    x, *vectors = op.operands
    for layer, bias in _layers(x, op):
        found = [layer.gathered(Term.of(vector, [op.feature_index])) for vector in vectors]
        if len(known := [ops.widened(vector) for vector in found if vector]) == len(found):
            scale, offset, mean, variance = known
            scale /= ops.sqrt(variance + op.epsilon)
            shift = (ops.widened(bias) - mean if bias else -mean) * scale + offset
            return layer.rebuilt(ops.convert(scale, x.element), ops.convert(shift, x.element))
    return Declined("it does not normalise the features of a product that only it uses")


@rule(
    lambda x, c, w: ops.make(mhlo.ConvolutionOp, x * c, w),
    only_for=Kind.FLOAT,
    fast_math=True,
    if_cheaper=True,
    equation="convolution(x * c, w) = convolution(x, w * c), for a c for each input feature",
)
def fold_input_scale_into_weights(op: Any, x: Tensor, c: Tensor, w: Tensor) -> Outcome:
    d, scale = op.dimension_numbers, Term.of(c).source()
    allowed = {d.input_feature_dimension} if op.feature_group_count == 1 else set()
    if not scale.sizes.keys() <= allowed or c.element != w.element or not may_regroup(w):
        return Declined("the scale varies along another axis, or may not be moved")
    places = {d.kernel_input_feature_dimension: d.input_feature_dimension}
    weights = Term.of(w, (places.get(axis, ~axis) for axis in range(w.rank)))
    return ops.remake(op, x, w * scale.laid_out(weights.labels, w.shape), type=op.result.type)
