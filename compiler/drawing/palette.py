"""The colour of each kind of op, which is the one that XLA's graph dumper gives it."""

from typing import NamedTuple

from xdsl.dialects import func
from xdsl.ir import Operation

from ...dialects import chlo, mhlo, tf


class Style(NamedTuple):
    fill: str
    border: str
    text: str = "black"
    shape: str = "box"


PLAIN = Style("white", "#9e9e9e")
SMALL_PARAMETER = Style("#ffe0b2", "#cbae82")
LARGE_PARAMETER = Style("#ffb74d", "#c88719")
MOVEMENT = Style("#c8e6c9", "#97b498")
BROADCAST = Style("#fff9c4", "#cbc693")
REDUCTION = Style("#e1bee7", "#af8eb5")
CONTRACTION = Style("#1565c0", "#003c8f", "white")
CONTROL = Style("#2e7d32", "#005005", "white")
LOOP = CONTROL._replace(shape="ellipse")
TERMINATOR = Style("#bcaaa4", "#8c7b75")
ROOT = TERMINATOR._replace(shape="circle")
CLUSTER = Style("#f5f5f5", "#c2c2c2")
OUTGOING, INCOMING = "#1976d2", "#d32f2f"

# fmt: off
_FAMILIES: dict[Style, tuple[type[Operation], ...]] = {
    MOVEMENT: (
        mhlo.TransposeOp, mhlo.ReshapeOp, mhlo.DynamicReshapeOp, mhlo.ReverseOp,
        mhlo.ConcatenateOp, mhlo.DynamicSliceOp, mhlo.RealDynamicSliceOp, mhlo.CopyOp,
        tf.TransposeLike, tf.ReshapeOp, tf.ExpandDimsOp, tf.SqueezeOp, tf.ReverseV2Op,
        tf.ReverseSequenceOp, tf.RollOp, tf.ConcatV2Op, tf.PackOp, tf.BatchBlocksOp,
        tf.DepthBlocksOp,
    ),
    BROADCAST: (
        mhlo.BroadcastInDimOp, mhlo.BroadcastOp, mhlo.DynamicBroadcastInDimOp,
        mhlo.DynamicUpdateSliceOp, tf.BroadcastToOp, tf.TileOp, tf.FillOp,
    ),
    REDUCTION: (
        mhlo.ReductionOp, mhlo.ReduceWindowOp, mhlo.SelectAndScatterOp, mhlo.BatchNormOp,
        mhlo.GatherLike, mhlo.TorchIndexSelectOp, mhlo.ScatterOp, mhlo.SortOp, mhlo.TopKOp,
        chlo.TopKOp, tf.ReductionOp, tf.ArgExtremumOp, tf.ScanOp, tf.TopKV2Op, tf.PoolLike,
        tf.SoftmaxLike, tf.FusedBatchNormLike, tf.BiasAddGradOp, tf.GatherLike, tf.GatherNdOp,
        tf.ScatterNdOp, tf.TensorScatterOp, tf.UnsortedSegmentOp,
    ),
    CONTRACTION: (
        mhlo.ProductOp, mhlo.ConvolutionLike, mhlo.EinsumOp, mhlo.FftOp, mhlo.CholeskyOp,
        mhlo.TriangularSolveOp, tf.MatMulOp, tf.BatchMatMulLike, tf.EinsumOp, tf.ConvolutionLike,
        tf.FourierOp, tf.CholeskyOp, tf.MatrixTriangularSolveOp,
    ),
    CONTROL: (
        func.CallOp, mhlo.CustomCallOp, mhlo.CompositeOp, mhlo.BranchOp, mhlo.MapOp,
        tf.FunctionalOp, tf.BranchRegionLike,
    ),
    LOOP: (mhlo.WhileOp, tf.WhileLike, tf.WhileRegionOp),
}
# fmt: on
_STYLES = {kind: style for style, kinds in _FAMILIES.items() for kind in kinds}


def style_of(op: Operation) -> Style:
    return next((_STYLES[base] for base in type(op).__mro__ if base in _STYLES), PLAIN)
