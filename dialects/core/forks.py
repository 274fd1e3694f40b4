"""Makes a fork wait until no other thread is in the middle of xhlo's work.

A child has only the thread that forked. Any lock that another thread held stays locked in it: those
of a module being imported, of a `cached_property` before Python 3.12, and of LLVM.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_changed = threading.Condition()
_working: list[int] = []
"""A thread, once for each block that it is inside."""
_forking: set[int] = set()
_locks: list["threading.RLock"] = []
_held = ExitStack()


@contextmanager
def delaying_forks() -> Iterator[None]:
    """Any number of threads may be inside such a block. Enter it before taking any lock."""
    thread = threading.get_ident()
    with _changed:
        _changed.wait_for(lambda: not _forking or thread in _working)
        _working.append(thread)
    try:
        yield
    finally:
        with _changed:
            _working.remove(thread)
            _changed.notify_all()


def hold_across_forks(lock: "threading.RLock") -> None:
    """For a lock that is also taken outside those blocks, as by a finalizer."""
    _locks.append(lock)


def _before() -> None:
    _changed.acquire()
    _forking.add(threading.get_ident())
    _changed.wait_for(lambda: _forking.issuperset(_working))
    for lock in _locks:
        _held.enter_context(lock)


def _after_in_parent() -> None:
    _held.close()
    _forking.discard(threading.get_ident())
    _changed.notify_all()
    _changed.release()


def _after_in_child() -> None:
    _working[:] = [thread for thread in _working if thread == threading.get_ident()]
    _forking.clear()
    _after_in_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before, after_in_parent=_after_in_parent, after_in_child=_after_in_child
    )
