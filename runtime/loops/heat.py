"""Stops a run once it has spent so long in the interpreter that compiling would pay."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

_MOST_REPEATS_FORESEEN = 10
_LONG_STEP = 0.05
"""In seconds. Such a step is a library's work, which compiled code would only have to do again."""


class Hot(BaseException):
    """Abandons the run."""


def foreseen(seconds: float, repeats: int) -> float:
    """The time still to come: what has repeated often is likely to repeat much more."""
    return seconds * min(repeats - 1, _MOST_REPEATS_FORESEEN)


class _Meter:
    def __init__(self, patience: float) -> None:
        self._patience, self._last, self._heat = patience, time.perf_counter(), 0.0

    def watch(self, steps: Iterable[Item], may_go_on: bool) -> Iterator[Item]:
        start = self._read()
        for done, step in enumerate(steps):
            heat = self._read()
            if heat + (foreseen(heat - start, done) if may_go_on else 0) > self._patience:
                raise Hot
            yield step

    def _read(self) -> float:
        now = time.perf_counter()
        seconds, self._last = now - self._last, now
        if seconds > _LONG_STEP:
            self._patience += seconds
        else:
            self._heat += seconds
        return self._heat


_active: ContextVar[_Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metering(patience: float) -> Iterator[None]:
    """Raises `Hot` out of a run that is worth more than this many seconds of compiling."""
    token = _active.set(_Meter(patience))
    try:
        yield
    finally:
        _active.reset(token)


def metered(steps: Iterable[Item], *, may_go_on: bool = False) -> Iterable[Item]:
    """`may_go_on` says that they are the trips of a loop whose end is not known."""
    return steps if (meter := _active.get()) is None else meter.watch(steps, may_go_on)
