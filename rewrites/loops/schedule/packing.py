"""Copies what a nest reads again and again to a buffer in the order of reading."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from xdsl.ir import Attribute

from ....analysis.nests import Nest
from ....dialects import loop
from .schedule import Schedule
from .transforms import temporary_over
from .tree import Band, Compute, Index, Load, Loop, Step, Store, accesses


def needed_for(steps: Sequence[Step], values: Iterable[Hashable]) -> list[Step]:
    """The steps of a perfect body that compute these values. Subscripts must not come from data."""
    needed, kept = set(values), list[Step]()
    for step in reversed(steps):
        if isinstance(step, Load | Index | Compute) and step.result in needed:
            needed.update(step.operands if isinstance(step, Compute) else ())
            kept.append(step)
    return kept[::-1]


def pack(
    loops: Sequence[Loop], body: Sequence[Step], value: Hashable, element: Attribute
) -> tuple[list[Step], list[Step]]:
    """Steps that copy a loaded value to a buffer laid out like the loops, and a body that reads it.

    The conversions between the load and the value are done once, in the copy.
    """
    source = needed_for(body, [value])
    used = {variable for access in accesses(source) for variable in access.place.variables}
    buffer, place = temporary_over([x for x in loops if x.var in used], element)
    loops = [Loop(x.var) for x in loops if x.var in used]
    others = (step for step in body if isinstance(step, Compute) and step not in source)
    shared = needed_for(source, (x for step in others for x in step.operands if x != value))
    changed = [
        Load(value, place) if step is source[-1] else step
        for step in body
        if step is source[-1] or step not in source or step in shared
    ]
    return [buffer, Band(loops, [*source, Store(value, place)])], changed


def reread_loads(nest: Nest, depth: int) -> Iterator[loop.LoadOp]:
    """Those that move along some of the axes from `depth` on, but not all. Totals do not count."""
    totals = {accumulation.load for accumulation in nest.accumulations.values()}
    for op, access in nest.accesses.items():
        moves = {x in access.address.variables() for x in nest.axes[depth:] if x.extent > 1}
        if isinstance(op, loop.LoadOp) and op not in totals and moves == {True, False}:
            yield op


def why_not_packed(nest: Nest, load: loop.LoadOp) -> str | None:
    access = nest.accesses[load]
    if not access.is_static:
        return "it is not static"
    return "the nest writes its buffer" if access.storage in nest.written else None


def pack_loads(nest: Nest, depth: int, loads: Sequence[loop.LoadOp]) -> None:
    """The copies are made inside the first `depth` axes."""
    schedule, copies = Schedule(), list[Step]()
    band = schedule.lift(nest.op)
    outer, inner, body = band.loops[:depth], band.loops[depth:], band.body
    for load in loads:
        steps, body = pack(inner, body, load.result, load.result.type)
        copies += steps
    steps = [*copies, Band(inner, body)]
    schedule.replace([nest.op], [Band(outer, steps)] if outer else steps)
