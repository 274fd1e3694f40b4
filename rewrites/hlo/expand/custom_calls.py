"""Replaces a custom call with the ops that it stands for."""

from ....dialects import mhlo
from ....dialects.call_targets import equivalent_region
from ....dialects.core.values import constant_of
from ...framework import Declined, Outcome, ops


def expand_call(op: mhlo.CustomCallOp) -> Outcome:
    data = op.operands[: op.data_count]
    region = equivalent_region(op, [x.type for x in data], lambda i: constant_of(data[i]))
    if region is None:
        return Declined(f"no op stands for @{op.call_target_name}")
    return ops.inline_region(region, *data)
