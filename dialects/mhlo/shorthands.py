"""Special cases of `broadcast_in_dim`, `gather` and `dot_general`, which TensorFlow emits."""

import re
import string
from typing import ClassVar

from ..core.base import Types, define
from ..core.elements import Kind
from ..core.operators import operand_def, result_def
from ..core.properties import INT, QUOTED, prop
from ..core.tensors import (
    Dim,
    Typed,
    broadcast_dims,
    common_element,
    dims_agree,
    dims_of,
    rank_of,
    reject,
    require,
    require_axes,
    tensor_type,
    with_dims,
)
from ..text.syntax import Keywords
from .attributes import INTS
from .base import MhloOp
from .contractions import ProductOp
from .movement import RearrangeOp


@define("mhlo.broadcast", syntax=Keywords(sizes="broadcast_sizes"), generic_in_mhlo=True)
class BroadcastOp(RearrangeOp):
    """Adds leading axes."""

    broadcast_sizes = prop(INTS)

    def infer(self) -> Types:
        sizes = self.broadcast_sizes
        require(min(sizes, default=0) >= 0, "has negative sizes {}", sizes)
        return with_dims(self.operand, sizes + dims_of(self.operand))


@define("mhlo.torch_index_select", may_misstate_shapes=True)
class TorchIndexSelectOp(MhloOp):
    """`take(operand, index, dim)`, for each position in the first `batch_dims` axes of both."""

    operand = operand_def()
    index = operand_def()
    result = result_def()
    dim = prop(INT)
    batch_dims = prop(INT)

    @property
    def axis(self) -> int:
        return self.dim + rank_of(self.operand) * (self.dim < 0)

    @property
    def batch_rank(self) -> int:
        return self.batch_dims + rank_of(self.index) * (self.batch_dims < 0)

    def infer(self) -> Types:
        common_element(self.index, accepts=Kind.INTEGER)
        dims, index = dims_of(self.operand), dims_of(self.index)
        axis, batch = self.axis, self.batch_rank
        require_axes([axis], len(dims), "dim")
        fits = 0 <= batch <= min(axis, len(index)) and dims_agree(dims[:batch], index[:batch])
        template = "{} and {} do not share {} batch axes before axis {}"
        require(fits, template, self.operand, self.index, self.batch_dims, axis)
        return with_dims(self.operand, dims[:axis] + index[batch:] + dims[axis + 1 :])


_TERM = r"([a-zA-Z]*(?:\.\.\.[a-zA-Z]*)?)"


def _einsum_labels(config: str, *operands: Typed) -> tuple[str, ...]:
    """A letter for each axis of the operands and of the result: no ellipsis is left."""
    pattern = rf"{','.join([_TERM] * len(operands))}(?:->{_TERM})?"
    if (match := re.fullmatch(pattern, config.replace(" ", ""))) is None:
        count = "two operands" if len(operands) == 2 else "one operand"
        reject('"{}" is not an equation on {}', config, count)
    *terms, result = match.groups()
    if result is None:
        once = (x for x in string.ascii_letters if "".join(terms).count(x) == 1)
        result = "..." + "".join(sorted(once))
    counts: list[int] = []
    for term, value in zip(terms, operands, strict=True):
        counts.append(rank_of(value) - len(term.replace(".", "")))
        fits = counts[-1] >= 0 if "." in term else counts[-1] == 0
        require(fits, '"{}" does not label the axes of {}', term, value)
    unnamed = "".join(chr(ord("α") + i) for i in range(max(counts)))
    *terms, result = (
        term.replace("...", unnamed[len(unnamed) - count :])
        for term, count in zip((*terms, result), (*counts, len(unnamed)), strict=True)
    )
    fits = len(set(result)) == len(result) and set(result) <= set("".join(terms))
    require(fits, 'the result of "{}" must name axes of the operands, once each', config)
    return *terms, result


def _einsum_dims(config: str, *operands: Typed) -> list[Dim]:
    *terms, result = _einsum_labels(config, *operands)
    sizes: dict[str, Dim] = {}
    for term, value in zip(terms, operands, strict=True):
        own: dict[str, Dim] = {}
        for label, size in zip(term, dims_of(value), strict=True):
            fits = dims_agree([own.setdefault(label, size)], [size])
            require(fits, "cannot take the diagonal '{}' of {}", label, value)
            (sizes[label],) = broadcast_dims([sizes.get(label, 1)], [size])
    return [sizes[label] for label in result]


@define("mhlo.einsum", syntax=Keywords(config="einsum_config"), generic_in_mhlo=True)
class EinsumOp(ProductOp):
    MAY_MISSTATE_SHAPES: ClassVar[bool] = True

    einsum_config = prop(QUOTED)

    @property
    def labels(self) -> tuple[str, ...]:
        return _einsum_labels(self.einsum_config, self.lhs, self.rhs)

    def infer(self) -> Types:
        element = self.product_element()
        return tensor_type(_einsum_dims(self.einsum_config, self.lhs, self.rhs), element)


@define("mhlo.unary_einsum", syntax=Keywords(config="einsum_config"), generic_in_mhlo=True)
class UnaryEinsumOp(MhloOp):
    """Only StableHLO still has it."""

    operand = operand_def()
    result = result_def()
    einsum_config = prop(QUOTED)

    @property
    def labels(self) -> tuple[str, ...]:
        return _einsum_labels(self.einsum_config, self.operand)

    def infer(self) -> Types:
        common_element(self.operand, accepts=Kind.ANY)
        return with_dims(self.operand, _einsum_dims(self.einsum_config, self.operand))
