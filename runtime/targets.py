"""The targets of custom calls that no op expresses. Every engine runs the same function."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
from xdsl.dialects.builtin import FloatAttr, IntegerAttr
from xdsl.ir import Attribute, Operation

from ..dialects.elements import Array
from . import checks

Options: TypeAlias = Mapping[str, Attribute]
Target: TypeAlias = Callable[..., Sequence[Array]]
"""`(op, options, *inputs) -> outputs`"""


def _number(options: Options, key: str, default: float) -> float:
    attr = options.get(key)
    return attr.value.data if isinstance(attr, IntegerAttr | FloatAttr) else default


def _check(compare: Callable[..., None], **defaults: float) -> Target:
    """If the call has a result, it is the verdict, which can only be true."""

    def run(op: Operation, options: Options, *inputs: Array) -> list[Array]:
        if len(inputs) != 2:
            raise ValueError(f"a check compares 2 operands, not {len(inputs)}")
        compare(op, *inputs, *map(partial(_number, options), defaults, defaults.values()))
        return [np.array(True) for _ in getattr(op, "outputs", ())]

    return run


TARGETS: dict[str, Target] = {
    "check.eq": _check(checks.expect_almost_eq, tolerance=1e-4),
    "check.expect_eq": _check(checks.expect_eq),
    "check.expect_almost_eq": _check(checks.expect_almost_eq, tolerance=1e-3),
    "check.expect_close": _check(checks.expect_close, max_ulp_difference=3, min_ulp_difference=0),
}
