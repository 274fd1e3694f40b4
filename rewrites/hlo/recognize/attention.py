"""Attention: a product, scaled and masked, whose softmax weighs the rows of another.

The axes of the softmax's operand serve as labels, and are followed to the query, key and value.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ....dialects import mhlo
from ....dialects.core.plain import to_python
from ...framework import Declined, Kind, Outcome, Tensor, ops, rule
from ...framework.composites import composite
from ...framework.patterns.views import Placed, aligned, layers, repeats, uniform_value
from . import references

_DEPTH, _WIDTH = 1, 2
"""The labels of the two axes that the scores lack."""
_MOST_STEPS = 8
_DROWNING = -1e30
"""A fill below this is not moved by a bias that is added to it."""


class _Scores(NamedTuple):
    """`select(mask, scale * product + the sum of each bias by its factor, fill)`"""

    product: Placed
    scale: float = 1.0
    biases: tuple[tuple[Placed, float], ...] = ()
    mask: Placed | None = None
    is_inverted: bool = False
    fill: float | None = None


def _source(x: Placed) -> Placed:
    """Before the ops that only rearrange or convert it."""
    for value, axes in layers(x.value, x.axes, converts=True):
        if repeats(x.axes, axes):
            break
        x = Placed(value, axes)
    if isinstance(op := x.value.owner, mhlo.TransposeOp) and x.axes is not None:
        return _source(Placed(op.operand, tuple(op.perm.inverse.apply(x.axes))))
    return x


def _unscaled(x: Placed) -> tuple[Placed, float]:
    op = (source := _source(x)).value.owner
    if isinstance(op, mhlo.MulOp | mhlo.DivOp):
        is_product = isinstance(op, mhlo.MulOp)
        for other, factor in [op.operands, op.operands[::-1]][: 1 + is_product]:
            if number := uniform_value(factor):
                inner, scale = _unscaled(Placed(other, source.axes))
                return inner, scale * float(number) ** (1 if is_product else -1)
    return x, 1.0


def _readings(scores: _Scores, steps: int = _MOST_STEPS) -> Iterator[_Scores]:
    """Each way to reach a product from what is read so far."""
    inner, factor = _unscaled(scores.product)
    value, axes = source = _source(inner)
    op, scores = value.owner, scores._replace(product=source, scale=scores.scale * factor)
    if isinstance(op, mhlo.DotLike):
        yield scores
    elif steps and isinstance(op, mhlo.AddOp | mhlo.SubtractOp):
        sign = 1 if isinstance(op, mhlo.AddOp) else -1
        for main, bias in [op.operands, op.operands[::-1]][: 1 + (sign > 0)]:
            biases = *scores.biases, (Placed(bias, axes), sign * scores.scale)
            yield from _readings(
                scores._replace(product=Placed(main, axes), biases=biases), steps - 1
            )
    elif steps and isinstance(op, mhlo.SelectOp) and scores.mask is None and op.pred.rank:
        for main, other in (op.on_true, op.on_false), (op.on_false, op.on_true):
            if (number := uniform_value(other)) is not None:
                fill = float(number) * scores.scale
                mask = Placed(op.pred, axes), main is op.on_false, fill
                masked = _Scores(Placed(main, axes), scores.scale, scores.biases, *mask)
                yield from (
                    _readings(masked, steps - 1) if fill < _DROWNING or not scores.biases else ()
                )


def _labelled(x: Tensor, labels: dict[int, int | None]) -> Placed:
    return Placed(x, tuple(None if n == 1 else labels[axis] for axis, n in enumerate(x.shape)))


def _long(labels: Sequence[int | None]) -> list[int]:
    return [label for label in labels if label is not None]


def _arranged(x: Placed, order: Sequence[int]) -> Tensor:
    """With its axes in this order, and of size 1 where it lacks a label."""
    places = tuple(label and order.index(label) - len(order) for label in x.axes or ())
    value = Placed(x.value, places).as_operand() if any(places) else x.value
    assert isinstance(value, Tensor)
    sizes = dict(zip(x.axes or (), x.value.shape, strict=True))
    return ops.reshape(value, [sizes.get(label, 1) for label in order])


def _before_broadcast(x: Placed, order: Sequence[int]) -> Tensor:
    *_, source = layers(x.value, x.axes, converts=False)
    return _arranged(source, order)


@rule(mhlo.DotLike, only_for=Kind.FLOAT, fast_math=True)
def recognize_attention(op: mhlo.DotLike) -> Outcome:
    """softmax(select(mask, q @ kᵀ * scale + bias, fill)) @ v = xhlo.attention"""
    for side in 0, 1:
        weights = op.operands[side]
        source = _source(Placed(weights, aligned(weights)))
        call = source.value.owner
        if isinstance(call, mhlo.CompositeOp) and call.name_ == "xhlo.softmax":
            is_ours = mhlo.KEPT in call.attributes
            axes: list[int] = to_python(call.composite_attributes)["axes"] if is_ours else []
            keys = _long([source.axes[axis] for axis in axes] if source.axes else [])
            for scores in _readings(_Scores(Placed(call.inputs[0], source.axes))):
                if len(keys) == 1 and (result := _attention(op, side, scores, keys[0])):
                    return result
    return Declined("neither operand is the softmax of a product, along the axis that is summed")


def _attention(op: Any, side: int, scores: _Scores, keys: int) -> Tensor | None:
    """The labels are the axes of the weights, which are the operand on one side of the op."""
    weights, values = op.operands[side], op.operands[1 - side]
    ours, theirs, labels = op.axes[side], op.axes[1 - side], aligned(weights)
    batch, queries, summed = (
        _long([labels[axis] for axis in group])
        for group in (ours.batch, ours.free, ours.contracting)
    )
    shared = zip(
        (*theirs.batch, *theirs.contracting), (*ours.batch, *ours.contracting), strict=True
    )
    value = _labelled(
        values, dict.fromkeys(theirs.free, _WIDTH) | {i: labels[j] for i, j in shared}
    )
    factors = list(_factors(scores.product))
    key, query = factors if keys in (factors[0].axes or ()) else factors[::-1]
    queries = queries or [0]  # One query has an axis all the same.
    orders = [*batch, *queries, _DEPTH], [*batch, keys, _DEPTH], [*batch, keys, _WIDTH]
    for x, order in zip((query, key, value), orders, strict=True):
        own = _long(x.axes or ())
        if len(set(own)) < len(own) or set(own) - {_DEPTH, _WIDTH} != set(order[:-1]) - {0}:
            return None
    if summed != [keys]:
        return None

    (query, by_query), (key, by_key) = _unscaled(query), _unscaled(key)
    q, k, v = map(_arranged, (query, key, value), orders)
    order = [*batch, *queries, keys]
    terms = [(ops.widened(_before_broadcast(x, order)), c) for x, c in scores.biases]
    terms = [ops.convert(x if c == 1 else x * c, terms[0][0].element) for x, c in terms]
    mask = scores.mask and _before_broadcast(scores.mask, order)
    mixed = composite(
        "xhlo.attention",
        references.attention,
        q,
        k,
        ops.convert(v, op.result.element),
        sum(terms[1:], terms[0]) if terms else None,
        ~mask if mask and scores.is_inverted else mask,
        scale=scores.scale * by_query * by_key,
        fill=scores.fill,
    )
    free = [
        [labels[axis] for axis in ours.free],
        [(value.axes or ())[axis] for axis in theirs.free],
    ]
    wanted = [*batch, *_long(free[side]), *_long(free[1 - side])]
    result = _labelled(mixed, dict(enumerate([*batch, *queries, _WIDTH])))
    return ops.reshape(_arranged(result, wanted), op.result.shape)


def _factors(product: Placed) -> Iterator[Placed]:
    op, labels = product.value.owner, list[int | None](product.axes or ())
    batch, free = labels[: len(op.axes[0].batch)], iter(labels[len(op.axes[0].batch) :])
    for x, axes in zip(op.operands, op.axes, strict=True):
        own = dict(zip(axes.batch, batch, strict=True)) | {axis: next(free) for axis in axes.free}
        yield _labelled(x, own | dict.fromkeys(axes.contracting, _DEPTH))
