"""TensorFlow's matrix products, and `tf.Einsum` with the meaning of its equation."""

import re
from collections.abc import Sequence
from typing import ClassVar, TypeAlias

from xdsl.ir import Attribute

from ..core.base import define, member
from ..core.elements import Kind
from ..core.operators import var_operand_def
from ..core.properties import BOOL, STRING, prop
from ..core.tensors import (
    Dim,
    Dims,
    broadcast_dims,
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    merge_dims,
    require,
)
from .base import ArrayOp, agreed
from .roles import DATA, operands


class _Product(ArrayOp):
    ACCEPTS: ClassVar = Kind.NUMBER
    MAY_MISSTATE_SHAPES: ClassVar[bool] = False

    def product_dims(self, a: Dims, b: Dims, swap_a: bool, swap_b: bool) -> Dims:
        rows, inner_a = reversed(a[-2:]) if swap_a else a[-2:]
        inner_b, columns = reversed(b[-2:]) if swap_b else b[-2:]
        lhs, rhs = self.operands
        complaint = "contracting sizes differ: {} in {}, but {} in {}"
        agreed([inner_a], [inner_b], complaint, inner_a, lhs, inner_b, rhs)
        return (*broadcast_dims(a[:-2], b[:-2]), rows, columns)


@define("tf.MatMul")
class MatMulOp(_Product):
    a, b = operands(DATA, DATA)
    transpose_a = prop(BOOL, False)
    transpose_b = prop(BOOL, False)
    grad_a = prop(BOOL, False)
    grad_b = prop(BOOL, False)

    def result_dims(self) -> Dims:
        a, b = dims_of(self.a, 2), dims_of(self.b, 2)
        return self.product_dims(a, b, self.transpose_a, self.transpose_b)


class BatchMatMulLike(_Product):
    """An adjoint is the conjugate transpose; batch axes broadcast."""

    x, y = operands(DATA, DATA)
    adj_x = prop(BOOL, False)
    adj_y = prop(BOOL, False)
    grad_x = prop(BOOL, False)
    grad_y = prop(BOOL, False)

    def result_dims(self) -> Dims | None:
        x, y = dims_if_ranked(self.x), dims_if_ranked(self.y)
        for dims, value in (x, self.x), (y, self.y):
            require(dims is None or len(dims) >= 2, "expects matrices, but got {}", value)
        return x and y and self.product_dims(x, y, self.adj_x, self.adj_y)


@define("tf.BatchMatMul")
class BatchMatMulOp(BatchMatMulLike):
    """Its batch axes do not broadcast."""

    def result_dims(self) -> Dims | None:
        x, y = (dims and dims[:-2] for dims in map(dims_if_ranked, self.operands))
        require(dims_agree(x, y), "expects equal batch sizes, but got {}", self.operands)
        return super().result_dims()


BatchMatMulV2Op = member(BatchMatMulLike, "tf.BatchMatMulV2")


@define("tf.BatchMatMulV3", may_give=Kind.NUMBER)
class BatchMatMulV3Op(BatchMatMulLike):
    """The operands are converted to the result's element type."""

    def data_element(self) -> Attribute:
        common_element(self.y, accepts=Kind.NUMBER)
        return common_element(self.x, accepts=Kind.NUMBER)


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
