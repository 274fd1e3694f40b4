"""The product of a mixture of experts, in which groups of rows each have their own weights."""

import string
from dataclasses import dataclass
from typing import ClassVar

from .. import mhlo
from ..core.base import Types, define
from ..core.elements import Kind
from ..core.operators import operand_def, result_def
from ..core.properties import list_of, optional, prop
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
from ..mhlo.attributes import enum, struct
from .base import ChloOp


@dataclass(frozen=True)
class RaggedDimensions(mhlo.DotDimensions):
    lhs_ragged_dimensions: tuple[int, ...] = ()
    rhs_group_dimensions: tuple[int, ...] = ()


RAGGED_DIMENSIONS = struct("ragged_dot", RaggedDimensions, dialect="chlo")
PRECISION = enum("precision", "DEFAULT", "HIGH", "HIGHEST", dialect="chlo")

_LHS_LABELS, _RHS_LABELS = string.ascii_lowercase[:-1], string.ascii_uppercase


@define("chlo.ragged_dot")
class RaggedDotOp(ChloOp):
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
    ragged_dot_dimension_numbers = prop(RAGGED_DIMENSIONS)
    precision_config = optional(list_of(PRECISION))

    @property
    def ragged_axis(self) -> int:
        return self.ragged_dot_dimension_numbers.lhs_ragged_dimensions[0]

    @property
    def ragged_label(self) -> str:
        return _LHS_LABELS[self.ragged_axis]

    @property
    def size_labels(self) -> str:
        """Those of the axes of `group_sizes`. Empty if the groups make no difference."""
        d, ragged = self.ragged_dot_dimension_numbers, self.ragged_axis
        batch, summed = d.lhs_batching_dimensions, d.lhs_contracting_dimensions
        if ragged in batch:
            return ""
        peers = summed if ragged in summed else other_axes(rank_of(self.lhs), batch + summed)
        outer = batch + peers[: peers.index(ragged)] if rank_of(self.group_sizes) > 1 else ()
        return "".join(_LHS_LABELS[axis] for axis in outer) + self.GROUP

    @property
    def labels(self) -> tuple[str, str, str]:
        """For the axes of `lhs`, `rhs` and the result, as in an einsum."""
        d = self.ragged_dot_dimension_numbers
        left, right = _LHS_LABELS[: rank_of(self.lhs)], list(_RHS_LABELS[: rank_of(self.rhs)])
        own = d.lhs_batching_dimensions + d.lhs_contracting_dimensions
        paired = d.rhs_batching_dimensions + d.rhs_contracting_dimensions + d.rhs_group_dimensions
        for axis, label in zip(paired, [*(left[i] for i in own), self.GROUP], strict=False):
            right[axis] = label
        result = [self.GROUP] * (self.ragged_axis in d.lhs_contracting_dimensions)
        result += (left[i] for i in d.lhs_batching_dimensions + other_axes(len(left), own))
        result += (right[i] for i in other_axes(len(right), paired))
        return left, "".join(right), "".join(result)

    def _require_axes(self) -> None:
        d, ranks = self.ragged_dot_dimension_numbers, (rank_of(self.lhs), rank_of(self.rhs))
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
        if labels := self.size_labels:
            labelled.append((labels, dims_of(self.group_sizes, len(labels))))
        sizes: dict[str, Dim] = {}
        for term, dims in labelled:
            for label, size in zip(term, dims, strict=True):
                fits = dims_agree([sizes.get(label)], [size])
                require(fits, "has sizes that do not match: {}", self.operands)
                sizes[label] = sizes.get(label) if size is None else size
        return tensor_type(map(sizes.get, result), self.declared_element(element_of(self.lhs)))
