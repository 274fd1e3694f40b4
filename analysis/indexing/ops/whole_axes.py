"""Maps of the ops that keep their operand's shape, or add or drop only a last axis."""

from ....dialects import mhlo
from ....dialects.core.affine import variables_for
from ....dialects.core.tensors import shape_of
from ..maps import IndexingMap
from ..table import index_map, indexing, result_index


@indexing(mhlo.BitcastConvertOp)
def bitcast_convert(op: mhlo.BitcastConvertOp) -> list[IndexingMap]:
    d, shape = result_index(op), shape_of(op.operand)
    pieces = variables_for(shape[len(d) :], "s")
    return [index_map(d, d[: len(shape)] + pieces, pieces)]


@indexing(mhlo.BatchNormInferenceOp)
def batch_norm_inference(op: mhlo.BatchNormInferenceOp) -> list[IndexingMap]:
    d = result_index(op)
    return [index_map(d, d), *[index_map(d, [d[op.feature_index]])] * (len(op.operands) - 1)]


@indexing(mhlo.SortOp)
def sort(op: mhlo.SortOp) -> list[IndexingMap]:
    d = result_index(op)
    line = variables_for([d[op.axis].extent], "s")
    return [index_map(d, d[: op.axis] + line + d[op.axis + 1 :], line)] * len(op.inputs)
