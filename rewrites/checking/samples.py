"""Seeded inputs that tell programs apart: ordinary values first, and special values after."""

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import IRDLOperation

from ...dialects.core.elements import Array, Kind, bits_of, dtype_of, kind_of, value_range
from ...dialects.core.functions import functions_of, symbols_used_by
from ...dialects.core.tensors import (
    dims_if_ranked,
    element_of,
    is_static,
    is_tensor,
    shape_of,
    size_of,
)
from ...dialects.core.values import captured_by, is_constant
from ...runtime.numerics import make_complex

_SPECIAL_FLOATS = -0.0, 0.0, np.nan, np.inf, -np.inf, 1.0, -1.5
_SPECIALS = len(_SPECIAL_FLOATS)
"""A prime, so that stepping through them at two different paces meets every pair."""
_GREATEST, _LEAST = 3, 4
_MOST_ORDINARY_ROUNDS = 4

_DIVISIONS = re.compile(r"div|rem|mod", re.IGNORECASE)
_INDEX_NAMES = re.compile(r"ind(ex|ices)|ids|labels|begin|start|offset|axis|axes|perm")
_SIZE_NAMES = re.compile(
    r"shape|size|dims|dimensions|multiples|padding(?!_value)|limit|stride|num|depth"
)


class Role(IntEnum):
    """What an integer is used for. Where it has several uses, the greatest counts."""

    DATA = 0
    DIVISOR = 1
    INDEX = 2
    SIZE = 3


class Use(NamedTuple):
    role: Role = Role.DATA
    bound: int = 3
    """For an index, a size that it stays below."""


class Trial(NamedTuple):
    description: str
    arrays: list[Array]
    is_special: bool = False


def uses_of_arguments(function: FuncOp, module: ModuleOp | None) -> list[Use]:
    """How each argument is used, directly or through the values that it goes into."""
    uses: dict[SSAValue, Use] = {}
    for op in function.walk(reverse=True, region_first=True):
        inner = (x for region in op.regions for block in region.blocks for x in block.args)
        onward = max((uses.get(x, Use()) for x in (*op.results, *inner)), default=Use())
        if module and not op.regions and _calls_for_sizes(op, module):
            onward = Use(Role.SIZE)
        for value in captured_by(op) if onward.role and op is not function else ():
            uses[value] = max(uses.get(value, Use()), onward)
        for value, use in _direct_uses(op):
            uses[value] = max(uses.get(value, Use()), use)
    return [uses.get(argument, Use()) for argument in function.args]


def _calls_for_sizes(op: Operation, module: ModuleOp) -> bool:
    """Whether a function that the op calls, however indirectly, has a size that is no constant."""
    pending, seen = list(symbols_used_by(op)), set[str]()
    functions = functions_of(module) if pending else {}
    while pending:
        if (name := pending.pop()) in functions and name not in seen:
            seen.add(name)
            pending += symbols_used_by(functions[name])
            uses = (found for inner in functions[name].walk() for found in _direct_uses(inner))
            if any(use.role is Role.SIZE and not is_constant(x) for x, use in uses):
                return True
    return False


def _direct_uses(op: Operation) -> Iterator[tuple[SSAValue, Use]]:
    if not isinstance(op, IRDLOperation) or not op.operands:
        return
    if len(op.operands) == 2 and _DIVISIONS.search(op.name):
        yield op.operands[1], Use(Role.DIVISOR)
    has_open_result = any(is_tensor(x) and not is_static(x) for x in op.results)
    for name, _ in op.get_irdl_definition().operands:
        found = getattr(op, name)
        for value in [found] if isinstance(found, SSAValue) else found or ():
            if _INDEX_NAMES.search(name):
                sizes = [size for size in dims_if_ranked(op.operands[0]) or () if size]
                yield value, Use(Role.INDEX, min([n for n in sizes if n > 1] or sizes or [3]))
            elif _SIZE_NAMES.search(name) or (has_open_result and is_static(value)):
                yield value, Use(Role.SIZE)


_Draw: TypeAlias = Callable[[int, Attribute, int], Array]
"""Given the argument's position, its element type and a count, that many real numbers."""


