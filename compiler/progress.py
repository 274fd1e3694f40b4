"""Says what xhlo is busy with, on a terminal, once the work has taken a few seconds."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from ..dialects.core.positions import printable

_QUIET_SECONDS = 2.0
_REFRESH_SECONDS = 0.25
_COLUMNS = 79
"""A line that wraps could not be erased."""
_ERASE_LINE = "\033[K"


class _StatusLine:
    def __init__(self, stream: TextIO, quiet_seconds: float) -> None:
        self.activities: list[str] = []
        self.finished = threading.Event()
        self._stream, self._quiet_seconds = stream, quiet_seconds
        self._lock, self._is_shown = threading.Lock(), False

    def keep_current(self) -> None:
        start = time.monotonic()
        while not self.finished.wait(_REFRESH_SECONDS):
            with self._lock:
                if self.activities and (seconds := time.monotonic() - start) >= self._quiet_seconds:
                    # The cursor stays at the start of the line, where any other output belongs.
                    self._write(f"[{seconds:.0f} s] {self.activities[-1]}")

    def leave_activity(self) -> None:
        with self._lock:
            self.activities.pop()
            if self._is_shown:
                self._write("")

    def _write(self, text: str) -> None:
        self._is_shown = bool(text)
        print(f"{_ERASE_LINE}{printable(text)[:_COLUMNS]}\r", end="", file=self._stream, flush=True)


_lines: list[_StatusLine] = []


@contextmanager
def activity(description: str) -> Iterator[None]:
    """Name the work inside the block. The innermost name is the one shown."""
    if not _lines:
        yield
        return
    _lines[-1].activities.append(description)
    try:
        yield
    finally:
        _lines[-1].leave_activity()


@contextmanager
def showing_progress(stream: TextIO, quiet_seconds: float = _QUIET_SECONDS) -> Iterator[None]:
    """Show the activities inside the block, if the stream is a terminal."""
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    _lines.append(line := _StatusLine(stream, quiet_seconds))
    threading.Thread(target=line.keep_current, daemon=True).start()
    try:
        yield
    finally:
        line.finished.set()
        _lines.pop()
