"""Joins the locations of the ops that a rewrite replaces, and takes them apart again."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from xdsl.dialects.builtin import (
    FileLineColLoc,
    FusedLoc,
    LocationAttr,
    NoneAttr,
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
