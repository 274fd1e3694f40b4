"""Joins the locations of the ops that a rewrite replaces, and takes them apart again."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from xdsl.dialects.builtin import (
    FileLineColLoc,
    FusedLoc,
    LocationAttr,
    NameLoc,
    NoneAttr,
    StringAttr,
    UnitAttr,
    UnknownLoc,
)

MAX_ORIGINS = 16
"""Without a limit, folding a long chain would take quadratic time."""
_JOINED = UnitAttr()


def parts_of(location: FusedLoc) -> Sequence[Any]:
    return location.locations.data  # pyright: ignore[reportAttributeAccessIssue]


def origins_of(location: LocationAttr) -> Sequence[LocationAttr]:
    """The locations of the ops that were read, and that an op now stands for."""
    is_joined = isinstance(location, FusedLoc) and location.metadata is _JOINED
    return parts_of(location) if is_joined else [location]  # pyright: ignore[reportArgumentType]


def joined(locations: Iterable[LocationAttr]) -> LocationAttr:
    """Errors point at the first."""
    origins = (x for location in locations for x in origins_of(location))
    distinct = {id(x): x for x in origins if not isinstance(x, UnknownLoc)}
    parts = tuple(islice(distinct.values(), MAX_ORIGINS))
    return FusedLoc(parts, _JOINED) if len(parts) > 1 else next(iter(parts), UnknownLoc())


def as_written(origin: LocationAttr) -> LocationAttr:
    """Without the place in the text that the reader puts before a location of the op's own."""
    if isinstance(origin, FusedLoc) and isinstance(origin.metadata, NoneAttr):
        match parts_of(origin):
            case [FileLineColLoc(filename=file), written] if hasattr(file.data, "lines"):
                return written
    return origin


def scope_name(location: LocationAttr) -> str | None:
    """JAX's name for an op, such as `jit(f)/encoder/tanh`. In a callee it starts afresh."""
    written = as_written(origins_of(location)[0])
    return written.desc.data if isinstance(written, NameLoc) else None


def within(scope: str, location: LocationAttr) -> LocationAttr:
    """The location of an op that is inlined where a call had this name."""

    def renamed(origin: Any) -> LocationAttr:
        if not isinstance(written := as_written(origin), NameLoc):
            return origin
        new = NameLoc(StringAttr(f"{scope}/{written.desc.data}"), written.location)
        return new if written is origin else FusedLoc((parts_of(origin)[0], new), origin.metadata)

    return joined(map(renamed, origins_of(location)))
