"""The schedule of a contraction: the loops, packing and micro-kernel of BLIS.

for a block of nc columns:
  for a block of kc summed iterations: pack the operand that has the columns
    for a block of mc rows: pack the operand that has the rows
      for a panel of nr columns, and in it a tile of mr rows: accumulate the tile in registers

Each of the three may be several loops, so convolutions and tensor contractions take this form too.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from xdsl.dialects import arith
from xdsl.dialects.builtin import AnyFloat, FloatAttr, IntegerAttr

from ...analysis.contractions import Contraction
from ...analysis.machine import Machine, block_sizes
from ...dialects import loop
from ...dialects.elements import bits_of
from ...runtime.loops.native.support import LONG_SUM_OF_PRODUCTS, why_not_compiled
from .epilogues import Reduction, find_epilogue
from .register_tiles import RegisterTile, best_tile, is_constant
from .transforms import fitted, needed_for, pack, simplified, temporary_over, unrolled, vectorized
from .tree import Band, Compute, Load, Loop, Place, Step, Store, accesses
from .vectors import arithmetic_cost, lanes_for, vectorize_rest

Packing: TypeAlias = Literal["auto", "none", "rows", "columns", "both"]

MOST_ROWS, MOST_COLUMNS = 32, 256
"""Of a register tile."""

_MOST_BLOCKS_SUMMED = 1024
"""Adding more partial sums than this in f32 would lose too much."""
_LONGEST_WINDOW_UNROLLED = 5
_SHALLOW = 32
"""With fewer terms than this in a sum, the loops around its ends would take a visible share."""


@dataclass(frozen=True)
class Options:
    """A size that is `None` comes from the machine."""

    machine: Machine
    mr: int | None = None
    nr: int | None = None
    kc: int | None = None
    mc: int | None = None
    nc: int | None = None
    pack: Packing = "auto"
    fuse: bool = True


def optimize(contraction: Contraction, options: Options) -> str | None:
    """Replace the nest by its schedule, or say why it is left."""
    nest = contraction.nest
    if reason := why_not_compiled(nest.op):
        return reason
    if any(axis.extent > 1 and axis not in contraction.summed for axis in nest.reduced):
        return "an axis of its result is not marked parallel"
    element_bytes = max(bits_of(contraction.accumulation.term.type) // 8, 1)
    if not options.machine.registers:
        sizes = block_sizes(options.machine, element_bytes)
        options = replace(
            options, **{k: getattr(options, k) or n for k, n in sizes._asdict().items()}
        )
    candidates = [Reduction.of(nest)]
    product = contraction.accumulation.product
    assert product is not None
    if any(len(accesses(needed_for(candidates[0].update, [x]))) != 1 for x in product.operands):
        return "its product is scaled after it is formed"
    epilogue = find_epilogue(nest) if options.fuse else ""
    if not isinstance(epilogue, str) and why_not_compiled(epilogue.op) is None:
        candidates += filter(None, [Reduction.of(nest).fused(epilogue)])
    choices: list[tuple[float, Reduction, RegisterTile]] = []
    for reduction in candidates:
        band = simplified(reduction.schedule, reduction.band, may_reorder=True)
        reduction = replace(reduction, band=band)
        if tile := best_tile(reduction, options.machine, options.mr, options.nr):
            elements = math.prod(x.extent for x in band.loops if x.is_parallel)
            choices.append((tile.cycles + (0 if reduction.epilogue else elements), reduction, tile))
    if not choices:
        return "it runs best as dot products"
    _, reduction, tile = min(choices, key=lambda choice: choice[0])
    vectors = -(
        -min(tile.width, tile.column.extent) // lanes_for(reduction.update, options.machine)
    )
    if tile.height * vectors * _LONGEST_WINDOW_UNROLLED > loop.MAX_COPIES:
        return f"a tile of {tile.height} by {vectors} vectors is too large to unroll"
    if math.prod(x.extent for x in contraction.summed) > _MOST_BLOCKS_SUMMED * 1024:
        return "its sums are too long to be blocked accurately"
    steps = _Blocking(contraction, reduction, tile, options, element_bytes).build()
    schedule = reduction.schedule
    reduction.commit(vectorize_rest(schedule, schedule.peel(steps), options.machine))
    return None


class _Blocking:
    def __init__(
        self,
        contraction: Contraction,
        reduction: Reduction,
        tile: RegisterTile,
        options: Options,
        element_bytes: int,
    ) -> None:
        self.accumulation, self.reduction, self.tile = contraction.accumulation, reduction, tile
        self.options, self.machine, self.element_bytes = options, options.machine, element_bytes
        self.lanes = lanes_for(reduction.update, self.machine)
        assert self.accumulation.product is not None
        self.a, self.b = self.accumulation.product.operands
        if tile.column.var not in self._source(self.b).variables:
            self.a, self.b = self.b, self.a

    def _source(self, factor: Hashable) -> Place:
        return accesses(needed_for(self.reduction.update, [factor]))[0].place

    def _split(self, whole: Loop, size: int) -> tuple[Loop, Loop]:
        band, outer, inner = self.reduction.schedule.split(self.reduction.band, whole, size)
        self.reduction = replace(self.reduction, band=band)
        return outer, inner

    def _block(
        self, loops: Sequence[Loop], size: int | None, whole: int = 0
    ) -> tuple[list[Loop], list[Loop]]:
        """Loops over blocks of about this many iterations, and loops inside one.

        `whole` is the number of iterations of the last loop that are not partial tiles.
        """
        room = size or math.prod(x.extent for x in loops)
        for i, x in reversed(list(enumerate(loops))):
            if x.extent > room:
                count = whole if whole and i == len(loops) - 1 else x.extent
                outer, inner = self._split(
                    x, fitted(count, room) if self.machine.registers else room
                )
                return [*loops[:i], outer], [inner, *loops[i + 1 :]]
            room //= x.extent
        return [], list(loops)

    def build(self) -> list[Step]:
        tile, loops = self.tile, self.reduction.band.loops
        a, b = self._source(self.a), self._source(self.b)
        summed = sorted(
            (x for x in loops if not x.is_parallel), key=lambda x: -abs(a.stride(x.var) or 0)
        )
        others = [x for x in loops if x.is_parallel and x not in (tile.row, tile.column)]
        rows = [x for x in others if x.var not in b.variables]
        columns = [x for x in others if x.var not in a.variables]
        batch = [x for x in others if x not in rows and x not in columns]
        sizes = self._sizes(a, b, rows, columns, summed)

        panels, across = self._split(tile.column, tile.width)
        tiles, down = self._split(tile.row, tile.height) if tile.row else (None, None)
        points = [*([unrolled(down)] if down else []), unrolled(vectorized(across, self.lanes))]
        if tile.column.var in a.variables:  # Nothing is reused enough to be worth packing.
            outer = [*others, *([tiles] if tiles else []), panels]
            if summed and summed[-1].extent <= _LONGEST_WINDOW_UNROLLED:
                summed[-1] = unrolled(summed[-1])
            return [Band(outer, self._micro_kernel(points, summed, self.reduction.update, True))]

        jc, jr = self._block(
            [*columns, panels],
            sizes.nc and max(1, sizes.nc // tile.width),
            tile.column.extent // tile.width,
        )
        ic, ir = self._block(
            [*rows, *([tiles] if tiles else [])],
            sizes.mc and max(1, sizes.mc // tile.height),
            tile.row.extent // tile.height if tile.row else 0,
        )
        pc, k = self._block(summed, sizes.kc)
        update, element = self.reduction.update, self.accumulation.term.type
        pack_all = pack_b = pack_a = list[Step]()
        if sizes.pack in ("columns", "both") and is_constant(b):
            pack_all, update = pack([*batch, *jc, *pc, *jr, *k, across], update, self.b, element)
        elif sizes.pack in ("columns", "both"):
            pack_b, update = pack([*jr, *k, across], update, self.b, element)
        if sizes.pack in ("rows", "both") and self.a is not self.b:
            pack_a, update = pack([*ir, *k, *points[:-1]], update, self.a, element)

        steps = _inside([*jr, *ir], self._micro_kernel(points, k, update, not pc))
        steps = _inside(pc, [*pack_b, *_inside(ic, [*pack_a, *steps])])
        if pc:
            block = [*ic, *ir, *map(_plain, points[:-1]), *jr, across]
            place, start = self.reduction.place, self.reduction.start
            steps = [*([Band(block, self.reduction.begin(place))] if start else []), *steps]
            steps.append(Band(block, self.reduction.finish(place)))
        return [*pack_all, *_inside([*batch, *jc], steps)]

    def _sizes(
        self, a: Place, b: Place, rows: list[Loop], columns: list[Loop], summed: list[Loop]
    ) -> Options:
        """The options, with the sizes and the packing that they leave open fitted to the shape."""
        options, tile, l2 = self.options, self.tile, self.machine.l2_bytes // self.element_bytes
        if not self.machine.registers:
            return replace(options, pack="both") if options.pack == "auto" else options
        m = math.prod(x.extent for x in [*rows, *([tile.row] if tile.row else [])])
        n = math.prod(x.extent for x in [*columns, tile.column])
        depth, width = math.prod(x.extent for x in summed), min(tile.width, tile.column.extent)
        longest = min(l2 // 2 // width, LONG_SUM_OF_PRODUCTS)
        kc = options.kc or (
            depth if depth <= longest else max(longest // 2, depth // _MOST_BLOCKS_SUMMED)
        )
        converts = [
            isinstance(needed_for(self.reduction.update, [x])[-1], Compute)
            for x in (self.a, self.b)
        ]
        is_compact = b.stride(tile.column.var) == 1 and all(
            b.stride(x.var) == width for x in summed[-1:]
        )
        is_streamed = b.stride(tile.column.var) == 1 and m <= 2 * tile.height
        packs_b = is_constant(b) or converts[1] or not (is_compact or is_streamed)
        packs_a = converts[0]
        chosen: Packing = (
            ("both" if packs_b else "rows") if packs_a else "columns" if packs_b else "none"
        )
        return replace(
            options,
            kc=kc,
            mc=options.mc or max(tile.height, l2 // 4 // min(kc, depth)),
            nc=options.nc or (n if is_constant(b) else max(tile.width, l2 // 4 // min(kc, depth))),
            pack=chosen if options.pack == "auto" else options.pack,
        )

    def _micro_kernel(
        self, points: list[Loop], summed: list[Loop], update: Sequence[Step], is_whole: bool
    ) -> list[Step]:
        """Accumulates one tile: its whole sums, or else a block of them that is added to memory."""
        reduction = self.reduction
        buffer, place = temporary_over(points, reduction.place.element)
        begin, finish = reduction.begin(place), reduction.finish(place)
        if not is_whole:
            zero, old, part, new = self._zero(), object(), object(), object()
            begin = [zero, Store(zero.result, place)]
            finish = [
                Load(old, reduction.place),
                Load(part, place),
                Compute(new, self.accumulation.combine, (old, part)),
                Store(new, reduction.place),
            ]
        kernel = Band([*points, *summed], reduction.redirected(update, place))
        depth = math.prod(x.extent for x in summed)
        return [buffer, self._around(points, begin, 0), kernel, self._around(points, finish, depth)]

    def _around(self, points: list[Loop], steps: list[Step], depth: int) -> Band:
        """A loop over the tile, unrolled as far as pays."""
        if any(x.place.stride(points[-1].var) not in (0, 1) for x in accesses(steps)):
            return Band(list(map(_plain, points)), steps)
        cost = arithmetic_cost(steps)
        if cost == 0 or (depth < _SHALLOW and cost < 12):
            return Band(points, steps)
        across = points[-1] if cost < 60 else unrolled(points[-1], 1)
        return Band([*map(_plain, points[:-1]), across], steps)

    def _zero(self) -> Compute:
        """The identity of addition: 0.0 would lose the sign of -0.0."""
        type = self.accumulation.term.type
        zero = FloatAttr(-0.0, type) if isinstance(type, AnyFloat) else IntegerAttr(0, type)  # pyright: ignore[reportArgumentType]
        op = arith.ConstantOp(zero)
        op.location = self.accumulation.combine.location
        return Compute(op.result, op)


def _plain(x: Loop) -> Loop:
    return Loop(x.var, x.kind)


def _inside(loops: Sequence[Loop], steps: Sequence[Step]) -> list[Step]:
    """As one band where it can be, since threads share the leading loops of a band."""
    if len(steps) == 1 and isinstance(inner := steps[0], Band):
        return [Band([*loops, *inner.loops], inner.body)]
    return [Band(loops, steps)]
