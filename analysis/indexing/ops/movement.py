"""Maps of the ops that read one element of each operand."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, pairwise

from ....dialects import mhlo
from ....dialects.core.affine import Var, delinearize, linearize, variables_for
from ....dialects.core.base import Elementwise
from ....dialects.core.tensors import Shape, rank_of, shape_of
from ..maps import Constraint, IndexingMap
from ..table import index_map, indexing, result_index


def _broadcasting(d: tuple[Var, ...], shape: Shape, axes: Iterable[int]) -> IndexingMap:
    sources = zip(axes, shape, strict=True)
    return index_map(d, (d[axis] if d[axis].extent == size else 0 for axis, size in sources))


def reshaping(source: Shape, target: Shape) -> IndexingMap:
    d = variables_for(source)
    return index_map(d, delinearize(linearize([variable.expr for variable in d], source), target))


@indexing(Elementwise, mhlo.MapOp)
def elementwise(op: Elementwise | mhlo.MapOp) -> list[IndexingMap]:
    d, maps = result_index(op), list[IndexingMap]()
    for operand in op.operands:  # Scalars, and the operands of tf ops, broadcast as in NumPy.
        maps.append(_broadcasting(d, shape_of(operand), range(len(d) - rank_of(operand), len(d))))
    return maps


@indexing(mhlo.BatchNormInferenceOp)
def batch_norm_inference(op: mhlo.BatchNormInferenceOp) -> list[IndexingMap]:
    d = result_index(op)
    return [index_map(d, d), *[index_map(d, [d[op.feature_index]])] * (len(op.operands) - 1)]


@indexing(mhlo.TransposeOp)
def transpose(op: mhlo.TransposeOp) -> list[IndexingMap]:
    d = result_index(op)
    return [index_map(d, op.perm.inverse.apply(d))]


@indexing(mhlo.IotaOp)
def iota(op: mhlo.IotaOp) -> list[IndexingMap]:
    return []


@indexing(mhlo.BroadcastOp)
def broadcast(op: mhlo.BroadcastOp) -> list[IndexingMap]:
    d = result_index(op)
    return [index_map(d, d[len(op.broadcast_sizes) :])]


@indexing(mhlo.BroadcastInDimOp)
def broadcast_in_dim(op: mhlo.BroadcastInDimOp) -> list[IndexingMap]:
    return [_broadcasting(result_index(op), shape_of(op.operand), op.broadcast_dimensions)]


@indexing(mhlo.ReshapeOp)
def reshape(op: mhlo.ReshapeOp) -> list[IndexingMap]:
    return [reshaping(shape_of(op.result), shape_of(op.operand))]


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
    for start, stop in pairwise(starts):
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
        if gap:
            constraints.append(Constraint((v.expr - low) % step, 0, 0))
    operand = IndexingMap(tuple(dimensions), tuple(results), constraints=tuple(constraints))
    return [operand, index_map(result_index(op), ())]
