"""Laws of reductions and sorts, whatever op they combine with."""

import math
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, count
from operator import mul
from typing import Any

import numpy as np
from xdsl.ir import Operation, Region, SSAValue

from .....analysis.ranges import USUAL_FLOATS, range_of
from .....dialects import mhlo
from .....dialects.core.base import TensorOp, properties_of
from .....dialects.core.elements import Kind, compute_type, value_range
from .....dialects.core.operators import open_builder
from .....dialects.core.ops import captured_by, returned_by
from .....dialects.core.tensors import NotKnown, element_of, long_axes, size_of
from .....dialects.core.values import is_pure, may_fail, splat_of
from ....framework import Declined, Outcome, Tensor, defined_by, inexact, ops, rule
from .terms import VIEWS, Term, is_only_for, maker_beneath, reduced_term

_EXTREMES = mhlo.MaxOp, mhlo.MinOp


def combiner_of(op: mhlo.ReductionOp) -> type[TensorOp]:
    kind, x = mhlo.combiner_of(op.body), op.inputs[0]
    if kind is None or x.element != op.results[0].element or x.kind not in Kind.ANY:
        raise NotKnown("it does not combine with one op, in the type of its input")
    if x.kind is Kind.COMPLEX and kind is not mhlo.AddOp:
        raise NotKnown("no complex number is neutral for its op")
    if x.kind is Kind.FLOAT and x.element not in USUAL_FLOATS:
        raise NotKnown("its type lacks an infinity or a zero")
    return kind


def _neutral(kind: type[TensorOp], x: Tensor) -> Any:
    if kind in _EXTREMES:
        ends = (-math.inf, math.inf) if x.kind is Kind.FLOAT else value_range(x.element)
        return ends[kind is mhlo.MinOp]
    return ~np.zeros((), x.dtype) if kind is mhlo.AndOp else int(kind is mhlo.MulOp)


def is_neutral(kind: type[TensorOp], init: Tensor) -> bool:
    """The sign of a zero aside."""
    return bool(splat_of(init) == _neutral(kind, init))


def _is_idempotent(kind: type[TensorOp], x: Tensor) -> bool:
    is_logical = x.kind is Kind.BOOL and kind is not mhlo.XorOp
    return is_logical or kind in (*_EXTREMES, mhlo.AndOp, mhlo.OrOp)


def allow_other_ties(kind: type[TensorOp] | None, x: Tensor) -> None:
    if kind in _EXTREMES and x.kind is Kind.FLOAT:
        inexact("equal elements would share a gradient differently")


def _allow_partial_results(x: Tensor) -> None:
    if compute_type(x.element) != x.element and x.kind is Kind.FLOAT:
        inexact("partial results would round differently")


def started_from(kind: type[TensorOp], init: Tensor, x: Tensor) -> Tensor:
    """init op x"""
    if is_neutral(kind, init):
        if kind is not mhlo.AddOp or x.kind in Kind.BITS:
            return x
        if open_builder().fast_math:
            inexact("the sum of zero and a negative zero is positive")
            return x
    result = ops.make(kind, x, Term.of(init).laid_out(range(x.rank), x.shape))
    if kind in _EXTREMES:
        mhlo.mark_ties(result.owner, "first")  # pyright: ignore[reportArgumentType]
    return result


