"""Rules that make narrow floats accumulate in f32."""

from xdsl.ir import Attribute

from ....dialects import mhlo
from ....dialects.core.base import TensorOp, properties_of
from ....dialects.core.elements import compute_type
from ....dialects.core.tensors import with_element
from ...framework import Declined, Outcome, ops, rule

_WIDE_ENOUGH = Declined("the result's type is wide enough")
_NOT_ONE_NARROW_OP = Declined("the body is not one op on a storage type")


def _wider_type(op: TensorOp) -> Attribute | None:
    """The compute type of the op's result, if that is not its own type."""
    element = op.results[0].element
    return None if compute_type(element) == element else compute_type(element)


@rule(mhlo.DotLike)
def widen_dot(op: mhlo.DotLike) -> Outcome:
    """dot(a, b) = convert(dot(a, b) in the compute type), for a result in a storage type"""
    if (wider := _wider_type(op)) is None:
        return _WIDE_ENOUGH
    wide = ops.dot_general(op.lhs, op.rhs, op.dimensions, wider, op.precision_config)
    return ops.convert(wide, op.results[0].element)


@rule(mhlo.ReduceOp)
def widen_reduce(op: mhlo.ReduceOp) -> Outcome:
    """reduce(x) = convert(reduce(x in the compute type)), for a plain body on a storage type"""
    wider, combiner = _wider_type(op), mhlo.combiner_of(op.body)
    if wider is None or combiner is None:
        return _NOT_ONE_NARROW_OP
    x, init = (ops.convert(value, wider) for value in op.operands)
    return ops.convert(ops.reduce(combiner, x, init, op.dimensions), op.results[0].element)


@rule(mhlo.ConvolutionOp)
def widen_convolution(op: mhlo.ConvolutionOp) -> Outcome:
    """convolution(x, k) = convert(convolution(x, k) in the compute type), for a storage type"""
    if (wider := _wider_type(op)) is None:
        return _WIDE_ENOUGH
    x, kernel = (ops.convert(value, wider) for value in op.operands)
    wide = ops.remake(op, x, kernel, type=with_element(op.result, wider))
    return ops.convert(wide, op.results[0].element)


@rule(mhlo.ReduceWindowOp, mhlo.SelectAndScatterOp)
def widen_pooling(op: mhlo.ReduceWindowOp | mhlo.SelectAndScatterOp) -> Outcome:
    """pool(x) = convert(pool(x) with a body in the compute type), for one op on a storage type"""
    *others, body = op.regions
    wider, combiner = _wider_type(op), mhlo.combiner_of(body)
    if wider is None or combiner is None:
        return _NOT_ONE_NARROW_OP
    regions = [*(x.clone() for x in others), mhlo.combiner_region(combiner, wider)]
    wide = ops.make(type(op), *op.operands, regions=regions, **properties_of(op))
    return ops.convert(wide, op.results[0].element)
