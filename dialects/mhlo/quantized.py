"""The ops that enter and leave quantised types, and what any other op may do with such types.

An op that computes means dequantize, compute, quantize, so it is valid if its twin on floats is.
Every other op carries the stored integers as they are.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from xdsl.ir import Attribute, Block, Operation

from ..core.base import TensorOp, Types, define, infer_quantized
from ..core.elements import Kind, bits_of, integer_type, involves_quantized, is_quantized
from ..core.operators import operand_def, result_def
from ..core.tensors import (
    Typed,
    common_element,
    dims_of,
    element_of,
    reject,
    require,
    shape_of,
    type_of,
    with_element,
)
from ..quant import Quantization, UniformType
from ..text.syntax import ONE_TYPE, Keywords
from .base import ConstantOp, MhloOp
from .batch_norm import BatchNormOp
from .collectives import CollectivePermuteOp
from .contractions import DotGeneralOp, ProductOp
from .convolution import ConvolutionLike
from .elementwise import AddOp, CompareOp, ConvertOp, ElementwiseOp, IsFiniteOp
from .gather_scatter import DynamicSliceOp, DynamicUpdateSliceOp, GatherLike, ScatterOp
from .linear_algebra import CholeskyOp, TriangularSolveOp
from .movement import (
    BroadcastInDimOp,
    ConcatenateOp,
    IotaOp,
    PadOp,
    RearrangeOp,
    ReshapeOp,
    TransposeOp,
)
from .reductions import ReductionOp
from .sizes import (
    DynamicBroadcastInDimOp,
    DynamicIotaOp,
    DynamicPadOp,
    DynamicReshapeOp,
    RealDynamicSliceOp,
)
from .sorting import SortOp
from .windows import SelectAndScatterOp

DEQUANTIZING = (
    *(ElementwiseOp, ProductOp, BatchNormOp, CholeskyOp, TriangularSolveOp),
    *(IotaOp, DynamicIotaOp),
)
"""The ops that compute on the numbers which quantised values stand for."""

_BROADCASTS, _RESHAPES = (BroadcastInDimOp, DynamicBroadcastInDimOp), (ReshapeOp, DynamicReshapeOp)
_ONLY_PER_TENSOR = (
    *(ElementwiseOp, ReductionOp, SelectAndScatterOp, SortOp),
    *(RearrangeOp, ConcatenateOp, PadOp, DynamicPadOp),
    *(CholeskyOp, TriangularSolveOp, CollectivePermuteOp),
    *(GatherLike, ScatterOp, DynamicSliceOp, RealDynamicSliceOp, DynamicUpdateSliceOp),
)


def quantization_of(x: Typed) -> Quantization | None:
    element = getattr(type_of(x), "element_type", None)
    return element.data if isinstance(element, UniformType) else None


def expressed_type(x: Typed) -> Attribute:
    """The type of the floats that a quantised tensor stands for. Any other type is its own."""
    return with_element(x, q.expressed) if (q := quantization_of(x)) else type_of(x)


@define("mhlo.uniform_quantize", syntax=Keywords(ONE_TYPE))
class UniformQuantizeOp(MhloOp):
    operand = operand_def()
    result = result_def()

    def infer(self) -> Types:
        common_element(self.result, accepts=Kind.QUANTIZED)
        common_element(expressed_type(self.operand), expressed_type(self.result))
        return with_element(self.operand, element_of(self.result))


@define("mhlo.uniform_dequantize", syntax=Keywords(ONE_TYPE))
class UniformDequantizeOp(MhloOp):
    operand = operand_def()
    result = result_def()

    def infer(self) -> Types:
        common_element(self.operand, accepts=Kind.QUANTIZED)
        return expressed_type(self.operand)


@contextmanager
def on_floats(op: TensorOp) -> Iterator[TensorOp]:
    """A twin of an op without regions, outside any program, on the expressed types."""
    stand_ins = Block(arg_types=map(expressed_type, op.operands)).args
    pairs = zip(op.operands, stand_ins, strict=True)
    twin = type(op).create(
        operands=[new if is_quantized(old.type) else old for old, new in pairs],
        result_types=list(map(expressed_type, op.results)),
        properties=op.properties,
    )
    try:
        yield twin
    finally:
        twin.drop_all_references()


@infer_quantized.register
def _infer_quantized(op: MhloOp) -> Types:
    values = *op.operands, *op.results
    per_axis = [x for x in values if (q := quantization_of(x)) and q.axis is not None]
    if per_axis and isinstance(op, (TransposeOp, *_BROADCASTS, *_RESHAPES)):
        return _inferred_on_floats(op, moved_element(op))
    if per_axis and isinstance(op, _ONLY_PER_TENSOR):
        require(isinstance(op, AddOp), "expects one scale for a tensor, but got {}", per_axis[0])
    if isinstance(op, ConstantOp) and (q := quantization_of(op.result)):
        stored = common_element(op.value.type, accepts=Kind.INTEGER)
        fits = stored in (q.storage, integer_type(bits_of(q.storage)))
        require(fits, "cannot hold {} in {}", op.value.type, op.result)
        return with_element(op.value.type, element_of(op.result))
    if not isinstance(op, DEQUANTIZING):
        return op.infer()
    if isinstance(op, ElementwiseOp) and not isinstance(op, ConvertOp):
        _require_quantized_alike(op)
    if op.results and isinstance(op, DotGeneralOp | ConvolutionLike):
        _require_quantized_product(op)
    if op.results:
        with on_floats(op) as twin:
            types = zip(twin.inferred_types(), op.results, strict=True)
        return [with_element(type, element_of(result)) for type, result in types]
    keeps_type = isinstance(op, ElementwiseOp) and not isinstance(op, CompareOp | IsFiniteOp)
    return _inferred_on_floats(op, element_of(op.operands[-1]) if keeps_type else None)


def _inferred_on_floats(op: TensorOp, element: Attribute | None) -> Attribute:
    """The type that the op's twin infers, with `element` in it if one is given."""
    with on_floats(op) as twin:
        type = twin.infer()
    assert isinstance(type, Attribute)
    return with_element(type, element or element_of(type))


