"""Sequences of integers, and the ops that give them."""

from typing import Any

import numpy as np
from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute

from .....dialects.core.elements import Array, dtype_of, value_range
from ....framework import Tensor, ops
from ....framework.savings import FEW_ELEMENTS
from ...batching.stacks import Batch, Stack


def wrapped(numbers: Any, element: Attribute) -> Array:
    """Python or NumPy integers, as the element type wraps them around."""
    numbers = numbers % (1 << 64) if isinstance(numbers, int) else numbers
    return np.asarray(numbers).astype(np.uint64).astype(dtype_of(element))


def step_of(numbers: Array) -> int | None:
    """The difference between neighbours, if it is always the same."""
    exact = numbers.astype(np.int64 if numbers.itemsize < 8 or _are_modest(numbers) else object)
    steps = np.diff(exact)
    return None if (steps != steps[:1]).any() else int(steps[:1].sum())


def _are_modest(numbers: Array) -> bool:
    return max(-int(numbers.min()), int(numbers.max())) < 1 << 62


def numbers_as_batch(numbers: Array, element: Attribute) -> Batch:
    """From an iota where that can give them, so that the program's constants do not grow."""
    step, first, count = step_of(numbers), int(numbers[0]), len(numbers)
    if step == 0:
        return ops.constant(numbers[0], element)
    if step is None or count <= FEW_ELEMENTS or numbers.dtype == bool:
        return Stack.along(ops.constant(numbers, element), 0)
    x = ops.iota([count], 0, element if count <= value_range(element)[1] else i64)
    return Stack.along(affine(ops.convert(x, element), step, first), 0)


def affine(x: Tensor, factor: int, offset: int) -> Tensor:
    """`factor * x + offset` on integers, in the fewest ops."""

    def number(n: int) -> Tensor:
        return ops.constant(wrapped(n, x.element), x.element, x.shape)

    if factor == -1:
        return number(offset) - x
    x = x if factor == 1 else x * number(factor)
    return x + number(offset) if offset else x
