"""Runs a list of kernels, in order, on several threads.

Every thread runs the same native loop over the list. It claims chunks of a kernel's tasks until
there are none, then waits until all are done. So the caller never waits for a helper to wake, and
a helper that comes late finds nothing to do. After a fault, chunks are claimed but not run.
"""

import ctypes
import os
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from . import jit, threads
from .buffers import address_of

_INTERRUPTED = -2
"""As a fault, which only stops the other threads."""
_POLLS = 500_000
"""Before a waiting thread yields. On a busy machine, yielding costs it a whole time slice."""
_YIELD = "SwitchToThread" if os.name == "nt" else "sched_yield"
_LAUNCHER = f"""
%launch = type {{ ptr, ptr, i64, i64, i64 }}
%address = type {{ i64, i64 }}
%progress = type {{ i64, i64 }}
declare i32 @{_YIELD}()

define void @function(ptr %launches, i64 %count, i64 %most, ptr %state, ptr %scratch) nounwind {{
entry:
  %arguments = alloca ptr, i64 %most
  %fault = getelementptr %progress, ptr %state, i64 %count
  %bases = getelementptr ptr, ptr %fault, i64 3
  br label %kernel
kernel:
  %i = phi i64 [0, %entry], [%following, %finished]
  %row = getelementptr %launch, ptr %launches, i64 %i
  %fields = load %launch, ptr %row
  %code = extractvalue %launch %fields, 0
  %addresses = extractvalue %launch %fields, 1
  %arity = extractvalue %launch %fields, 2
  %tasks = extractvalue %launch %fields, 3
  %grain = extractvalue %launch %fields, 4
  %claimed = getelementptr %progress, ptr %state, i64 %i, i32 0
  %done = getelementptr %progress, ptr %state, i64 %i, i32 1
  br label %gather
gather:
  %j = phi i64 [0, %kernel], [%next, %resolve]
  %gathered = icmp eq i64 %j, %arity
  br i1 %gathered, label %claim, label %resolve
resolve:
  %pair = getelementptr %address, ptr %addresses, i64 %j
  %parts = load %address, ptr %pair
  %which = extractvalue %address %parts, 0
  %offset = extractvalue %address %parts, 1
  %holder = getelementptr ptr, ptr %bases, i64 %which
  %base = load ptr, ptr %holder
  %argument = getelementptr i8, ptr %base, i64 %offset
  %slot = getelementptr ptr, ptr %arguments, i64 %j
  store ptr %argument, ptr %slot
  %next = add i64 %j, 1
  br label %gather
claim:
  %begin = atomicrmw add ptr %claimed, i64 %grain monotonic
  %any = icmp slt i64 %begin, %tasks
  br i1 %any, label %chunk, label %wait
chunk:
  %limit = add i64 %begin, %grain
  %end = call i64 @llvm.smin(i64 %limit, i64 %tasks)
  %reason = load atomic i64, ptr %fault monotonic, align 8
  %wanted = icmp eq i64 %reason, 0
  br i1 %wanted, label %run, label %report
run:
  %check = call i64 %code(ptr %arguments, ptr %scratch, ptr %fault, i64 %begin, i64 %end)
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


class Address(NamedTuple):
    """An offset from one of the addresses that a run is given."""

    base: int
    offset: int = 0


class Launch(NamedTuple):
    code: int
    arguments: list[Address]
    tasks: int
    grain: int
    """The tasks that a thread claims at once."""


class Fault(NamedTuple):
    check: int
    launch: int
    subscript: int


class _Launcher:
    def __init__(self) -> None:
        (launcher,) = jit.compile_all([_LAUNCHER])
        address, count = ctypes.c_void_p, ctypes.c_int64
        prototype = ctypes.CFUNCTYPE(None, address, count, count, address, address)
        self._library = jit.Library([launcher], [_YIELD])
        self.run = prototype(self._library.addresses[launcher.symbol])


_launcher = cache(_Launcher)


class Launches:
    """Kernels that run one after another."""

    def __init__(self, launches: list[Launch], *, is_long: bool) -> None:
        self._arguments = [np.array(x.arguments, np.int64) for x in launches]
        pairs = zip(launches, self._arguments, strict=True)
        rows = [(x.code, address_of(table), len(table), x.tasks, x.grain) for x, table in pairs]
        self._launches, self._launcher = np.array(rows, np.int64), _launcher()
        self._address, self._is_long = address_of(self._launches), is_long
        self._most_arguments = max(map(len, self._arguments), default=0)

    def run(self, part: range, bases: list[int], scratches: range) -> Fault | None:
        """`scratches` has the address of the private memory of each thread that should help."""
        fault = 2 * len(part)  # It follows the progress of each launch, and the bases follow it.
        start = fault + len(Fault._fields)
        state = (ctypes.c_int64 * (start + len(bases)))()
        state[start:] = bases
        first = self._address + part.start * self._launches.strides[0]

        def take_part(scratch: int) -> None:
            """A late thread reads only the launches and the state, which this keeps alive."""
            self._launcher.run(first, len(part), self._most_arguments, state, scratch)

        try:
            if len(scratches) > 1:
                threads.offer([partial(take_part, scratch) for scratch in scratches[1:]])
            if self._is_long:
                threads.run_interruptibly(partial(take_part, scratches[0]))
            else:
                take_part(scratches[0])
        except BaseException:
            state[fault] = _INTERRUPTED
            take_part(0)  # It runs nothing, and returns once no thread can touch a buffer.
            raise
        return Fault(*state[fault:start]) if state[fault] else None
