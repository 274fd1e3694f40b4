"""Legalization of `tf.Einsum`. Every reordering of axes is a transpose that others can see."""

from collections.abc import Collection
from typing import NamedTuple

from xdsl.ir import SSAValue

from ...dialects import mhlo, tf
from ...dialects.core.tensors import dims_of, element_of, other_axes, rank_of, shape_of
from ..building.builder import Builder
from ..building.shorthand import transposed, widened
from ..rules import Declined, Outcome
from .base import legalization, result_shape
from .steps import (
    narrowed,
)


class _Term(NamedTuple):
    value: SSAValue
    labels: tf.Labels

    def axes(self, labels: tf.Labels) -> tuple[int, ...]:
        return tuple(map(self.labels.index, labels))

    def labels_without(self, axes: Collection[int]) -> tf.Labels:
        return [self.labels[axis] for axis in other_axes(len(self.labels), axes)]


def _repeats(labels: tf.Labels) -> list[int]:
    return [axis for axis, label in enumerate(labels) if labels.index(label) < axis]


def _diagonal_only(b: Builder, term: _Term) -> SSAValue:
    """Zero wherever axes of one label are at different positions."""
    x = term.value
    for axis in _repeats(term.labels):
        positions = (b.iota(shape_of(x), i) for i in (term.labels.index(term.labels[axis]), axis))
        x = b.select(b.compare("EQ", *positions), x, 0)
    return x


def _without_broadcasts(b: Builder, term: _Term, sizes: dict[tf.Label, int | None]) -> _Term:
    dims = dims_of(term.value)
    units = [i for i, label in enumerate(term.labels) if dims[i] == 1 and sizes[label] != 1]
    if not units:
        return term
    kept = [size for axis, size in enumerate(b.sizes(term.value)) if axis not in units]
    return _Term(b.reshape(term.value, kept), term.labels_without(units))


def _summed(b: Builder, term: _Term, needed: Collection[tf.Label]) -> _Term:
    """One axis for each label that is needed elsewhere."""
    unneeded = (axis for axis, label in enumerate(term.labels) if label not in needed)
    if not (axes := sorted({*_repeats(term.labels), *unneeded})):
        return term
    total = b.reduce(mhlo.AddOp, widened(b, _diagonal_only(b, term)), 0, axes)
    return _Term(total, term.labels_without(axes))


def _product(b: Builder, x: _Term, y: _Term, output: tf.Labels) -> _Term:
    batch = [label for label in output if label in x.labels and label in y.labels]
    rows, columns = ([n for n in s.labels if n not in t.labels] for s, t in ((x, y), (y, x)))
    if batch + columns + rows == output != batch + rows + columns:
        x, y, rows, columns = y, x, columns, rows
    summed = [label for label in x.labels if label in y.labels and label not in batch]
    dimensions = mhlo.DotDimensions(x.axes(batch), y.axes(batch), x.axes(summed), y.axes(summed))
    lhs, rhs = x.value, y.value
    if element_of(lhs) != element_of(rhs):
        lhs, rhs = widened(b, lhs), widened(b, rhs)
    return _Term(b.dot_general(lhs, rhs, dimensions), batch + rows + columns)


@legalization(tf.EinsumOp)
def legalize_einsum(op: tf.EinsumOp, b: Builder) -> Outcome:
    """Einsum(x, y) = transpose(dot_general(x, y)), each first summed over what only it has"""
    inputs, output = op.labels([rank_of(x) for x in op.inputs])
    shapes = [dims_of(x) for x in op.inputs]
    terms = list(map(_Term, op.inputs, inputs))
    shared = set(inputs[0]) & set(inputs[1]) if len(inputs) == 2 else set()
    for dims, labels in zip(shapes, inputs, strict=True):
        if any(
            n is None and isinstance(x, int) and x in shared
            for n, x in zip(dims, labels, strict=True)
        ):
            return Declined("whether the axes of the ellipsis broadcast is unknown")
    terms = [_without_broadcasts(b, term, op.label_sizes(shapes)) for term in terms]
    terms = [_summed(b, term, {*output, *shared}) for term in terms]
    distinct = list(dict.fromkeys(output))
    total = terms[0] if len(terms) == 1 else _product(b, terms[0], terms[1], distinct)
    x = transposed(b, narrowed(b, total.value, op.result), total.axes(distinct))
    if distinct == output:
        return x
    spread = b.broadcast(x, result_shape(op), map(output.index, distinct))
    return _diagonal_only(b, _Term(spread, output))
