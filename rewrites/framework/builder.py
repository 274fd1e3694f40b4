"""Builds the ops that a rule returns, inferring their types.

The methods of `Builder` are public. What only xhlo needs is in the functions below it.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

from numpy.typing import ArrayLike
from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ...dialects import mhlo
from ...dialects.core.base import TensorOp, properties_of, retype
from ...dialects.core.dense import dense
from ...dialects.core.elements import Kind, is_quantized
from ...dialects.core.permutation import Permutation
from ...dialects.core.tensors import (
    Dim,
    broadcast_dims,
    dims_if_ranked,
    dims_of,
    element_kind,
    element_of,
    is_static,
    rank_of,
    shape_of,
    tensor_type,
    with_dims,
    with_element,
)
from .new_functions import NewFunction

OpT = TypeVar("OpT", bound=Operation)
Operand: TypeAlias = SSAValue | complex
"""A value, or a Python number that takes the element type of the operands beside it."""
Size: TypeAlias = int | SSAValue
"""The size of an axis: a number, or a `tensor<i32>` computed as the program runs."""


def _unary(kind: type[TensorOp]) -> Callable[["Builder", SSAValue], SSAValue]:
    return lambda b, x: b.make(kind, x)


def _binary(kind: type[TensorOp]) -> Callable[["Builder", Operand, Operand], SSAValue]:
    return lambda b, x, y: b.elementwise(kind, x, y)


class Builder:
    """Collects ops without inserting them, so a rule may still decline after it has built some.

    `make` builds any op. The other methods are shorthand for MHLO.
    """

    def __init__(self) -> None:
        self._ops: list[Operation] = []
        self._functions: list[NewFunction] = []

    def insert(self, op: OpT) -> OpT:
        self._ops.append(op)
        return op

    def make(self, kind: type[TensorOp], *operands: SSAValue, **settings: Any) -> SSAValue:
        """The result of a new op. See `TensorOp.make` for the settings."""
        return self.make_all(kind, *operands, **settings)[0]

    def make_all(
        self, kind: type[TensorOp], *operands: SSAValue, **settings: Any
    ) -> list[SSAValue]:
        return list(self.insert(kind.make(*operands, **settings)).results)

    def remake(self, op: TensorOp, *operands: SSAValue, **changes: Any) -> SSAValue:
        """An op like `op`, on other operands or with other properties."""
        return self.remake_all(op, *operands, **changes)[0]

    def remake_all(self, op: TensorOp, *operands: SSAValue, **changes: Any) -> list[SSAValue]:
        regions = [region.clone() for region in op.regions]
        new = self.insert(type(op).make(*operands, regions=regions, **properties_of(op) | changes))
        if isinstance(op, mhlo.DEQUANTIZING) and is_quantized(op.results[0].type):
            retype(new.results[0], with_element(new.results[0], element_of(op.results[0])))
        new.attributes = dict(op.attributes)
        return list(new.results)

    def region(
        self, types: Sequence[Attribute], body: Callable[..., SSAValue | Sequence[SSAValue]]
    ) -> Region:
        """A region that returns `body(builder, *arguments)`."""
        block, inner = Block(arg_types=types), Builder()
        try:
            results = body(inner, *block.args)
        except Exception:
            discard(inner)
            raise
        inner.make_all(mhlo.ReturnOp, *([results] if isinstance(results, SSAValue) else results))
        block.add_ops(inner._ops)
        self._functions += inner._functions
        return Region(block)

    # Constants and sizes

    def constant(
        self,
        values: ArrayLike,
        element: Attribute | None = None,
        shape: Sequence[int] | None = None,
    ) -> SSAValue:
        return self.make(mhlo.ConstantOp, value=dense(values, element, shape))

    def full(self, sizes: Sequence[Size], value: complex, element: Attribute) -> SSAValue:
        if (shape := as_shape(sizes)) is not None:
            return self.constant(value, element, shape)
        return self.broadcast(self.constant(value, element), sizes, ())

    def full_like(self, x: SSAValue, value: complex, element: Attribute | None = None) -> SSAValue:
        return self.full(self.sizes(x), value, element or element_of(x))

    def iota(self, shape: Sequence[int], axis: int, element: Attribute = i32) -> SSAValue:
        return self.make(mhlo.IotaOp, iota_dimension=axis, type=tensor_type(shape, element))

    def sizes(self, x: SSAValue) -> list[Size]:
        return [
            self.make(mhlo.GetDimensionSizeOp, x, dimension=axis) if size is None else size
            for axis, size in enumerate(dims_of(x))
        ]

    def shape_vector(self, sizes: Sequence[Size]) -> SSAValue:
        parts = [
            self.reshape(n, [1]) if isinstance(n, SSAValue) else self.constant([n], i32)
            for n in sizes
        ]
        return self.concatenate(parts, 0) if parts else self.constant([], i32)

    # Data movement

    def transpose(self, x: SSAValue, perm: Iterable[int]) -> SSAValue:
        return self.make(mhlo.TransposeOp, x, permutation=Permutation(perm))

    def reshape(self, x: SSAValue, sizes: Sequence[Size]) -> SSAValue:
        type = with_dims(x, _as_dims(sizes))
        if not is_static(type):
            return self.make(mhlo.DynamicReshapeOp, x, self.shape_vector(sizes), type=type)
        return x if x.type == type else self._rearrange(mhlo.ReshapeOp, x, type=type)

    def broadcast(
        self, x: SSAValue, sizes: Sequence[Size], axes: Iterable[int] | None = None
    ) -> SSAValue:
        """Axis `i` of `x` becomes axis `axes[i]`; by default the last axes are aligned."""
        rank, type = len(sizes), with_dims(x, _as_dims(sizes))
        axes = tuple(range(rank - rank_of(x), rank) if axes is None else axes)
        if not is_static(type):
            operands = x, self.shape_vector(sizes)
            return self.make(
                mhlo.DynamicBroadcastInDimOp, *operands, broadcast_dimensions=axes, type=type
            )
        if x.type == type and Permutation(axes).is_identity:
            return x
        return self._rearrange(mhlo.BroadcastInDimOp, x, broadcast_dimensions=axes, type=type)

    def _rearrange(self, kind: type[TensorOp], x: SSAValue, **settings: Any) -> SSAValue:
        op = self.insert(kind.make(x, **settings))
        if is_quantized(x.type):
            retype(op.results[0], with_element(op.results[0], mhlo.moved_element(op)))
        return op.results[0]

    def slice(self, x: SSAValue, ranges: Sequence[range]) -> SSAValue:
        return self.make(
            mhlo.SliceOp,
            x,
            start_indices=[r.start for r in ranges],
            limit_indices=[r.stop for r in ranges],
            strides=[r.step for r in ranges],
        )

    def slice_axis(self, x: SSAValue, axis: int, start: int, stop: int, step: int = 1) -> SSAValue:
        ranges = [range(size) for size in shape_of(x)]
        ranges[axis] = range(start, stop, step)
        return self.slice(x, ranges)

    def concatenate(self, values: Sequence[SSAValue], axis: int) -> SSAValue:
        if len(values) == 1:
            return values[0]
        return self.make(mhlo.ConcatenateOp, *values, dimension=axis)

    def reverse(self, x: SSAValue, axes: Iterable[int]) -> SSAValue:
        return self.make(mhlo.ReverseOp, x, dimensions=tuple(axes))

    def pad(
        self,
        x: SSAValue,
        value: Operand,
        low: Sequence[int],
        high: Sequence[int],
        interior: Sequence[int] | None = None,
    ) -> SSAValue:
        return self.make(
            mhlo.PadOp,
            x,
            self.scalar(value, x),
            edge_padding_low=low,
            edge_padding_high=high,
            interior_padding=interior or [0] * len(low),
        )

    # Arithmetic

    def scalar(self, value: Operand, like: SSAValue) -> SSAValue:
        return value if isinstance(value, SSAValue) else self.constant(value, element_of(like))

    def elementwise(self, kind: type[TensorOp], *operands: Operand, **settings: Any) -> SSAValue:
        return self.make(kind, *aligned(self, *operands), **settings)

    add = _binary(mhlo.AddOp)
    subtract = _binary(mhlo.SubtractOp)
    multiply = _binary(mhlo.MulOp)
    divide = _binary(mhlo.DivOp)
    maximum = _binary(mhlo.MaxOp)
    minimum = _binary(mhlo.MinOp)
    and_ = _binary(mhlo.AndOp)
    or_ = _binary(mhlo.OrOp)
    xor = _binary(mhlo.XorOp)
    make_complex = _binary(mhlo.ComplexOp)
    atan2 = _binary(mhlo.Atan2Op)
    power = _binary(mhlo.PowOp)
    remainder = _binary(mhlo.RemOp)
    shift_left = _binary(mhlo.ShiftLeftOp)
    shift_right_arithmetic = _binary(mhlo.ShiftRightArithmeticOp)
    shift_right_logical = _binary(mhlo.ShiftRightLogicalOp)
    abs = _unary(mhlo.AbsOp)
    cbrt = _unary(mhlo.CbrtOp)
    ceil = _unary(mhlo.CeilOp)
    cos = _unary(mhlo.CosineOp)
    erf = _unary(mhlo.ErfOp)
    exp = _unary(mhlo.ExpOp)
    expm1 = _unary(mhlo.Expm1Op)
    floor = _unary(mhlo.FloorOp)
    imag = _unary(mhlo.ImagOp)
    is_finite = _unary(mhlo.IsFiniteOp)
    log = _unary(mhlo.LogOp)
    log1p = _unary(mhlo.Log1pOp)
    logistic = _unary(mhlo.LogisticOp)
    negate = _unary(mhlo.NegOp)
    not_ = _unary(mhlo.NotOp)
    real = _unary(mhlo.RealOp)
    round_away = _unary(mhlo.RoundOp)
    round_even = _unary(mhlo.RoundNearestEvenOp)
    rsqrt = _unary(mhlo.RsqrtOp)
    sign = _unary(mhlo.SignOp)
    sin = _unary(mhlo.SineOp)
    sqrt = _unary(mhlo.SqrtOp)
    tan = _unary(mhlo.TanOp)
    tanh = _unary(mhlo.TanhOp)

    def clamp(self, low: Operand, x: SSAValue, high: Operand) -> SSAValue:
        """Each bound is a scalar, or has the shape of `x`."""
        return self.make(mhlo.ClampOp, self.scalar(low, x), x, self.scalar(high, x))

    def bitcast(self, x: SSAValue, element: Attribute) -> SSAValue:
        if element_of(x) == element:
            return x
        return make_giving(self, element, mhlo.BitcastConvertOp, x)

    def compare(self, direction: str, x: Operand, y: Operand) -> SSAValue:
        return self.elementwise(mhlo.CompareOp, x, y, comparison_direction=direction)

    def select(self, pred: SSAValue, on_true: Operand, on_false: Operand) -> SSAValue:
        """At least one of the choices must be a value."""
        return self.elementwise(mhlo.SelectOp, pred, on_true, on_false)

    def convert(self, x: SSAValue, element: Attribute) -> SSAValue:
        if element_of(x) == element:
            return x
        return self.make(mhlo.ConvertOp, x, type=with_element(x, element))

    def conjugate(self, x: SSAValue) -> SSAValue:
        if element_kind(x) is not Kind.COMPLEX:
            return x
        return self.make(mhlo.ComplexOp, self.real(x), self.negate(self.imag(x)))

    def reduce(
        self, combiner: type[TensorOp], x: SSAValue, init: Operand, axes: Iterable[int]
    ) -> SSAValue:
        body = mhlo.combiner_region(combiner, element_of(x))
        return self.make(
            mhlo.ReduceOp, x, self.scalar(init, x), dimensions=tuple(axes), regions=[body]
        )

    def dot(self, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
        return self.make(mhlo.DotOp, lhs, rhs, precision_config=("DEFAULT", "DEFAULT"))

    def dot_general(
        self,
        lhs: SSAValue,
        rhs: SSAValue,
        dimensions: mhlo.DotDimensions,
        element: Attribute | None = None,
        precision: Sequence[str] | None = ("DEFAULT", "DEFAULT"),
    ) -> SSAValue:
        settings = {"dot_dimension_numbers": dimensions, "precision_config": precision}
        element = element or element_of(lhs)
        return make_giving(self, element, mhlo.DotGeneralOp, lhs, rhs, **settings)


def built_by(b: Builder) -> list[Operation]:
    """The ops so far, in order. It is the builder's own list."""
    return b._ops


