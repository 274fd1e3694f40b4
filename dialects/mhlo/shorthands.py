"""Special cases of `broadcast_in_dim`, `gather` and `dot_general`, which TensorFlow emits."""

import re
import string
from dataclasses import replace

from xdsl.irdl import operand_def, result_def

from ..base import Types, define
from ..elements import Kind
from ..properties import INT, STRING, prop
from ..tensors import (
    Dim,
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
from .attributes import INTS
from .base import MhloOp
from .contractions import ProductOp
from .movement import RearrangeOp
from .syntax import Keywords


@define("mhlo.broadcast", syntax=Keywords(sizes="broadcast_sizes"), generic_in_mhlo=True)
class BroadcastOp(RearrangeOp):
    """Adds leading axes."""

    broadcast_sizes = prop(INTS)

    def infer(self) -> Types:
        sizes = self.broadcast_sizes
        require(min(sizes, default=0) >= 0, "has negative sizes {}", sizes)
        return with_dims(self.operand, sizes + dims_of(self.operand))


@define("mhlo.torch_index_select")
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
_EQUATION = re.compile(rf"{_TERM},{_TERM}(?:->{_TERM})?")
_QUOTED = replace(STRING, parse=lambda parser: parser.parse_str_literal(), spell='"{}"'.format)


@define("mhlo.einsum", syntax=Keywords(config="einsum_config"), generic_in_mhlo=True)
class EinsumOp(ProductOp):
    einsum_config = prop(_QUOTED)

    @property
    def labels(self) -> tuple[str, str, str]:
        """A letter for each axis of the operands and of the result: no ellipsis is left."""
        config = self.einsum_config
        if (match := _EQUATION.fullmatch(config.replace(" ", ""))) is None:
            reject('"{}" is not an equation on two operands', config)
        lhs, rhs, result = match.groups()
        if result is None:
            once = (x for x in string.ascii_letters if (lhs + rhs).count(x) == 1)
            result = "..." + "".join(sorted(once))
        counts: list[int] = []
        for term, value in (lhs, self.lhs), (rhs, self.rhs):
            counts.append(rank_of(value) - len(term.replace(".", "")))
            fits = counts[-1] >= 0 if "." in term else counts[-1] == 0
            require(fits, '"{}" does not label the axes of {}', term, value)
        unnamed = "".join(chr(ord("α") + i) for i in range(max(counts)))
        lhs, rhs, result = (
            term.replace("...", unnamed[len(unnamed) - count :])
            for term, count in zip((lhs, rhs, result), (*counts, len(unnamed)), strict=True)
        )
        fits = len(set(result)) == len(result) and set(result) <= set(lhs + rhs)
        require(fits, 'the result of "{}" must name axes of the operands, once each', config)
        return lhs, rhs, result

    def infer(self) -> Types:
        element, (lhs, rhs, result) = self.product_element(), self.labels
        sizes: dict[str, Dim] = {}
        for term, value in (lhs, self.lhs), (rhs, self.rhs):
            own: dict[str, Dim] = {}
            for label, size in zip(term, dims_of(value), strict=True):
                fits = dims_agree([own.setdefault(label, size)], [size])
                require(fits, "cannot take the diagonal '{}' of {}", label, value)
                (sizes[label],) = broadcast_dims([sizes.get(label, 1)], [size])
        return tensor_type([sizes[label] for label in result], element)
