"""Shorthand for the rows, on sizes that may be known only as the program runs."""

from collections.abc import Sequence

from xdsl.dialects.builtin import i32

from ....dialects import mhlo
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import dims_of, is_static, other_axes
from ...framework import Size, Tensor, ops


def minus(x: Size, y: Size) -> Size:
    return x - y if isinstance(x, int) and isinstance(y, int) else x - y


def padded_to(x: Tensor, like: Tensor, low: Sequence[Size], steps: Sequence[int] = ()) -> Tensor:
    """Zeros in the shape of `like`, with as much of `x` as fits at `low`, `low + step`, ..."""
    steps, high = steps or [1] * len(low), list[Size]()
    for wanted, size, start, step in zip(ops.sizes(like), ops.sizes(x), low, steps, strict=True):
        if isinstance(size, int):
            size = mhlo.dilated(size, step)
        elif step > 1:
            size = ops.maximum(size * step - (step - 1), 0)
        high.append(minus(minus(wanted, size), start))
    return ops.padded(x, low, high, [step - 1 for step in steps])


def unbroadcast(g: Tensor, x: Tensor, targets: Sequence[int]) -> Tensor:
    """`g` summed over the axes that a broadcast of `x` to `targets` added or stretched."""
    dims, spread = dims_of(x, len(targets)), dims_of(g)
    kept = [i for i, axis in enumerate(targets) if dims[i] != 1 or spread[axis] == 1]
    axes = [targets[i] for i in kept]
    g = ops.transposed(
        ops.total(g, other_axes(len(spread), axes)), Permutation.sorting(axes).inverse
    )
    if len(kept) < len(dims):
        sizes = iter(ops.sizes(g))
        g = ops.reshape(g, [next(sizes) if i in kept else 1 for i in range(len(dims))])
    if is_static(x):
        return g
    for axis, size in enumerate(ops.sizes(x)):
        if isinstance(size, Tensor):  # Only the run tells whether this axis was stretched.
            sums = ops.broadcast(ops.total(g, [axis]), ops.sizes(g), other_axes(len(dims), [axis]))
            g = ops.make(mhlo.SelectOp, ops.equal(size, 1), sums, g)
    return padded_to(g, x, [0] * len(dims))


def entries(vector: Tensor, count: int) -> list[Tensor]:
    vector = ops.reshape(ops.convert(vector, i32), [count])
    return [ops.entry(vector, i) for i in range(count)]
