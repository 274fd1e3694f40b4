"""Whether a module is written in MHLO or in StableHLO. In memory both are `mhlo` ops."""

from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Operation

STABLEHLO_MARK = "xhlo.stablehlo"
"""The module attribute that records the spelling. The writer does not print it."""


def is_stablehlo(op: Operation) -> bool:
    """Whether the op is, or is inside, a module that is spelled in StableHLO."""
    while (parent := op.parent_op()) is not None:
        op = parent
    return STABLEHLO_MARK in op.attributes


def set_spelling(module: ModuleOp, *, stablehlo: bool) -> None:
    if stablehlo:
        module.attributes[STABLEHLO_MARK] = UnitAttr()
    else:
        module.attributes.pop(STABLEHLO_MARK, None)
