from xhlo import rule
from xhlo.dialects import mhlo


@rule(mhlo.AbsOp)
def drop_abs(op):
    return op.operand


@rule(mhlo.CopyOp)
def drop_copy(op):
    return op.operand
