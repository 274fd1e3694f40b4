"""Chooses how a contraction is blocked for the caches, and what is packed when."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple, TypeAlias

from ....analysis.machine import Machine
from ....analysis.nests import Place
from ....analysis.sums import LONG_SUM_OF_PRODUCTS
from .register_tiles import RegisterTile
from .tree import Loop, iterations
from .vectors import SWEEP, SWEPT_ROWS, is_tall

Packing: TypeAlias = Literal["auto", "none", "rows", "columns", "both"]

MOST_BLOCKS_SUMMED = 1024
"""Adding more partial sums than this in f32 would lose too much."""
_ENOUGH_BLOCKS = 8
"""For threads to share evenly."""
_MOST_BLOCKS_HOISTED = 8
"""A copy that is made before a loop takes memory until the loop ends."""
_WIDE = 512
"""With this many columns, copying the rows costs next to nothing."""
_COLUMNS_TO_ROWS = 4
"""The ratio of the sizes of their packed blocks."""
_MOST_SWEEPS = 4
"""Each row of the result earns a block another sweep of a tall operand, up to this many."""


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


class Operand(NamedTuple):
    place: Place
    is_converted: bool
    is_constant: bool
    is_fixed_in_loop: bool
    own: Sequence[Loop]
    """The parallel loops that the other operand does not have."""

    @property
    def extent(self) -> int:
        return iterations(self.own)


class Copy(Enum):
    NEVER = auto()
    BY_BLOCK = auto()
    WHOLE = auto()
    """Before the loops over blocks."""


class Blocks(NamedTuple):
    kc: int | None
    mc: int | None
    nc: int | None
    rows: Copy
    columns: Copy
    keeps_rows: bool = False
    """Whether a tile of rows stays in L1 while the panels of columns pass, or the reverse."""


def choose_blocks(
    options: Options,
    tile: RegisterTile,
    a: Operand,
    b: Operand,
    summed: Sequence[Loop],
    element_bytes: int,
    has_windows: bool,
) -> Blocks:
    """`a` has the rows and `b` the columns. The last of `summed` is innermost."""
    packs_a, packs_b = (options.pack in (own, "both", "auto") for own in ("rows", "columns"))
    if not options.machine.registers:
        columns = Copy.WHOLE if b.is_constant else Copy.BY_BLOCK
        copies = Copy.BY_BLOCK if packs_a else Copy.NEVER, columns if packs_b else Copy.NEVER
        return Blocks(options.kc, options.mc, options.nc, *copies)

    room = options.machine.l2_bytes // element_bytes // 2  # For the block of columns.
    depth = iterations(summed)
    longest, shortest = min(room // tile.columns, LONG_SUM_OF_PRODUCTS), depth // MOST_BLOCKS_SUMMED
    kc = min(options.kc or max(longest, shortest, 1), depth)
    nc = options.nc or max(tile.width, room // kc)
    if options.pack == "auto":
        packs_a = _should_pack_rows(a, b, summed, has_windows)
        packs_b = _should_pack_columns(a, b, summed, tile)
        if not packs_b and len(summed) == 1 and is_tall([b.place], tile.column, summed[0]):
            kc = options.kc or max(SWEPT_ROWS * min(a.extent, _MOST_SWEEPS), shortest)
            nc = options.nc or SWEEP

    is_few = kc == depth and nc < b.extent < _ENOUGH_BLOCKS * nc and not has_windows
    is_hoisted = b.is_fixed_in_loop and b.extent * depth <= _MOST_BLOCKS_HOISTED * room
    if is_few and not options.nc and a.extent * depth <= room and b.extent >= 4 * tile.width:
        # The rows stay in L2, so narrower blocks cost nothing, and their copy never leaves it.
        is_few, nc = False, max(tile.width, b.extent // _ENOUGH_BLOCKS)
    columns = Copy.WHOLE if b.is_constant or is_hoisted or is_few else Copy.BY_BLOCK
    rows = Copy.BY_BLOCK if has_windows or b.extent <= nc or options.mc else Copy.WHOLE
    mc = options.mc
    if mc is None and packs_a and rows is Copy.BY_BLOCK:
        mc = max(tile.height, room // _COLUMNS_TO_ROWS // kc)
    copies = rows if packs_a else Copy.NEVER, columns if packs_b else Copy.NEVER
    return Blocks(kc, mc, nc, *copies, keeps_rows=options.mc is None)


def _should_pack_rows(a: Operand, b: Operand, summed: Sequence[Loop], has_windows: bool) -> bool:
    is_scattered = len(summed) > 1 or any(a.place.stride(x.var) != 1 for x in summed)
    return a.is_converted or (is_scattered and not has_windows and b.extent >= _WIDE)


def _should_pack_columns(
    a: Operand, b: Operand, summed: Sequence[Loop], tile: RegisterTile
) -> bool:
    is_contiguous = b.place.stride(tile.column.var) == 1
    is_compact = all(b.place.stride(x.var) == tile.columns for x in summed[-1:])
    is_read_once = a.extent <= 2 * tile.height
    return b.is_converted or b.is_constant or not (is_contiguous and (is_compact or is_read_once))
