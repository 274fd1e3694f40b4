"""What each `interpreter.probe` has seen during the current run."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from xdsl.ir import Operation

from ..dialects.core.elements import Array
from ..dialects.core.errors import Error

_SEEN = ContextVar[dict[str, list[Array]]]("seen")


@contextmanager
def probing() -> Iterator[None]:
    token = _SEEN.set({})
    try:
        yield
    finally:
        _SEEN.reset(token)


def record(probe_id: str, x: Array) -> None:
    _SEEN.get({}).setdefault(probe_id, []).append(x.copy())


def recorded(op: Operation, probe_id: str, iteration: int) -> Array:
    seen = _SEEN.get({}).get(probe_id, [])
    if not 0 <= iteration < len(seen):
        raise Error(
            f'check failed: the probe "{probe_id}" has run {len(seen)} times, '
            f"so it has no iteration {iteration}",
            op,
        )
    return seen[iteration]
