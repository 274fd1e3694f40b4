"""Gathers what programs say about the inputs that would test them.

A landmark is a value at which a program may change its behaviour: a constant for whatever meets it
in an op, and the ends of an axis for an index. Landmarks are carried back to the arguments, and
solved for on the way: `2 * x + 1 < 7` gives 3.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np
from xdsl.dialects.builtin import FloatAttr, IntegerAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ....dialects.core.base import Elementwise
from ....dialects.core.dense import Dense, is_splat, stored_elements, to_array
from ....dialects.core.elements import Array, Kind, dtype_of, kind_of
from ....dialects.core.errors import Error
from ....dialects.core.functions import functions_of
from ....dialects.core.ops import is_terminator, symbols_used_by
from ....dialects.core.tensors import element_kind, element_of, is_static, size_of
from ....runtime.numerics import convert, decode
from ....runtime.tensor.interpreter import Frame
from .numbers import Dtype
from .runs import Runner, leaves
from .uses import Role, Use, axis_sizes, direct_uses, uses_in

Numbers: TypeAlias = dict[float, None]
"""An ordered set, the most telling first. Integers stay integers, so that long ones are exact."""

_MOST_KEPT = 48
_MOST_OF_A_CONSTANT = 6
_MOST_SOLVED = 8
_LARGEST_FOLDED = 4096
_TURNING_POINTS = 0, 0.5
"""Where a sign, a quotient or a rounding changes, with no constant to say so."""


class Hints(NamedTuple):
    """What is known of how one argument is used. The defaults serve where there is no program."""

    use: Use = Use()
    landmarks: Sequence[float] = ()
    other_landmarks: Sequence[float] = ()
    tensors: Sequence[Array] = ()
    dtypes: frozenset[Dtype] = frozenset()
    """The types that its values may pass through."""


def hints_for(first: Runner, second: Runner) -> list[Hints]:
    """One for each tensor that both take. Which inputs are valid is for the first to say."""
    found = _Landmarks(first), _Landmarks(second)
    common = Hints(
        other_landmarks=_interleaved(x.of_the_program() for x in found),
        tensors=[tensor for x in found for tensor in x.tensors],
        dtypes=frozenset(dtype for x in found for dtype in x.dtypes),
    )
    uses = uses_in(first.function, first.module)
    return [
        common._replace(use=uses[x], landmarks=_interleaved([found[0].marks[x], found[1].marks[y]]))
        for x, y in zip(_for_each_tensor(first), _for_each_tensor(second), strict=True)
    ]


def _for_each_tensor(side: Runner) -> list[SSAValue]:
    return [x for x in side.function.args for _ in leaves(x.type)]


def _interleaved(lists: Iterable[Iterable[float]]) -> list[float]:
    merged = itertools.chain(*itertools.zip_longest(*lists))
    return list(dict.fromkeys(x for x in merged if x is not None))


def dtypes_among(values: Iterable[SSAValue], kinds: Kind) -> set[Dtype]:
    """In the loop dialect a value may be a scalar."""
    elements = (getattr(x.type, "element_type", x.type) for x in values)
    return {dtype_of(element) for element in elements if kind_of(element) in kinds}


class _Landmarks:
    def __init__(self, side: Runner) -> None:
        self.marks = defaultdict[SSAValue, Numbers](dict)
        self.tensors: list[Array] = []
        """The constants whose elements differ, which an argument may equal place by place."""
        self.dtypes: set[Dtype] = set()
        self._functions = functions_of(side.module) if side.module else {}
        self._constants: dict[SSAValue, Array] = {}
        self._settings: Numbers = {}
        self._visited: set[FuncOp] = set()
        with np.errstate(all="ignore"):
            self._visit(side.function)

    def of_the_program(self) -> Numbers:
        """Also those that lead to no argument, and the numbers in attributes."""
        return dict.fromkeys(itertools.chain(self._settings, *self.marks.values()))

    def _visit(self, function: FuncOp) -> None:
        self._visited.add(function)
        results = (x for op in function.walk() for x in op.results)
        self.dtypes |= dtypes_among([*function.args, *results], Kind.REAL)
        for op in function.body.walk():
            self._fold(op)
        for op in function.walk(reverse=True, region_first=True):
            if op.operands:
                self._carry_back(op)

    def _fold(self, op: Operation) -> None:
        """An op that is not elementwise is taken to move the values of its first operand."""
        known, found = self._constants, None
        for attr in op.properties.values():
            if isinstance(attr, Dense) and not op.operands and element_kind(attr.type) in Kind.REAL:
                found = stored_elements(attr).reshape(()) if is_splat(attr) else to_array(attr)
            elif isinstance(attr, FloatAttr | IntegerAttr) and not op.operands:
                found = np.asarray(attr.value.data)
            elif isinstance(attr, FloatAttr):
                self._settings[attr.value.data] = None
        if op.operands and all(x in known for x in op.operands):
            operands = [known[x] for x in op.operands]
            is_small = math.prod(x.size for x in operands) <= _LARGEST_FOLDED**2
            found = _evaluate(op, operands) if is_small else None
            found = operands[0] if found is None else found
        if found is not None and found.size and len(op.results) == 1:
            known[op.results[0]] = found
            self.tensors += [found] * (found.size > 1)

    def _carry_back(self, op: Operation) -> None:
        varying = [x for x in dict.fromkeys(op.operands) if x not in self._constants]
        if not varying:
            return
        onward = [x for value in self._fed_by(op) for x in self.marks.get(value, ())]
        met = [x for value in op.operands for x in _some(self._constants.get(value))]
        if len(varying) == 1 and (onward or met):
            onward = self._solved(op, varying[0], onward) or onward
        for value, use in direct_uses(op):
            if use.role is Role.INDEX:
                self._mark(value, _ends(op, use.bounds))
        for value in varying:
            self._mark(value, [*onward, *met, *_shares(op, value, onward)])

    def _fed_by(self, op: Operation) -> Iterator[SSAValue]:
        parent = op.parent_op()
        yield from parent.results if parent and is_terminator(op) else op.results
        yield from (x for region in op.regions for block in region.blocks for x in block.args)
        for name in symbols_used_by(op) if len(self._functions) > 1 and not op.regions else ():
            if (callee := self._functions.get(name)) and callee.body.blocks:
                if callee not in self._visited and len(self._visited) < _MOST_KEPT:
                    self._visit(callee)
                yield from callee.args

    def _solved(self, op: Operation, unknown: SSAValue, targets: list[float]) -> list[float]:
        """Tries the inverse of every simple op, and keeps what this one takes nearest a target."""
        if not (isinstance(op, Elementwise) and element_kind(op.results[0]) in Kind.REAL):
            return []
        if element_kind(unknown) not in Kind.REAL:
            return []
        given = {x: self._constants[x].reshape(-1)[:1] for x in op.operands if x is not unknown}
        t = np.array([*targets[:_MOST_SOLVED], *_TURNING_POINTS * bool(given)], float)
        guesses = [t, -t, t * t, np.sqrt(t), 1 / t, np.log(t), np.exp(t)]
        for c in (x.real.astype(float) for x in given.values()):
            guesses += [t - c, t + c, c - t, t * c, t / c, c / t, t * 2**c, t / 2**c]
        tried = convert(np.array(guesses), dtype_of(element_of(unknown)))
        results = _evaluate(op, [given.get(x, tried) for x in op.operands])
        if results is None or results.shape != tried.shape:
            return []
        best = np.nan_to_num(abs(results.astype(float) - t), nan=np.inf).argmin(axis=0)
        solved = decode(tried[best, np.arange(t.size)]).tolist()
        return [*solved, *targets[_MOST_SOLVED:]]

    def _mark(self, value: SSAValue, numbers: Iterable[float]) -> None:
        marks = self.marks[value]
        for number in numbers:
            if len(marks) == _MOST_KEPT:
                break
            if math.isfinite(number):
                marks[number] = None


def _evaluate(op: Operation, operands: Sequence[Array]) -> Array | None:
    # A value that was taken to be moved may be of another type.
    with suppress(Error, TypeError, OverflowError):
        return Frame().evaluate(op, operands)[0] if isinstance(op, Elementwise) else None


def _some(constant: Array | None) -> list[float]:
    """Evenly spaced elements, from the first to the last."""
    if constant is None or constant.dtype.kind in "bcO":
        return []
    last, steps = constant.size - 1, _MOST_OF_A_CONSTANT - 1
    places = sorted({last * i // steps for i in range(steps + 1)})
    return decode(constant.flat[places]).tolist()


def _ends(op: Operation, bounds: Sequence[int]) -> Iterator[int]:
    """Where an index leaves an axis, or a window that starts at it does. Then every short place."""
    windows = {size for x in (*op.operands[1:], *op.results) for size in axis_sizes(x)}
    for size in bounds:
        yield from (size - 1, size, -1, -size)
        yield from (size - window for window in sorted(windows) if window < size)
    is_a_branch = not axis_sizes(op.operands[0])
    yield from range(min(max(bounds), _MOST_KEPT) if is_a_branch else 1)


def _shares(op: Operation, value: SSAValue, totals: list[float]) -> list[float]:
    """If the op is a sum, equal terms that come to these totals."""
    if not (totals and op.results and is_static(value) and is_static(op.results[0])):
        return []
    terms = size_of(value) // max(size_of(op.results[0]), 1)
    return [total / terms for total in totals[:2]] if terms > 1 else []
