"""Counts a program's ops, with their arithmetic and the bytes that they touch."""

from collections import Counter, defaultdict

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...analysis.cost import bytes_touched_by, flops_of
from ...dialects.core.ops import dialect_of, is_terminator, name_of
from ...dialects.core.spelling import is_stablehlo
from ..framework.driving.session import Session
from ..framework.library import rules_in
from ..framework.rules import Rewrite, propose


def _flops(op: Operation) -> int:
    """Those of a tf op are those of the MHLO that it would become."""
    if dialect_of(op) != "tf" or op.regions:
        return flops_of(op)
    for rule in rules_in("tf.legalize"):
        if isinstance(op, rule.roots) and isinstance(rewrite := propose(rule, op), Rewrite):
            total = sum(map(flops_of, rewrite.new_ops))
            for new in rewrite.new_ops:
                new.drop_all_references()
            return total
    return 0


def print_op_stats(module: ModuleOp, session: Session) -> None:
    totals = defaultdict[str, Counter[str]](Counter)
    spelling = "stablehlo." if is_stablehlo(module) else "mhlo."
    for op in list(module.body.walk()):
        if not is_terminator(op) and op.parent_op() is not module:
            row = {"count": 1, "FLOPs": _flops(op), "bytes": bytes_touched_by(op)}
            totals[name_of(op).replace("mhlo.", spelling, 1)].update(row)
    names = sorted(totals, key=lambda x: (-totals[x]["FLOPs"], -totals[x]["bytes"], x))
    totals["total"] = sum(totals.values(), Counter[str]())
    print(f"{'count':>8} {'FLOPs':>18} {'bytes':>18}  op", file=session.log)
    for name in *names, "total":
        count, flops, size = (totals[name][key] for key in ("count", "FLOPs", "bytes"))
        print(f"{count:8,} {flops:18,} {size:18,}  {name}", file=session.log)
