"""The product of a mixture of experts, in which groups of rows each have their own weights."""

import string
from dataclasses import dataclass, field, replace
from typing import ClassVar

from xdsl.parser import Parser

from ..core.base import TensorOp, Types, define
from ..core.elements import Kind
from ..core.operators import operand_def, result_def
from ..core.properties import optional, prop
from ..core.tensors import (
    Dim,
    common_element,
    dims_agree,
    dims_of,
    element_of,
    other_axes,
    rank_of,
    require,
    require_axes,
    tensor_type,
)
from .attributes import struct
from .base import MhloOp
from .contractions import DOT_DIMENSIONS, PRECISIONS, DotDimensions

_LHS_LABELS, _RHS_LABELS = string.ascii_lowercase[:-1], string.ascii_uppercase


@dataclass(frozen=True)
class RaggedDimensions(DotDimensions):
    lhs_ragged_dimensions: tuple[int, ...] = ()
    rhs_group_dimensions: tuple[int, ...] = ()


class RaggedDotLike(TensorOp):
    """A product in which one axis of `lhs` is cut into groups.

    Along a free axis each group has a slice of `rhs` to itself, and along a contracting axis a
    slice of the result. Along a batch axis the groups make no difference.
    """

    GROUP: ClassVar[str] = "z"
    """The label of the axis that counts the groups."""

    lhs = operand_def()
    rhs = operand_def()
    group_sizes = operand_def()
    result = result_def()
    precision_config = optional(PRECISIONS)

    @property
    def dimensions(self) -> RaggedDimensions:
        raise NotImplementedError

    @property
    def ragged_axis(self) -> int:
        return self.dimensions.lhs_ragged_dimensions[0]

    @property
    def ragged_label(self) -> str:
        return _LHS_LABELS[self.ragged_axis]

    @property
    def size_labels(self) -> str:
        """Those of the axes of `group_sizes`. Empty if the groups make no difference."""
        d, ragged = self.dimensions, self.ragged_axis
        batch, summed = d.lhs_batching_dimensions, d.lhs_contracting_dimensions
        if ragged in batch:
            return ""
        peers = summed if ragged in summed else other_axes(rank_of(self.lhs), batch + summed)
        outer = batch + peers[: peers.index(ragged)] if rank_of(self.group_sizes) > 1 else ()
        return "".join(_LHS_LABELS[axis] for axis in outer) + self.GROUP

    @property
    def labels(self) -> tuple[str, str, str]:
        """For the axes of `lhs`, `rhs` and the result, as in an einsum."""
        d = self.dimensions
        left, right = _LHS_LABELS[: rank_of(self.lhs)], list(_RHS_LABELS[: rank_of(self.rhs)])
        own = d.lhs_batching_dimensions + d.lhs_contracting_dimensions
        paired = d.rhs_batching_dimensions + d.rhs_contracting_dimensions + d.rhs_group_dimensions
        for axis, label in zip(paired, [*(left[i] for i in own), self.GROUP], strict=False):
            right[axis] = label
        result = [self.GROUP] * (self.ragged_axis in d.lhs_contracting_dimensions)
        result += (left[i] for i in d.lhs_batching_dimensions + other_axes(len(left), own))
        result += (right[i] for i in other_axes(len(right), paired))
        return left, "".join(right), "".join(result)

    def _batched_size_labels(self) -> str:
        batch = self.dimensions.lhs_batching_dimensions
        outer = batch[: batch.index(self.ragged_axis)] if rank_of(self.group_sizes) > 1 else ()
        return "".join(_LHS_LABELS[axis] for axis in outer) + self.GROUP

    def _require_axes(self) -> None:
        d, ranks = self.dimensions, (rank_of(self.lhs), rank_of(self.rhs))
        require(max(ranks) <= len(_LHS_LABELS), "takes at most {} axes", len(_LHS_LABELS))
        left = d.lhs_batching_dimensions, d.lhs_contracting_dimensions
        right = d.rhs_batching_dimensions, d.rhs_contracting_dimensions
        require([*map(len, left)] == [*map(len, right)], "cannot pair axes {} with {}", left, right)
        require_axes(sum(left, ()), ranks[0], "lhs dimensions")
        require_axes(sum(right, ()) + d.rhs_group_dimensions, ranks[1], "rhs dimensions")
        ragged, grouped = d.lhs_ragged_dimensions, d.rhs_group_dimensions
        require(len(ragged) == 1, "expects one ragged dimension, but got {}", ragged)
        require_axes(ragged, ranks[0], "lhs_ragged_dimensions")
        count = int(self.ragged_axis not in sum(left, ()))
        require(len(grouped) == count, "expects {} group dimensions, but got {}", count, grouped)

    def infer(self) -> Types:
        for value in self.lhs, self.rhs, *self.results:
            common_element(value, accepts=Kind.ANY)
        common_element(self.group_sizes, accepts=Kind.INTEGER)
        self._require_axes()
        left, right, result = self.labels
        labelled = [(left, dims_of(self.lhs)), (right, dims_of(self.rhs))]
        labels = self.size_labels or self._batched_size_labels()
        labelled.append((labels, dims_of(self.group_sizes, len(labels))))
        sizes: dict[str, Dim] = {}
        for term, dims in labelled:
            for label, size in zip(term, dims, strict=True):
                fits = dims_agree([sizes.get(label)], [size])
                require(fits, "has sizes that do not match: {}", self.operands)
                sizes[label] = sizes.get(label) if size is None else size
        return tensor_type(map(sizes.get, result), self.declared_element(element_of(self.lhs)))


def _parse_inner(parser: Parser) -> DotDimensions:
    """`#mhlo.dot<...>`, whose name may be left out."""
    if parser.lexer.input.at(start := parser.pos) == "<":
        return DOT_DIMENSIONS.definition.parse_parameter(parser)
    if (dimensions := DOT_DIMENSIONS.decode(parser.parse_attribute())) is None:
        parser.raise_error(f"expected {DOT_DIMENSIONS.description}", start)
    return dimensions


_INNER = replace(DOT_DIMENSIONS, parse=_parse_inner, spell=lambda x: str(DOT_DIMENSIONS.encode(x)))


@dataclass(frozen=True)
class NestedRaggedDimensions:
    dot_dimension_numbers: DotDimensions = field(metadata={"codec": _INNER})
    lhs_ragged_dimensions: tuple[int, ...] = ()
    rhs_group_dimensions: tuple[int, ...] = ()


RAGGED_DIMENSIONS = struct("ragged_dot", NestedRaggedDimensions)


@define("mhlo.ragged_dot", mhlo_only=True)
class RaggedDotOp(MhloOp, RaggedDotLike):
    ragged_dot_dimension_numbers = prop(RAGGED_DIMENSIONS)

    @property
    def dimensions(self) -> RaggedDimensions:
        dot, ragged, grouped = vars(self.ragged_dot_dimension_numbers).values()
        return RaggedDimensions(*vars(dot).values(), ragged, grouped)  # pyright: ignore[reportCallIssue]
