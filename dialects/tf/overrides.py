"""Nodes that have another gradient than their op's, as `tf.custom_gradient` makes them."""

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

OVERRIDE = "_gradient_op_type"
"""The name under which the Python process that traced the node holds its gradient."""


def is_overridden(op: Operation) -> bool:
    """The name on a call stands for the plain gradient of the callee."""
    name = op.attributes.get(OVERRIDE)
    return isinstance(name, StringAttr) and not name.data.startswith("PartitionedCall")
