"""Forgets all that only a gradient would need."""

from xdsl.dialects.builtin import ModuleOp

from ....dialects import mhlo
from ....dialects.core.functions import functions_of, reached_among
from ....dialects.core.ops import symbols_used_by
from ...framework.casts import GRADIENT_BLOCKS, replace_op
from ..calls.reachability import is_root, keep_reachable


def drop_gradient_marks(module: ModuleOp) -> None:
    named = set[str]()
    for op in list(module.walk()):
        op.attributes.pop(mhlo.TIES, None)
        op.attributes.pop("_gradient_op_type", None)
        is_barrier = isinstance(op, mhlo.OptimizationBarrierOp)
        if op.name in GRADIENT_BLOCKS or (is_barrier and mhlo.has_gradient_mark(op)):
            named.update(symbols_used_by(op))
            replace_op(op, op.operands)
    unneeded = reached_among(functions_of(module), named)  # Unless something else needs them too.
    keep_reachable(module, (op for op in module.ops if op not in unneeded or is_root(op)))
