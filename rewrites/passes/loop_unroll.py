"""Unroll the last axes of each perfect nest by `factors`, and jam the copies, where that is legal.

An axis that has no factor is not unrolled.
"""

import math

from xdsl.dialects.builtin import ModuleOp

from ...analysis.dependences import why_not_jammed
from ...dialects import loop
from ...dialects.core.affine import ceil_div
from ...dialects.core.errors import UsageError
from ..driving.session import Session
from ..schedule.candidates import perfect_nests
from ..schedule.diagnostics import remark


def run(module: ModuleOp, session: Session, *, factors: tuple[int, ...] = (4,)) -> None:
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
            remark(session, nest.op, f"not unrolled: {reason}")
        else:
            nest.op.properties = loop.NestOp.over(axes).properties
