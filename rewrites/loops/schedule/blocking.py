"""The schedule of a contraction: the loops, packing and micro-kernel of BLIS.

for a block of nc columns:
  for a block of kc summed iterations: pack the operand that has the columns
    for a block of mc rows: pack the operand that has the rows
      for a panel of nr columns, and in it a tile of mr rows: accumulate the tile in registers

Each of the three may be several loops, so convolutions and tensor contractions take this form too.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from xdsl.dialects import arith
from xdsl.dialects.builtin import AnyFloat, FloatAttr, IntegerAttr

from ....analysis.contractions import Contraction
from ....analysis.nests import Place
from .cache_blocks import Copy, Operand, Options, choose_blocks
from .epilogues import Reduction
from .packing import needed_for, pack
from .register_tiles import RegisterTile
from .transforms import fitted, temporary_over
from .tree import Band, Compute, Load, Loop, Step, Store, accesses, iterations
from .vectors import arithmetic_cost, lanes_for

LONGEST_WINDOW_UNROLLED = 5
_SHALLOW = 32
"""With fewer terms than this in a sum, the loops around its ends would take a visible share."""
_LIGHT_EPILOGUE, _HEAVY_EPILOGUE = 12, 60
"""In instructions. A light one may be unrolled over a whole tile, and a heavy one not at all."""


class _TileLoops(NamedTuple):
    """Those over register tiles, and those inside one. A tile with no row loop has empty lists."""

    tiles: list[Loop]
    panels: Loop
    down: list[Loop]
    across: Loop


class Blocking:
    def __init__(
        self,
        contraction: Contraction,
        reduction: Reduction,
        tile: RegisterTile,
        options: Options,
        element_bytes: int,
    ) -> None:
        self.accumulation, self.reduction, self.tile = contraction.accumulation, reduction, tile
        self.has_windows = contraction.has_windows
        self.options, self.machine, self.element_bytes = options, options.machine, element_bytes
        self.lanes = lanes_for(reduction.update, self.machine)
        assert self.accumulation.product is not None
        self.a, self.b = self.accumulation.product.operands
        if tile.column.var not in self._source(self.b).variables:
            self.a, self.b = self.b, self.a

    def _source(self, factor: Hashable) -> Place:
        return accesses(needed_for(self.reduction.update, [factor]))[0].place

    def _operand(self, factor: Hashable, own: Sequence[Loop]) -> Operand:
        place, last = self._source(factor), needed_for(self.reduction.update, [factor])[-1]
        lasting = self.reduction.is_constant(place), self.reduction.is_fixed_in_loop(place)
        return Operand(place, isinstance(last, Compute), *lasting, own)

    def _split(self, whole: Loop, size: int) -> tuple[Loop, Loop]:
        self.reduction, outer, inner = self.reduction.split(whole, size)
        return outer, inner

    def _block(
        self, loops: Sequence[Loop], size: int | None, unit: int = 1, whole: int = 0
    ) -> tuple[list[Loop], list[Loop]]:
        """Loops over blocks of about `size` iterations, and loops inside one.

        The last loop steps over tiles of `unit` iterations, of which `whole` are not partial.
        """
        room = max(1, size // unit) if size else iterations(loops)
        for i, x in reversed(list(enumerate(loops))):
            if x.extent > room:
                count = whole if whole and i == len(loops) - 1 else x.extent
                size = fitted(count, room) if self.machine.registers else room
                outer, inner = self._split(x, size)
                return [*loops[:i], outer], [inner, *loops[i + 1 :]]
            room //= x.extent
        return [], list(loops)

    def _split_tile(self) -> _TileLoops:
        tile = self.tile
        panels, across = self._split(tile.column, tile.width)
        across = across.vectorized(self.lanes).unrolled()
        if tile.row is None:
            return _TileLoops([], panels, [], across)
        tiles, down = self._split(tile.row, tile.height)
        return _TileLoops([tiles], panels, [down.unrolled()], across)

    def build(self) -> list[Step]:
        band, a = self.reduction.band, self._source(self.a)
        # The loops that the register tile does not span.
        others = [x for x in band.parallel if x not in (self.tile.row, self.tile.column)]
        summed = sorted(band.reduced, key=lambda x: -abs(a.stride(x.var) or 0))
        is_shared = self.tile.column.var in a.variables
        return self._in_place(others, summed) if is_shared else self._in_blocks(others, summed)

    def _in_place(self, others: list[Loop], summed: list[Loop]) -> list[Step]:
        """Where both operands have the columns, nothing is reused enough to be worth packing."""
        tiles, panels, down, across = self._split_tile()
        if summed and summed[-1].extent <= LONGEST_WINDOW_UNROLLED:
            summed = [*summed[:-1], summed[-1].unrolled()]
        kernel = self._micro_kernel([*down, across], summed, self.reduction.update, is_whole=True)
        return [Band([*others, *tiles, panels], kernel)]

    def _in_blocks(self, others: list[Loop], summed: list[Loop]) -> list[Step]:
        """The loops have the names of BLIS: `c` over cache blocks, and `r` over register tiles."""
        tile, in_a, in_b = self.tile, self._source(self.a).variables, self._source(self.b).variables
        rows, columns = ([x for x in others if x.var not in used] for used in (in_b, in_a))
        batch = [x for x in others if x not in rows and x not in columns]
        a = self._operand(self.a, [*rows, tile.row] if tile.row else rows)
        b = self._operand(self.b, [*columns, tile.column])
        blocks = choose_blocks(
            self.options, tile, a, b, summed, self.element_bytes, self.has_windows
        )

        tiles, panels, down, across = self._split_tile()
        whole_tiles = tile.row.extent // tile.height if tile.row else 0
        whole_panels = tile.column.extent // tile.width
        jc, jr = self._block([*columns, panels], blocks.nc, tile.width, whole_panels)
        ic, ir = self._block([*rows, *tiles], blocks.mc, tile.height, whole_tiles)
        pc, k = self._block(summed, blocks.kc)

        reduction = self.reduction
        around_b = [*batch, *jc, *pc] if b.is_constant else [*jc, *pc]
        update, all_b, some_b = self._pack(
            reduction.update, self.b, blocks.columns, around_b, [*jr, *k, across]
        )
        update, all_a, some_a = self._pack(
            update, self.a, blocks.rows, [*pc, *ic], [*ir, *k, *down]
        )
        kernel = self._micro_kernel([*down, across], k, update, is_whole=not pc)
        steps = _inside([*ir, *jr] if blocks.keeps_rows else [*jr, *ir], kernel)
        steps = _inside(pc, [*some_b, *_inside(ic, [*some_a, *steps])])
        if pc:  # The blocks of a sum meet in memory.
            block = [*ic, *ir, *map(Loop.plain, down), *jr, across.plain()]
            begin = reduction.begin(reduction.place) if reduction.start else []
            steps = [Band(block, begin), *steps, Band(block, reduction.finish(reduction.place))]
        if b.is_constant:
            return [*all_b, *_inside(batch, [*all_a, *_inside(jc, steps)])]
        return _inside(batch, [*all_b, *all_a, *_inside(jc, steps)])

    def _pack(
        self,
        update: Sequence[Step],
        factor: Hashable,
        copy: Copy,
        blocks: list[Loop],
        inside: list[Loop],
    ) -> tuple[Sequence[Step], list[Step], list[Step]]:
        """The new update, the steps that go before the loops over blocks, and those inside them."""
        if copy is Copy.NEVER:
            return update, [], []
        loops = blocks + inside if copy is Copy.WHOLE else inside
        steps, update = pack(loops, update, factor, self.accumulation.term.type)
        return (update, steps, []) if copy is Copy.WHOLE else (update, [], steps)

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
        depth = iterations(summed)
        return [buffer, self._around(points, begin, 0), kernel, self._around(points, finish, depth)]

    def _around(self, points: list[Loop], steps: list[Step], depth: int) -> Band:
        """A loop over the tile, unrolled as far as pays."""
        if any(x.place.stride(points[-1].var) not in (0, 1) for x in accesses(steps)):
            return Band(list(map(Loop.plain, points)), steps)
        cost = arithmetic_cost(steps)
        if cost == 0 or (depth < _SHALLOW and cost < _LIGHT_EPILOGUE):
            return Band(points, steps)
        across = points[-1] if cost < _HEAVY_EPILOGUE else points[-1].unrolled(1)
        return Band([*map(Loop.plain, points[:-1]), across], steps)

    def _zero(self) -> Compute:
        """The identity of addition: 0.0 would lose the sign of -0.0."""
        type = self.accumulation.term.type
        zero = FloatAttr(-0.0, type) if isinstance(type, AnyFloat) else IntegerAttr(0, type)  # pyright: ignore[reportArgumentType, reportCallIssue]
        op = arith.ConstantOp(zero)
        op.location = self.accumulation.combine.location
        return Compute(op.result, op)


def _inside(loops: Sequence[Loop], steps: Sequence[Step]) -> list[Step]:
    """As one band where it can be, since threads share the leading loops of a band."""
    if len(steps) == 1 and isinstance(inner := steps[0], Band):
        return [Band([*loops, *inner.loops], inner.body)]
    return [Band(loops, steps)]
