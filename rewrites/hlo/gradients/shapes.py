"""Shorthand for the rows, on sizes that may be known only as the program runs."""

from collections.abc import Sequence

from xdsl.dialects.builtin import i32
from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import dims_of, is_static, other_axes
from ...framework.builder import Builder, Size
from ...framework.ops.shorthand import padded, total, transposed
from ...framework.ops.structured import entry


def minus(b: Builder, x: Size, y: Size) -> Size:
    return x - y if isinstance(x, int) and isinstance(y, int) else b.subtract(x, y)


def padded_to(
    b: Builder, x: SSAValue, like: SSAValue, low: Sequence[Size], steps: Sequence[int] = ()
) -> SSAValue:
    """Zeros in the shape of `like`, with as much of `x` as fits at `low`, `low + step`, ..."""
    steps, high = steps or [1] * len(low), list[Size]()
    for wanted, size, start, step in zip(b.sizes(like), b.sizes(x), low, steps, strict=True):
        if isinstance(size, int):
            size = mhlo.dilated(size, step)
        elif step > 1:
            size = b.maximum(b.subtract(b.multiply(size, step), step - 1), 0)
        high.append(minus(b, minus(b, wanted, size), start))
    return padded(b, x, low, high, [step - 1 for step in steps])


def unbroadcast(b: Builder, g: SSAValue, x: SSAValue, targets: Sequence[int]) -> SSAValue:
    """`g` summed over the axes that a broadcast of `x` to `targets` added or stretched."""
    dims, spread = dims_of(x, len(targets)), dims_of(g)
    kept = [i for i, axis in enumerate(targets) if dims[i] != 1 or spread[axis] == 1]
    axes = [targets[i] for i in kept]
    g = transposed(b, total(b, g, other_axes(len(spread), axes)), Permutation.sorting(axes).inverse)
    if len(kept) < len(dims):
        sizes = iter(b.sizes(g))
        g = b.reshape(g, [next(sizes) if i in kept else 1 for i in range(len(dims))])
    if is_static(x):
        return g
    for axis, size in enumerate(b.sizes(x)):
        if isinstance(size, SSAValue):  # Only the run tells whether this axis was stretched.
            sums = b.broadcast(total(b, g, [axis]), b.sizes(g), other_axes(len(dims), [axis]))
            g = b.make(mhlo.SelectOp, b.compare("EQ", size, 1), sums, g)
    return padded_to(b, g, x, [0] * len(dims))


def entries(b: Builder, vector: SSAValue, count: int) -> list[SSAValue]:
    vector = b.reshape(b.convert(vector, i32), [count])
    return [entry(b, vector, i) for i in range(count)]
