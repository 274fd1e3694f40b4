"""The transformations that schedules are composed of. Their callers check that they are legal."""

from collections.abc import Sequence

from xdsl.ir import Attribute

from ....analysis.indexing.splitting import find_cut
from ....analysis.nests import Place
from ....dialects.core.affine import Expr, Var, ceil_div
from .schedule import Schedule
from .tree import Band, Index, Loop, Temporary, accesses, map_places, substitute, walk


def tile(schedule: Schedule, band: Band, sizes: Sequence[int]) -> Band:
    """Loops over tiles around loops inside one. A size of 0 leaves its loop whole, inside."""
    tiles, points = list[Loop](), list(band.loops)
    for i, size in enumerate(sizes):
        if 0 < size < points[i].extent:
            band, outer, points[i] = schedule.split(band, points[i], size)
            tiles.append(outer)
    return Band(tiles, [Band(points, band.body)])


def fitted(count: int, size: int) -> int:
    """A block size near this one that divides the count, or else one that cuts it evenly."""
    if count <= size:
        return count
    divisors = (n for n in range(size, size // 3, -1) if count % n == 0)
    larger = (n for n in range(size + 1, 2 * size) if count % n == 0)
    return next(divisors, 0) or next(larger, 0) or ceil_div(count, ceil_div(count, size))


def temporary_over(loops: Sequence[Loop], element: Attribute) -> tuple[Temporary, Place]:
    """A buffer with an element for each iteration of the loops, padded to whole vectors."""
    loops = [loop for loop in loops if loop.extent > 1]
    buffer = Temporary.of(tuple(x.extent + -x.extent % x.lanes for x in loops), element)
    return buffer, buffer.at(*(loop.var.expr for loop in loops))


def simplified(schedule: Schedule, band: Band, *, may_reorder: bool) -> Band:
    """The same iterations in as few loops as give linear subscripts.

    `may_reorder` allows reduce loops that are not neighbours to merge.
    """
    once = {loop.var: Expr() for loop in band.loops if loop.extent == 1}
    if once:
        band = Band([x for x in band.loops if x.extent > 1], substitute(band.body, once))
    while divided := _divided_loop(band):
        band = schedule.split(band, *divided)[0]
    while pair := _contiguous_pair(band, may_reorder):
        band = _merged(schedule, band, *pair)
    return band


def _divided_loop(band: Band) -> tuple[Loop, int] | None:
    """A loop and a size such that tiling removes a `floordiv` or a `mod` from a subscript."""
    subscripts = (x for access in accesses(band.body) for x in access.place.subscripts)
    loops = {loop.var: loop for loop in band.loops}
    for expr in subscripts:
        if cut := find_cut(expr, loops):
            return loops[cut[0]], cut[1]
    return None


def _contiguous_pair(band: Band, may_reorder: bool) -> tuple[Loop, Loop] | None:
    """Two loops that step through every buffer as one would."""
    places = [access.place for access in accesses(band.body)]
    values = (step.expr for step in walk(band.body) if isinstance(step, Index))
    fixed = {v for place in places if not place.is_static for v in place.variables}
    fixed |= {v for expr in values for v in expr.variables()}
    strides = {
        i: [place.stride(loop.var) for place in places]
        for i, loop in enumerate(band.loops)
        if loop.var not in fixed
    }
    for i, j in ((i, j) for i in strides for j in strides if i != j):
        outer, inner = band.loops[i], band.loops[j]
        is_legal = outer.kind == inner.kind and (j == i + 1 or may_reorder)
        pairs = zip(strides[i], strides[j], strict=True)
        if is_legal and all(b is not None and a == b * inner.extent for a, b in pairs):
            return outer, inner
    return None


def _merged(schedule: Schedule, band: Band, outer: Loop, inner: Loop) -> Band:
    merged = Loop(schedule.new_variable(outer.extent * inner.extent), inner.kind)
    replacements: dict[Var, Expr] = {outer.var: Expr(), inner.var: merged.var.expr}

    def moved(place: Place) -> Place:
        is_moved = outer.var in place.variables or inner.var in place.variables
        return place.flattened().substitute(replacements) if is_moved else place

    loops = [merged if loop is inner else loop for loop in band.loops if loop is not outer]
    return Band(loops, map_places(band.body, moved))
