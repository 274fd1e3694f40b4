"""Turns `shape`, `tensor` and `arith` ops into MHLO on tensors of integers.

Each rule wraps its MHLO back into the scalar, shape or tensor of `index` that it replaces, and the
rules for the users unwrap it again, so that in the end the wrappers are dead.
"""

from functools import reduce
from typing import Any, cast

from xdsl.dialects import arith, tensor
from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Attribute, Operation, SSAValue

from ....dialects import mhlo, shape
from ....dialects.arith import CASTS, IndexCastOp, IndexCastUIOp, scalar_type
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind, bits_of, index, integer_type
from ....dialects.core.tensors import (
    element_of,
    is_tensor,
    require,
    shape_of,
    size_of,
    with_element,
)
from ...framework import Declined, Outcome, Tensor, defined_by, ops, rule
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


def _unwrapped(value: Any) -> Tensor:
    if is_tensor(value) and value.element != index:
        return value
    if wrapper := defined_by(value, shape.FromExtentTensorOp):
        return _unwrapped(wrapper.input)
    if (wrapper := defined_by(value, tensor.ExtractOp)) and not wrapper.indices:
        return _unwrapped(wrapper.tensor)
    if is_tensor(value) and (wrapper := defined_by(value, arith.IndexCastOp)):
        return ops.convert(_signed(cast(Tensor, wrapper.input)), i64)
    return ops.constant(known_value(value), _plain(scalar_type(value)))


def _wrapped(x: Any, like: SSAValue) -> SSAValue:
    x = ops.convert(x, _plain(element := scalar_type(like)))
    if element in (index, shape.SHAPE):
        to_index = IndexCastOp.create(operands=[x], result_types=[with_element(x, index)])
        x = ops.insert(to_index).result
    if element == shape.SHAPE:
        return ops.make(shape.FromExtentTensorOp, x)
    return x if is_tensor(like) else ops.insert(tensor.ExtractOp(x, [], element)).result


def _operands(op: Operation) -> list[Tensor]:
    return [_unwrapped(operand) for operand in op.operands]


def _unsigned(x: Tensor) -> Tensor:
    bits = bits_of(x.element)
    return x if bits == 1 else ops.convert(x, integer_type(bits, unsigned=True))


def _signed(x: Tensor) -> Tensor:
    """As a signed number, `true` is -1."""
    return -ops.convert(x, i64) if x.kind is Kind.BOOL else x


def _element(x: Tensor, at: list[Tensor]) -> Tensor:
    return ops.reshape(ops.dynamic_slice(x, at, [1] * len(at)), [])


@rule(shape.ShapeOfOp)
def legalize_shape_of(op: shape.ShapeOfOp) -> Outcome:
    """shape_of(x) = the get_dimension_size of each axis"""
    if not op.arg.rank:
        return Declined("the shape of a scalar is a constant")
    return _wrapped(ops.shape_vector(ops.sizes(op.arg)), op.result)


@rule(tensor.DimOp)
def legalize_dim(op: tensor.DimOp) -> Outcome:
    """dim(x, axis) = get_dimension_size(x, axis), for a constant axis"""
    size = ops.make(mhlo.GetDimensionSizeOp, op.source, dimension=known_value(op.index).item())
    return _wrapped(size, op.result)


@rule(shape.ShapeOp)
def legalize_shape_op(op: shape.ShapeOp) -> Outcome:
    """op(shapes) = the same arithmetic on vectors of sizes"""
    match op:
        case shape.ToExtentTensorOp():
            results = _operands(op)
        case shape.ConcatOp():
            results = [ops.concatenate(_operands(op), 0)]
        case shape.SplitAtOp():
            sizes, at = _unwrapped(op.operand), known_value(op.position).item()
            rank = size_of(sizes)
            at = at + rank if at < 0 else at
            results = [ops.slice_axis(sizes, 0, 0, at), ops.slice_axis(sizes, 0, at, rank)]
        case shape.BroadcastOp():
            shapes = _operands(op)
            rank = max(map(size_of, shapes))
            padded = [ops.pad(sizes, 1, [rank - size_of(sizes)], [0]) for sizes in shapes]
            results = [reduce(lambda x, y: ops.select(ops.equal(x, 1), y, x), padded)]
        case shape.NumElementsOp():
            results = [ops.reduce(mhlo.MulOp, _unwrapped(op.shape), 1, [0])]
        case shape.RankOp():
            results = [ops.constant(size_of(_unwrapped(op.shape)), i64)]
        case shape.GetExtentOp():
            results = [_element(_unwrapped(op.shape), [_unwrapped(op.dim)])]
        case _:
            return Declined("it is a constant, a constraint or a wrapper")
    return [_wrapped(x, result) for x, result in zip(results, op.results, strict=True)]


