"""Rules that replace TensorFlow's shorthands by the general ops, which other rules understand."""

from ....dialects import mhlo
from ....dialects.core.elements import compute_type
from ...framework import Outcome, ops, rule
from ..building import einsum
from ..building.einsum import Term


@rule(mhlo.BroadcastOp)
def broadcast_in_trailing_dims(op: mhlo.BroadcastOp) -> Outcome:
    """broadcast(x, sizes) = broadcast_in_dim(x, the last axes)"""
    return ops.broadcast(op.operand, op.broadcast_sizes + op.operand.shape)


@rule(mhlo.TorchIndexSelectOp)
def index_select_to_gather(op: mhlo.TorchIndexSelectOp) -> Outcome:
    """torch_index_select(x, i) = gather(x, i)"""
    return ops.take(op.operand, op.index, op.axis, op.batch_rank)


@rule(mhlo.EinsumOp)
def einsum_to_dot(op: mhlo.EinsumOp) -> Outcome:
    """einsum(x, y) = transpose(dot_general(x, y)), once each is rid of the axes only it has"""
    *inputs, output = op.labels
    element = op.result.element
    terms = [Term(x, list(labels)) for x, labels in zip(op.operands, inputs, strict=True)]
    axes = [axis for x in terms for axis in zip(x.labels, x.value.shape, strict=True)]
    sizes = dict(axes) | {label: size for label, size in axes if size != 1}
    x, y = (einsum.without_broadcasts(term, sizes) for term in terms)
    needed = {*output, *(set(x.labels) & set(y.labels))}
    lhs, rhs = (einsum.summed(term, needed, element) for term in (x, y))
    if lhs is not x or rhs is not y:  # One is in the compute type now, so both must be.
        lhs, rhs = (Term(ops.convert(z.value, compute_type(element)), z.labels) for z in (lhs, rhs))
    total = einsum.product(lhs, rhs, output, element=element, precision=op.precision_config)
    return ops.transposed(total.value, total.axes(output))


@rule(mhlo.UnaryEinsumOp)
def unary_einsum_to_reduce(op: mhlo.UnaryEinsumOp) -> Outcome:
    """unary_einsum(x) = transpose(reduce(add, the diagonals of x))"""
    (labels, output), element = op.labels, op.result.element
    total = einsum.summed(Term(op.operand, list(labels)), set(output), element)
    return ops.convert(ops.transposed(total.value, total.axes(output)), element)
