"""Rules for what XLA does not take, or runs more slowly, once all sizes are known."""

import math
from itertools import pairwise

from xdsl.dialects.builtin import ModuleOp

from ....dialects import chlo, mhlo
from ....dialects.core.spelling import set_spelling
from ....dialects.core.tensors import size_of
from ....dialects.core.values import constant_of
from ...framework import Declined, Outcome, Tensor, defined_by, ops, rule
from ...framework.driving.session import Session
from ..building.regions import expand_call
from .spellings import decode_mhlo_only_op, inline_fusion, respell

_IN_CHLO = {twin: kind for kind, twin in chlo.IN_MHLO.items() if twin is not mhlo.TanOp}


@rule(*_IN_CHLO, mhlo.TopKOp)
def spell_in_chlo(op: mhlo.MhloOp) -> Outcome:
    """mhlo.op(x) = chlo.op(x), if StableHLO has no such op

    XLA does not know a `custom_call @mhlo.op` that has a sharding, or any other attribute.
    """
    if not isinstance(op, mhlo.TopKOp):
        if op.properties:
            return Declined("it asks for an accuracy")
        return ops.make(_IN_CHLO[type(op)], *op.operands)
    if not op.largest:
        return Declined("it takes the least elements")
    return ops.make_all(chlo.TopKOp, *op.operands, k=op.k)


def spell_as_jax_does(module: ModuleOp, session: Session) -> None:
    respell(module, [inline_fusion, decode_mhlo_only_op], session)
    respell(module, [spell_in_chlo], session)
    set_spelling(module, stablehlo=True)


@rule(mhlo.CustomCallOp)
def expand_dynamic_call(op: mhlo.CustomCallOp) -> Outcome:
    """custom_call @stablehlo.dynamic_op(x, settings) = op(x)"""
    if not op.call_target_name.startswith("stablehlo.dynamic_"):
        return Declined("the target is not a dynamic op")
    return expand_call(op)


@rule(mhlo.CustomCallOp)
def drop_assertion_that_holds(op: mhlo.CustomCallOp) -> Outcome:
    """shape_assertion(true) = nothing"""
    if op.call_target_name != "shape_assertion":
        return Declined("it is not a shape assertion")
    return [] if constant_of(op.operands[0]) else Declined("it fails if it is reached")


@rule(mhlo.CustomCallOp)
def drop_shape_operands(op: mhlo.CustomCallOp) -> Outcome:
    """custom_call(x, the shapes of the results) = custom_call(x)"""
    if (count := op.data_count) == len(op.operands):
        return Declined("no operand is a shape")
    call = ops.insert(op.clone())
    call.operands = op.operands[:count]
    del call.attributes["indices_of_shape_operands"]
    if op.operand_layouts:
        call.properties["operand_layouts"] = mhlo.LAYOUTS.encode(op.operand_layouts[:count])
    return call.results


@rule(mhlo.CustomCallOp)
def lay_out_lapack_call(op: mhlo.CustomCallOp) -> Outcome:
    """custom_call @lapack_routine(a) = the same, with its matrices laid out by columns"""
    if op.operand_layouts or op.call_target_name not in mhlo.LAPACK_ROUTINES:
        return Declined("it has layouts, or is no call of LAPACK")
    call = ops.insert(op.clone())
    call.lay_out_for_lapack()
    return call.results


def _copied(x: Tensor, a: mhlo.DotAxes, y: Tensor, b: mhlo.DotAxes) -> int:
    orders = [*a.batch, *a.free, *a.contracting], [*b.batch, *b.contracting, *b.free]
    return sum(
        size_of(z) for z, order in zip((x, y), orders, strict=True) if order != sorted(order)
    )


@rule(mhlo.DotGeneralOp)
def swap_batched_operands(op: mhlo.DotGeneralOp) -> Outcome:
    """dot_general(a, b) = transpose(dot_general(b, a)), if XLA then copies fewer elements

    It brings the operands of a batched product into the orders (batch, m, k) and (batch, k, n).
    """
    (a, b), (x, y) = op.axes, op.operands
    if not a.batch or op.algorithm:
        return Declined("the product has no batch, or names an algorithm")
    if _copied(y, b, x, a) + size_of(op.result) >= _copied(x, a, y, b):
        return Declined("XLA would copy no fewer elements")
    dimensions = mhlo.DotDimensions(b.batch, a.batch, b.contracting, a.contracting)
    precisions = op.precision_config and op.precision_config[::-1]
    swapped = ops.dot_general(y, x, dimensions, op.result.element, precisions)
    axes, start, end = range(swapped.rank), len(b.batch), len(b.batch) + len(b.free)
    return ops.transpose(swapped, [*axes[:start], *axes[end:], *axes[start:end]])


@rule(mhlo.DotGeneralOp)
def transpose_once_for_product(op: mhlo.DotGeneralOp) -> Outcome:
    """dot_general(reshape(transpose(x)), b) = the same, transposed into the order (batch, m, k)

    XLA would otherwise transpose again after the reshape.
    """
    a, b = op.axes
    order, reshape = [*a.batch, *a.free, *a.contracting], defined_by(op.lhs, mhlo.ReshapeOp)
    inner = reshape and defined_by(reshape.operand, mhlo.TransposeOp)
    if not inner or order == sorted(order) or not op.lhs.has_one_use():
        return Declined("the first operand is in order, is shared, or is no reshaped transpose")
    cuts = {math.prod(inner.result.shape[:i]): i for i in range(inner.result.rank + 1)}
    ends = [math.prod(op.lhs.shape[:i]) for i in range(op.lhs.rank + 1)]
    if 0 in cuts or not cuts.keys() >= set(ends):
        return Declined("the reshape does more than merge axes")
    groups = list(pairwise([0, *(cuts[end] for end in ends[1:])]))
    x = ops.transpose(inner.operand, [inner.perm[j] for i in order for j in range(*groups[i])])
    x = ops.reshape(x, [op.lhs.shape[i] for i in order])
    batch, contracting = (tuple(map(order.index, axes)) for axes in (a.batch, a.contracting))
    dimensions = mhlo.DotDimensions(batch, b.batch, contracting, b.contracting)
    return ops.remake(op, x, op.rhs, dot_dimension_numbers=dimensions, type=op.result.type)
