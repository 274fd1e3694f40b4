"""Laws of dots, and of the sums of products that they stand for."""

from itertools import count
from typing import Any

from .....analysis.cost import cost_of
from .....dialects import chlo, mhlo
from .....dialects.core.base import TensorOp, properties_of
from .....dialects.core.permutation import Permutation
from .....dialects.core.values import is_constant, splat_of
from ....framework import Declined, Kind, Outcome, Tensor, defined_by, inexact, ops, rule
from .reductions import axes_before_reshape
from .sums import SumOfProducts, is_plain_dot, is_sum, may_regroup
from .terms import VIEWS, Term, is_only_for, maker_beneath, reduced_term


def _untransposed(value: Tensor, axes: mhlo.DotAxes) -> tuple[Tensor, Permutation]:
    """What to read in place of an operand, and how its axes are then numbered."""
    if op := defined_by(value, mhlo.TransposeOp):
        free = op.perm.then(axes.free)
        if list(free) == sorted(free):  # Otherwise the result's axes would move.
            return op.operand, op.perm
    return value, Permutation.identity(value.rank)


@rule(mhlo.DotLike, after=(mhlo.TransposeOp,))
def fold_transpose_into_dot(op: mhlo.DotLike) -> Outcome:
    """dot(transpose(a, p), b) = dot_general(a, b) with a's axes renamed by p; likewise for b"""
    left, right = op.axes
    (lhs, p), (rhs, q) = _untransposed(op.lhs, left), _untransposed(op.rhs, right)
    if (lhs, rhs) == (op.lhs, op.rhs):
        return Declined("no operand is a transpose that keeps its free axes in order")
    dimensions = mhlo.DotDimensions(
        p.then(left.batch), q.then(right.batch), p.then(left.contracting), q.then(right.contracting)
    )
    if isinstance(op, mhlo.DotGeneralOp):
        return ops.remake(op, lhs, rhs, dot_dimension_numbers=dimensions, type=op.result.type)
    return ops.dot_general(lhs, rhs, dimensions, op.result.element, op.precision_config)


@rule(lambda x: ops.make(chlo.SquareOp, x), only_for=Kind.REAL)
def square_is_product(x: Tensor) -> Outcome:
    return ops.make(mhlo.MulOp, x, x)


def _may_hold_factors(x: Tensor) -> bool:
    is_product = isinstance(x.owner, mhlo.DotLike | mhlo.MulOp | mhlo.ReduceOp)
    return may_regroup(x) if is_product else isinstance(x.owner, VIEWS) or is_constant(x)


def _has_product(op: TensorOp) -> bool:
    if isinstance(op, mhlo.DotLike):
        return any(map(_may_hold_factors, op.operands))
    if isinstance(op, mhlo.ReshapeOp) and (dot := defined_by(op.operand, mhlo.DotLike)):
        # A dot can make or drop only the axes of size 1 that its operands have.
        return any(1 in x.shape for x in dot.operands) or _has_product(dot)
    makers = [maker_beneath(x, op) for x in op.operands]
    if isinstance(op, mhlo.ReduceOp):
        return isinstance(makers[0], mhlo.MulOp | mhlo.DotLike)
    return any(map(is_plain_dot, makers))


@rule(
    *(mhlo.DotLike, mhlo.ReduceOp, mhlo.MulOp, mhlo.TransposeOp, mhlo.ReshapeOp, mhlo.SliceOp),
    if_cheaper=True,
)
def contract_in_cheapest_order(op: TensorOp) -> Outcome:
    """Any nest of dots, sums, products and moves = the cheapest dots of its factors. So sum(x * y)
    = dot(x, y), dot(x, ones) = sum(x), dot(x, y)[r] = dot(x[r], y), and broadcasts are never made.
    For floats it needs --fast-math to take a factor out of a sum, as c is out of dot(c * x, y)
    """
    result = op.results[0]
    if isinstance(op, mhlo.MulOp) and not may_regroup(result):
        return Declined("its factors may not be regrouped")
    if not _has_product(op) or len(op.results) > 1 or result.kind not in Kind.NUMBER:
        return Declined("it holds no sum of products of numbers")
    total = SumOfProducts(op, Term.of(result))
    if not total.products or (len(total.read) == 1 and not total.has_numbers):
        return Declined("it is as plain as it can be")
    if (plan := total.plan()).cost >= cost_of(total.read):
        return Declined("no order is cheaper")
    return total.written(plan)


