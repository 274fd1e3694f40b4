"""Meanings of reductions and matrix products."""

import math
from collections.abc import Sequence

import numpy as np
from xdsl.ir import Region

from ....dialects import mhlo
from ....dialects.elements import Array, dtype_of
from ....dialects.tensors import element_of, other_axes
from ... import numerics, products
from ..interpreter import Frame
from ..table import control, meaning, result_dtype


def reduce_with(
    frame: Frame,
    body: Region,
    inputs: Sequence[Array],
    inits: Sequence[Array],
    axes: tuple[int, ...],
) -> list[Array]:
    """Combine the inputs along `axes`, starting from the scalars `inits`."""
    dtypes = [dtype_of(element_of(argument)) for argument in body.block.args[: len(inputs)]]
    inputs = [numerics.convert(x, dtype) for x, dtype in zip(inputs, dtypes, strict=True)]
    inits = [numerics.convert(x, dtype) for x, dtype in zip(inits, dtypes, strict=True)]
    shape = inputs[0].shape
    kept = other_axes(len(shape), axes)
    result_shape = [shape[axis] for axis in kept]
    if inputs[0].size == 0:
        return [np.broadcast_to(init, result_shape) for init in inits]
    if combiner := mhlo.combiner_of(body):
        name = combiner.name.removeprefix("mhlo.")
        total = numerics.reduce(name, numerics.decode(inputs[0]), axes).reshape(result_shape)
        return [np.asarray(numerics.COMBINE[name](numerics.decode(inits[0]), total), dtypes[0])]
    rows = [x.transpose(*sorted(axes), *kept).reshape(-1, *result_shape) for x in inputs]
    totals = list(inits)
    for i in range(len(rows[0])):
        totals = frame.run_elementwise(body, *totals, *(x[i, ...] for x in rows))
    return totals


@control(mhlo.ReduceOp)
def reduce(op: mhlo.ReduceOp, frame: Frame, *operands: Array) -> list[Array]:
    count = len(op.inputs)
    return reduce_with(frame, op.body, operands[:count], operands[count:], op.dimensions)


@meaning(mhlo.DotLike)
def dot(op: mhlo.DotLike, lhs: Array, rhs: Array) -> Array:
    def grouped(x: Array, *groups: tuple[int, ...]) -> Array:
        sizes = [math.prod(x.shape[axis] for axis in group) for group in groups]
        x = numerics.convert(x, numerics.compute_dtype(result_dtype(op)))
        return x.transpose(sum(groups, ())).reshape(sizes)

    left, right = op.axes
    product = products.matmul(
        grouped(lhs, left.batch, left.free, left.contracting),
        grouped(rhs, right.batch, right.contracting, right.free),
    )
    shape = [lhs.shape[a] for a in left.batch + left.free] + [rhs.shape[a] for a in right.free]
    return product.reshape(shape).astype(result_dtype(op), copy=False)
