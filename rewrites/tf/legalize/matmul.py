"""Legalization of TensorFlow's products. An einsum's transposes are there for others to see."""

from collections.abc import Collection

from ....dialects import mhlo, tf
from ....dialects.core.permutation import SWAP
from ....dialects.core.tensors import dims_of, with_dims
from ...framework import Declined, Outcome, Tensor, ops, rule
from ...framework.casts import cast
from ...hlo.building.einsum import Term, diagonal_only, product, summed, without_broadcasts
from ..steps import with_one_batch
from .base import legalization, result_shape


def _as_matrix(x: Tensor) -> Tensor:
    return cast(x, with_dims(x, dims_of(x, 2)))


@rule(tf.MatMulOp)
def legalize_matmul(op: tf.MatMulOp) -> Outcome:
    """MatMul(a, b) = dot(a or aᵀ, b or bᵀ)"""
    lhs = ops.transpose(op.a, SWAP) if op.transpose_a else _as_matrix(op.a)
    rhs = ops.transpose(op.b, SWAP) if op.transpose_b else _as_matrix(op.b)
    return ops.dot(lhs, rhs)


@rule(tf.BatchMatMulLike)
def legalize_batch_matmul(op: tf.BatchMatMulLike) -> Outcome:
    """BatchMatMul(x, y) = dot_general(x or its conjugate, y or its conjugate), batches broadcast"""
    factors = (op.x, op.adj_x), (op.y, op.adj_y)
    x, y = with_one_batch(*(ops.conjugate(m) if is_adjoint else m for m, is_adjoint in factors))
    element = op.result.element
    if x.element != y.element:
        x, y = ops.convert(x, element), ops.convert(y, element)
    axes, rows, columns = tuple(range(x.rank - 2)), x.rank - 2, x.rank - 1
    contracting = (rows if op.adj_x else columns,), (columns if op.adj_y else rows,)
    return ops.dot_general(x, y, mhlo.DotDimensions(axes, axes, *contracting), element)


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
    x = ops.transposed(ops.convert(total.value, op.result.element), total.axes(distinct))
    if distinct == output:
        return x
    spread = ops.broadcast(x, result_shape(op), map(output.index, distinct))
    return diagonal_only(Term(spread, output))
