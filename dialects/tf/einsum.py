"""`tf.Einsum`, and the meaning of its equation."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from xdsl.irdl import var_operand_def

from ..core.base import define
from ..core.elements import Kind
from ..core.properties import STRING, prop
from ..core.tensors import Dim, Dims, broadcast_dims, dims_agree, dims_of, merge_dims, require
from .base import ArrayOp

Label: TypeAlias = str | int
"""A letter, or for an axis of the ellipsis its negative position there."""
Labels: TypeAlias = list[Label]

_TERM = r"[^.,>-]*(?:\.\.\.[^.,>-]*)?"
_EQUATION = re.compile(rf"{_TERM}(?:,{_TERM})?->{_TERM}")


def _letter_count(term: str) -> int:
    return len(term.replace("...", ""))


def _labels(term: str, ellipsis_rank: int) -> Labels:
    before, _, after = term.partition("...")
    return [*before, *range(-ellipsis_rank, 0), *after]


@define("tf.Einsum", accepts=Kind.NUMBER)
class EinsumOp(ArrayOp):
    inputs = var_operand_def()
    equation = prop(STRING)

    def terms(self) -> list[str]:
        """Those of the operands, and then that of the result."""
        equation = self.equation.replace(" ", "")
        require(_EQUATION.fullmatch(equation), "equation '{}' is malformed", self.equation)
        *inputs, output = re.split(",|->", equation)
        count = len(self.inputs)
        require(len(inputs) == count, "equation '{}' is not for {} operands", equation, count)
        unbound = sorted(set(output) - set("".join(inputs)) - {"."})
        require(not unbound, "equation '{}' has {} in its result alone", equation, unbound)
        return [*inputs, output]

    def labels(self, ranks: Sequence[int]) -> tuple[list[Labels], Labels]:
        """A label for each axis of the operands, and of the result."""
        *inputs, output = self.terms()
        extra = [rank - _letter_count(term) for term, rank in zip(inputs, ranks, strict=True)]
        for term, rank, count in zip(inputs, ranks, extra, strict=True):
            fits = count == 0 or (count > 0 and "..." in term)
            require(fits, "subscripts '{}' do not fit an operand of rank {}", term, rank)
        is_kept = "..." in output or not any(extra)
        require(is_kept, "equation '{}' needs an ellipsis in its result", self.equation)
        return list(map(_labels, inputs, extra)), _labels(output, max(extra))

    def label_sizes(self, shapes: Sequence[Dims]) -> dict[Label, Dim]:
        """Only the axes of an ellipsis broadcast."""
        sizes: dict[Label, Dim] = {}
        for labels, dims in zip(self.labels([len(s) for s in shapes])[0], shapes, strict=True):
            for label, size in zip(labels, dims, strict=True):
                old = sizes.get(label, size)
                fits = isinstance(label, int) or dims_agree([old], [size])
                require(fits, "label '{}' has sizes {} and {}", label, old, size)
                combine = broadcast_dims if isinstance(label, int) else merge_dims
                (sizes[label],) = combine([old], [size])
        return sizes

    def result_dims(self) -> list[Dim]:
        shapes = [
            dims_of(x, None if "..." in term else len(term))
            for x, term in zip(self.inputs, self.terms(), strict=False)
        ]
        sizes = self.label_sizes(shapes)
        return [sizes[label] for label in self.labels([len(s) for s in shapes])[1]]
