"""Fuse neighbouring nests that work row by row, over blocks of rows that fit in the cache.

Nests whose buffers all fit in `l2-bytes` are left alone. The default is the host's.
"""

from dataclasses import replace

from xdsl.dialects.builtin import ModuleOp

from ...analysis.machine import host
from ...dialects import loop
from ..driving.session import Session
from ..schedule.diagnostics import require_sizes
from ..schedule.rows import fuse_rows


def run(
    module: ModuleOp, session: Session, *, l1_bytes: int | None = None, l2_bytes: int | None = None
) -> None:
    machine = replace(host(), **require_sizes(l1_bytes=l1_bytes, l2_bytes=l2_bytes))
    nests = (op for op in module.walk() if isinstance(op, loop.NestOp))
    for block in dict.fromkeys(op.parent for op in nests):
        if block is not None and not isinstance(block.parent_op(), loop.NestOp):
            fuse_rows(block, machine)
