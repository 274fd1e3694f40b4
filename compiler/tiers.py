"""The `auto` engine: it starts on `vector`, and compiles what proves hot."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import TypeAlias

from ..dialects.core.elements import Array
from ..dialects.core.forks import delaying_forks
from ..runtime.loops.heat import Hot, foreseen, metering

Executable: TypeAlias = Callable[[Sequence[Array]], list[Array]]

_SHORTEST_COMPILATION = 0.1
"""In seconds."""


class Tiered:
    def __init__(self, first: Executable, compile: Callable[[], Executable], cost: float) -> None:
        """A run of `first` must be free to start again. Compiling takes about `cost` seconds."""
        self._first: Executable | None = first
        self._compile, self._cost = compile, max(cost, _SHORTEST_COMPILATION)
        self._compiled: Executable | None = None
        self._lock, self._calls, self._seconds = threading.Lock(), 0, 0.0

    def __call__(self, arguments: Sequence[Array]) -> list[Array]:
        if (first := self._first) and foreseen(self._seconds, self._calls) < self._cost:
            start = time.perf_counter()
            try:
                with metering(self._cost):
                    return first(arguments)
            except Hot:
                pass
            finally:
                self._calls += 1
                self._seconds += time.perf_counter() - start
        if self._compiled is None:
            with delaying_forks(), self._lock:
                self._compiled, self._first = self._compiled or self._compile(), None
        return self._compiled(arguments)
