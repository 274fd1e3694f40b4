"""Turns `shape`, `tensor` and `arith` ops into MHLO on tensors of integers.

Each rule wraps its MHLO back into the scalar, shape or tensor of `index` that it replaces, and the
rules for the users unwrap it again, so that in the end the wrappers are dead.
"""

from functools import reduce

from xdsl.dialects import arith, tensor
from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Attribute, Operation, SSAValue

from ....dialects import mhlo, shape
from ....dialects.arith import CASTS, IndexCastOp, scalar_type
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind, bits_of, index, integer_type
from ....dialects.core.tensors import (
    element_kind,
    element_of,
    is_tensor,
    rank_of,
    require,
    shape_of,
    size_of,
    with_element,
)
from ....dialects.core.values import defined_by
from ...framework.builder import Builder
from ...framework.ops.structured import dynamic_slice
from ...framework.rules import Declined, Outcome, rule
from ..simplify.shape_ops import known_value

_BITWISE: dict[type[Operation], type[TensorOp]] = {
    arith.AndIOp: mhlo.AndOp,
    arith.OrIOp: mhlo.OrOp,
    arith.XOrIOp: mhlo.XorOp,
}
_SIGNED: dict[type[Operation], type[TensorOp]] = {
    **dict.fromkeys([arith.AddiOp, arith.AddfOp], mhlo.AddOp),
    **dict.fromkeys([arith.SubiOp, arith.SubfOp], mhlo.SubtractOp),
    **dict.fromkeys([arith.MuliOp, arith.MulfOp], mhlo.MulOp),
    **dict.fromkeys([arith.DivSIOp, arith.DivfOp], mhlo.DivOp),
    **dict.fromkeys([arith.MaxSIOp, arith.MaximumfOp], mhlo.MaxOp),
    **dict.fromkeys([arith.MinSIOp, arith.MinimumfOp], mhlo.MinOp),
    arith.RemSIOp: mhlo.RemOp,
    arith.NegfOp: mhlo.NegOp,
    arith.ShLIOp: mhlo.ShiftLeftOp,
    arith.ShRSIOp: mhlo.ShiftRightArithmeticOp,
    arith.ShRUIOp: mhlo.ShiftRightLogicalOp,
}
_UNSIGNED: dict[type[Operation], type[TensorOp]] = {
    arith.DivUIOp: mhlo.DivOp,
    arith.RemUIOp: mhlo.RemOp,
    arith.MaxUIOp: mhlo.MaxOp,
    arith.MinUIOp: mhlo.MinOp,
}
_FLOAT_PREDICATES = "oeq", "une", "olt", "ole", "ogt", "oge"
_TAKE_SIZES = [kind for kind in mhlo.DIALECT.operations if "dynamic" in kind.name]


def _plain(element: Attribute) -> Attribute:
    return i64 if element in (index, shape.SHAPE) else element


def _unwrapped(b: Builder, value: SSAValue) -> SSAValue:
    if is_tensor(value) and element_of(value) != index:
        return value
    if wrapper := defined_by(value, shape.FromExtentTensorOp):
        return _unwrapped(b, wrapper.input)
    if (wrapper := defined_by(value, tensor.ExtractOp)) and not wrapper.indices:
        return _unwrapped(b, wrapper.tensor)
    if is_tensor(value) and (wrapper := defined_by(value, arith.IndexCastOp)):
        return b.convert(_signed(b, wrapper.input), i64)
    return b.constant(known_value(value), _plain(scalar_type(value)))


def _wrapped(b: Builder, x: SSAValue, like: SSAValue) -> SSAValue:
    x = b.convert(x, _plain(element := scalar_type(like)))
    if element in (index, shape.SHAPE):
        x = b.insert(IndexCastOp.create(operands=[x], result_types=[with_element(x, index)])).result
    if element == shape.SHAPE:
        return b.make(shape.FromExtentTensorOp, x)
    return x if is_tensor(like) else b.insert(tensor.ExtractOp(x, [], element)).result


def _operands(op: Operation, b: Builder) -> list[SSAValue]:
    return [_unwrapped(b, operand) for operand in op.operands]


def _unsigned(b: Builder, x: SSAValue) -> SSAValue:
    bits = bits_of(element_of(x))
    return x if bits == 1 else b.convert(x, integer_type(bits, unsigned=True))


def _signed(b: Builder, x: SSAValue) -> SSAValue:
    """As a signed number, `true` is -1."""
    return b.negate(b.convert(x, i64)) if element_kind(x) is Kind.BOOL else x


def _element(b: Builder, x: SSAValue, at: list[SSAValue]) -> SSAValue:
    return b.reshape(dynamic_slice(b, x, at, [1] * len(at)), [])


@rule(shape.ShapeOfOp)
def legalize_shape_of(op: shape.ShapeOfOp, b: Builder) -> Outcome:
    """shape_of(x) = the get_dimension_size of each axis"""
    if not rank_of(op.arg):
        return Declined("the shape of a scalar is a constant")
    return _wrapped(b, b.shape_vector(b.sizes(op.arg)), op.result)


@rule(tensor.DimOp)
def legalize_dim(op: tensor.DimOp, b: Builder) -> Outcome:
    """dim(x, axis) = get_dimension_size(x, axis), for a constant axis"""
    size = b.make(mhlo.GetDimensionSizeOp, op.source, dimension=known_value(op.index).item())
    return _wrapped(b, size, op.result)