def _require_quantized_alike(op: ElementwiseOp) -> None:
    """Predicates aside, all values are quantised, with one storage type and along one axis."""
    numbers = [x for x in (*op.operands, *op.results) if bits_of(element_of(x)) > 1]
    found = [quantization_of(x) for x in numbers]
    storages = {q and q.storage for q in found}
    axes = [q.axis for q in found if q]
    given = set(axes[: len(op.operands)]) - {None}
    fits = len(storages) <= 1 and (not op.results or given == set(axes[-1:]) - {None})
    require(fits, "expects types that are quantised alike, but got {}", numbers)


def _require_quantized_product(op: DotGeneralOp | ConvolutionLike) -> None:
    """Either all three values are quantised, or only the weights are."""
    values = op.lhs, op.rhs, op.result
    lhs, rhs, result = map(quantization_of, values)
    if rhs is None or (lhs is None) != (result is None):
        reject("expects all of {} to be quantised, or only the second", values)
    common_element(*map(expressed_type, values))
    if lhs and result:
        require(lhs.axis is None, "expects one scale for a tensor, but got {}", op.lhs)
        fits = bits_of(lhs.storage) == bits_of(rhs.storage)
        require(fits, "expects operands stored in as many bits, but got {}", values[:2])
        fits = rhs.axis is not None or result.axis is None
        require(fits, "expects one scale for {}, as {} has", op.result, op.rhs)
    if isinstance(op, DotGeneralOp):
        require(not any(rhs.zero_points), "expects zero points of 0 in {}", op.rhs)
        is_summed = rhs.axis in op.dimensions.rhs_contracting_dimensions
        require(not is_summed, "cannot contract the quantised axis of {}", op.rhs)
        return
    numbers = op.dimension_numbers
    for x, q, axis in (
        (op.rhs, rhs, numbers.kernel_output_feature_dimension),
        (op.result, result, numbers.output_feature_dimension),
    ):
        fits = q is None or q.axis in (None, axis)
        require(fits, "expects {} to be quantised along its output features, axis {}", x, axis)


def moved_element(op: TensorOp) -> Attribute:
    """The result's element type for a transpose, broadcast or reshape. An axis follows its data."""
    operand = op.operands[0]
    q = quantization_of(operand)
    if q is None or q.axis is None:
        return element_of(operand)
    if isinstance(op, TransposeOp):
        axes = list(op.perm)
        return UniformType(replace(q, axis=axes.index(q.axis) if q.axis in axes else q.axis))
    if isinstance(op, _BROADCASTS):
        dims_of(operand, len(op.broadcast_dimensions))
        axis = op.broadcast_dimensions[q.axis]
        size = dict(enumerate(dims_of(op.result))).get(axis)
        count = (size or 1) if len(q.scales) == 1 else 1
        repeated = {"scales": q.scales * count, "zero_points": q.zero_points * count}
        return UniformType(replace(q, axis=axis, **repeated))
    return UniformType(replace(q, axis=_reshaped_axis(operand, q.axis, op.results[0])))


def _reshaped_axis(operand: Typed, axis: int, result: Typed) -> int:
    """The result's axis that runs over the same slices. Several may, if they have size 1."""
    old, new = shape_of(operand), shape_of(result)
    before, declared = math.prod(old[:axis]), quantization_of(result)
    fitting = [i for i, n in enumerate(new) if n == old[axis] and math.prod(new[:i]) == before]
    require(fitting, "cannot reshape {} to {}: the quantised axis must stay whole", operand, result)
    return declared.axis if declared and declared.axis in fitting else fitting[0]


ACCUMULATING = ReductionOp, ScatterOp, SelectAndScatterOp
"""The ops whose last region may combine elements in a wider type than their operands have."""


def requantized_types(op: Operation) -> dict[int, Attribute]:
    """By position, the operands that such a region takes in another quantised type."""
    if not involves_quantized(op):
        return {}
    count, taken = len(op.results), op.regions[-1].block.args
    positions = [*range(count), *range(len(op.operands) - count, len(op.operands))]
    pairs = zip([1, 2] if isinstance(op, SelectAndScatterOp) else positions, taken, strict=True)
    return {
        i: with_element(op.operands[i], element_of(argument))
        for i, argument in pairs
        if is_quantized(argument.type) and element_of(argument) != element_of(op.operands[i])
    }
