"""Ops that read or write at positions which are data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from xdsl.ir import SSAValue
from xdsl.irdl import SameVariadicOperandSize, region_def

from ..core.base import Types, define
from ..core.elements import Kind
from ..core.operators import operand_def, result_def, var_operand_def, var_result_def
from ..core.permutation import Permutation
from ..core.properties import BOOL, prop
from ..core.tensors import (
    Dim,
    Dims,
    NotKnown,
    common_dims,
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    other_axes,
    require,
    require_axes,
    tensor_type,
    with_dims,
)
from ..text.syntax import ATTRIBUTES, FUNCTIONAL, OPERANDS, Form, Keywords, Pairs, Tolerated
from .attributes import INTS, struct
from .base import MhloOp
from .reductions import accumulator_elements
from .sizes import dims_given_by


@dataclass(frozen=True)
class GatherDimensions:
    offset_dims: tuple[int, ...] = ()
    collapsed_slice_dims: tuple[int, ...] = ()
    operand_batching_dims: tuple[int, ...] = ()
    start_indices_batching_dims: tuple[int, ...] = ()
    start_index_map: tuple[int, ...] = ()
    index_vector_dim: int = 0


@dataclass(frozen=True)
class ScatterDimensions:
    update_window_dims: tuple[int, ...] = ()
    inserted_window_dims: tuple[int, ...] = ()
    input_batching_dims: tuple[int, ...] = ()
    scatter_indices_batching_dims: tuple[int, ...] = ()
    scatter_dims_to_operand_dims: tuple[int, ...] = ()
    index_vector_dim: int = 0


GATHER_DIMENSIONS = struct("gather", GatherDimensions)
SCATTER_DIMENSIONS = struct("scatter", ScatterDimensions)


class SliceAxes(NamedTuple):
    """The dimension numbers of a gather or a scatter, which are the same under other names.

    The *slices* are a gather's result or a scatter's updates. Their axes either run along a
    *window* of the operand, or over the *grid*: the axes of the indices but for the index vector.
    """

    window: tuple[int, ...]
    """The window axes of the slices."""
    collapsed: tuple[int, ...]
    operand_batch: tuple[int, ...]
    indices_batch: tuple[int, ...]
    indexed: tuple[int, ...]
    """The operand axis that each component of an index vector moves along."""
    vector: int

    @staticmethod
    def of(numbers: GatherDimensions | ScatterDimensions) -> "SliceAxes":
        return SliceAxes(*vars(numbers).values())

    @property
    def operand_rank(self) -> int:
        return len(self.window) + len(self.collapsed) + len(self.operand_batch)

    @property
    def operand_window(self) -> tuple[int, ...]:
        """The operand axis that each window axis runs along."""
        return other_axes(self.operand_rank, self.collapsed + self.operand_batch)

    @property
    def grid_batch(self) -> tuple[int, ...]:
        """The grid axis that is paired with each of `operand_batch`."""
        return tuple(axis - (axis > self.vector) for axis in self.indices_batch)

    def slice_sizes(self, sizes: Sequence[Any]) -> list[Any]:
        """The size of one slice on each axis of the operand, given the sizes of the slices."""
        window = dict(zip(self.operand_window, self.window, strict=True))
        return [sizes[window[axis]] if axis in window else 1 for axis in range(self.operand_rank)]

    def grid_first(self, rank: int) -> Permutation:
        """The transpose that takes slices of this rank to `[grid..., window...]`."""
        return Permutation(other_axes(rank, self.window) + self.window)


def _checked_grid(
    numbers: GatherDimensions | ScatterDimensions, operand: Dims | None, indices: SSAValue
) -> Dims:
    """Check dimension numbers against the operand and the indices, and give the grid's shape."""
    axes = SliceAxes.of(numbers)
    names: Any = SliceAxes._make(vars(numbers))  # What this op calls each field.
    common_element(indices, accepts=Kind.INTEGER)
    rank, dims = axes.operand_rank, dims_of(indices)
    operand = (None,) * rank if operand is None else operand
    template = "its dimension numbers describe an operand of rank {}, but its shape is {}"
    require(len(operand) == rank, template, rank, operand)
    require_axes([axes.vector], len(dims) + 1, "index_vector_dim")
    grid = dims[: axes.vector] + dims[axes.vector + 1 :]
    template = "{} {} must have an entry for each component of the index vectors in {}"
    fits = dims_agree([(*dims, 1)[axes.vector]], [len(axes.indexed)])
    require(fits, template, names.indexed, axes.indexed, indices)
    require_axes(axes.window, len(grid) + len(axes.window), names.window)
    for name, listed in (names.collapsed, axes.collapsed), (names.indexed, axes.indexed):
        require_axes(listed + axes.operand_batch, rank, f"{name} and {names.operand_batch}")
    what = f"{names.indices_batch} and index_vector_dim"
    require_axes(axes.indices_batch, len(dims), names.indices_batch)
    require_axes((*axes.indices_batch, axes.vector), len(dims) + 1, what)
    for name, listed in zip(names[:3], axes[:3], strict=True):
        require(list(listed) == sorted(listed), "{} {} must be sorted", name, listed)
    ours = [operand[axis] for axis in axes.operand_batch]
    theirs = [dims[axis] for axis in axes.indices_batch]
    template = "batching sizes differ: {} in the operand, but {} in the indices"
    require(dims_agree(ours, theirs), template, ours, theirs)
    return grid


