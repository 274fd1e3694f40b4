"""Memory for buffers. Fresh pages cost more than most kernels, so it is planned and reused.

The `vector` engine persuades glibc to keep freed memory, but that stops at 32 MiB and at glibc.
"""

import atexit
import bisect
import ctypes
import weakref
from collections import deque
from contextlib import suppress

import numpy as np

from ....dialects.core.affine import ceil_div
from ....dialects.core.elements import Array

_PAGE = 4096
_LINE = 64
_WORTH_KEEPING = 1 << 15
_MOST_IDLE_BLOCKS = 64
_MOST_IDLE_BYTES = 512 << 20

_idle: deque[memoryview] = deque()
"""Oldest first. A finalizer may run at any moment, so each change is one atomic operation."""
_lent: dict[int, tuple[object, memoryview]] = {}
atexit.register(_lent.clear)  # The watchers go with it, so none calls into a module that is gone.


def aligned(size: int, unit: int = _LINE) -> int:
    return ceil_div(size, unit) * unit


def address_of(array: Array) -> int:
    """The first field of NumPy's C struct. Its Python accessors take as long as a small kernel."""
    return ctypes.c_size_t.from_address(id(array) + object.__basicsize__).value


def allocate(size: int, source: int = 0) -> Array:
    """Bytes that go back to the pool once neither the array nor any view of it is alive.

    They start half a page away from the address `source`. A processor compares only the low bits
    of addresses, so storing just ahead of the loads, modulo a page, can take three times as long.
    """
    if size < _WORTH_KEEPING:
        return np.empty(size, np.uint8)
    block = _take(size + _PAGE)
    start = (source + _PAGE // 2) % _PAGE // _LINE * _LINE
    array = np.frombuffer(block, np.uint8, size, start)  # Its views keep it, not just the block.
    watcher = weakref.ref(array, _give_back)
    _lent[id(watcher)] = watcher, block
    return array


def _take(size: int) -> memoryview:
    with suppress(IndexError):
        for _ in range(len(_idle)):  # The newest is the likeliest to be in a cache.
            if size <= len(block := _idle.pop()) <= size + size // 4:
                return block
            _idle.appendleft(block)
    raw = np.empty(size + _PAGE, np.uint8)
    return raw[-address_of(raw) % _PAGE :][:size].data


def _give_back(watcher: object) -> None:
    _idle.append(_lent.pop(id(watcher))[1])
    with suppress(IndexError):
        while len(_idle) > _MOST_IDLE_BLOCKS or sum(map(len, _idle.copy())) > _MOST_IDLE_BYTES:
            _idle.popleft()


class Arena:
    """Places buffers in one block, where those that are not alive together may overlap.

    Each takes whole pages, for the reason that `allocate` gives.
    """

    def __init__(self) -> None:
        self.size = 0
        self._gaps: list[tuple[int, int]] = []
        """The start and end of each free range, in order."""

    def place(self, size: int) -> int:
        size = aligned(size, _PAGE)
        for i, (start, end) in enumerate(self._gaps):
            if end - start >= size or end == self.size:
                self._gaps[i : i + 1] = [(start + size, end)] if start + size < end else []
                self.size = max(self.size, start + size)
                return start
        self.size += size
        return self.size - size

    def release(self, start: int, size: int) -> None:
        end, i = start + aligned(size, _PAGE), bisect.bisect(self._gaps, (start, start))
        if i < len(self._gaps) and self._gaps[i][0] == end:
            end = self._gaps.pop(i)[1]
        if i and self._gaps[i - 1][1] == start:
            start, i = self._gaps.pop(i - 1)[0], i - 1
        self._gaps.insert(i, (start, end))
