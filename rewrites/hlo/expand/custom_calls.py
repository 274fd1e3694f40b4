"""Replaces a custom call with the ops that it stands for."""

from ....dialects import mhlo
from ....dialects.call_targets import equivalent_region
from ....dialects.core.values import constant_of
from ...framework.builder import Builder
from ...framework.ops.control_flow import inline_region
from ...framework.rules import Declined, Outcome


def expand_call(op: mhlo.CustomCallOp, b: Builder) -> Outcome:
    data = op.operands[: op.data_count]
    region = equivalent_region(op, [x.type for x in data], lambda i: constant_of(data[i]))
    if region is None:
        return Declined(f"no op stands for @{op.call_target_name}")
    return inline_region(b, region, *data)
