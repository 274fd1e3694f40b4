"""The passes that schedule loops: each finds its nests, and says why it leaves one alone."""

import math
from dataclasses import replace
from functools import partial
from typing import Literal

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation

from ....analysis.contractions import Contraction, find_contraction
from ....analysis.dependences import why_not_jammed, why_not_reordered, why_not_tiled
from ....analysis.machine import MACHINES, host
from ....analysis.nests import Nest
from ....analysis.upstream_loops import ForOp, perfectly_nested, read_nest
from ....dialects import loop
from ....dialects.core.affine import ceil_div
from ....dialects.core.errors import UsageError
from ....dialects.core.limits import MAX_ELEMENTS
from ....dialects.core.positions import source_of
from ....runtime.loops.native.support import why_not_compiled
from ...framework.driving.session import Session
from .cache_blocks import Options, Packing
from .candidates import is_scheduled, perfect_nests
from .contractions import MOST_COLUMNS, MOST_ROWS, optimize
from .elementwise import merge_elementwise
from .epilogues import Reduction, find_epilogue, surroundings
from .hoisting import hoist_invariants
from .packing import pack_loads, reread_loads, why_not_packed
from .precedents import Precedents
from .rows import fuse_rows
from .schedule import Schedule
from .transforms import tile
from .tree import Band
from .vectors import vectorize_nest


def _remark(session: Session, op: Operation, message: str) -> None:
    prefix = f"{position}: " if (position := source_of(op)) else ""
    print(f"{prefix}remark: {message}", file=session.log)


def _require_sizes(
    least: int = 1, most: int = MAX_ELEMENTS, /, **options: int | None
) -> dict[str, int]:
    """The options that are given, each of which must be in this range."""
    given = {name: size for name, size in options.items() if size is not None}
    for name, size in given.items():
        option = f"option '{name.replace('_', '-')}'"
        if not least <= size <= most:
            bound = f"at least {least}" if size < least else f"at most {most}"
            raise UsageError(f"{option} must be {bound}, not {size}")
        if name == "vector_bits" and size.bit_count() > 1:
            raise UsageError(f"{option} must be a power of 2, not {size}")
    return given


def fuse_epilogues(module: ModuleOp, session: Session) -> None:
    for nest in perfect_nests(module):
        if not nest.reduced:
            continue
        if isinstance(epilogue := find_epilogue(nest), str):
            _remark(session, nest.op, f"not fused: {epilogue}")
        elif (fused := Reduction.of(nest).fused(epilogue)) is None:
            _remark(session, nest.op, "not fused: the two nests cut the result into different axes")
        else:
            peeled = fused.schedule.peel([fused.per_element()])
            fused.schedule.replace(fused.nests, peeled, spare=[fused.total])


def detect_contractions(module: ModuleOp, session: Session) -> None:
    seen: set[Operation] = set()
    for op in module.walk():
        if isinstance(op, ForOp) and op not in seen:
            seen.update(loops := perfectly_nested(op))
            nest = read_nest(loops)
        elif isinstance(op, loop.NestOp):
            nest = Nest(op)
        else:
            continue
        found = nest if isinstance(nest, str) else find_contraction(nest)
        message = f"not a contraction: {found}" if isinstance(found, str) else _sets(found)
        _remark(session, op, message)


def _sets(found: Contraction) -> str:
    """An axis that has no name goes by its position."""
    names = [x.name_hint or f"d{x.index}" for x in found.nest.op.body.block.args]
    sets = {"B": found.batch, "I": found.rows, "J": found.columns, "P": found.summed}
    spelled = (
        f"{key} = ({', '.join(names[x.position] for x in axes)})" for key, axes in sets.items()
    )
    return f"{'convolution' if found.has_windows else 'contraction'}: {', '.join(spelled)}"


def optimize_contractions(
    module: ModuleOp,
    session: Session,
    *,
    cpu: Literal["host", "sandybridge", "zen3"] = "host",
    vector_bits: int | None = None,
    fma_latency: int | None = None,
    fma_throughput: int | None = None,
    l1_bytes: int | None = None,
    l1_ways: int | None = None,
    l2_bytes: int | None = None,
    l2_ways: int | None = None,
    registers: int | None = None,
    mr: int | None = None,
    nr: int | None = None,
    kc: int | None = None,
    mc: int | None = None,
    nc: int | None = None,
    pack: Packing = "auto",
    fuse: bool = True,
    report: bool = False,
) -> None:
    described = _require_sizes(
        vector_bits=vector_bits,
        fma_latency=fma_latency,
        fma_throughput=fma_throughput,
        l1_bytes=l1_bytes,
        l1_ways=l1_ways,
        l2_bytes=l2_bytes,
        l2_ways=l2_ways,
    )
    described |= _require_sizes(0, registers=registers)
    machine = replace(MACHINES.get(cpu) or host(), **described)
    sizes = _require_sizes(1, MOST_ROWS, mr=mr) | _require_sizes(1, MOST_COLUMNS, nr=nr)
    sizes |= _require_sizes(kc=kc, mc=mc, nc=nc)
    options, precedents = Options(machine, **sizes, pack=pack, fuse=fuse), Precedents()
    for nest in perfect_nests(module):
        if is_scheduled(nest) or isinstance(found := find_contraction(nest), str):
            continue
        nests, context = surroundings(nest)
        if (
            reason := precedents.follow(nests, partial(optimize, found, options), context)
        ) and report:
            _remark(session, nest.op, f"not scheduled: {reason}")


