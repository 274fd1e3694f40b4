"""Fuse each reduction with the elementwise nest that reads it, and with the fill that starts it."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.session import Session
from ..schedule.candidates import perfect_nests
from ..schedule.diagnostics import remark
from ..schedule.epilogues import Reduction, find_epilogue


def run(module: ModuleOp, session: Session) -> None:
    for nest in perfect_nests(module):
        if not nest.reduced:
            continue
        if isinstance(epilogue := find_epilogue(nest), str):
            remark(session, nest.op, f"not fused: {epilogue}")
        elif (fused := Reduction.of(nest).fused(epilogue)) is None:
            remark(session, nest.op, "not fused: the two nests cut the result into different axes")
        else:
            fused.commit(fused.schedule.peel([fused.per_element()]))
