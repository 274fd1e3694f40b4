"""The map of `bitcast_convert`, which is elementwise only between types of one width."""

from ....dialects import mhlo
from ....dialects.affine import variables_for
from ....dialects.tensors import shape_of
from ..maps import IndexingMap
from ..table import index_map, indexing, result_index


@indexing(mhlo.BitcastConvertOp)
def bitcast_convert(op: mhlo.BitcastConvertOp) -> list[IndexingMap]:
    d, shape = result_index(op), shape_of(op.operand)
    s = variables_for(shape[len(d) :], "s")
    return [index_map(d, (d + s)[: len(shape)], s)]
