"""Ops that xhlo carries without a meaning. No rule touches one, and running one is an error."""

from functools import cache

from xdsl.dialects.builtin import StringAttr, UnregisteredOp
from xdsl.rewriter import Rewriter

from .advice import WHY_UNKNOWN
from .base import TensorOp
from .spelling import is_stablehlo

unknown_op = cache(UnregisteredOp.with_name)


def set_aside(op: TensorOp, fault: str) -> None:
    """Replace an op by an unknown one that prints the same, and whose errors name the fault."""
    name, properties = op.name, dict(op.properties)
    if name.startswith("mhlo.") and is_stablehlo(op):
        name = name.replace("mhlo", "stablehlo", 1)
        for field in op.PROPS.values():
            if field.key in properties:
                properties[field.key] = field.codec.to_stablehlo(properties[field.key])
    unknown = unknown_op(name).create(
        operands=op.operands,
        result_types=op.result_types,
        properties=properties,
        attributes=op.attributes | {WHY_UNKNOWN: StringAttr(f"'{name}' op {fault}")},
        regions=[op.detach_region(region) for region in op.regions],
        location=op.location,
    )
    Rewriter.replace_op(op, unknown)
