"""Records how long each nest and library call takes, while a profile is being taken."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from xdsl.ir import Operation

from ..dialects import loop
from ..dialects.core.elements import Kind, kind_of

Argument = TypeVar("Argument")
Result = TypeVar("Result")

_MAX_EVENTS = 100_000
_NOT_ARITHMETIC = ("constant", "select", "bitcast", "extf", "truncf", "create", "re", "im")


class Event(NamedTuple):
    op: Operation
    start: float
    seconds: float


@dataclass
class Total:
    engine: str
    calls: int = 0
    seconds: float = 0.0


@dataclass
class Profile:
    totals: dict[Operation, Total] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    """Only the first ones, so that a long loop does not fill the memory."""

    def record(self, event: Event, engine: str) -> None:
        total = self.totals.setdefault(event.op, Total(engine))
        total.calls += 1
        total.seconds += event.seconds
        if len(self.events) < _MAX_EVENTS:
            self.events.append(event)


_active: ContextVar[Profile | None] = ContextVar("profile", default=None)


@contextmanager
def profiling(profile: Profile | None) -> Iterator[None]:
    token = _active.set(profile)
    try:
        yield
    finally:
        _active.reset(token)


def is_profiling() -> bool:
    return _active.get() is not None


def timed(
    op: Operation, step: Callable[[Argument], Result], engine: str
) -> Callable[[Argument], Result]:
    """`step`, charged to `op`. Timed steps inside it are not charged again."""

    def run(argument: Argument) -> Result:
        if (profile := _active.get()) is None:
            return step(argument)
        with profiling(None):
            start = time.perf_counter()
            result = step(argument)
            profile.record(Event(op, start, time.perf_counter() - start), engine)
        return result

    return run


def float_operations(op: Operation) -> int:
    """How many scalar ops on floats one run of `op` does. A function such as `exp` counts once."""
    if isinstance(op, loop.NestOp):
        iterations = math.prod(axis.extent for axis in op.axes)
        return iterations * sum(map(float_operations, op.body.ops))
    dialect, _, name = op.name.partition(".")
    is_arithmetic = dialect in ("arith", "math", "complex") and name not in _NOT_ARITHMETIC
    if not is_arithmetic or kind_of(op.results[0].type) not in Kind.INEXACT:
        return 0
    return 2 if name == "fma" else 1
