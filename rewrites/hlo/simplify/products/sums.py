"""Reads dots, sums and products as one sum of products, and writes that in its cheapest order."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, count, islice
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import bf16
from xdsl.ir import Operation

from .....analysis.cost import START
from .....dialects import mhlo
from .....dialects.core.base import TensorOp
from .....dialects.core.elements import Kind, compute_type
from .....dialects.core.operators import open_builder
from .....dialects.core.tensors import NotKnown
from .....dialects.core.values import is_constant, splat_of
from ....framework import Tensor, inexact, ops
from .terms import VIEWS, Labels, Term, is_only_for, long, maker_beneath, reduced_term

_MOST_PRODUCTS = 4
_MOST_OPS = 32
_PRECISIONS = "DEFAULT", "HIGH", "HIGHEST"


def is_sum(op: object) -> bool:
    if not isinstance(op, mhlo.ReduceOp) or mhlo.combiner_of(op.body) is not mhlo.AddOp:
        return False
    return op.inputs[0].element == op.results[0].element


def is_plain_dot(op: object) -> bool:
    if not isinstance(op, mhlo.DotLike) or getattr(op, "algorithm", None) is not None:
        return False
    return op.lhs.element == op.rhs.element == op.result.element


def may_regroup(x: Tensor) -> bool:
    """In f16 and the narrower floats, a partial result of ordinary numbers may overflow."""
    has_range = compute_type(x.element) == x.element or x.element == bf16
    return x.kind in Kind.INTEGER or (has_range and open_builder().fast_math)


class _Plan(NamedTuple):
    cost: int
    labels: frozenset[int]
    is_constant: bool
    parts: "tuple[_Plan, _Plan] | Term"


class SumOfProducts:
    """The product of its factors, summed over every label that the result lacks."""

    def __init__(self, root: TensorOp, term: Term, summed: Mapping[int, int] = {}) -> None:
        """`summed` has the sizes of the labels that are summed over above the term."""
        self._root, self._result = root, Term.of(root.results[0])
        self._regroups = may_regroup(term.value)
        self._sizes = {**self._result.sizes, **summed}
        self._labels = count(max(self._sizes, default=0) + 1)
        self._factors: list[Term] = []
        self._precisions: list[str] = []
        self.products = 0
        self.read: list[Operation] = []
        self._read(term)

    @property
    def has_numbers(self) -> bool:
        return any(splat_of(x.value) is not None for x in self._factors)

    def _read(self, term: Term) -> None:
        op = term.value.owner
        if isinstance(op, Operation) and (parts := self._parts_of(op, term)):
            self.read.append(op)
            for part in parts:
                self._sizes |= part.sizes
                self._read(part)
        elif len(set(labels := long(term.labels))) < len(labels):
            raise NotKnown("it takes the diagonal of one operand")
        else:
            self._factors.append(term.source() if is_constant(term.value) else term)

    def _parts_of(self, op: Operation, term: Term) -> Sequence[Term]:
        if len(self.read) >= _MOST_OPS:
            return ()
        if isinstance(op, VIEWS):
            is_needed = isinstance(op, mhlo.SliceOp) and not self._opens_beneath(term.value)
            return () if is_needed or (lower := term.beneath()) is None else [lower]
        if not is_only_for(term.value, self._root) or not self._opens(op):
            return ()
        is_narrow = compute_type(term.value.element) != term.value.element
        if self.products or (is_narrow and not all(isinstance(x, VIEWS) for x in self.read)):
            self._allow("partial results would round differently")
        if isinstance(op, mhlo.ReduceOp):
            if np.signbit(np.real(splat_of(op.init_values[0]))):  # pyright: ignore[reportArgumentType, reportCallIssue]
                self._allow("a sum of negative zeros would change its sign")
            return [reduced_term(op, term, self._labels)]
        self.products += 1
        if isinstance(op, mhlo.DotLike):
            self._precisions += op.precision_config or ["DEFAULT"]
            return list(self._operands_of(op, term))
        return [term._replace(value=x) for x in op.operands]

    def _opens(self, op: object) -> bool:
        if self.products >= (_MOST_PRODUCTS if self._regroups else 1):
            return False
        if isinstance(op, mhlo.ReduceOp):
            return is_sum(op) and splat_of(op.init_values[0]) == 0
        return isinstance(op, mhlo.MulOp) or is_plain_dot(op)

    def _opens_beneath(self, x: Tensor) -> bool:
        maker = maker_beneath(x, self._root)
        return not isinstance(maker, mhlo.MulOp) and self._opens(maker)

    def _operands_of(self, op: mhlo.DotLike, term: Term) -> Iterator[Term]:
        left, right = op.axes
        summed = list(islice(self._labels, len(left.contracting)))
        for x, axes, skipped in (op.lhs, left, 0), (op.rhs, right, len(left.free)):
            places = {axis: i for i, axis in enumerate(axes.batch)}
            places |= {axis: i for i, axis in enumerate(axes.free, len(places) + skipped)}
            new = (label for _, label in sorted(zip(axes.contracting, summed, strict=True)))
            yield term.operand(x, map(places.get, range(x.rank)), new)

    def _allow(self, change: str) -> None:
        if self._result.value.kind in Kind.INEXACT:
            inexact(change)

    def _regroup(self) -> None:
        self._allow("terms would be added before they are multiplied")
        if not self._regroups:
            raise NotKnown("a partial result might overflow")

    def _size(self, labels: frozenset[int]) -> int:
        return math.prod(self._sizes[label] for label in labels)

    def plan(self) -> _Plan:
        """Its cost leaves out the ops that only move data."""
        factors, outer = self._needed_factors(), frozenset(self._result.sizes)

        @cache
        def best(group: frozenset[int]) -> _Plan:
            needed = outer.union(*(x.sizes for i, x in enumerate(factors) if i not in group))
            first, *rest = sorted(group)
            if not rest:
                return self._alone(factors[first], needed)
            splits = (frozenset(x) for n in range(len(rest)) for x in combinations(rest, n + 1))
            plans = (self._joined(best(group - x), best(x), needed) for x in splits)
            return min(plans, key=lambda plan: plan.cost)

        return best(frozenset(range(len(factors))))

    def _needed_factors(self) -> list[Term]:
        like = self._result.value
        if zeros := [x for x in self._factors if splat_of(x.value) == 0]:
            self._allow("zero times an infinity is NaN")
            return zeros[:1]
        factors = [x for x in self._factors if splat_of(x.value) != 1]
        if like.kind is Kind.COMPLEX and len(factors) < len(self._factors):
            self._allow("a product with one turns a complex infinity into NaN")
        if absent := frozenset(self._sizes).difference(
            *(x.sizes for x in (self._result, *factors))
        ):
            self._regroup()
            times = np.array(self._size(absent)).astype(like.dtype)
            factors.append(Term.of(ops.constant(times, like.element)))
        return factors or self._factors[:1]

    def _alone(self, term: Term, needed: frozenset[int]) -> _Plan:
        own, is_known = frozenset(term.sizes), is_constant(term.value)
        is_free = is_known or own <= needed
        cost = 0 if is_free else START + self._size(own) + self._size(own & needed)
        return _Plan(cost, own & needed, is_known, term)

    def _joined(self, a: _Plan, b: _Plan, needed: frozenset[int]) -> _Plan:
        both = a.labels | b.labels
        size, cost = self._size(kept := both & needed), a.cost + b.cost
        folds = a.is_constant and b.is_constant and (kept <= a.labels or kept <= b.labels)
        if not folds:
            cost += START + size + 2 * self._size(both)
            if self._is_elementwise(a, b, kept):
                spread = (x for x in (a, b) if x.labels != kept and (x.labels or not x.is_constant))
                cost += sum(START + size for _ in spread)
        return _Plan(cost, kept, folds, (a, b))

    def _is_elementwise(self, a: _Plan, b: _Plan, kept: frozenset[int]) -> bool:
        return self._regroups and kept == a.labels | b.labels and kept in (a.labels, b.labels)

    def written(self, plan: _Plan) -> Tensor:
        if isinstance(plan.parts, Term) and plan.labels == plan.parts.sizes.keys():
            self._allow("a sum of one negative zero is positive")
        return self._built(plan, is_whole=True).laid_out(self._result.labels, self._result.shape)

    def _built(self, plan: _Plan, is_whole: bool = False) -> Term:
        wanted = self._result.labels
        if not plan.labels <= set(wanted):
            wanted = (*long(wanted), *sorted(plan.labels.difference(wanted)))
        wanted = tuple(label for label in wanted if label is None or label in plan.labels)
        if isinstance(term := plan.parts, Term):
            if plan.labels == term.sizes.keys():
                return term
            if not is_whole:
                self._regroup()
            return term.reduced(mhlo.AddOp, ops.constant(0, term.value.element), wanted)
        a, b = map(self._built, term)
        if not self._is_elementwise(*term, plan.labels):
            return self._dot(a, b, wanted)
        self._allow("a sum of one negative zero is positive")
        full = [x for x in (a, b) if x.sizes.keys() == plan.labels]
        like = min(full, key=lambda x: _distance(x.labels, wanted))
        x, y = (x.laid_out(like.labels, like.shape) for x in (a, b))
        return Term.of(x * y, like.labels)

    def _dot(self, a: Term, b: Term, wanted: Labels) -> Term:
        x, y, dimensions, labels = min(
            (*_arrangements(a, b, wanted), *_arrangements(b, a, wanted)),
            key=lambda choice: _distance(choice[-1], wanted),
        )
        # An accelerator gives a dot fewer bits than a product, unless it is asked for all.
        precision = max(self._precisions or _PRECISIONS, key=_PRECISIONS.index)
        lhs = x.built()
        rhs = lhs if (x.value, x.ranges) == (y.value, y.ranges) else y.built()
        return Term.of(ops.dot_general(lhs, rhs, dimensions, precision=[precision] * 2), labels)


def _distance(labels: Labels, wanted: Labels) -> int:
    """Whether it takes nothing, a reshape, or a transpose."""
    return (labels != wanted) + (long(labels) != long(wanted))


def _arrangements(
    x: Term, y: Term, wanted: Labels
) -> Iterator[tuple[Term, Term, mhlo.DotDimensions, Labels]]:
    """The dots of x by y. Their axes of size 1 may be free, or be paired in either way."""
    shared = [label for label in x.sizes if label in y.sizes]
    batch = [label for label in wanted if label in shared]
    summed = [label for label in shared if label not in batch]
    units = [[axis for axis, at in enumerate(z.labels) if at is None] for z in (x, y)]
    for paired in range(min(map(len, units)) + 1):
        for batched in range(paired + 1):
            batches, sums, labels = [], [], [*[None] * batched, *batch]
            for z, own in zip((x, y), units, strict=True):
                batches.append((*own[:batched], *map(z.labels.index, batch)))
                sums.append((*map(z.labels.index, summed), *own[batched:paired]))
                labels += (at for i, at in enumerate(z.labels) if i not in batches[-1] + sums[-1])
            yield x, y, mhlo.DotDimensions(*batches, *sums), tuple(labels)
