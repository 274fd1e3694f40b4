"""Ops that move elements without computing with them."""

import math
from collections.abc import Sequence

from xdsl.parser import Parser
from xdsl.printer import Printer

from ..core.base import Types, define
from ..core.elements import Kind
from ..core.operators import operand_def, result_def, var_operand_def
from ..core.permutation import Permutation
from ..core.properties import INT, prop
from ..core.tensors import (
    Dim,
    Dims,
    Typed,
    common_element,
    dims_agree,
    dims_of,
    is_static,
    joined_dims,
    rank_of,
    require,
    require_axes,
    require_runnable,
    size_of,
    tensor_type,
    with_dims,
)
from ..text.syntax import ATTRIBUTES, FUNCTIONAL, ONE_TYPE, OPERANDS, Draft, Form, Keywords, Piece
from .attributes import INTS, PERMUTATION
from .base import MhloOp
from .bounds import bounds_of


class RearrangeOp(MhloOp):
    """Each element of the result is an element of the one operand."""

    operand = operand_def()
    result = result_def()


def _require_static(result: Typed) -> None:
    require(is_static(result), "expects a result of known shape, but has {}", result)


class _ToDeclaredShape(RearrangeOp):
    """Upstream also lets the result have one bounded size, which no operand gives."""

    def declared_dims(self) -> Dims:
        if not any(bounds_of(self.result)) or dims_of(self.result).count(None) != 1:
            _require_static(self.result)
        return dims_of(self.result)

    def check_runnable(self) -> None:
        require_runnable(is_static(self.result), "has the unknown result shape {}", self.result)


@define("mhlo.transpose", syntax=Keywords(dims="permutation"), generic_in_mhlo=True)
class TransposeOp(RearrangeOp):
    permutation = prop(PERMUTATION)

    @property
    def perm(self) -> Permutation:
        """The name under which `tf.Transpose`, whose `permutation` is an operand, has it too."""
        return self.permutation

    def infer(self) -> Types:
        perm = self.perm
        require(perm.is_valid, "{} is not a permutation", perm)
        return with_dims(self.operand, perm.apply(dims_of(self.operand, len(perm))))


def require_same_size(operand: Typed, result: Typed) -> None:
    fits = not (is_static(operand) and is_static(result)) or size_of(operand) == size_of(result)
    require(fits, "cannot reshape {} to {}", operand, result)


@define("mhlo.reshape", syntax=Keywords())
class ReshapeOp(_ToDeclaredShape):
    def infer(self) -> Types:
        dims = self.declared_dims()
        require_same_size(self.operand, self.result)
        return with_dims(self.operand, dims)


def require_broadcastable(operand: Typed, axes: tuple[int, ...], result: Typed) -> None:
    target = dims_of(result)
    require_axes(axes, len(target), "broadcast_dimensions")
    for size, axis in zip(dims_of(operand, len(axes)), axes, strict=True):
        fits = size == 1 or dims_agree([size], [target[axis]])
        require(fits, "cannot broadcast {} to {} along {}", operand, result, axes)


@define("mhlo.broadcast_in_dim", syntax=Keywords(dims="broadcast_dimensions"), generic_in_mhlo=True)
class BroadcastInDimOp(_ToDeclaredShape):
    broadcast_dimensions = prop(INTS)

    def infer(self) -> Types:
        dims = self.declared_dims()
        require_broadcastable(self.operand, self.broadcast_dimensions, self.result)
        return with_dims(self.operand, dims)


@define("mhlo.reverse", syntax=Keywords(ONE_TYPE, dims="dimensions"), generic_in_mhlo=True)
class ReverseOp(RearrangeOp):
    dimensions = prop(INTS)

    def infer(self) -> Types:
        require_axes(self.dimensions, rank_of(self.operand), "dimensions")
        return self.operand.type


