"""Decides whether a contraction is scheduled, with which epilogue and which register tile."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ....analysis.contractions import Contraction
from ....analysis.machine import block_sizes
from ....analysis.nests import Nest
from ....analysis.sums import LONG_SUM
from ....dialects import loop
from ....dialects.core.affine import ceil_div
from ....dialects.core.elements import bits_of
from ....runtime.loops.native.support import why_not_compiled
from .blocking import LONGEST_WINDOW_UNROLLED, Blocking
from .cache_blocks import MOST_BLOCKS_SUMMED, Options
from .epilogues import Reduction, find_epilogue
from .packing import needed_for
from .pairs import paired
from .register_tiles import RegisterTile, best_tile
from .schedule import Plan
from .transforms import simplified
from .tree import accesses, iterations
from .vectors import lanes_for, vectorize_rest

MOST_ROWS, MOST_COLUMNS = 32, 256
"""Of a register tile."""


def optimize(contraction: Contraction, options: Options) -> Plan | str:
    """The nest's schedule, or why it should be left."""
    nest = contraction.nest
    if reason := why_not_compiled(nest.op):
        return reason
    if any(axis.extent > 1 and axis not in contraction.summed for axis in nest.reduced):
        return "an axis of its result is not marked parallel"
    reduction, product = Reduction.of(nest), contraction.accumulation.product
    assert product is not None
    if any(len(accesses(needed_for(reduction.update, [x]))) != 1 for x in product.operands):
        return "its product is scaled after it is formed"
    element_bytes = max(bits_of(contraction.accumulation.term.type) // 8, 1)
    if not options.machine.registers:
        sizes = block_sizes(options.machine, element_bytes)._asdict()
        options = replace(options, **{k: getattr(options, k) or n for k, n in sizes.items()})
    if (best := _fastest([reduction, *_fused(nest, options)], options)) is None:
        return "it runs best as dot products"
    reduction, tile = best
    vectors = ceil_div(tile.columns, lanes_for(reduction.update, options.machine))
    if tile.height * vectors * LONGEST_WINDOW_UNROLLED > loop.MAX_COPIES:
        return f"a tile of {tile.height} by {vectors} vectors is too large to unroll"
    if math.prod(x.extent for x in contraction.summed) > MOST_BLOCKS_SUMMED * LONG_SUM:
        return "its sums are too long to be blocked accurately"
    if options.machine.registers and options.pack == "auto" and _is_packed(reduction, tile):
        reduction = paired(reduction, contraction.accumulation) or reduction
    steps = Blocking(contraction, reduction, tile, options, element_bytes).build()
    schedule = reduction.schedule
    return reduction.plan(vectorize_rest(schedule, schedule.peel(steps), options.machine))


def _is_packed(reduction: Reduction, tile: RegisterTile) -> bool:
    """Operands that both have the columns are read in place."""
    return not all(tile.column.var in x.place.variables for x in accesses(reduction.update))


def _fused(nest: Nest, options: Options) -> list[Reduction]:
    """The reduction with its epilogue, if it can have one."""
    if not options.fuse or isinstance(epilogue := find_epilogue(nest), str):
        return []
    fused = None if why_not_compiled(epilogue.op) else Reduction.of(nest).fused(epilogue)
    return [fused] if fused else []


def _fastest(
    candidates: Sequence[Reduction], options: Options
) -> tuple[Reduction, RegisterTile] | None:
    choices: list[tuple[float, Reduction, RegisterTile]] = []
    for reduction in candidates:
        band = simplified(reduction.schedule, reduction.band, may_reorder=True)
        reduction = replace(reduction, band=band)
        if tile := best_tile(reduction, options.machine, options.mr, options.nr):
            # An epilogue that is left to itself takes about a cycle an element.
            elements = iterations(band.parallel)
            choices.append((tile.cycles + (0 if reduction.epilogue else elements), reduction, tile))
    return min(choices, key=lambda choice: choice[0])[1:] if choices else None