@rule(mhlo.ReduceOp, only_for=Kind.NUMBER, exact_for=Kind.INTEGER, if_cheaper=True)
def sum_products_apart(op: mhlo.ReduceOp) -> Outcome:
    """sum(a * b + c) = dot(a, b) + sum(c), if that is cheaper, and likewise for an initial value"""
    if not is_sum(op) or not may_regroup(result := op.results[0]):
        return Declined("it is not a sum that may be regrouped")
    inner, init = maker_beneath(op.inputs[0], op), op.init_values[0]
    splits = isinstance(inner, mhlo.AddOp | mhlo.SubtractOp)
    if not splits and (not isinstance(inner, mhlo.MulOp) or splat_of(init) == 0):
        return Declined("it sums only one thing")
    whole = reduced_term(op, Term.of(result), count(result.rank))
    summand = whole.source()

    def summed(x: Tensor) -> Tensor:
        total = SumOfProducts(op, summand._replace(value=x), whole.sizes)
        return total.written(total.plan())

    if splits and summand.value.owner is inner:
        total = ops.make(type(inner), *map(summed, inner.operands))
    else:
        total = summed(summand.value)
    return total if splat_of(init) == 0 else total + init


@rule(
    lambda a, b, c, d: ops.make(
        (mhlo.AddOp, mhlo.SubtractOp),  # pyright: ignore[reportArgumentType]
        ops.make(mhlo.DotLike, a, b),
        ops.make(mhlo.DotLike, c, d),
    ),
    exact_for=Kind.INTEGER,
    if_cheaper=True,
    equation="dot(x, z) + dot(y, z) = dot(x + y, z), and likewise on the left and for -",
)
def take_factor_out_of_dots(op: Any) -> Outcome:
    first, second = (x.owner for x in op.operands)
    if not (is_plain_dot(first) and is_plain_dot(second) and may_regroup(op.result)):
        return Declined("the dots may not be regrouped")
    if first.dimensions == second.dimensions and properties_of(first) == properties_of(second):
        if first.rhs is second.rhs and first.lhs.type == second.lhs.type:
            return ops.remake(first, ops.make(type(op), first.lhs, second.lhs), first.rhs)
        if first.lhs is second.lhs and first.rhs.type == second.rhs.type:
            return ops.remake(first, first.lhs, ops.make(type(op), first.rhs, second.rhs))
    return Declined("the dots do not use one operand in the same way")


def _unreshaped(x: Tensor, axes: mhlo.DotAxes) -> tuple[Tensor, tuple[int, ...], tuple[int, ...]]:
    """With its batch and contracting axes, before any reshape that only regroups the free ones."""
    if reshape := defined_by(x, mhlo.ReshapeOp):
        found = [axes_before_reshape(reshape, [axis]) for axis in axes.batch + axes.contracting]
        if len(paired := tuple(at[0] for at in found if at and len(at) == 1)) == len(found):
            return reshape.operand, paired[: len(axes.batch)], paired[len(axes.batch) :]
    return x, axes.batch, axes.contracting


@rule(mhlo.DotLike, mhlo.ReshapeOp, after=(mhlo.DotLike, mhlo.ReshapeOp), if_cheaper=True)
def multiply_before_reshaping(op: mhlo.DotLike | mhlo.ReshapeOp) -> Outcome:
    """dot(reshape(x), reshape(y)) = reshape(dot(x, y)), if the reshapes regroup only free axes, or
    if all axes are summed over, and that is cheaper
    """
    dot = op if isinstance(op, mhlo.DotLike) else op.operand.owner
    if not isinstance(dot, mhlo.DotLike) or not is_only_for(dot.result, op):
        return Declined("it reshapes no dot that only it uses")
    first, second = (defined_by(x, mhlo.ReshapeOp) for x in dot.operands)
    if not (first or second) or getattr(dot, "algorithm", None):
        return Declined("no operand of a plain dot is a reshape")
    left, right = dot.axes
    is_whole = left.contracting == right.contracting and not dot.result.rank
    if first and second and is_whole:
        x, axes = first.operand, tuple(range(first.operand.rank))
        y, dimensions = ops.reshape(second.operand, x.shape), mhlo.DotDimensions((), (), axes, axes)
    else:
        (x, y), batch, summed = zip(*map(_unreshaped, dot.operands, (left, right)), strict=True)
        if (x, y) == (dot.lhs, dot.rhs):
            return Declined("the reshapes regroup axes that are paired")
        dimensions = mhlo.DotDimensions(*batch, *summed)
    product = ops.dot_general(x, y, dimensions, dot.result.element, dot.precision_config)
    return ops.reshape(product, op.result.shape)


@rule(
    lambda x, p, q: ops.transpose(ops.make(mhlo.FftOp, ops.transpose(x, p)), q),
    if_cheaper=True,
    equation="transpose(fft(transpose(x, p)), q) = fft(transpose(x, p then q)), if q keeps the "
    "transformed axes last",
)
def transpose_before_fft(op: Any, x: Tensor, p: Permutation, q: Permutation) -> Outcome:
    fft = op.operand.owner
    first = x.rank - len(fft.fft_length)
    order = [axis - first for axis in q[first:]]
    if min(order) < 0 or ("RFFT" in fft.fft_type and q[-1] != x.rank - 1):
        return Declined("other axes would be transformed")
    if order != sorted(order):
        inexact("the axes would be transformed in another order")
    lengths = [fft.fft_length[i] for i in order]
    return ops.remake(fft, ops.transposed(x, p.then(q)), fft_length=lengths, type=op.result.type)