def outlined_by(b: Builder) -> list[NewFunction]:
    """The functions that those ops call, and that the module lacks."""
    return b._functions


def discard(b: Builder) -> None:
    """Forget what was built, so that it no longer uses the program's values."""
    b._functions.clear()
    while b._ops:
        b._ops.pop().drop_all_references()


def make_giving(
    b: Builder, element: Attribute, kind: type[TensorOp], *operands: SSAValue, **settings: Any
) -> SSAValue:
    """An op that may choose its result's element type, but whose shape is inferred."""
    op = b.insert(kind.make(*operands, type=tensor_type(None, element), **settings))
    op.refine_types()
    return op.results[0]


def broadcast_sizes(b: Builder, *shapes: Sequence[Size]) -> list[Size]:
    """The sizes that shapes broadcast to, aligned at their last axes."""
    rank = max(map(len, shapes), default=0)
    sizes: list[Size] = [1] * rank
    for shape in shapes:
        for axis, new in enumerate(shape, rank - len(shape)):
            old = sizes[axis]
            (known,) = broadcast_dims(_as_dims([old]), _as_dims([new]))
            if known is not None:
                sizes[axis] = known
            elif not isinstance(old, SSAValue):
                sizes[axis] = new
            elif isinstance(new, SSAValue):
                sizes[axis] = b.select(b.compare("EQ", old, 1), new, old)
    return sizes


def aligned(b: Builder, *operands: Operand) -> list[SSAValue]:
    """The operands broadcast to one shape, as NumPy would. Numbers take the last value's type."""
    values = [x for x in operands if isinstance(x, SSAValue)]
    if not values:
        raise TypeError(f"at least one operand must be a value, but got {operands}")
    if len(values) == len(operands) and len(set(values)) == 1:
        return values  # Even if its rank is unknown.
    shaped = list(dict.fromkeys(x for x in values if dims_if_ranked(x) != ()))
    sizes = broadcast_sizes(b, *map(b.sizes, shaped))

    def spread(x: Operand) -> SSAValue:
        if not isinstance(x, SSAValue):
            return b.full(sizes, x, element_of(values[-1]))
        return x if shaped == [x] else b.broadcast(x, sizes)

    return list(map(spread, operands))


def as_shape(sizes: Sequence[Size]) -> list[int] | None:
    """The sizes, if all are numbers."""
    shape = [int(size) for size in sizes if not isinstance(size, SSAValue)]
    return shape if len(shape) == len(sizes) else None


def _as_dims(sizes: Sequence[Size]) -> list[Dim]:
    return [None if isinstance(size, SSAValue) else int(size) for size in sizes]
