"""Rules that make narrow floats accumulate in f32."""

from ...dialects import mhlo
from ...dialects.core.base import properties_of
from ...dialects.core.elements import compute_type
from ...dialects.core.tensors import element_of, with_element
from ..building.builder import Builder
from ..rules import Declined, Outcome, rule


@rule(mhlo.DotLike)
def widen_dot(op: mhlo.DotLike, b: Builder) -> Outcome:
    """dot(a, b) = convert(dot(a, b) in the compute type), for a result in a storage type"""
    element = element_of(op.result)
    if compute_type(element) == element:
        return Declined("the result's type is wide enough")
    wide = b.dot_general(op.lhs, op.rhs, op.dimensions, compute_type(element), op.precision_config)
    return b.convert(wide, element)


@rule(mhlo.ReduceOp)
def widen_reduce(op: mhlo.ReduceOp, b: Builder) -> Outcome:
    """reduce(x) = convert(reduce(x in the compute type)), for a plain body on a storage type"""
    element, combiner = element_of(op.results[0]), mhlo.combiner_of(op.body)
    if combiner is None or compute_type(element) == element:
        return Declined("the body is not one op on a storage type")
    x, init = (b.convert(value, compute_type(element)) for value in op.operands)
    return b.convert(b.reduce(combiner, x, init, op.dimensions), element)


@rule(mhlo.ConvolutionOp)
def widen_convolution(op: mhlo.ConvolutionOp, b: Builder) -> Outcome:
    """convolution(x, k) = convert(convolution(x, k) in the compute type), for a storage type"""
    element = element_of(op.result)
    if compute_type(element) == element:
        return Declined("the result's type is wide enough")
    x, kernel = (b.convert(value, compute_type(element)) for value in op.operands)
    wide = b.remake(op, x, kernel, type=with_element(op.result, compute_type(element)))
    return b.convert(wide, element)


@rule(mhlo.ReduceWindowOp, mhlo.SelectAndScatterOp)
def widen_pooling(op: mhlo.ReduceWindowOp | mhlo.SelectAndScatterOp, b: Builder) -> Outcome:
    """pool(x) = convert(pool(x) with a body in the compute type), for one op on a storage type"""
    *others, body = op.regions
    element, combiner = element_of(op.results[0]), mhlo.combiner_of(body)
    if combiner is None or compute_type(element) == element:
        return Declined("the body is not one op on a storage type")
    regions = [*(x.clone() for x in others), mhlo.combiner_region(combiner, compute_type(element))]
    wide = b.make(type(op), *op.operands, regions=regions, **properties_of(op))
    return b.convert(wide, element)
