"""Maps of the ops that read whole axes."""

from ....dialects import mhlo
from ....dialects.core.affine import variables_for
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import other_axes, shape_of
from ..maps import IndexingMap
from ..table import index_map, indexing, result_index


@indexing(mhlo.ReduceOp)
def reduce(op: mhlo.ReduceOp) -> list[IndexingMap]:
    shape, axes = shape_of(op.inputs[0]), sorted(op.dimensions)
    d, s = result_index(op), variables_for((shape[axis] for axis in axes), "s")
    subscripts = Permutation.sorting([*other_axes(len(shape), axes), *axes]).apply(d + s)
    return [index_map(d, subscripts, s)] * len(op.inputs) + [index_map(d, ())] * len(op.inputs)


@indexing(mhlo.DotLike)
def dot(op: mhlo.DotLike) -> list[IndexingMap]:
    (lhs, rhs), d = op.axes, result_index(op)
    s = variables_for((shape_of(op.lhs)[axis] for axis in lhs.contracting), "s")
    batch, free = d[: len(lhs.batch)], d[len(lhs.batch) :]
    maps: list[IndexingMap] = []
    for x, own in (lhs, free[: len(lhs.free)]), (rhs, free[len(lhs.free) :]):
        in_place = Permutation.sorting(x.batch + x.free + x.contracting)
        maps.append(index_map(d, in_place.apply(batch + own + s), s))
    return maps


@indexing(mhlo.BitcastConvertOp)
def bitcast_convert(op: mhlo.BitcastConvertOp) -> list[IndexingMap]:
    d, shape = result_index(op), shape_of(op.operand)
    pieces = variables_for(shape[len(d) :], "s")
    return [index_map(d, d[: len(shape)] + pieces, pieces)]


@indexing(mhlo.SortOp)
def sort(op: mhlo.SortOp) -> list[IndexingMap]:
    d = result_index(op)
    line = variables_for([d[op.axis].extent], "s")
    return [index_map(d, d[: op.axis] + line + d[op.axis + 1 :], line)] * len(op.inputs)
