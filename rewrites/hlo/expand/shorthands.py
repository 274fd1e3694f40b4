"""Rules that replace TensorFlow's shorthands by the general ops, which other rules understand."""

from ....dialects import mhlo
from ....dialects.core.elements import compute_type
from ....dialects.core.tensors import element_of, shape_of
from ...framework.builder import Builder
from ...framework.ops import structured as structured_ops
from ...framework.ops.shorthand import transposed
from ...framework.rules import Outcome, rule
from . import einsum
from .einsum import Term


@rule(mhlo.BroadcastOp)
def broadcast_in_trailing_dims(op: mhlo.BroadcastOp, b: Builder) -> Outcome:
    """broadcast(x, sizes) = broadcast_in_dim(x, the last axes)"""
    return b.broadcast(op.operand, op.broadcast_sizes + shape_of(op.operand))


@rule(mhlo.TorchIndexSelectOp)
def index_select_to_gather(op: mhlo.TorchIndexSelectOp, b: Builder) -> Outcome:
    """torch_index_select(x, i) = gather(x, i)"""
    return structured_ops.take(b, op.operand, op.index, op.axis, op.batch_rank)


@rule(mhlo.EinsumOp)
def einsum_to_dot(op: mhlo.EinsumOp, b: Builder) -> Outcome:
    """einsum(x, y) = transpose(dot_general(x, y)), once each is rid of the axes only it has"""
    *inputs, output = op.labels
    element = element_of(op.result)
    terms = [Term(x, list(labels)) for x, labels in zip(op.operands, inputs, strict=True)]
    axes = [axis for x in terms for axis in zip(x.labels, shape_of(x.value), strict=True)]
    sizes = dict(axes) | {label: size for label, size in axes if size != 1}
    x, y = (einsum.without_broadcasts(b, term, sizes) for term in terms)
    needed = {*output, *(set(x.labels) & set(y.labels))}
    lhs, rhs = (einsum.summed(b, term, needed, element) for term in (x, y))
    if lhs is not x or rhs is not y:  # One is in the compute type now, so both must be.
        lhs, rhs = (Term(b.convert(z.value, compute_type(element)), z.labels) for z in (lhs, rhs))
    total = einsum.product(b, lhs, rhs, output, element=element, precision=op.precision_config)
    return transposed(b, total.value, total.axes(output))


@rule(mhlo.UnaryEinsumOp)
def unary_einsum_to_reduce(op: mhlo.UnaryEinsumOp, b: Builder) -> Outcome:
    """unary_einsum(x) = transpose(reduce(add, the diagonals of x))"""
    (labels, output), element = op.labels, element_of(op.result)
    total = einsum.summed(b, Term(op.operand, list(labels)), set(output), element)
    return b.convert(transposed(b, total.value, total.axes(output)), element)
