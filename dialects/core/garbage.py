"""Rests Python's collector while a program is built: that is many objects, and little waste."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

RARELY = 200_000, 50, 100


@contextmanager
def collecting_rarely() -> Iterator[None]:
    usual = gc.get_threshold()
    if not 0 < usual[0] < RARELY[0]:  # As inside another such block, perhaps on another thread.
        yield
        return
    gc.set_threshold(*RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
