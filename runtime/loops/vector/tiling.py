"""Chooses the blocks of a nest, so that its temporaries stay in the cache."""

import math
from collections.abc import Collection, Sequence

from ....analysis.sums import LONG_SUM_OF_PRODUCTS
from ....dialects.core.affine import ceil_div
from ....dialects.core.tensors import size_of
from .blocks import Addressing

BLOCK_ITERATIONS = 1 << 18
_TRANSPOSED_RUN = 256
_PACKED_ELEMENTS = 1 << 18
_FEWEST_ROWS = 512  # With fewer, BLAS spends its time packing the other operand again.


def _grow(steps: list[int], extents: Sequence[int], axes: Sequence[int], room: int) -> None:
    """Lengthen `steps` along `axes`, in that order, until their product would pass `room`."""
    for axis in axes:
        others = math.prod(steps[other] for other in axes if other != axis)
        most = max(steps[axis], room // others)
        steps[axis] = ceil_div(extents[axis], ceil_div(extents[axis], most))  # Of even size.
        if steps[axis] < extents[axis]:
            return


def in_order(extents: Sequence[int], single: Collection[int]) -> list[int]:
    """Blocks that follow each other as the iterations do. Axes in `single` move by one."""
    steps, axes = [1] * len(extents), reversed(range(len(extents)))
    _grow(steps, extents, [axis for axis in axes if axis not in single], BLOCK_ITERATIONS)
    return steps


def for_locality(
    extents: Sequence[int], accesses: Sequence[Addressing], single: Collection[int]
) -> list[int]:
    """Blocks in which every large access has a long run. The first access gets the longest."""
    steps, free = [1] * len(extents), [axis for axis in range(len(extents)) if axis not in single]
    orders = [[axis for axis in where.axes if axis in free] for where in accesses]
    leading = [*dict.fromkeys([*(axis for order in orders for axis in order), *reversed(free)])]
    large = [order for order in orders if math.prod(extents[x] for x in order) > BLOCK_ITERATIONS]
    if (directions := len({order[0] for order in large})) > 1:  # Some of them are transposed.
        run = min(_TRANSPOSED_RUN, round(BLOCK_ITERATIONS ** (1 / directions)))
        for order in large:
            for count in range(len(order)):  # What lies beyond an axis does not lengthen its run.
                _grow(steps, extents, order[: count + 1], run)
    _grow(steps, extents, leading, BLOCK_ITERATIONS)
    return steps


def for_blas(
    extents: Sequence[int], factors: Sequence[Addressing | None], reduced: Collection[int]
) -> list[int]:
    """One block, unless a factor must be written out: it is computed, or its windows overlap."""
    steps = list(extents)
    for where in factors:
        axes = where.axes if where else range(len(extents))[::-1]
        if where and math.prod(extents[axis] for axis in axes) <= size_of(where.buffer):
            continue
        cut = [1 if axis in axes else extent for axis, extent in enumerate(extents)]
        depth = [axis for axis in axes if axis in reduced]
        _grow(cut, extents, depth, LONG_SUM_OF_PRODUCTS)
        rows = max(_FEWEST_ROWS, _PACKED_ELEMENTS // math.prod(cut[axis] for axis in depth))
        _grow(cut, extents, [axis for axis in axes if axis not in reduced], rows)
        steps = list(map(min, steps, cut))
    return steps
