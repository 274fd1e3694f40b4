"""Matrix products."""

from dataclasses import dataclass, replace
from functools import lru_cache

from xdsl.ir import Attribute
from xdsl.parser import Parser

from ..core.base import Types, define
from ..core.elements import Kind
from ..core.operators import operand_def, result_def
from ..core.properties import INT_LIST, list_of, optional, prop
from ..core.tensors import (
    common_element,
    dims_agree,
    dims_of,
    element_of,
    merge_dims,
    other_axes,
    rank_of,
    require,
    require_axes,
    tensor_type,
)
from ..text.syntax import ATTRIBUTES, FUNCTIONAL, OPERANDS, Form, Keywords, Pairs
from .attributes import enum, struct
from .base import MhloOp


@dataclass(frozen=True)
class DotDimensions:
    lhs_batching_dimensions: tuple[int, ...] = ()
    rhs_batching_dimensions: tuple[int, ...] = ()
    lhs_contracting_dimensions: tuple[int, ...] = ()
    rhs_contracting_dimensions: tuple[int, ...] = ()


@dataclass(frozen=True)
class DotAxes:
    """The roles of one operand's axes. The result has the batch, lhs free and rhs free axes."""

    batch: tuple[int, ...]
    contracting: tuple[int, ...]
    free: tuple[int, ...]


@dataclass(frozen=True)
class DotAlgorithm:
    """The least precision that the product needs. xhlo computes with at least as much."""

    lhs_precision_type: Attribute
    rhs_precision_type: Attribute
    accumulation_type: Attribute
    lhs_component_count: int
    rhs_component_count: int
    num_primitive_operations: int
    allow_imprecise_accumulation: bool

    @property
    def is_known(self) -> bool:
        """Whether some hardware has it."""
        types = self.lhs_precision_type, self.rhs_precision_type, self.accumulation_type
        (lhs, rhs, total), steps = map(str, types), self.num_primitive_operations
        if (self.lhs_component_count, self.rhs_component_count) != (1, 1):
            return False
        if lhs.startswith("f8") and rhs.startswith("f8"):
            return steps == 1 and total == "f32"
        is_plain = lhs == rhs and not self.allow_imprecise_accumulation
        return is_plain and steps in _ALGORITHM_STEPS.get((lhs, total), ())


_ALGORITHM_STEPS = {
    ("f16", "f16"): [1],
    ("f16", "f32"): [1],
    ("bf16", "bf16"): [1],
    ("bf16", "f32"): [1, 3, 6, 9],
    ("tf32", "f32"): [1, 3],
    ("f32", "f32"): [1],
    ("f64", "f64"): [1],
}


def _parse_dimensions(parser: Parser) -> DotDimensions:
    """`batching_dims = [0] x [0], contracting_dims = [2] x [1]`"""
    assert INT_LIST.parse is not None
    axes: dict[str, tuple[int, ...]] = {}
    for role in "batching", "contracting":
        if parser.parse_optional_keyword(f"{role}_dims"):
            parser.parse_punctuation("=")
            axes[f"lhs_{role}_dimensions"] = INT_LIST.parse(parser)
            parser.parse_keyword("x")
            axes[f"rhs_{role}_dimensions"] = INT_LIST.parse(parser)
            parser.parse_optional_punctuation(",")
    return DotDimensions(**axes)


def _spell_dimensions(dimensions: DotDimensions) -> str:
    lhs_batch, rhs_batch, lhs, rhs = map(list, vars(dimensions).values())
    batching = f"batching_dims = {lhs_batch} x {rhs_batch}, " if lhs_batch else ""
    return f"{batching}contracting_dims = {lhs} x {rhs}"


DOT_DIMENSIONS = replace(
    struct("dot", DotDimensions), parse=_parse_dimensions, spell=_spell_dimensions
)
DOT_ALGORITHM = struct("dot_algorithm", DotAlgorithm)
PRECISION = enum("precision", "DEFAULT", "HIGH", "HIGHEST")
PRECISIONS = list_of(PRECISION)


class ProductOp(MhloOp):
    """A sum of products. The operands are converted to the element type of the result."""

    lhs = operand_def()
    rhs = operand_def()
    result = result_def()
    precision_config = optional(PRECISIONS)

    def product_element(self) -> Attribute:
        precisions = self.precision_config or ()
        require(len(precisions) <= 2, "expects at most two precisions, but has {}", precisions)
        for value in self.lhs, self.rhs, *self.results:
            common_element(value, accepts=Kind.ANY)
        return self.declared_element(element_of(self.lhs))


@lru_cache(1024)
def _roles(rank: int, batch: tuple[int, ...], contracting: tuple[int, ...]) -> DotAxes:
    require_axes(batch + contracting, rank, "batching and contracting dimensions")
    return DotAxes(batch, contracting, other_axes(rank, batch + contracting))


class DotLike(ProductOp):
    @property
    def dimensions(self) -> DotDimensions:
        raise NotImplementedError

    @property
    def axes(self) -> tuple[DotAxes, DotAxes]:
        d = self.dimensions
        return (
            _roles(rank_of(self.lhs), d.lhs_batching_dimensions, d.lhs_contracting_dimensions),
            _roles(rank_of(self.rhs), d.rhs_batching_dimensions, d.rhs_contracting_dimensions),
        )

    def infer(self) -> Types:
        element = self.product_element()
        (left, right), lhs, rhs = self.axes, dims_of(self.lhs), dims_of(self.rhs)
        for role in "contracting", "batch":
            a = [lhs[axis] for axis in getattr(left, role)]
            b = [rhs[axis] for axis in getattr(right, role)]
            template = "{} sizes differ: {} in {}, but {} in {}"
            require(dims_agree(a, b), template, role, a, self.lhs, b, self.rhs)
        batch = merge_dims([lhs[axis] for axis in left.batch], [rhs[axis] for axis in right.batch])
        free = [*(lhs[axis] for axis in left.free), *(rhs[axis] for axis in right.free)]
        return tensor_type([*batch, *free], element)


@define("mhlo.dot", syntax=Keywords(precision="precision_config"), generic_in_mhlo=True)
class DotOp(DotLike):
    @property
    def dimensions(self) -> DotDimensions:
        for operand in self.lhs, self.rhs:
            require(rank_of(operand) in (1, 2), "expects a vector or matrix, but got {}", operand)
        return DotDimensions((), (), (rank_of(self.lhs) - 1,), (0,))


_SETTINGS = Pairs({"precision": "precision_config", "algorithm": "algorithm"})
_DOT_GENERAL = Form(OPERANDS, ", $dot_dimension_numbers", _SETTINGS, ATTRIBUTES, FUNCTIONAL)


@define("mhlo.dot_general", syntax=_DOT_GENERAL, generic_in_mhlo=True)
class DotGeneralOp(DotLike):
    dot_dimension_numbers = prop(DOT_DIMENSIONS)
    algorithm = optional(DOT_ALGORITHM)

    @property
    def dimensions(self) -> DotDimensions:
        return self.dot_dimension_numbers

    def infer(self) -> Types:
        if (algorithm := self.algorithm) is not None:
            counts = [algorithm.lhs_component_count, algorithm.rhs_component_count]
            counts.append(algorithm.num_primitive_operations)
            require(min(counts) > 0, "the algorithm's counts {} must be positive", counts)
            require(algorithm.is_known, "has an algorithm that no hardware is known to support")
            precisions = self.precision_config or ()
            template = "cannot have both an algorithm and the precisions {}"
            require(set(precisions) <= {"DEFAULT"}, template, precisions)
        return super().infer()