@rule(shape.ShapeOp)
def legalize_shape_op(op: shape.ShapeOp, b: Builder) -> Outcome:
    """op(shapes) = the same arithmetic on vectors of sizes"""
    match op:
        case shape.ToExtentTensorOp():
            results = _operands(op, b)
        case shape.ConcatOp():
            results = [b.concatenate(_operands(op, b), 0)]
        case shape.SplitAtOp():
            sizes, at = _unwrapped(b, op.operand), known_value(op.position).item()
            rank = size_of(sizes)
            at = at + rank if at < 0 else at
            results = [b.slice_axis(sizes, 0, 0, at), b.slice_axis(sizes, 0, at, rank)]
        case shape.BroadcastOp():
            shapes = _operands(op, b)
            rank = max(map(size_of, shapes))
            padded = [b.pad(sizes, 1, [rank - size_of(sizes)], [0]) for sizes in shapes]
            results = [reduce(lambda x, y: b.select(b.compare("EQ", x, 1), y, x), padded)]
        case shape.NumElementsOp():
            results = [b.reduce(mhlo.MulOp, _unwrapped(b, op.shape), 1, [0])]
        case shape.RankOp():
            results = [b.constant(size_of(_unwrapped(b, op.shape)), i64)]
        case shape.GetExtentOp():
            results = [_element(b, _unwrapped(b, op.shape), [_unwrapped(b, op.dim)])]
        case _:
            return Declined("it is a constant, a constraint or a wrapper")
    return [_wrapped(b, x, result) for x, result in zip(results, op.results, strict=True)]


@rule(shape.ConstraintOp)
def assume_constraint(op: shape.ConstraintOp, b: Builder) -> Outcome:
    """cstr(shapes) = true: the broadcasts that it guards check their operands again"""
    return b.make(shape.ConstWitnessOp, passing=True)


@rule(tensor.ExtractOp)
def legalize_extract(op: tensor.ExtractOp, b: Builder) -> Outcome:
    """extract(x, index) = dynamic_slice(x, index)"""
    if not op.indices:
        return Declined("it is a wrapper")
    x, *at = _operands(op, b)
    return _wrapped(b, _element(b, x, at), op.result)


@rule(tensor.FromElementsOp)
def legalize_from_elements(op: tensor.FromElementsOp, b: Builder) -> Outcome:
    """from_elements(scalars) = their concatenation"""
    count = len(op.operands)
    require(count == size_of(op.result), "cannot fill {} with {} elements", op.result, count)
    if not count:
        return Declined("it is a constant")
    joined = b.concatenate([b.reshape(x, [1]) for x in _operands(op, b)], 0)
    return _wrapped(b, b.reshape(joined, shape_of(op.result)), op.result)


@rule(*arith.Arith.operations)
def legalize_arith(op: Operation, b: Builder) -> Outcome:
    """arith.op(x, ...) = its MHLO counterpart"""
    result, kind = op.results[0], getattr(op, "SCALAR", type(op))
    makes_indices = is_tensor(result) and element_of(result) == index
    if kind in (arith.ConstantOp, arith.IndexCastOp) and makes_indices:
        return Declined("it is a wrapper")
    if kind is arith.ConstantOp:
        if not is_tensor(result):
            return Declined("its users take its value")
        return b.make(mhlo.ConstantOp, value=op.properties["value"])
    new = _counterpart(b, op, kind, _operands(op, b))
    return Declined("MHLO has no counterpart") if new is None else _wrapped(b, new, result)


def _counterpart(
    b: Builder, op: Operation, kind: type[Operation], xs: list[SSAValue]
) -> SSAValue | None:
    if kind in _BITWISE:
        return b.elementwise(_BITWISE[kind], *xs)
    if kind is arith.SelectOp:
        return b.select(*xs)
    if kind in CASTS:
        return _cast(b, kind, xs[0], _plain(scalar_type(op.results[0])))
    if isinstance(op, arith.CmpiOp):
        name = arith.CMPI_COMPARISON_OPERATIONS[op.predicate.value.data]  # As in "eq" or "ult".
        read = _unsigned if name.startswith("u") else _signed
        return b.compare(name[-2:].upper(), *(read(b, x) for x in xs))
    if isinstance(op, arith.CmpfOp):
        name = arith.CMPF_COMPARISON_OPERATIONS[op.predicate.value.data]
        return b.compare(name[-2:].upper(), *xs) if name in _FLOAT_PREDICATES else None
    if element_of(xs[0]) == i1:  # In `arith` true + true wraps to false, but not in MHLO.
        return None
    if kind in _UNSIGNED:
        return b.elementwise(_UNSIGNED[kind], *(_unsigned(b, x) for x in xs))
    return b.elementwise(_SIGNED[kind], *xs) if kind in _SIGNED else None


def _cast(b: Builder, kind: type[Operation], x: SSAValue, element: Attribute) -> SSAValue:
    """What gives the cast's result when MHLO converts it to `element`."""
    if kind in (arith.ExtUIOp, arith.UIToFPOp):
        return _unsigned(b, x)
    if kind is arith.FPToUIOp:
        return b.convert(x, integer_type(max(bits_of(element), 8), unsigned=True))
    return b.and_(x, 1) if element == i1 and kind is not arith.FPToSIOp else _signed(b, x)


@rule(*_TAKE_SIZES)
def take_sizes_as_integers(op: TensorOp, b: Builder) -> Outcome:
    """dynamic_op(x, index_cast(sizes)) = dynamic_op(x, sizes)"""
    if all(element_of(operand) != index for operand in op.operands):
        return Declined("no operand holds `index` elements")
    return b.remake(op, *_operands(op, b), type=op.result_types)
