"""Give contractions the loops, packing, register tiles and fused epilogues of BLIS.

`cpu` names a machine, and the options after it change its description. `mr`, `nr`, `kc`, `mc` and
`nc` override the block sizes that follow from it. `report` says why a contraction is left alone.
"""

from dataclasses import replace
from typing import Literal

from xdsl.dialects.builtin import ModuleOp

from ...analysis.contractions import find_contraction
from ...analysis.machine import MACHINES, host
from ..driving.session import Session
from ..schedule.cache_blocks import Options, Packing
from ..schedule.candidates import is_scheduled, perfect_nests
from ..schedule.contractions import MOST_COLUMNS, MOST_ROWS, optimize
from ..schedule.diagnostics import remark, require_sizes


def run(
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
    described = require_sizes(
        vector_bits=vector_bits,
        fma_latency=fma_latency,
        fma_throughput=fma_throughput,
        l1_bytes=l1_bytes,
        l1_ways=l1_ways,
        l2_bytes=l2_bytes,
        l2_ways=l2_ways,
    )
    described |= require_sizes(0, registers=registers)
    machine = replace(MACHINES.get(cpu) or host(), **described)
    sizes = require_sizes(1, MOST_ROWS, mr=mr) | require_sizes(1, MOST_COLUMNS, nr=nr)
    sizes |= require_sizes(kc=kc, mc=mc, nc=nc)
    options = Options(machine, **sizes, pack=pack, fuse=fuse)
    for nest in perfect_nests(module):
        if is_scheduled(nest) or isinstance(found := find_contraction(nest), str):
            continue
        if (reason := optimize(found, options)) and report:
            remark(session, nest.op, f"not scheduled: {reason}")