class _Ranges(Piece):
    """`[1:5:2, 0:3]`"""

    shows = "start_indices", "limit_indices", "strides"

    def read(self, parser: Parser, draft: Draft) -> None:
        def parse_range() -> tuple[int, int, int]:
            start = parser.parse_integer()
            parser.parse_punctuation(":")
            limit = parser.parse_integer()
            has_stride = parser.parse_optional_punctuation(":")
            return start, limit, parser.parse_integer() if has_stride else 1

        ranges = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parse_range)
        for i, name in enumerate(self.shows):
            draft.set(name, [r[i] for r in ranges])

    def print(self, printer: Printer, op: "SliceOp") -> None:
        ranges = (f"{r.start}:{r.stop}" + (f":{r.step}" if r.step != 1 else "") for r in op.ranges)
        printer.print_string(f" [{', '.join(ranges)}]")


def sliced_dims(x: Typed, *lists: Sequence[int]) -> list[int]:
    """Check starts, limits and strides, and give the shape that they select."""
    require(len(set(map(len, lists))) == 1, "has lists of unequal length: {}", lists)
    require(all(step > 0 for step in lists[2]), "strides {} must be positive", lists[2])
    ranges = list(map(range, *lists))
    for r, size in zip(ranges, dims_of(x, len(ranges)), strict=True):
        fits = 0 <= r.start <= r.stop <= (math.inf if size is None else size)
        require(fits, "cannot take {}:{} from an axis of {}", r.start, r.stop, x)
    return [-((r.start - r.stop) // r.step) for r in ranges]  # `len` overflows on a ui64 limit.


@define(
    "mhlo.slice", syntax=Form(OPERANDS, _Ranges(), ATTRIBUTES, FUNCTIONAL), generic_in_mhlo=True
)
class SliceOp(RearrangeOp):
    start_indices = prop(INTS)
    limit_indices = prop(INTS)
    strides = prop(INTS)

    @property
    def ranges(self) -> list[range]:
        return list(map(range, self.start_indices, self.limit_indices, self.strides))

    def infer(self) -> Types:
        lists = self.start_indices, self.limit_indices, self.strides
        return with_dims(self.operand, sliced_dims(self.operand, *lists))


@define("mhlo.concatenate", syntax=Keywords(dim="dimension"), generic_in_mhlo=True)
class ConcatenateOp(MhloOp):
    inputs = var_operand_def()
    result = result_def()
    dimension = prop(INT)

    def infer(self) -> Types:
        require(self.inputs, "expects at least one operand")
        element, axis = common_element(*self.inputs), self.dimension
        rank = rank_of(self.inputs[0])
        require_axes([axis], rank, "dimension")
        return tensor_type(joined_dims(self.inputs, axis, rank), element)


def padded_dims(x: Typed, *lists: Sequence[int]) -> list[Dim]:
    """Check low, high and interior padding, and apply it."""
    require(len(set(map(len, lists))) == 1, "has lists of unequal length: {}", lists)
    require(min(lists[2], default=0) >= 0, "interior_padding {} is negative", lists[2])
    dims = [
        None if size is None else low + size + max(size - 1, 0) * gap + high
        for size, low, high, gap in zip(dims_of(x, len(lists[0])), *lists, strict=True)
    ]
    require(all(size is None or size >= 0 for size in dims), "gives negative sizes {}", dims)
    return dims


@define(
    "mhlo.pad",
    syntax=Keywords(low="edge_padding_low", high="edge_padding_high", interior="interior_padding"),
    generic_in_mhlo=True,
)
class PadOp(MhloOp):
    operand = operand_def()
    padding_value = operand_def()
    result = result_def()
    edge_padding_low = prop(INTS)
    edge_padding_high = prop(INTS)
    interior_padding = prop(INTS)

    def infer(self) -> Types:
        lists = self.edge_padding_low, self.edge_padding_high, self.interior_padding
        dims_of(self.padding_value, 0)
        element = common_element(self.operand, self.padding_value)
        return tensor_type(padded_dims(self.operand, *lists), element)


@define("mhlo.iota", syntax=Keywords(ONE_TYPE, dim="iota_dimension"), generic_in_mhlo=True)
class IotaOp(MhloOp):
    result = result_def()
    iota_dimension = prop(INT)

    def infer(self) -> Types:
        _require_static(self.result)
        require_axes([self.iota_dimension], rank_of(self.result), "iota_dimension")
        common_element(self.result, accepts=Kind.NUMBER)
        return self.result.type