@rule(shape.ConstraintOp)
def assume_constraint(op: shape.ConstraintOp) -> Outcome:
    """cstr(shapes) = true: the broadcasts that it guards check their operands again"""
    return ops.make(shape.ConstWitnessOp, passing=True)


@rule(tensor.ExtractOp)
def legalize_extract(op: tensor.ExtractOp) -> Outcome:
    """extract(x, index) = dynamic_slice(x, index)"""
    if not op.indices:
        return Declined("it is a wrapper")
    x, *at = _operands(op)
    return _wrapped(_element(x, at), op.result)


@rule(tensor.FromElementsOp)
def legalize_from_elements(op: tensor.FromElementsOp) -> Outcome:
    """from_elements(scalars) = their concatenation"""
    count = len(op.operands)
    require(count == size_of(op.result), "cannot fill {} with {} elements", op.result, count)
    if not count:
        return Declined("it is a constant")
    joined = ops.concatenate([ops.reshape(x, [1]) for x in _operands(op)], 0)
    return _wrapped(ops.reshape(joined, shape_of(op.result)), op.result)


@rule(*arith.Arith.operations, IndexCastUIOp)
def legalize_arith(op: Operation) -> Outcome:
    """arith.op(x, ...) = its MHLO counterpart"""
    result, kind = op.results[0], getattr(op, "SCALAR", type(op))
    makes_indices = is_tensor(result) and element_of(result) == index
    if kind in (arith.ConstantOp, arith.IndexCastOp) and makes_indices:
        return Declined("it is a wrapper")
    if kind is arith.ConstantOp:
        if not is_tensor(result):
            return Declined("its users take its value")
        return ops.make(mhlo.ConstantOp, value=op.properties["value"])
    new = _counterpart(op, kind, _operands(op))
    return Declined("MHLO has no counterpart") if new is None else _wrapped(new, result)


def _counterpart(op: Operation, kind: type[Operation], xs: list[Tensor]) -> Tensor | None:
    if kind in _BITWISE:
        return ops.elementwise(_BITWISE[kind], *xs)
    if kind is arith.SelectOp:
        return ops.select(*xs)
    if kind in CASTS:
        return _cast(kind, xs[0], _plain(scalar_type(op.results[0])))
    if isinstance(op, arith.CmpiOp):
        name = arith.CMPI_COMPARISON_OPERATIONS[op.predicate.value.data]  # As in "eq" or "ult".
        read = _unsigned if name.startswith("u") else _signed
        return ops.compare(name[-2:].upper(), *map(read, xs))
    if isinstance(op, arith.CmpfOp):
        name = arith.CMPF_COMPARISON_OPERATIONS[op.predicate.value.data]
        return ops.compare(name[-2:].upper(), *xs) if name in _FLOAT_PREDICATES else None
    if xs[0].element == i1:  # In `arith` true + true wraps to false, but not in MHLO.
        return None
    if kind in _UNSIGNED:
        return ops.elementwise(_UNSIGNED[kind], *map(_unsigned, xs))
    return ops.elementwise(_SIGNED[kind], *xs) if kind in _SIGNED else None


def _cast(kind: type[Operation], x: Tensor, element: Attribute) -> Tensor:
    """What gives the cast's result when MHLO converts it to `element`."""
    if kind in (arith.ExtUIOp, arith.UIToFPOp, IndexCastUIOp) and element != i1:
        return _unsigned(x)
    if kind is arith.FPToUIOp:
        return ops.convert(x, integer_type(max(bits_of(element), 8), unsigned=True))
    return x & 1 if element == i1 and kind is not arith.FPToSIOp else _signed(x)


@rule(*_TAKE_SIZES)
def take_sizes_as_integers(op: TensorOp) -> Outcome:
    """dynamic_op(x, index_cast(sizes)) = dynamic_op(x, sizes)"""
    if all(operand.element != index for operand in op.operands):
        return Declined("no operand holds `index` elements")
    return ops.remake(op, *_operands(op), type=op.result_types)
