"""What an op costs to run, in the one model that the optimiser and its reports share.

The unit is the writing of one element. An op pays a fixed price to start, one for each element that
it writes, and its arithmetic. Unknown sizes count as `_ASSUMED_SIZE`.
"""

import math
from collections.abc import Iterable

from xdsl.ir import Operation, Region, SSAValue

from ..dialects import chlo, mhlo
from ..dialects.core.base import ConstantLike, Elementwise
from ..dialects.core.elements import Kind, dtype_of
from ..dialects.core.ops import is_terminator
from ..dialects.core.tensors import dims_if_ranked, element_kind, element_of, is_tensor
from .trip_counts import trip_count

START = 10
_ASSUMED_SIZE = 16
_ASSUMED_TRIPS = 10

_MULTIPLY = 2
_TRANSCENDENTAL = 16
_WEIGHTS: dict[type, int] = {
    **dict.fromkeys((mhlo.RealOp, mhlo.ImagOp, mhlo.ComplexOp), 0),
    **dict.fromkeys((mhlo.AddOp, mhlo.SubtractOp, mhlo.NegOp, mhlo.AbsOp, mhlo.SignOp), 1),
    **dict.fromkeys((mhlo.MaxOp, mhlo.MinOp, mhlo.CompareOp, mhlo.SelectOp, mhlo.ConvertOp), 1),
    **dict.fromkeys((mhlo.AndOp, mhlo.OrOp, mhlo.XorOp, mhlo.NotOp, mhlo.IsFiniteOp), 1),
    **dict.fromkeys((mhlo.ShiftLeftOp, mhlo.ShiftRightLogicalOp, mhlo.ShiftRightArithmeticOp), 1),
    **dict.fromkeys((mhlo.FloorOp, mhlo.CeilOp, mhlo.RoundOp, mhlo.RoundNearestEvenOp), 1),
    **dict.fromkeys((mhlo.PopulationCountOp, mhlo.ClzOp, chlo.ConjOp), 1),
    **dict.fromkeys((chlo.IsInfOp, chlo.IsPosInfOp, chlo.IsNegInfOp), 1),
    **dict.fromkeys((mhlo.MulOp, chlo.SquareOp, mhlo.ClampOp, mhlo.ReducePrecisionOp), _MULTIPLY),
    **dict.fromkeys((mhlo.DivOp, mhlo.RemOp, mhlo.SqrtOp, mhlo.RsqrtOp), 8),
    **dict.fromkeys((mhlo.PowOp, mhlo.Atan2Op), 2 * _TRANSCENDENTAL),
}
"""The arithmetic for one element. Any other elementwise op is transcendental."""
_VIEWS = (
    *(mhlo.ReshapeOp, mhlo.TupleOp, mhlo.GetTupleElementOp),
    *(mhlo.OptimizationBarrierOp, mhlo.GetDimensionSizeOp),
)


def cost_of(ops: Iterable[Operation]) -> int:
    return sum(map(_cost, ops))


def _cost(op: Operation) -> int:
    if isinstance(op, ConstantLike) or is_terminator(op):
        return 0
    if isinstance(op, _VIEWS):
        return START
    if isinstance(op, mhlo.WhileOp):
        test = cost_of(op.cond.ops)
        return START + test + _trips(op) * (test + cost_of(op.body.ops) + len(op.operands))
    if isinstance(op, mhlo.BranchOp):
        return START + len(op.results) + max(cost_of(region.ops) for region in op.regions)
    written = sum(elements_in(x) * (1 + _is_complex(x)) for x in op.results)
    return START + written + arithmetic_of(op)


def _trips(loop: mhlo.WhileOp) -> int:
    return _ASSUMED_TRIPS if (count := trip_count(loop)) is None else count


def _sizes(x: SSAValue) -> list[int]:
    dims = dims_if_ranked(x) if is_tensor(x) else (0,)
    return [_ASSUMED_SIZE if n is None else n for n in ((None,) if dims is None else dims)]


def elements_in(x: SSAValue) -> int:
    return math.prod(_sizes(x))


def _is_complex(x: SSAValue) -> bool:
    return is_tensor(x) and element_kind(x) is Kind.COMPLEX


def _for_each_step(body: Region) -> int:
    return max(1, sum(map(arithmetic_of, body.ops)))


def arithmetic_of(op: Operation) -> int:
    """In additions. A product and the sum that takes it count as two, as they do in FLOPs."""
    if not (op.operands and op.results):
        return 0
    first, count = op.operands[0], elements_in(op.results[0])
    scale = 4 if any(map(_is_complex, op.operands)) else 1
    product = scale * _MULTIPLY
    match op:
        case Elementwise():
            return scale * count * _WEIGHTS.get(type(op), _TRANSCENDENTAL)
        case mhlo.DotLike() if dims_if_ranked(first):
            summed = op.dimensions.lhs_contracting_dimensions
            return product * count * math.prod(_sizes(first)[axis] for axis in summed)
        case mhlo.ConvolutionOp() if dims_if_ranked(op.rhs):
            outputs = _sizes(op.rhs)[op.dimension_numbers.kernel_output_feature_dimension]
            return product * count * elements_in(op.rhs) // max(outputs, 1)
        case mhlo.ReduceOp() | mhlo.MapOp():
            return elements_in(first) * _for_each_step(op.regions[0])
        case mhlo.ReduceWindowOp() | mhlo.SelectAndScatterOp():
            windows = count if isinstance(op, mhlo.ReduceWindowOp) else elements_in(op.operands[1])
            steps = windows * math.prod(op.window_dimensions or ())
            return steps * sum(map(_for_each_step, op.regions))
        case mhlo.GatherLike():
            return product * count
        case mhlo.ScatterOp():
            return elements_in(op.operands[-1]) * (_MULTIPLY + _for_each_step(op.regions[0]))
        case mhlo.SortOp() if dims_if_ranked(first):
            length = _sizes(first)[-1 if op.dimension is None else op.dimension]
            return count * length.bit_length() * _for_each_step(op.regions[0])
        case mhlo.FftOp() | mhlo.TopKOp() | chlo.TopKOp():
            return product * elements_in(first) * _sizes(first)[-1].bit_length()
        case mhlo.CholeskyOp() | mhlo.TriangularSolveOp():
            return product * count * _sizes(first)[-1]
    return 0


def flops_of(op: Operation) -> int:
    """As reports count them: one for each element of an elementwise op, however dear."""
    if isinstance(op, Elementwise):
        return elements_in(op.results[0]) * bool(arithmetic_of(op))
    return 0 if isinstance(op, mhlo.GatherLike) else arithmetic_of(op)


def bytes_touched_by(op: Operation) -> int:
    """Those of its operands and results, if it runs by itself."""
    if isinstance(op, (ConstantLike, *_VIEWS)):
        return 0
    values = (
        x for x in (*op.operands, *op.results) if is_tensor(x) and element_kind(x) in Kind.ANY
    )
    return sum(elements_in(x) * dtype_of(element_of(x)).itemsize for x in values)