def require_slice_fits(sizes: Sequence[Dim], dims: Sequence[Dim]) -> None:
    fits = len(sizes) == len(dims) and all(
        size is None or (size >= 0 and (dim is None or size <= dim))
        for size, dim in zip(sizes, dims, strict=True)
    )
    require(fits, "a slice of shape {} does not fit in shape {}", sizes, dims)


class GatherLike(MhloOp):
    """Reads slices, each moved as little as it takes to fit inside the operand."""

    operand = operand_def()
    start_indices = operand_def()
    result = result_def()
    dimension_numbers = prop(GATHER_DIMENSIONS)
    indices_are_sorted = prop(BOOL, False)

    @property
    def axes(self) -> SliceAxes:
        return SliceAxes.of(self.dimension_numbers)

    @property
    def slice_dims(self) -> Dims:
        raise NotImplementedError

    def infer(self) -> Types:
        axes, sizes = self.axes, self.slice_dims
        operand = dims_if_ranked(self.operand)
        grid = _checked_grid(self.dimension_numbers, operand, self.start_indices)
        require_slice_fits(sizes, dims_of(self.operand, axes.operand_rank))
        dropped = axes.collapsed + axes.operand_batch
        template = "slice_sizes {} must be at most 1 on the collapsed and batching axes {}"
        require(all(sizes[axis] in (0, 1, None) for axis in dropped), template, sizes, dropped)
        dims = [*grid, *(sizes[axis] for axis in axes.operand_window)]
        return with_dims(self.operand, axes.grid_first(len(dims)).inverse.apply(dims))


@define("mhlo.gather")
class GatherOp(GatherLike):
    slice_sizes = prop(INTS)

    @property
    def slice_dims(self) -> Dims:
        return self.slice_sizes


@define("mhlo.dynamic_gather")
class DynamicGatherOp(GatherLike):
    operand = operand_def()  # Again, because xDSL would put inherited operands last.
    start_indices = operand_def()
    slice_sizes = operand_def()

    @property
    def slice_dims(self) -> Dims:
        return dims_given_by(self.slice_sizes)


@define("mhlo.scatter")
class ScatterOp(MhloOp):
    """Combines slices into the inputs, dropping each element that falls outside them."""

    inputs = var_operand_def()
    scatter_indices = operand_def()
    updates = var_operand_def()
    outputs = var_result_def()
    update_computation = region_def("single_block")
    scatter_dimension_numbers = prop(SCATTER_DIMENSIONS)
    indices_are_sorted = prop(BOOL, False)
    unique_indices = prop(BOOL, False)
    irdl_options = (SameVariadicOperandSize(),)

    @property
    def axes(self) -> SliceAxes:
        return SliceAxes.of(self.scatter_dimension_numbers)

    def infer(self) -> Types:
        require(self.inputs, "expects at least one input")
        for value, update in zip(self.inputs, self.updates, strict=True):
            common_element(value, update)
        elements = accumulator_elements(self.update_computation, self.inputs)
        axes, dims, updates = self.axes, common_dims(*self.inputs), common_dims(*self.updates)
        try:
            grid = _checked_grid(self.scatter_dimension_numbers, dims, self.scatter_indices)
        except NotKnown:
            grid = None
        if grid is not None and updates is not None:
            rank = len(grid) + len(axes.window)
            dims_of(self.updates[0], rank)
            ordered = axes.grid_first(rank).apply(updates)
            template = "has indices for {} slices, but updates for {}"
            require(dims_agree(grid, ordered[: len(grid)]), template, grid, ordered[: len(grid)])
            room = [dims[axis] if dims else None for axis in axes.operand_window]
            require_slice_fits(ordered[len(grid) :], room)
        return [tensor_type(dims, element) for element in elements]


def _require_starts(starts: Sequence[SSAValue], operand: SSAValue, sizes: Sequence[Dim]) -> None:
    template = "expects {} start indices, but got {}"
    require_slice_fits(sizes, dims_of(operand, len(sizes)))
    require(len(starts) == len(sizes), template, len(sizes), len(starts))
    for start in starts:
        common_element(starts[0], start, accepts=Kind.INTEGER)
        dims_of(start, 0)


# With no starts, upstream prints two commas.
_SLICE = Form(OPERANDS, Tolerated(","), Pairs({"sizes": "slice_sizes"}), ATTRIBUTES, FUNCTIONAL)


@define("mhlo.dynamic_slice", syntax=_SLICE, generic_in_mhlo=True)
class DynamicSliceOp(MhloOp):
    operand = operand_def()
    start_indices = var_operand_def()
    result = result_def()
    slice_sizes = prop(INTS)

    def infer(self) -> Types:
        _require_starts(self.start_indices, self.operand, self.slice_sizes)
        return with_dims(self.operand, self.slice_sizes)


@define("mhlo.dynamic_update_slice", syntax=Keywords())
class DynamicUpdateSliceOp(MhloOp):
    operand = operand_def()
    update = operand_def()
    start_indices = var_operand_def()
    result = result_def()

    def infer(self) -> Types:
        common_element(self.operand, self.update)
        _require_starts(self.start_indices, self.operand, dims_of(self.update))
        return self.operand.type