class Sampler:
    def __init__(self, types: Sequence[Attribute], uses: Sequence[Use], seed: int = 0) -> None:
        self._types, self._uses = types, uses
        self._random = np.random.default_rng(seed)

    def trials(self, most: int) -> Iterator[Trial]:
        """The smaller the tensors, the more trials it takes to try as many values."""
        yield self._trial("distinct values", self._distinct)
        smallest = min(filter(None, map(size_of, self._types)), default=0)
        if not smallest:
            return
        for description, draw, is_special in itertools.islice(self._plan(smallest), most - 1):
            yield self._trial(description, draw, is_special)

    def _plan(self, smallest: int) -> Iterator[tuple[str, _Draw, bool]]:
        specials = "NaN, infinities, signed zeros and integer extremes"
        for i in range(math.ceil(_SPECIALS ** min(len(self._types), 2) / smallest)):
            if i < _MOST_ORDINARY_ROUNDS:
                yield "positive values", self._positive, False
            yield specials, self._pairs(i * smallest), True
            if i < _MOST_ORDINARY_ROUNDS:
                yield "a few special values among ordinary ones", self._sparse, True
                yield "ties and signed zeros", self._tied, True
                yield "large and small values", self._wide, False
                yield "signed zeros", self._zeros, True
                yield "distinct values", self._distinct, False
            if i == 0:  # Only these show a reduction's initial value.
                yield "all the least value", _everywhere(_LEAST), True
                yield "all the greatest value", _everywhere(_GREATEST), True
                yield "all -0.0", _everywhere(0), True

    def _trial(self, description: str, draw: _Draw, is_special: bool = False) -> Trial:
        arrays = [self._array(i, type, draw) for i, type in enumerate(self._types)]
        return Trial(description, arrays, is_special)

    def _array(self, position: int, type: Attribute, draw: _Draw) -> Array:
        element, count, use = element_of(type), size_of(type), self._uses[position]
        kind = kind_of(element)
        if kind is Kind.BOOL:
            values = self._random.integers(0, 2, count)
        elif kind in Kind.INTEGER and use.role is Role.INDEX:
            values = self._random.permutation(max(count, use.bound))[:count] % use.bound
        elif kind in Kind.INTEGER and use.role is Role.SIZE:
            values = self._random.integers(1, 4, count)
        else:
            values = draw(position, element, count)
        if kind is Kind.COMPLEX:
            values = make_complex(values, draw(position + 3, element, count))
        with np.errstate(all="ignore"):
            values = values.astype(dtype_of(element))
        if kind in Kind.INTEGER and use.role is Role.DIVISOR:
            values[values == 0] = 1
        return values.reshape(shape_of(type))

    def _distinct(self, position: int, element: Attribute, count: int) -> Array:
        ranks = self._random.permutation(count)
        if kind_of(element) in Kind.INTEGER:
            return (ranks - count // 3) * (position + 1) + self._random.integers(-3, 10)
        # Spaced evenly so that narrow floats stay distinct, and short so that they read well.
        spread = (ranks + self._random.uniform(0.1, 0.9, count)) * 4 / max(count, 1) - 2
        return np.round(spread, 2 + len(str(count)))

    def _positive(self, position: int, element: Attribute, count: int) -> Array:
        if kind_of(element) in Kind.INTEGER:
            return self._random.integers(1, 8, count)
        return self._random.uniform(0.05, 0.95, count)

    def _wide(self, position: int, element: Attribute, count: int) -> Array:
        if kind_of(element) in Kind.INTEGER:
            return self._random.integers(-(2**63), 2**63, count) >> self._random.integers(0, 64)
        return self._random.choice([-1, 1], count) * 2 ** self._random.uniform(-4, 4, count)

    def _tied(self, position: int, element: Attribute, count: int) -> Array:
        if kind_of(element) in Kind.INTEGER:
            return self._random.integers(-3, 4, count)
        return self._random.choice([-1, 1], count) * (self._random.integers(0, 6, count) / 2)

    def _zeros(self, position: int, element: Attribute, count: int) -> Array:
        return self._random.choice([-0.0, 0.0, -0.0], count)

    def _sparse(self, position: int, element: Attribute, count: int) -> Array:
        """So few that a sum or a maximum does not always end in NaN."""
        values, specials = self._distinct(position, element, count), _specials(element)[2:5]
        values = values.astype(specials.dtype)
        places = self._random.permutation(count)[: min(len(specials), 1 + count // 8)]
        values[places] = self._random.permutation(specials)[: len(places)]
        return values

    def _pairs(self, start: int) -> _Draw:
        def draw(position: int, element: Attribute, count: int) -> Array:
            steps = np.arange(start, start + count)
            picks = (steps + position * (steps // _SPECIALS)) % _SPECIALS
            picks[_SPECIALS**2 :] = self._random.integers(0, _SPECIALS, count)[_SPECIALS**2 :]
            return _specials(element)[picks]

        return draw


def _everywhere(which: int) -> _Draw:
    return lambda _position, element, count: np.full(count, _specials(element)[which])


def _specials(element: Attribute) -> Array:
    if kind_of(element) not in Kind.INTEGER:
        return np.array(_SPECIAL_FLOATS)
    low, high = map(int, value_range(element))
    values = 0, 1, -1 if low else high // 2 + 1, high, low, high - 1, bits_of(element)
    return np.array(values, np.int64 if low else np.uint64)
