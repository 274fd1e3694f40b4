"""The state of one search for a pattern, and the account of its nearest miss."""

from typing import Any, NamedTuple, TypeAlias

from xdsl.ir import Operation, OpResult, SSAValue

from ....dialects.core.errors import counted
from ....dialects.core.ops import name_of
from ..outcomes import Declined
from .views import Axes

Found: TypeAlias = dict[Any, Any]
"""What each variable stands for, and for each op that is taken, whether it must be unshared.

A step of the search extends a copy, so going back undoes nothing.
"""


def ops_in(found: Found) -> list[Operation]:
    return [key for key in found if isinstance(key, Operation)]


class Search:
    def __init__(self, explains: bool) -> None:
        self.explains, self._progress = explains, (-1, -1)
        self._miss: tuple[object, str, tuple[object, ...]] = None, "", ()

    def miss(self, found: Found, at: object, complaint: str, *subjects: object) -> None:
        """Of all the misses, the first that got furthest is kept."""
        if self.explains and (progress := (len(ops_in(found)), len(found))) > self._progress:
            self._progress, self._miss = progress, (at, complaint, subjects)

    def nearest_miss(self) -> Declined:
        at, complaint, subjects = self._miss
        if not complaint:
            return Declined("the pattern does not match")
        reason = complaint.format(*map(_described, subjects))
        if taken := self._progress[0]:
            reason = f"{counted(taken, 'op')} matched, but {reason}"
        at = at.op if isinstance(at, OpResult) else at
        return Declined(reason, at if isinstance(at, Operation) else None)


def _described(subject: object) -> object:
    if isinstance(subject, SSAValue):
        return _described(subject.op) if isinstance(subject, OpResult) else "an argument"
    return f"'{name_of(subject)}'" if isinstance(subject, Operation) else subject


class Scope(NamedTuple):
    """How the parts of a pattern are read. Each part hands it on to its own."""

    search: Search
    axes: Axes | None = None
    """Where the axes of the value at hand lie, if broadcasts are seen through."""
    broadcasts: bool = False
    converts: bool = False
    regroups: bool = False
    unshared: bool = False
    whole: bool = False
    """Whether the op above counts the repeats of a broadcast, as a reduction does."""
