"""Maps of the ops that read one element of each operand."""

from dataclasses import replace
from itertools import accumulate

from ....dialects import mhlo
from ....dialects.affine import delinearize, linearize, variables_for
from ....dialects.base import Elementwise
from ....dialects.tensors import rank_of, shape_of
from ..maps import Constraint, IndexingMap
from ..table import index_map, indexing, result_index


@indexing(Elementwise)
def elementwise(op: Elementwise) -> list[IndexingMap]:
    d = result_index(op)
    return [index_map(d, d if rank_of(operand) else ()) for operand in op.operands]


@indexing(mhlo.TransposeOp)
def transpose(op: mhlo.TransposeOp) -> list[IndexingMap]:
    d = result_index(op)
    return [index_map(d, op.perm.inverse.apply(d))]


@indexing(mhlo.BroadcastInDimOp)
def broadcast_in_dim(op: mhlo.BroadcastInDimOp) -> list[IndexingMap]:
    d, sizes = result_index(op), shape_of(op.operand)
    sources = zip(op.broadcast_dimensions, sizes, strict=True)
    return [index_map(d, (d[axis] if d[axis].extent == size else 0 for axis, size in sources))]


@indexing(mhlo.ReshapeOp)
def reshape(op: mhlo.ReshapeOp) -> list[IndexingMap]:
    d = result_index(op)
    position = linearize([variable.expr for variable in d], shape_of(op.result))
    return [index_map(d, delinearize(position, shape_of(op.operand)))]


@indexing(mhlo.ReverseOp)
def reverse(op: mhlo.ReverseOp) -> list[IndexingMap]:
    d = result_index(op)
    return [index_map(d, (v.high - v.expr if v.position in op.dimensions else v for v in d))]


@indexing(mhlo.SliceOp)
def strided_slice(op: mhlo.SliceOp) -> list[IndexingMap]:
    d = result_index(op)
    return [index_map(d, (v.expr * r.step + r.start for v, r in zip(d, op.ranges, strict=True)))]


@indexing(mhlo.ConcatenateOp)
def concatenate(op: mhlo.ConcatenateOp) -> list[IndexingMap]:
    d, axis = result_index(op), op.dimension
    starts = [0, *accumulate(shape_of(operand)[axis] for operand in op.inputs)]
    maps: list[IndexingMap] = []
    for start, stop in zip(starts, starts[1:], strict=False):
        own = replace(d[axis], low=start, high=stop - 1)
        before, after = d[:axis], d[axis + 1 :]
        maps.append(index_map((*before, own, *after), (*before, own.expr - start, *after)))
    return maps


def kept_by_pad(op: mhlo.PadOp) -> list[range]:
    """On each axis, the positions in the operand that negative padding does not cut off."""
    sizes = shape_of(op.operand), shape_of(op.result)
    return [
        range(max(0, -(low // (gap + 1))), min(size, (padded - 1 - low) // (gap + 1) + 1))
        for size, padded, low, gap in zip(
            *sizes, op.edge_padding_low, op.interior_padding, strict=True
        )
    ]


@indexing(mhlo.PadOp)
def pad(op: mhlo.PadOp) -> list[IndexingMap]:
    dimensions, results, constraints = [], [], []
    axes = variables_for(shape_of(op.result)), kept_by_pad(op)
    for v, kept, low, gap in zip(*axes, op.edge_padding_low, op.interior_padding, strict=True):
        step = gap + 1
        v = replace(v, low=low + kept.start * step, high=low + (kept.stop - 1) * step)
        dimensions.append(v)
        results.append((v.expr - low) // step)
        constraints += [Constraint((v.expr - low) % step, 0, 0)] if gap else []
    operand = IndexingMap(tuple(dimensions), tuple(results), constraints=tuple(constraints))
    return [operand, index_map(result_index(op), ())]