def fuse_row_blocks(
    module: ModuleOp, session: Session, *, l1_bytes: int | None = None, l2_bytes: int | None = None
) -> None:
    machine = replace(host(), **_require_sizes(l1_bytes=l1_bytes, l2_bytes=l2_bytes))
    for block in _blocks_of_outermost_nests(module):
        fuse_rows(block, machine)


def fuse_elementwise(module: ModuleOp, session: Session) -> None:
    for block in _blocks_of_outermost_nests(module):
        merge_elementwise(block)


def _blocks_of_outermost_nests(module: ModuleOp) -> list[Block]:
    blocks = dict.fromkeys(op.parent for op in module.walk() if isinstance(op, loop.NestOp))
    return [x for x in blocks if x is not None and not isinstance(x.parent_op(), loop.NestOp)]


def hoist(module: ModuleOp, session: Session) -> None:
    for op in reversed([op for op in module.walk() if isinstance(op, loop.WhileOp)]):
        hoist_invariants(op)


def vectorize(module: ModuleOp, session: Session, *, vector_bits: int | None = None) -> None:
    machine = replace(host(), **_require_sizes(vector_bits=vector_bits))
    precedents = Precedents()
    for nest in perfect_nests(module):
        if nest.iterations > 1 and not is_scheduled(nest) and not why_not_compiled(nest.op):
            precedents.follow([nest.op], partial(vectorize_nest, nest, machine))


def interchange(module: ModuleOp, session: Session, *, order: tuple[int, ...] = ()) -> None:
    if sorted(order) != list(range(len(order))):
        raise UsageError(f"option 'order' must be a permutation, not {list(order)}")
    for nest in perfect_nests(module, rank=len(order)):
        axes = [nest.axes[i] for i in order] or [*nest.parallel, *nest.reduced]
        if reason := why_not_reordered(nest, axes):
            _remark(session, nest.op, f"not interchanged: {reason}")
        elif axes != nest.axes:
            schedule = Schedule()
            band = schedule.lift(nest.op)
            schedule.replace([nest.op], [Band([band.loops[x.position] for x in axes], band.body)])


_DEFAULT_SIZES = 32, 32, 32
_MOST_PARTIAL_AXES = 8
"""Each axis with a partial tile doubles the code."""


def tile_nests(module: ModuleOp, session: Session, *, sizes: tuple[int, ...] = ()) -> None:
    if min(sizes, default=0) < 0:
        raise UsageError(f"option 'sizes' must not be negative, but is {list(sizes)}")
    for nest in perfect_nests(module, rank=len(sizes)):
        own = sizes or ([0] * len(nest.axes) + [*_DEFAULT_SIZES])[-len(nest.axes) :]
        tiled = {x: size for x, size in zip(nest.axes, own, strict=True) if 0 < size < x.extent}
        reason = why_not_tiled(nest, tiled)
        if sum(x.extent % size > 0 for x, size in tiled.items()) > _MOST_PARTIAL_AXES:
            reason = f"more than {_MOST_PARTIAL_AXES} axes would have partial tiles"
        if reason:
            _remark(session, nest.op, f"not tiled: {reason}")
        elif tiled:
            schedule = Schedule()
            band = tile(schedule, schedule.lift(nest.op), own)
            schedule.replace([nest.op], schedule.peel([band]))


def unroll(module: ModuleOp, session: Session, *, factors: tuple[int, ...] = (4,)) -> None:
    if min(factors, default=0) < 1 or math.prod(factors) > loop.MAX_COPIES:
        limit = f"positive, with a product of at most {loop.MAX_COPIES}"
        raise UsageError(f"option 'factors' must be {limit}, but is {list(factors)}")
    for nest in perfect_nests(module):
        own = ([1] * len(nest.axes) + [*factors])[-len(nest.axes) :]
        axes = [
            axis._replace(unroll=min(factor, ceil_div(axis.extent, axis.lanes)))
            for axis, factor in zip(nest.op.axes, own, strict=True)
        ]
        reasons = (why_not_jammed(nest, axes, i) for i, axis in enumerate(axes) if axis.unroll > 1)
        if reason := next(filter(None, reasons), None):
            _remark(session, nest.op, f"not unrolled: {reason}")
        else:
            nest.op.properties = loop.NestOp.over(axes).properties


def pack(module: ModuleOp, session: Session, *, depth: int = 0) -> None:
    _require_sizes(0, depth=depth)
    for nest in perfect_nests(module):
        loads: list[loop.LoadOp] = []
        for load in reread_loads(nest, depth):
            if reason := why_not_packed(nest, load):
                _remark(session, load, f"not packed: {reason}")
            else:
                loads.append(load)
        if loads:
            pack_loads(nest, depth, loads)