def _repeated(kind: type[TensorOp], x: Tensor, times: int) -> Tensor:
    """x op x op ... op x, in an order that a reduction may take too."""
    if times == 1:
        return x
    if kind is mhlo.XorOp:
        return x if times % 2 else ops.full_like(x, 0)
    if kind is not mhlo.AddOp:
        half = _repeated(kind, x, times // 2)
        return half * half * x if times % 2 else half * half
    if x.kind in Kind.INEXACT and times > value_range(x.element)[1]:
        raise NotKnown("its type cannot hold the number of terms")
    if x.kind is Kind.COMPLEX or (x.kind is Kind.FLOAT and times.bit_count() > 1):
        inexact("a product rounds otherwise than a sum")
    return x * ops.constant(np.array(times).astype(x.dtype), x.element, x.shape)


@rule(mhlo.ReduceOp, mhlo.ReshapeOp, mhlo.SliceOp, if_cheaper=True)
def reduce_only_what_varies(op: TensorOp) -> Outcome:
    """Any nest of moves and like reductions = at most one reduction, of what was moved, if that is
    cheaper. So sum(broadcast(x)) = sum(x) * n, reduce(x)[r] = reduce(x[r]), and a reduction over
    axes of size 1 is a reshape
    """
    top = op if isinstance(op, mhlo.ReduceOp) else maker_beneath(op.results[0], op)
    if not isinstance(top, mhlo.ReduceOp):
        return Declined("it moves no reduction that only it uses")
    kind, (x, init) = combiner_of(top), top.operands[:2]
    is_plain = not isinstance(x.owner, (*VIEWS, mhlo.ReduceOp, mhlo.ConstantOp))
    if is_plain and 1 not in x.shape and top.dimensions and not isinstance(op, mhlo.SliceOp):
        return Declined("all of its input varies")
    result = Term.of(op.results[0])
    term = next((layer for layer in result.layers() if layer.value.owner is top), None)
    if term is None or len(term.sizes) < len(long_axes(term.shape)):
        return Declined("a reshape mixes its axes")
    sizes, labels = dict[int, int](), count(len(result.labels))
    while True:
        whole = reduced_term(top, term, labels)
        sizes, term = sizes | whole.sizes, whole.source()
        if not isinstance(top := term.value.owner, mhlo.ReduceOp) or not _merges(
            top, op, kind, init
        ):
            break
        allow_other_ties(kind, init)
        _allow_partial_results(init)
    times = math.prod(n for at, n in sizes.items() if at not in (*term.labels, *result.labels))
    times = 1 if _is_idempotent(kind, init) else times
    if times > 1:
        _allow_partial_results(init)
    starts_late = times > 1 and not is_neutral(kind, init)
    if is_reduced := not term.sizes.keys() <= result.sizes.keys():
        start = ops.constant(-0.0 if kind is mhlo.AddOp else _neutral(kind, x), x.element)
        term = term.reduced(kind, start if starts_late else init, result.labels)
    total = _repeated(kind, term.built(), times)
    total = started_from(kind, init, total) if starts_late or not is_reduced else total
    return Term.of(total, term.labels).laid_out(result.labels, result.shape)


def _merges(inner: mhlo.ReduceOp, root: Operation, kind: type[TensorOp], init: Tensor) -> bool:
    if mhlo.combiner_of(inner.body) is not kind or not is_only_for(inner.results[0], root):
        return False
    own = inner.init_values[0]
    if own.element != init.element:
        return False
    if own is not init and kind is mhlo.AddOp and init.kind in Kind.INEXACT:
        a, b = splat_of(own), splat_of(init)
        return a is not None and b is not None and a == 0 and a.tobytes() == b.tobytes()
    return is_neutral(kind, own) or (own is init and _is_idempotent(kind, init))


def axes_before_reshape(op: mhlo.ReshapeOp, axes: Collection[int]) -> list[int] | None:
    """The long axes of the operand that make up these of the result, if some do exactly."""
    before, after = op.operand.shape, op.result.shape
    starts, ends = (list(accumulate(shape, mul, initial=1)) for shape in (before, after))
    edges: set[int] = set()
    for axis in axes:
        edges ^= {ends[axis]} ^ {ends[axis + 1]}
    if 0 in before or not edges <= set(starts):
        return None
    return [axis for axis in long_axes(before) if sum(at <= starts[axis] for at in edges) % 2]


@rule(mhlo.ReduceOp, if_cheaper=True)
def reduce_before_reshaping(op: mhlo.ReduceOp) -> Outcome:
    """reduce(reshape(x)) = reshape(reduce(x)), if no reduced axis is mixed with a kept one, and
    that is cheaper
    """
    if len(op.results) > 1 or (reshape := defined_by(op.inputs[0], mhlo.ReshapeOp)) is None:
        return Declined("the one input is not a reshape")
    if (axes := axes_before_reshape(reshape, op.dimensions)) is None:
        return Declined("the reshape mixes reduced axes with others")
    x, shape = reshape.operand, op.results[0].shape
    axes = axes if shape else range(x.rank)
    return ops.reshape(ops.remake(op, x, *op.init_values, dimensions=axes), shape)


@rule(mhlo.ReduceOp, only_for=Kind.FLOAT, fast_math=True, if_cheaper=True)
def take_extreme_before_scaling(op: mhlo.ReduceOp) -> Outcome:
    """max(x * c) = max(x) * c for c >= 0, and max(x + c) = max(x) + c, if c does not vary along the
    reduced axes and that is cheaper; likewise for min, - and /
    """
    inner, kind = op.inputs[0].owner, combiner_of(op)
    scales = isinstance(inner, mhlo.MulOp | mhlo.DivOp)
    if kind not in _EXTREMES or not is_neutral(kind, init := op.init_values[0]):
        return Declined("it is not a plain maximum or minimum")
    if not (scales or isinstance(inner, mhlo.AddOp | mhlo.SubtractOp)):
        return Declined("its input is not scaled or shifted")
    result = Term.of(op.results[0])
    whole = reduced_term(op, result, count(len(result.labels)))
    for x, c in [inner.operands, inner.operands[::-1]][: 1 + inner.COMMUTES]:
        term = whole._replace(value=c).source()
        if term.sizes.keys() <= result.sizes.keys() and (not scales or range_of(c).low >= 0):
            spread = term.laid_out(result.labels, result.shape)
            return ops.remake(inner, ops.remake(op, x, init), spread)
    return Declined("no operand is the same along the reduced axes, and keeps their order")


@rule(mhlo.ReduceOp)
def reduce_to_a_fixed_value(op: mhlo.ReduceOp) -> Outcome:
    """reduce(x) = broadcast(c), if its body always gives c and x is not empty"""
    given = list[Any](returned_by(op.body))
    is_inside = [op.is_ancestor(x.owner) for x in given]
    if any(inside and splat_of(x) is None for x, inside in zip(given, is_inside, strict=True)):
        return Declined("the body computes its result")
    if not size_of(op.inputs[0]) or not is_pure(op) or may_fail(op):
        return Declined("the body never runs, or has effects")
    shape = op.results[0].shape
    return [Term.of(x).source().laid_out(range(len(shape)), shape) for x in given]


def _arguments_read(body: Region, values: Iterable[SSAValue]) -> set[int]:
    needed = set(values)
    for op in reversed(body.block.ops):
        if not needed.isdisjoint(op.results):
            needed.update(captured_by(op))
    return {x.index for x in body.block.args if x in needed}


@rule(mhlo.ReductionOp, mhlo.SortOp)
def drop_unused_input(op: mhlo.ReductionOp | mhlo.SortOp) -> Outcome:
    """reduce(x, y)[0] = reduce(x), and likewise for reduce_window and sort, if the other result is
    unused and the body does not need y
    """
    kept = {x.index for x in op.results if x.first_use}
    total, body, sorts = len(op.results), op.regions[0], isinstance(op, mhlo.SortOp)
    if len(kept) == total or not kept or not is_pure(op) or may_fail(op):
        return Declined("every result is used, or the body has effects")
    owners = [i // 2 if sorts else i % total for i in range(2 * total)]

    def wanted(results: Sequence[Any]) -> Sequence[Tensor]:
        return results if sorts else [results[i] for i in sorted(kept)]

    while more := {owners[i] for i in _arguments_read(body, wanted(returned_by(body)))} - kept:
        kept |= more
    if len(kept) == total:
        return Declined("the body needs every input")
    arguments = [x for x in body.block.args if owners[x.index] in kept]

    def smaller_body(*new: Tensor) -> Sequence[Tensor]:
        given = dict(zip(arguments, new, strict=True))
        all_of_them = (given.get(x) or ops.constant(0, element_of(x)) for x in body.block.args)
        return wanted(ops.inline_region(body, *all_of_them))

    operands = [x for i, x in enumerate(op.operands) if i % total in kept]
    region = ops.region([x.type for x in arguments], smaller_body)
    results = iter(ops.make_all(type(op), *operands, regions=[region], **properties_of(op)))
    return [
        next(results) if x.index in kept else ops.full(x.shape, 0, x.element) for x in op.results
    ]


@rule(mhlo.SortOp)
def drop_sort_of_one(op: mhlo.SortOp) -> Outcome:
    """sort(x) = x, along an axis of size 1"""
    return op.inputs if op.inputs[0].shape[op.axis] == 1 else Declined("the axis is longer")
