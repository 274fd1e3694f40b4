"""Memory for buffers. Fresh pages cost more than most kernels, so it is planned and reused."""

import bisect
import weakref
from collections import deque
from contextlib import suppress

import numpy as np

from ....dialects.elements import Array

_ALIGNMENT = 64
_WORTH_KEEPING = 1 << 15
_MOST_IDLE_BLOCKS = 64
_MOST_IDLE_BYTES = 512 << 20

_idle: deque[memoryview] = deque()
"""Oldest first. A finalizer may run at any moment, so each change is one atomic operation."""


def aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


def address_of(array: Array) -> int:
    return array.__array_interface__["data"][0]


def allocate(size: int) -> Array:
    """Bytes that go back to the pool once neither the array nor any view of it is alive."""
    if size < _WORTH_KEEPING:
        return np.empty(size, np.uint8)
    block = _take(size)
    array = np.frombuffer(block, np.uint8, size)  # Its views keep it alive, not just the block.
    weakref.finalize(array, _give_back, block).atexit = False
    return array


def _take(size: int) -> memoryview:
    with suppress(IndexError):
        for _ in range(len(_idle)):  # The newest is the likeliest to be in a cache.
            if size <= len(block := _idle.pop()) <= size + size // 4:
                return block
            _idle.appendleft(block)
    raw = np.empty(size + _ALIGNMENT, np.uint8)
    return raw[-address_of(raw) % _ALIGNMENT :][:size].data


def _give_back(block: memoryview) -> None:
    _idle.append(block)
    with suppress(IndexError):
        while len(_idle) > _MOST_IDLE_BLOCKS or sum(map(len, _idle.copy())) > _MOST_IDLE_BYTES:
            _idle.popleft()


class Arena:
    """Places buffers in one block, where those that are not alive together may overlap."""

    def __init__(self) -> None:
        self.size = 0
        self._gaps: list[tuple[int, int]] = []
        """The start and end of each free range, in order."""

    def place(self, size: int) -> int:
        size = aligned(size)
        for i, (start, end) in enumerate(self._gaps):
            if end - start >= size or end == self.size:
                self._gaps[i : i + 1] = [(start + size, end)] if start + size < end else []
                self.size = max(self.size, start + size)
                return start
        self.size += size
        return self.size - size

    def release(self, start: int, size: int) -> None:
        end, i = start + aligned(size), bisect.bisect(self._gaps, (start, start))
        if i < len(self._gaps) and self._gaps[i][0] == end:
            end = self._gaps.pop(i)[1]
        if i and self._gaps[i - 1][1] == start:
            start, i = self._gaps.pop(i - 1)[0], i - 1
        self._gaps.insert(i, (start, end))
