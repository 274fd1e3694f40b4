"""Runs a list of kernels, in order, on several threads.

Every thread runs the same native loop over the list. It claims chunks of a kernel's tasks until
there are none, then waits until all are done. So the caller never waits for a helper to wake, and
a helper that comes late finds nothing to do.
"""

import ctypes
import os
import queue
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....dialects.core.elements import Array
from ....dialects.core.errors import UsageError
from . import jit
from .buffers import address_of

SETTING = "XHLO_NUM_THREADS"
MOST_THREADS = 1024

_POLLS = 500_000
"""Before a waiting thread yields. On a busy machine, yielding costs it a whole time slice."""
_YIELD = "SwitchToThread" if os.name == "nt" else "sched_yield"
_LAUNCHER = f"""
%launch = type {{ ptr, i64, i64, i64 }}
%progress = type {{ i64, i64 }}
declare i32 @{_YIELD}()

define void @function(ptr %launches, i64 %count, ptr %table, ptr %state, ptr %scratch) nounwind {{
entry:
  %fault = getelementptr %progress, ptr %state, i64 %count
  br label %kernel
kernel:
  %i = phi i64 [0, %entry], [%following, %finished]
  %row = getelementptr %launch, ptr %launches, i64 %i
  %fields = load %launch, ptr %row
  %code = extractvalue %launch %fields, 0
  %first = extractvalue %launch %fields, 1
  %tasks = extractvalue %launch %fields, 2
  %grain = extractvalue %launch %fields, 3
  %arguments = getelementptr ptr, ptr %table, i64 %first
  %claimed = getelementptr %progress, ptr %state, i64 %i, i32 0
  %done = getelementptr %progress, ptr %state, i64 %i, i32 1
  br label %claim
claim:
  %begin = atomicrmw add ptr %claimed, i64 %grain monotonic
  %any = icmp slt i64 %begin, %tasks
  br i1 %any, label %run, label %wait
run:
  %limit = add i64 %begin, %grain
  %end = call i64 @llvm.smin(i64 %limit, i64 %tasks)
  %check = call i64 %code(ptr %arguments, ptr %scratch, i64 %begin, i64 %end)
  %sound = icmp eq i64 %check, 0
  br i1 %sound, label %report, label %failed
failed:
  %race = cmpxchg ptr %fault, i64 0, i64 %check monotonic monotonic
  %won = extractvalue {{ i64, i1 }} %race, 1
  br i1 %won, label %record, label %report
record:
  %subscript = load i64, ptr %scratch
  %where = getelementptr i64, ptr %fault, i64 1
  %what = getelementptr i64, ptr %fault, i64 2
  store i64 %i, ptr %where
  store i64 %subscript, ptr %what
  br label %report
report:
  %size = sub i64 %end, %begin
  %before = atomicrmw add ptr %done, i64 %size release
  br label %claim
wait:
  %polls = phi i64 [0, %claim], [%polled, %poll], [%polled, %pause]
  %total = load atomic i64, ptr %done acquire, align 8
  %complete = icmp sge i64 %total, %tasks
  br i1 %complete, label %finished, label %poll
poll:
  %polled = add i64 %polls, 1
  %soon = icmp ult i64 %polled, {_POLLS}
  br i1 %soon, label %wait, label %pause
pause:
  %ignored = call i32 @{_YIELD}()
  br label %wait
finished:
  %following = add i64 %i, 1
  %more = icmp slt i64 %following, %count
  br i1 %more, label %kernel, label %exit
exit:
  ret void
}}
"""


class Launch(NamedTuple):
    code: int
    first_argument: int
    """Its place in the table of addresses."""
    tasks: int
    grain: int
    """The tasks that a thread claims at once."""


class Fault(NamedTuple):
    check: int
    launch: int
    subscript: int


def thread_count() -> int:
    if setting := os.environ.get(SETTING):
        if not (setting.isdecimal() and len(setting) < 9 and 1 <= int(setting) <= MOST_THREADS):
            raise UsageError(f"{SETTING} must be from 1 to {MOST_THREADS}, not '{setting}'")
        return int(setting)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _quota())


@cache
def _quota() -> int:
    """A container may see every core, but be allowed the time of only a few."""
    try:
        allowed, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return max(1, -(-allowed // period))
    except (OSError, ValueError):
        return MOST_THREADS


class _Launcher:
    def __init__(self) -> None:
        address, count, self._library = ctypes.c_void_p, ctypes.c_int64, jit.Library()
        prototype = ctypes.CFUNCTYPE(None, address, count, address, address, address)
        self.run = prototype(self._library.load(_LAUNCHER, [_YIELD]))


_launcher = cache(_Launcher)


class _Helpers:
    def __init__(self) -> None:
        self.jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self.count = 0

    def hire(self, count: int) -> int:
        """As many as that, or as the system allows."""
        while self.count < count:
            try:
                threading.Thread(target=self._serve, name="xhlo", daemon=True).start()
            except RuntimeError:
                break
            self.count += 1
        return min(count, self.count)

    def _serve(self) -> None:
        while True:
            self.jobs.get()()


_helpers = cache(_Helpers)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.cache_clear)


class Launches:
    """Kernels that run one after another."""

    def __init__(self, launches: list[Launch]) -> None:
        self._launches, self._launcher = np.array(launches, np.int64), _launcher()
        self._address = address_of(self._launches)

    def run(self, part: range, table: Array, scratches: range) -> Fault | None:
        """`scratches` has the address of the private memory of each thread that should help."""
        state = np.zeros(2 * len(part) + len(Fault._fields), np.int64)
        first = self._address + part.start * self._launches.strides[0]
        shared = first, len(part), address_of(table), address_of(state)
        if len(scratches) > 1:
            helpers = _helpers()
            for scratch in scratches[1 : 1 + helpers.hire(len(scratches) - 1)]:
                # A late helper reads only the launches and the state, which the job keeps alive.
                helpers.jobs.put(lambda at=scratch, _=state: self._launcher.run(*shared, at))
        self._launcher.run(*shared, scratches[0])
        return Fault(*state[-3:].tolist()) if state[-3] else None
