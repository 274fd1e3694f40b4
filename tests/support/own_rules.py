"""A small program, and the rules and xDSL patterns that a user might write for it."""

import io

from xdsl.pattern_rewriter import (
    RewritePattern,
)

import xhlo
from xhlo import Declined, defined_by, rule
from xhlo.dialects import mhlo

T = "tensor<3x3x3xf32>"
TEXT = f"""\
func.func @main(%a: {T}, %b: {T}) -> {T} {{
  %0 = stablehlo.add %a, %b : {T}
  %1 = stablehlo.transpose %0, dims = [1, 2, 0] : ({T}) -> {T}
  %2 = stablehlo.transpose %1, dims = [1, 0, 2] : ({T}) -> {T}
  %3 = stablehlo.subtract %2, %b : {T}
  return %3 : {T}
}}"""


def apply(*rules, text=TEXT, pipeline="apply-rules", **options):
    """The report, and the program afterwards."""
    log = io.StringIO()
    module = xhlo.apply(xhlo.parse(text, "in.mlir"), pipeline, rules=rules, log=log, **options)
    return log.getvalue(), xhlo.to_text(module)


def pattern(name, kind, edit):
    def match_and_rewrite(self, op, rewriter):
        if isinstance(op, kind):
            edit(op, rewriter)

    return type(name, (RewritePattern,), {"match_and_rewrite": match_and_rewrite})


def swap_in_place(op, rewriter):
    op.operands = op.operands[::-1]
    rewriter.notify_op_modified(op)


def swap_anew(op, rewriter):
    rewriter.replace(op, type(op).make(op.rhs, op.lhs))


def chain(count):
    lines = [f"%v{i + 1} = mhlo.sine %v{i} : {T}" for i in range(count)]
    lines += [f"%r = mhlo.negate %v{count} : {T}", f"return %r : {T}"]
    return f"func.func @main(%v0: {T}) -> {T} {{\n" + "\n".join(lines) + "\n}"


@rule(mhlo.NegOp)
def hoist_negation(op, b):
    sine = defined_by(op.operand, mhlo.SineOp)
    return b.make(mhlo.SineOp, b.negate(sine.operand)) if sine else Declined("it is at the top")
