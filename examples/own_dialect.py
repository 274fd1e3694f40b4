"""A dialect of one op, with its meaning, a rule that makes it, its lowering and a pass.

xhlo-opt program.mlir --load examples/own_dialect.py -p 'apply-rules{names=find_leaky_relu}'
xhlo-opt found.mlir --load examples/own_dialect.py --nn-lower=by-maximum
"""

from dataclasses import dataclass

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import FloatAttr, ModuleOp
from xdsl.ir import Dialect
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriteWalker
from xdsl.traits import Pure, SameOperandsAndResultType

import xhlo
from xhlo import Kind, Outcome, Tensor, ops, rule


@irdl_op_definition
class LeakyReluOp(IRDLOperation):
    name = "nn.leaky_relu"
    input = operand_def()
    result = result_def()
    slope = prop_def(FloatAttr)
    traits = traits_def(Pure(), SameOperandsAndResultType())
    assembly_format = "$input `slope` $slope attr-dict `:` type($input) `->` type($result)"


NN = Dialect("nn", [LeakyReluOp])


@xhlo.meaning(LeakyReluOp)
def leaky_relu(x: np.ndarray, *, slope: float) -> np.ndarray:
    return np.where(x >= 0, x, x * slope)


@rule(lambda x, slope: ops.select(x >= 0, x, x * slope), only_for=Kind.FLOAT)
def find_leaky_relu(x: Tensor, slope: float) -> Outcome:
    return ops.make(LeakyReluOp, x, slope=slope)


@dataclass(frozen=True)
class Lower(ModulePass):
    """Turn nn ops into StableHLO. `by-maximum` takes one op less where the slope allows it."""

    name = "nn-lower"
    by_maximum: bool = False

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        @rule(lambda x, slope: ops.make(LeakyReluOp, x, slope=slope))
        def lower(x: Tensor, slope: float) -> Outcome:
            if self.by_maximum and 0 < slope <= 1:
                return ops.maximum(x, x * slope)
            return ops.select(x >= 0, x, x * slope)

        PatternRewriteWalker(lower).rewrite_module(op)
