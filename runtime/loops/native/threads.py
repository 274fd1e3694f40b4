"""The threads that run kernels."""

import os
import queue
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from ....dialects.core.affine import ceil_div
from ....dialects.core.errors import UsageError

_SETTING = "XHLO_NUM_THREADS"
_MOST_THREADS = 1024
_SECONDS_BETWEEN_SIGNALS = 0.05


def thread_count() -> int:
    if setting := os.environ.get(_SETTING):
        is_number = setting.isdecimal() and len(setting) < 9  # `int` refuses a very long one.
        if not (is_number and 1 <= int(setting) <= _MOST_THREADS):
            raise UsageError(f"{_SETTING} must be from 1 to {_MOST_THREADS}, not '{setting}'")
        return int(setting)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _quota())


@cache
def _quota() -> int:
    """A container may see every core, but be allowed the time of only a few."""
    try:
        allowed, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return max(1, ceil_div(allowed, period))
    except (OSError, ValueError):
        return _MOST_THREADS


def _start(job: Callable[[], None]) -> threading.Thread | None:
    """`None` if the system allows no more threads."""
    thread = threading.Thread(target=job, name="xhlo", daemon=True)
    try:
        thread.start()
    except RuntimeError:
        return None
    return thread


class _Helpers:
    def __init__(self) -> None:
        self.jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self.count = 0

    def serve(self) -> None:
        while True:
            self.jobs.get()()


_helpers = cache(_Helpers)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def offer(jobs: Sequence[Callable[[], None]]) -> None:
    """Have helpers do the jobs, or as many as the system allows threads for."""
    helpers = _helpers()
    while helpers.count < len(jobs) and _start(helpers.serve):
        helpers.count += 1
    for job in jobs[: helpers.count]:
        helpers.jobs.put(job)


def run_interruptibly(job: Callable[[], None]) -> None:
    """Python takes a signal only on its main thread, and not while that is in native code."""
    if threading.current_thread() is not threading.main_thread() or not (thread := _start(job)):
        return job()
    while thread.is_alive():
        thread.join(_SECONDS_BETWEEN_SIGNALS)  # A signal to another thread would not end a wait.
