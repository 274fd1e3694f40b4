"""Legalization of `tf.Einsum`. Every reordering of axes is a transpose that others can see."""

from collections.abc import Collection

from ....dialects import tf
from ....dialects.core.tensors import dims_of
from ...framework import Declined, Outcome, ops
from ...hlo.building.einsum import Term, diagonal_only, product, summed, without_broadcasts
from .base import legalization, result_shape
from .steps import narrowed


def _may_broadcast(term: Term, shared: Collection[tf.Label]) -> bool:
    """Whether an axis of the ellipsis that both operands have is of unknown size."""
    axes = zip(term.labels, dims_of(term.value), strict=True)
    return any(size is None and isinstance(label, int) and label in shared for label, size in axes)


def _ordered_product(x: Term, y: Term, output: tf.Labels) -> Term:
    """The operands change places if that saves a transpose."""
    batch = [label for label in output if label in x.labels and label in y.labels]
    rows, columns = x.labels_not_in(y), y.labels_not_in(x)
    if batch + columns + rows == output != batch + rows + columns:
        x, y = y, x
    return product(x, y, output)


@legalization(tf.EinsumOp)
def legalize_einsum(op: tf.EinsumOp) -> Outcome:
    """Einsum(x, y) = transpose(dot_general(x, y)), each first summed over what only it has"""
    inputs, output = op.labels([x.rank for x in op.inputs])
    terms = list(map(Term, op.inputs, inputs))
    shared = set(inputs[0]) & set(inputs[1]) if len(inputs) == 2 else set()
    if any(_may_broadcast(term, shared) for term in terms):
        return Declined("whether the axes of the ellipsis broadcast is unknown")
    sizes = op.label_sizes([dims_of(x) for x in op.inputs])
    terms = [without_broadcasts(term, sizes) for term in terms]
    terms = [summed(term, {*output, *shared}, op.result.element) for term in terms]
    distinct = list(dict.fromkeys(output))
    total = terms[0] if len(terms) == 1 else _ordered_product(terms[0], terms[1], distinct)
    x = ops.transposed(narrowed(total.value, op.result), total.axes(distinct))
    if distinct == output:
        return x
    spread = ops.broadcast(x, result_shape(op), map(output.index, distinct))
    return diagonal_only(Term(spread, output))
