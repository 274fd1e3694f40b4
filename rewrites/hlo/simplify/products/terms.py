"""Values whose axes have labels, as in an einsum. Labels survive every op that only moves data."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from xdsl.ir import Operation

from .....dialects import mhlo
from .....dialects.core.base import TensorOp
from .....dialects.core.permutation import Permutation
from .....dialects.core.tensors import NotKnown, Shape, long_axes, other_axes
from .....dialects.core.values import splat_of
from ....framework import Tensor, ops

Labels: TypeAlias = tuple[int | None, ...]
"""An axis of size 1 has none."""

VIEWS = mhlo.TransposeOp, mhlo.BroadcastInDimOp, mhlo.ReshapeOp, mhlo.SliceOp


def long(labels: Iterable[int | None]) -> list[int]:
    return [label for label in labels if label is not None]


class Term(NamedTuple):
    """`value[ranges]`. It repeats along any label that it lacks."""

    value: Tensor
    labels: Labels
    ranges: tuple[range, ...]

    @staticmethod
    def of(x: Tensor, labels: Iterable[int | None] | None = None) -> "Term":
        """By default the axes are labelled with their numbers."""
        if 0 in (shape := x.shape):
            raise NotKnown("a value is empty")
        pairs = zip(range(len(shape)) if labels is None else labels, shape, strict=True)
        return Term(x, tuple(None if n == 1 else at for at, n in pairs), tuple(map(range, shape)))

    @property
    def shape(self) -> Shape:
        return tuple(map(len, self.ranges))

    @property
    def sizes(self) -> dict[int, int]:
        return {at: n for at, n in zip(self.labels, self.shape, strict=True) if at is not None}

    def operand(self, x: Tensor, axes: Iterable[int | None], new: Iterable[int] = ()) -> "Term":
        """`axes` says which of this term's axes each of `x` is. Others take the `new` labels."""
        whole, fresh = Term.of(x), iter(new)
        labels, ranges = list(whole.labels), list(whole.ranges)
        for own, axis in enumerate(axes):
            label = next(fresh, None) if axis is None else self.labels[axis]
            if labels[own] is not None:
                labels[own], ranges[own] = label, ranges[own] if axis is None else self.ranges[axis]
        return Term(x, tuple(labels), tuple(ranges))

    def beneath(self) -> "Term | None":
        """The same elements, as a term of the operand of the op that only moved them."""
        if not isinstance(op := self.value.owner, VIEWS) or op.attributes:
            return None
        x = op.operand
        if isinstance(op, mhlo.TransposeOp):
            return self.operand(x, op.perm.inverse)
        if isinstance(op, mhlo.BroadcastInDimOp):
            return self.operand(x, op.broadcast_dimensions)
        if isinstance(op, mhlo.SliceOp):
            pairs = zip(op.ranges, self.ranges, strict=True)
            return Term(x, self.labels, tuple(a[b.start : b.stop : b.step] for a, b in pairs))
        old, new = long_axes(x.shape), long_axes(self.value.shape)
        if [x.shape[axis] for axis in old] == [self.value.shape[axis] for axis in new]:
            return self.operand(x, map(dict(zip(old, new, strict=True)).get, range(x.rank)))
        return self._diagonal(x, *old, *new) if (len(old), len(new)) == (2, 1) else None

    def _diagonal(self, x: Tensor, rows: int, columns: int, axis: int) -> "Term | None":
        """A strided slice of a flattened matrix may go down a diagonal."""
        taken, width = self.ranges[axis], x.shape[columns]
        starts, steps = divmod(taken.start, width), divmod(taken.step, width)
        if 0 in steps or starts[1] + steps[1] * (len(taken) - 1) >= width:
            return None
        labels, ranges = list[int | None]([None] * x.rank), [range(1)] * x.rank
        for at, start, step in zip((rows, columns), starts, steps, strict=True):
            labels[at], ranges[at] = (
                self.labels[axis],
                range(start, x.shape[at], step)[: len(taken)],
            )
        return Term(x, tuple(labels), tuple(ranges))

    def layers(self) -> Iterator["Term"]:
        """This term, and each beneath it."""
        term = self
        while term is not None:
            yield term
            term = term.beneath()

    def source(self) -> "Term":
        """The lowest layer above any slice. A splat is a scalar."""
        term = self
        while not isinstance(term.value.owner, mhlo.SliceOp) and (lower := term.beneath()):
            if len(set(labels := long(lower.labels))) < len(labels):
                break
            term = lower
        number = splat_of(term.value)
        return term if number is None else Term.of(ops.constant(number, term.value.element))

    def built(self) -> Tensor:
        if self.shape == self.value.shape:
            return self.value
        return ops.slice(self.value, [range(r[0], r[-1] + 1, r.step) for r in self.ranges])

    def laid_out(self, labels: Sequence[int | None], shape: Sequence[int]) -> Tensor:
        """Reshaped, transposed or broadcast, so that its axes have these labels and sizes."""
        x, own = self.built(), self.labels
        if (number := splat_of(x)) is not None:
            return ops.constant(number, x.element, shape)
        if long(own) == long(labels):
            return ops.reshape(x, shape)
        if len(own) > len(labels):
            x, own = ops.reshape(x, list(self.sizes.values())), long(own)
        spare = (axis for axis, label in enumerate(labels) if label not in long(own))
        axes = Permutation(next(spare) if at is None else labels.index(at) for at in own)
        if sorted(x.shape) == sorted(shape):
            return ops.transpose(x, axes.inverse)
        return ops.broadcast(x, shape, axes)

    def reduced(self, kind: type[TensorOp], init: Tensor, kept: Sequence[int | None]) -> "Term":
        """Over the labels that are not `kept`. Axes of size 1 stay where `kept` has them."""
        axes, place = list[int](), 0
        for axis, label in enumerate(self.labels):
            if label in (kept[place : place + 1] if label is None else kept):
                place = kept.index(label, place if label is None else 0) + 1
            else:
                axes.append(axis)
        left = [self.labels[axis] for axis in other_axes(len(self.labels), axes)]
        return Term.of(ops.reduce(kind, self.built(), init, axes), left)


def is_only_for(x: Tensor, root: Operation) -> bool:
    """Whether its op may be redone at the root: nothing else needs it, and no loop is entered."""
    op = x.owner
    if not isinstance(op, Operation) or op.attributes or len(op.results) != 1:
        return False
    user = x.first_use and x.first_use.operation
    return op is root or (op.parent is root.parent and all(u.operation is user for u in x.uses))


def maker_beneath(x: Tensor, root: Operation) -> object:
    """The first op above the value that does more than move data, if all serve only the root."""
    while is_only_for(x, root):
        if not isinstance(x.owner, VIEWS):
            return x.owner
        x = x.owner.operand
    return None


def reduced_term(op: mhlo.ReduceOp, result: Term, new: Iterable[int]) -> Term:
    """Its input, whose reduced axes take `new` labels."""
    x = op.inputs[0]
    places = {axis: i for i, axis in enumerate(other_axes(x.rank, op.dimensions))}
    return result.operand(x, map(places.get, range(x.rank)), new)
