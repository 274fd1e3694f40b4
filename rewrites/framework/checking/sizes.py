"""Gives small concrete sizes to the arguments whose types leave them open."""

from collections.abc import Iterator, Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from ....dialects.core.base import TensorOp, retype
from ....dialects.core.errors import Error
from ....dialects.core.tensors import dims_if_ranked, is_static, is_tensor, with_dims

_BY_AXIS = 5, 3, 2, 4
"""From the last axis back. They differ, so that axes which are mixed up show."""
_RANKS = 2, 1, 3, 4, 0, 5
_MOST_BORROWED = 6
"""How many of the function's own sizes, and of its shapes, are tried."""


def concrete_types(types: Sequence[Attribute], function: FuncOp) -> Iterator[list[Attribute]]:
    """Guesses, the most telling first, that none of the function's shape rules objects to."""
    if all(map(is_static, types)):
        yield list(types)
        return
    seen: set[tuple[Attribute, ...]] = set()
    for guess in _guesses(types, function):
        if tuple(guess) not in seen and _fits(guess, function):
            yield guess
        seen.add(tuple(guess))


def _guesses(types: Sequence[Attribute], function: FuncOp) -> Iterator[list[Attribute]]:
    values = [x for op in function.walk() for x in (*op.operands, *op.results) if is_tensor(x)]
    shapes = [dims for x in values if (dims := dims_if_ranked(x))]
    sizes = list(dict.fromkeys(size for dims in shapes for size in dims if size))[:_MOST_BORROWED]

    def sized(type: Attribute, rank: int, fill: Sequence[int]) -> Attribute:
        """`fill` repeats from the last axis back, as axes line up in broadcasting."""
        dims = dims_if_ranked(type)
        dims = (None,) * rank if dims is None else dims
        filled = [fill[i % len(fill)] if n is None else n for i, n in enumerate(reversed(dims))]
        return with_dims(type, reversed(filled))

    for rank in _RANKS:
        usual = [sized(type, rank, _BY_AXIS) for type in types]
        yield usual
        for i, type in enumerate(types[:4]):  # One of them broadcasts.
            yield [*usual[:i], sized(type, rank, [1]), *usual[i + 1 :]]
        for size in (3, *sizes, 4, 1, 12):
            yield [sized(type, rank, [size]) for type in types]
        for dims in shapes[:_MOST_BORROWED]:
            fill = [size or 3 for size in reversed(dims)]
            yield [sized(type, len(dims), fill) for type in types]


def _fits(types: Sequence[Attribute], function: FuncOp) -> bool:
    """NumPy would broadcast where the op is undefined, so running is not proof enough."""
    if not all(map(is_tensor, function.args)):
        return True
    copy = function.clone()
    for argument, type in zip(copy.args, types, strict=True):
        retype(argument, type)
    try:
        for op in copy.body.ops:
            if isinstance(op, TensorOp):
                op.refine_types()
    except (VerifyException, Error):
        return False
    return True
