"""The steps of an einsum, on values whose axes have labels. Both dialects' einsums take them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from xdsl.ir import Attribute

from ....dialects import mhlo
from ....dialects.core.elements import Kind, compute_type, kind_of
from ....dialects.core.tensors import Dim, dims_of, other_axes
from ...framework import Tensor, ops

Label: TypeAlias = str | int
Labels: TypeAlias = Sequence[Label]


class Term(NamedTuple):
    value: Tensor
    labels: list[Label]

    @property
    def repeats(self) -> list[int]:
        """The axes whose label an earlier axis has."""
        return [axis for axis, first in enumerate(self.axes(self.labels)) if first < axis]

    def axes(self, labels: Labels) -> tuple[int, ...]:
        return tuple(map(self.labels.index, labels))

    def labels_without(self, axes: Collection[int]) -> list[Label]:
        return [self.labels[axis] for axis in other_axes(len(self.labels), axes)]

    def labels_not_in(self, other: "Term") -> list[Label]:
        return [label for label in self.labels if label not in other.labels]


def diagonal_only(term: Term, zero: complex = 0) -> Tensor:
    """Zero wherever axes of one label are at different positions."""
    x, firsts = term.value, term.axes(term.labels)
    for axis in term.repeats:
        x = ops.select(ops.equal(ops.iota(x.shape, firsts[axis]), ops.iota(x.shape, axis)), x, zero)
    return x


def without_broadcasts(term: Term, sizes: Mapping[Any, Dim]) -> Term:
    """An axis of size 1 is as good as absent, if its label has another size elsewhere."""
    dims = dims_of(term.value)
    units = [i for i, label in enumerate(term.labels) if dims[i] == 1 and sizes[label] != 1]
    if not units:
        return term
    kept = [size for axis, size in enumerate(ops.sizes(term.value)) if axis not in units]
    return Term(ops.reshape(term.value, kept), term.labels_without(units))


def summed(term: Term, needed: Collection[Label], element: Attribute) -> Term:
    """One axis for each label that is needed. Any sum is in the compute type of `element`."""
    unneeded = [axis for axis, label in enumerate(term.labels) if label not in needed]
    if not (axes := sorted({*term.repeats, *unneeded})):
        return term
    negative_zero = complex(-0.0, -0.0) if kind_of(element) is Kind.COMPLEX else -0.0
    zero = 0 if unneeded else negative_zero  # So that a diagonal alone keeps the sign of a zero.
    wide = Term(ops.convert(term.value, compute_type(element)), term.labels)
    total = ops.reduce(mhlo.AddOp, diagonal_only(wide, zero), zero, axes)
    return Term(total, term.labels_without(axes))


def product(x: Term, y: Term, output: Labels, **settings: Any) -> Term:
    """Sums over the labels that both have and the output lacks. `dot_general` takes the rest."""
    shared = [label for label in x.labels if label in y.labels]
    batch = [label for label in output if label in shared]
    inner = [label for label in shared if label not in batch]
    dimensions = mhlo.DotDimensions(x.axes(batch), y.axes(batch), x.axes(inner), y.axes(inner))
    lhs, rhs = x.value, y.value
    if lhs.element != rhs.element:
        lhs, rhs = ops.widened(lhs), ops.widened(rhs)
    total = ops.dot_general(lhs, rhs, dimensions, **settings)
    return Term(total, batch + x.labels_not_in(y) + y.labels_not_in(x))
