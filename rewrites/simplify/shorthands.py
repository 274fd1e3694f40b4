"""Rules that replace TensorFlow's shorthands by the general ops, which other rules understand."""

from xdsl.ir import SSAValue

from ...dialects import mhlo
from ...dialects.core.elements import compute_type
from ...dialects.core.permutation import Permutation
from ...dialects.core.tensors import element_of, rank_of, shape_of
from ..building import structured_ops
from ..building.builder import Builder
from ..rules import Outcome, rule


@rule(mhlo.BroadcastOp)
def broadcast_in_trailing_dims(op: mhlo.BroadcastOp, b: Builder) -> Outcome:
    """broadcast(x, sizes) = broadcast_in_dim(x, the last axes)"""
    return b.broadcast(op.operand, op.broadcast_sizes + shape_of(op.operand))


@rule(mhlo.TorchIndexSelectOp)
def index_select_to_gather(op: mhlo.TorchIndexSelectOp, b: Builder) -> Outcome:
    """torch_index_select(x, i) = gather(x, i)"""
    return structured_ops.take(b, op.operand, op.index, op.axis, op.batch_rank)


def _summed(b: Builder, x: SSAValue, term: str, keep: set[str]) -> tuple[SSAValue, str]:
    """Leave one axis for each label in `keep`. A repeated label takes the diagonal."""
    kept = [axis for axis, label in enumerate(term) if label in keep and term.index(label) == axis]
    for axis, label in enumerate(term):
        if (first := term.index(label)) != axis:
            on_diagonal = b.compare("EQ", b.iota(shape_of(x), first), b.iota(shape_of(x), axis))
            x = b.select(on_diagonal, x, 0)
    dropped = [axis for axis in range(rank_of(x)) if axis not in kept]
    return b.reduce(mhlo.AddOp, x, 0, dropped), "".join(term[axis] for axis in kept)


@rule(mhlo.EinsumOp)
def einsum_to_dot(op: mhlo.EinsumOp, b: Builder) -> Outcome:
    """einsum(x, y) = transpose(dot_general(x, y)), once each is rid of the axes only it has"""
    *terms, result = op.labels
    sizes = [
        dict(zip(term, shape_of(x), strict=True))
        for term, x in zip(terms, op.operands, strict=True)
    ]
    # An axis of size 1 that the other operand broadcasts is as good as absent.
    present = [
        {label for label, size in own.items() if size != 1 or other.get(label, 1) == 1}
        for own, other in (sizes, sizes[::-1])
    ]
    element, factors = element_of(op.result), list(op.operands)
    for i, term in enumerate(terms):
        keep = present[i] & (present[1 - i] | set(result))
        if len(keep) < len(term):
            wide = b.convert(factors[i], compute_type(element))
            factors[i], terms[i] = _summed(b, wide, term, keep)
    left, right = terms
    batch = [label for label in result if label in left and label in right]
    summed = [label for label in left if label not in result]
    dimensions = mhlo.DotDimensions(
        *(tuple(map(term.index, labels)) for labels in (batch, summed) for term in terms)
    )
    if any(x is not y for x, y in zip(factors, op.operands, strict=True)):
        factors = [b.convert(x, compute_type(element)) for x in factors]
    product = b.dot_general(factors[0], factors[1], dimensions, element, op.precision_config)
    order = batch + [label for label in left + right if label not in batch + summed]
    perm = Permutation(map(order.index, result))
    return product if perm.is_identity else b.transpose(product, perm)


@rule(mhlo.UnaryEinsumOp)
def unary_einsum_to_reduce(op: mhlo.UnaryEinsumOp, b: Builder) -> Outcome:
    """unary_einsum(x) = transpose(reduce(add, the diagonals of x))"""
    term, result = op.labels
    total, order = _summed(b, op.operand, term, set(result))
    return b.transpose(total, map(order.index, result))
