"""Turns composites into plain calls."""

from functools import cache

from xdsl.dialects.builtin import ModuleOp

from ....dialects import mhlo
from ....dialects.core.functions import functions_of, module_of
from ...framework import tf_ops
from ...framework.builder import building_before
from ...framework.casts import replace_op


def call_decompositions(module: ModuleOp, *, except_: tuple[str, ...] = ()) -> None:
    functions_in = cache(functions_of)
    for op in [op for op in module.walk() if isinstance(op, mhlo.CompositeOp)]:
        if op.name_ not in except_:
            with building_before(op):
                results = tf_ops.call(functions_in(module_of(op))[op.decomposition], op.operands)
            replace_op(op, results)
