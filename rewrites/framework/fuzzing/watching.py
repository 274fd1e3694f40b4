"""Watches a rule as it runs: how far it gets, and what it asks of the values that it meets."""

import sys
from collections.abc import Callable, Container, Hashable
from types import FrameType
from typing import Any, Self

from ....dialects.core.values import constant_of, defined_by, splat_of
from ..patterns.calls import Call
from ..patterns.nodes import Number, Variable
from .drawing import Source

_QUESTIONS: dict[int, Callable[[dict[str, Any]], tuple[Any, Any]]] = {
    id(defined_by.__code__): lambda given: (given["value"], given["kind"]),
    id(splat_of.__code__): lambda given: (given["value"], Source.SPLAT),
    id(constant_of.__code__): lambda given: (given["value"], Source.CONSTANT),
    id(Call._candidates.__code__): lambda given: (given["x"], given["self"].classes),
    id(Number.match.__code__): lambda given: (given["x"], Source.SPLAT),
}
"""From the arguments of a function, a value and what the rule would like it to come from."""
_PARTS = {id(x.__code__) for x in (Call._candidates, Variable.match)}


class Watch:
    def __init__(self, own_code: Container[int]) -> None:
        self._own_code, self._last = own_code, (0, 0)
        self.steps: set[Hashable] = set()
        """The parts of its pattern, and pairs of instructions, as one line may hold many guards."""
        self.wishes: list[tuple[Any, Any]] = []

    def __enter__(self) -> Self:
        self._outer = sys.gettrace()
        sys._getframe().f_trace_opcodes = True  # Python 3.12 needs this before `settrace`.
        sys.settrace(self._called)
        return self

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._outer)

    def _called(self, frame: FrameType, *_: object) -> Any:
        code = id(frame.f_code)
        if code in self._own_code:
            frame.f_trace_opcodes, frame.f_trace_lines = True, False
            return self._stepped
        if code in _PARTS:
            self.steps.add(frame.f_locals["self"])
        if question := _QUESTIONS.get(code):
            value, wanted = question(frame.f_locals)
            self.wishes += [(value, x) for x in (wanted if isinstance(wanted, tuple) else [wanted])]
        return None

    def _stepped(self, frame: FrameType, *_: object) -> Any:
        place = id(frame.f_code), frame.f_lasti
        self.steps.add((self._last, place))
        self._last = place
        return self._stepped
