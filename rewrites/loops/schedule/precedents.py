"""Plans a schedule once for all the nests that differ only in their buffers, like equal layers."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ....analysis.forms import form_of
from ....dialects import loop
from .schedule import Plan


class _Site(NamedTuple):
    nests: Sequence[Operation]
    captured: list[SSAValue]
    storages: list[SSAValue]
    ops: list[Operation]


class Precedents:
    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[_Site, Plan | str]] = {}

    def follow(
        self, nests: Sequence[Operation], plan: Callable[[], Plan | str], context: Hashable = None
    ) -> str | None:
        """Carry out the plan for some of these nests, or give its reason to leave them.

        `context` is whatever else the plan depends on.
        """
        form, captured = form_of(nests)
        ops = [op for nest in nests for op in nest.walk()]
        site = _Site(nests, captured, list(map(loop.storage_of, captured)), ops)
        if (known := self._known.get(key := (form, context))) is None:
            known = self._known[key] = site, plan()
        first, planned = known
        if isinstance(planned, str):
            return planned
        old = [nests[first.nests.index(op)] for op in planned.old]
        spare = [site.storages[first.storages.index(x)] for x in planned.spare]
        twins = zip([*first.captured, *first.ops], [*captured, *ops], strict=True)
        planned.schedule.replace(old, planned.steps, spare, dict(twins))
        return None
