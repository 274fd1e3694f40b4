"""Reads an op as a call of the function of `ops` that would build it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import element_kind, size_of
from .. import ops
from .nodes import Kinds, Number
from .views import aligned, layers, uniform_value

MIRRORED = {"EQ": "EQ", "NE": "NE", "LT": "GT", "GT": "LT", "LE": "GE", "GE": "LE"}


class Usual(NamedTuple):
    """An argument, and whether it is what the function takes when it is left out."""

    value: Any
    is_default: bool


def _is_default_precision(op: mhlo.DotLike) -> bool:
    is_plain = getattr(op, "algorithm", None) is None
    return is_plain and set(op.precision_config or ()) <= {"DEFAULT"}


def _matmul(op: mhlo.DotLike) -> Iterator[Sequence[Any]]:
    is_plain = (
        _is_default_precision(op) and len({x.element for x in (*op.operands, op.result)}) == 1
    )
    if is_plain and op.dimensions == ops.matmul_dimensions(op.lhs.rank, op.rhs.rank):
        yield op.lhs, op.rhs


def _dot_general(op: mhlo.DotLike) -> Iterator[Sequence[Any]]:
    if getattr(op, "algorithm", None) is None:
        element = Usual(op.result.element, op.result.element == op.lhs.element)
        precision = Usual(op.precision_config, _is_default_precision(op))
        yield op.lhs, op.rhs, op.dimensions, element, precision


def _compare(op: mhlo.CompareOp) -> Iterator[Sequence[Any]]:
    if op.compare_type not in mhlo.TOTAL_ORDERS:
        yield op.comparison_direction, op.lhs, op.rhs
        yield MIRRORED[op.comparison_direction], op.rhs, op.lhs


def _broadcast(op: mhlo.BroadcastInDimOp) -> Iterator[Sequence[Any]]:
    axes, rank = op.broadcast_dimensions, op.result.rank
    yield op.operand, op.result.shape, Usual(axes, axes == tuple(range(rank - len(axes), rank)))


def _pad(op: mhlo.PadOp) -> Iterator[Sequence[Any]]:
    interior = Usual(op.interior_padding, not any(op.interior_padding))
    yield op.operand, op.padding_value, op.edge_padding_low, op.edge_padding_high, interior


def _reduce(op: mhlo.ReduceOp) -> Iterator[Sequence[Any]]:
    if (combiner := mhlo.combiner_of(op.body)) and op.results[0].element == op.inputs[0].element:
        yield combiner, op.inputs[0], op.init_values[0], tuple(sorted(op.dimensions))


def _total(op: mhlo.ReduceOp) -> Iterator[Sequence[Any]]:
    for combiner, x, init, axes in _reduce(op):
        if combiner is mhlo.AddOp and (zero := uniform_value(init)) is not None and zero == 0:
            yield x, Usual(axes, len(axes) == x.rank)


def sum_in_mean(op: mhlo.BinaryOp) -> Iterator[Sequence[SSAValue]]:
    """The operand that is a sum, if the op divides it by the number of its terms."""
    is_product = isinstance(op, mhlo.MulOp)
    for total, factor in [op.operands, op.operands[::-1]][: 1 + is_product]:
        *_, (source, _) = layers(total, aligned(total), converts=True)
        number = uniform_value(factor)
        if isinstance(source.owner, mhlo.ReduceOp) and number is not None and size_of(source):
            count = size_of(source.owner.inputs[0]) // size_of(source)
            is_inexact = element_kind(total) in Kind.INEXACT
            if count and is_inexact and Number(count ** (1 - 2 * is_product), 0).accepts(number):
                yield (total,)


def _one(read: Callable[[Any], Sequence[Any]]) -> Callable[[Any], list[Sequence[Any]]]:
    return lambda op: [read(op)]


READINGS: dict[str, tuple[Kinds | type, Callable[[Any], Any]]] = {
    "bitcast": (mhlo.BitcastConvertOp, _one(lambda op: (op.operand, op.result.element))),
    "broadcast": (mhlo.BroadcastInDimOp, _broadcast),
    "clamp": (mhlo.ClampOp, _one(lambda op: tuple(op.operands))),
    "compare": (mhlo.CompareOp, _compare),
    "concatenate": (mhlo.ConcatenateOp, _one(lambda op: (tuple(op.inputs), op.dimension))),
    "convert": (mhlo.ConvertOp, _one(lambda op: (op.operand, op.result.element))),
    "dot": (mhlo.DotLike, _matmul),
    "dot_general": (mhlo.DotLike, _dot_general),
    "dynamic_slice": (
        mhlo.DynamicSliceOp,
        _one(lambda op: (op.operand, tuple(op.start_indices), op.slice_sizes)),
    ),
    "dynamic_update_slice": (
        mhlo.DynamicUpdateSliceOp,
        _one(lambda op: (op.operand, op.update, tuple(op.start_indices))),
    ),
    "gather": (
        mhlo.GatherOp,
        _one(lambda op: (op.operand, op.start_indices, op.dimension_numbers, op.slice_sizes)),
    ),
    "iota": (mhlo.IotaOp, _one(lambda op: (op.result.shape, op.iota_dimension, op.result.element))),
    "matmul": (mhlo.DotLike, _matmul),
    "pad": (mhlo.PadOp, _pad),
    "reduce": (mhlo.ReduceOp, _reduce),
    "reshape": (mhlo.ReshapeOp, _one(lambda op: (op.operand, op.result.shape))),
    "reverse": (mhlo.ReverseOp, _one(lambda op: (op.operand, op.dimensions))),
    "slice": (mhlo.SliceOp, _one(lambda op: (op.operand, tuple(op.ranges)))),
    "total": (mhlo.ReduceOp, _total),
    "transpose": (mhlo.TransposeOp, _one(lambda op: (op.operand, op.perm))),
}
"""For each function that is `matchable`: the ops that it builds, and its arguments for one."""
