"""Finds the op at which two programs part, by looking in each for the values of the other."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, OpResult, SSAValue

from ....dialects.core.elements import Array
from ....dialects.core.ops import captured_by, returned_by
from ....runtime.tensor.interpreter import Frame
from .estimates import ShakyFrame, signs
from .noise import widened
from .runs import Runner

_BLOCKS = 1024
_MARGIN = 16
"""How many times its estimated rounding error a value may be off."""


def _digest(x: Array) -> Array:
    """Signed sums over blocks, in which even one wrong element shows."""
    terms = np.nan_to_num(widened(x).reshape(-1), nan=0.5, posinf=1e30, neginf=-1e30)
    starts = np.arange(0, x.size, -(-x.size // _BLOCKS))
    return np.add.reduceat(terms * signs(terms.shape), starts)


class _Digesting(Frame):
    def __init__(self, runner: Runner, arrays: Sequence[Array]) -> None:
        super().__init__(runner.module)
        self.digests: dict[SSAValue, tuple[object, Array]] = {}
        self._function = runner.function
        runner.run_in(self, arrays)

    def evaluate(self, op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = super().evaluate(op, operands)
        for value, x in zip(op.results, results, strict=True):
            if op.parent_op() is self._function and isinstance(x, np.ndarray) and x.size:
                self.digests[value] = (x.shape, x.dtype), _digest(x)
        return results


class _Shaken(_Digesting, ShakyFrame):
    pass


@np.errstate(all="ignore")
def parting_ops(
    first: Runner, second: Runner, arrays: Sequence[Array], result: int
) -> list[Operation | None]:
    """For each program, the first op on the way to that result whose value the other lacks."""
    ours, theirs = (_Digesting(side, arrays).digests for side in (first, second))
    shaken = _Shaken(first, arrays).digests
    by_type = defaultdict[object, list[SSAValue]](list)
    for value, (type, _) in theirs.items():
        by_type[type].append(value)
    paired: set[SSAValue] = set()
    for value, (type, digest) in ours.items():
        other_type, other = shaken.get(value, (type, digest))
        limit = _MARGIN * np.abs(digest - other).max() if other_type == type else 0
        twins = [x for x in by_type[type] if np.abs(theirs[x][1] - digest).max() <= limit]
        paired.update([value, *twins] if twins else ())
    return [_first_unpaired(side, result, paired) for side in (first, second)]


def _first_unpaired(side: Runner, result: int, paired: set[SSAValue]) -> Operation | None:
    """A rewrite also makes new values on the way to old ones, so only an unbroken line counts."""
    pending, line = list(returned_by(side.function.body)[result : result + 1]), set[Operation]()
    while pending:
        if isinstance(x := pending.pop(), OpResult) and x not in paired and x.op not in line:
            line.add(x.op)
            pending += captured_by(x.op)
    varying: set[SSAValue] = set(side.function.args)
    for op in side.function.body.ops:  # A constant is blamed on the op that takes it.
        if not varying.isdisjoint(captured_by(op)):
            if op in line:
                return op
            varying.update(op.results)
    return next((op for op in side.function.body.ops if op in line), None)
