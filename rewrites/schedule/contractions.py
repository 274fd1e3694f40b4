"""The schedule of a contraction: the loops, packing and micro-kernel of BLIS.

for a block of nc columns:
  for a block of kc summed iterations: pack the operand that has the columns
    for a block of mc rows: pack the operand that has the rows
      for a panel of nr columns, and in it a tile of mr rows: accumulate the tile in registers

Each of the three may be several loops, so convolutions and tensor contractions take this form too.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace

from xdsl.dialects import arith
from xdsl.dialects.builtin import AnyFloat, FloatAttr, IntegerAttr

from ...analysis.contractions import Contraction
from ...analysis.machine import block_sizes
from ...dialects import loop
from ...dialects.core.elements import bits_of
from ...runtime.loops.native.support import why_not_compiled
from ...runtime.numerics import LONG_SUM
from .cache_blocks import MOST_BLOCKS_SUMMED, Copy, Operand, Options, choose_blocks
from .epilogues import Reduction, find_epilogue
from .register_tiles import RegisterTile, best_tile
from .transforms import fitted, needed_for, pack, simplified, temporary_over, unrolled, vectorized
from .tree import Band, Compute, Load, Loop, Place, Step, Store, accesses
from .vectors import arithmetic_cost, lanes_for, vectorize_rest

MOST_ROWS, MOST_COLUMNS = 32, 256
"""Of a register tile."""

_LONGEST_WINDOW_UNROLLED = 5
_SHALLOW = 32
"""With fewer terms than this in a sum, the loops around its ends would take a visible share."""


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
    lanes = lanes_for(reduction.update, options.machine)
    vectors = math.ceil(min(tile.width, tile.column.extent) / lanes)
    if tile.height * vectors * _LONGEST_WINDOW_UNROLLED > loop.MAX_COPIES:
        return f"a tile of {tile.height} by {vectors} vectors is too large to unroll"
    if math.prod(x.extent for x in contraction.summed) > MOST_BLOCKS_SUMMED * LONG_SUM:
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
        return Operand(place, isinstance(last, Compute), self.reduction.is_constant(place), own)

    def _split(self, whole: Loop, size: int) -> tuple[Loop, Loop]:
        band, outer, inner = self.reduction.schedule.split(self.reduction.band, whole, size)
        self.reduction = replace(self.reduction, band=band)
        return outer, inner

    def _block(
        self, loops: Sequence[Loop], size: int | None, unit: int = 1, whole: int = 0
    ) -> tuple[list[Loop], list[Loop]]:
        """Loops over blocks of about `size` iterations, and loops inside one.

        The last loop steps over tiles of `unit` iterations, of which `whole` are not partial.
        """
        room = max(1, size // unit) if size else math.prod(x.extent for x in loops)
        for i, x in reversed(list(enumerate(loops))):
            if x.extent > room:
                count = whole if whole and i == len(loops) - 1 else x.extent
                size = fitted(count, room) if self.machine.registers else room
                outer, inner = self._split(x, size)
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
        row = [tile.row] if tile.row else []
        operands = self._operand(self.a, rows + row), self._operand(self.b, [*columns, tile.column])
        blocks = choose_blocks(
            self.options, tile, *operands, summed, self.element_bytes, self.has_windows
        )

        panels, across = self._split(tile.column, tile.width)
        split_rows = [self._split(x, tile.height) for x in row]
        tiles, down = [x for x, _ in split_rows], [unrolled(x) for _, x in split_rows]
        points = [*down, unrolled(vectorized(across, self.lanes))]
        if tile.column.var in a.variables:  # Nothing is reused enough to be worth packing.
            if summed and summed[-1].extent <= _LONGEST_WINDOW_UNROLLED:
                summed[-1] = unrolled(summed[-1])
            kernel = self._micro_kernel(points, summed, self.reduction.update, is_whole=True)
            return [Band([*others, *tiles, panels], kernel)]

        whole_tiles = sum(x.extent // tile.height for x in row)
        jc, jr = self._block(
            [*columns, panels], blocks.nc, tile.width, tile.column.extent // tile.width
        )
        ic, ir = self._block([*rows, *tiles], blocks.mc, tile.height, whole_tiles)
        pc, k = self._block(summed, blocks.kc)

        self.update = self.reduction.update
        once = batch if operands[1].is_constant else []
        all_b, some_b = self._pack(self.b, blocks.columns, [*once, *jc, *pc], [*jr, *k, points[-1]])
        all_a, some_a = self._pack(self.a, blocks.rows, [*pc, *ic], [*ir, *k, *down])
        kernel = self._micro_kernel(points, k, self.update, is_whole=not pc)
        steps = _inside([*ir, *jr] if blocks.keeps_rows else [*jr, *ir], kernel)
        steps = _inside(pc, [*some_b, *_inside(ic, [*some_a, *steps])])
        if pc:
            block = [*ic, *ir, *map(_plain, down), *jr, across]
            reduction = self.reduction
            begin = reduction.begin(reduction.place) if reduction.start else []
            steps = [Band(block, begin), *steps, Band(block, reduction.finish(reduction.place))]
        if operands[1].is_constant:
            return [*all_b, *_inside(batch, [*all_a, *_inside(jc, steps)])]
        return _inside(batch, [*all_b, *all_a, *_inside(jc, steps)])

    def _pack(
        self, factor: Hashable, copy: Copy, blocks: list[Loop], inside: list[Loop]
    ) -> tuple[list[Step], list[Step]]:
        """The steps that go before the loops over blocks, and those that go inside them."""
        if copy is Copy.NEVER:
            return [], []
        loops = blocks + inside if copy is Copy.WHOLE else inside
        steps, self.update = pack(loops, self.update, factor, self.accumulation.term.type)
        return (steps, []) if copy is Copy.WHOLE else ([], steps)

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
        zero = FloatAttr(-0.0, type) if isinstance(type, AnyFloat) else IntegerAttr(0, type)  # pyright: ignore[reportArgumentType, reportCallIssue]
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
