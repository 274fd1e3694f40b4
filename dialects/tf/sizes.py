"""TensorFlow ops that ask for a shape, compute with shapes, or make an array of a given one."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, SSAValue

from ..core.base import Types, define, member
from ..core.elements import Array, Kind, element_for, kind_of
from ..core.limits import MAX_ELEMENTS, MAX_RANK
from ..core.operators import var_operand_def, var_result_def
from ..core.properties import BOOL, prop
from ..core.tensors import (
    Dims,
    Shape,
    broadcast_dims,
    common_dims,
    common_element,
    dims_if_ranked,
    dims_of,
    is_static,
    require,
    size_of,
    tensor_type,
)
from ..core.values import constant_of, defined_by, ints_of, is_constant
from .base import ArrayOp, DataOp, int_of, require_sizes, wrap_axis
from .joins import ConcatV2Op, PackOp
from .roles import INT_OR_VECTOR, INT_SCALAR, INT_VECTOR, SCALAR, operand, operands

_JOINS_SEEN_THROUGH = 2


class SizeQueryOp(ArrayOp):
    GIVES: ClassVar = i32
    MAY_GIVE: ClassVar = Kind.INTEGER

    input = operand()

    def result_dims(self) -> Dims:
        return ()


def _shape_dims(x: SSAValue) -> Dims:
    dims = dims_if_ranked(x)
    return (None if dims is None else len(dims),)


@define("tf.Shape")
class ShapeOp(SizeQueryOp):
    def result_dims(self) -> Dims:
        return _shape_dims(self.input)


RankOp = member(SizeQueryOp, "tf.Rank")


@define("tf.Size")
class SizeOp(SizeQueryOp):
    pass


@define("tf.ShapeN")
class ShapeNOp(DataOp):
    input = var_operand_def()
    output = var_result_def()

    def infer(self) -> Types:
        self.data_element()
        element = self.declared_among(Kind.INTEGER, i32)
        return [tensor_type(_shape_dims(x), element) for x in self.input]


def known_ints(vector: SSAValue, depth: int = _JOINS_SEEN_THROUGH) -> Dims | None:
    """What is known of each integer in a short list; `None` if not even its length is.

    Verifiers call it, so it runs no op. Shape inference sees further by running them.
    """
    if is_constant(vector):
        return ints_of(vector)
    if shape := defined_by(vector, ShapeOp):
        return dims_if_ranked(shape.input)
    if not is_static(vector):
        return None
    count = size_of(vector)
    require(count <= 2 * MAX_RANK, "expects a short list of integers, but got {}", vector)
    join = defined_by(vector, PackOp) or defined_by(vector, ConcatV2Op)
    if join and depth and len(dims_of(vector)) == 1:
        known = tuple(n for part in join.values for n in known_ints(part, depth - 1) or ())
        if len(known) == count:
            return known
    return (None,) * count


def known_sizes(vector: SSAValue) -> Dims | None:
    """The shape that a vector of sizes asks for."""
    sizes = known_ints(vector)
    require_sizes(sizes or (), "sizes")
    return sizes


@define("tf.Fill")
class FillOp(ArrayOp):
    dims, value = operands(INT_OR_VECTOR, SCALAR)

    def result_dims(self) -> Dims | None:
        return known_sizes(self.dims)


@define("tf.Empty")
class EmptyOp(ArrayOp):
    """Zeros, even where `init` leaves the elements undefined."""

    shape = operand(INT_VECTOR)
    init = prop(BOOL, False)

    def result_element(self, element: Attribute) -> Attribute:
        return self.declared_element(element)

    def result_dims(self) -> Dims | None:
        return known_sizes(self.shape)


def range_length(start: Array, limit: Array, delta: Array) -> int:
    """A float quotient is rounded to the type of the bounds, however narrow that is."""
    bounds: list[Any] = [x[()] for x in (start, limit, delta)]
    first, last, step = bounds
    reaches = step != 0 and (first <= last if step > 0 else first >= last)
    require(reaches, "cannot go from {} to {} in steps of {}", *bounds)
    if kind_of(element_for(start.dtype)) in Kind.INTEGER:
        length = -((int(first) - int(last)) // int(step))
    else:
        with np.errstate(all="ignore"):
            length = float((last - first) / step)
    require(length <= MAX_ELEMENTS, "has too many steps from {} to {} by {}", *bounds)
    return math.ceil(length)


@define("tf.Range", accepts=Kind.REAL)
class RangeOp(ArrayOp):
    start, limit, delta = operands(SCALAR, SCALAR, SCALAR)

    def result_dims(self) -> Dims:
        if not all(map(is_constant, self.operands)):
            return (None,)
        return (range_length(*map(constant_of, self.operands)),)


@define("tf.BroadcastArgs")
class BroadcastArgsOp(ArrayOp):
    s0, s1 = operands(INT_VECTOR, INT_VECTOR)

    def result_dims(self) -> Dims:
        common_element(self.s0, self.s1)
        a, b = known_sizes(self.s0), known_sizes(self.s1)
        return (None if a is None or b is None else len(broadcast_dims(a, b)),)


def broadcast_axes(a: Sequence[int], b: Sequence[int]) -> list[Shape]:
    """For each of two shapes, the axes over which its gradient is summed after a broadcast."""
    rank = len(broadcast_dims(a, b))
    if tuple(a) == tuple(b):
        return [(), ()]
    aligned = ([1] * (rank - len(shape)) + list(shape) for shape in (a, b))
    return [tuple(axis for axis, size in enumerate(shape) if size == 1) for shape in aligned]


@define("tf.BroadcastGradientArgs")
class BroadcastGradientArgsOp(DataOp):
    s0, s1 = operands(INT_VECTOR, INT_VECTOR)
    axes = var_result_def()

    def infer(self) -> Types:
        self.data_element()
        counts = [None, None]
        if is_constant(self.s0) and is_constant(self.s1):
            counts = map(len, broadcast_axes(ints_of(self.s0), ints_of(self.s1)))
        return [tensor_type([count], common_element(self.s0, self.s1)) for count in counts]


@define("tf.ConcatOffset", accepts=Kind.INTEGER)
class ConcatOffsetOp(DataOp):
    """Where each of several shapes begins, once they are joined."""

    concat_dim = operand(INT_SCALAR)
    shape = var_operand_def()
    offset = var_result_def()

    def infer(self) -> Types:
        require(self.shape, "expects at least one shape")
        element, (rank,) = self.data_element(), dims_of(self.shape[0], 1)
        common_dims(*self.shape)
        if rank is not None and is_constant(self.concat_dim):
            wrap_axis(int_of(self.concat_dim), rank)
        return [tensor_type([rank], element)] * len(self.shape)
