"""Rules that drop ops which change nothing."""

from ....dialects import tf
from ...framework.builder import Builder
from ...framework.rules import Declined, Outcome, rule


@rule(tf.IdentityOp)
def drop_tf_identity(op: tf.IdentityOp, b: Builder) -> Outcome:
    """Identity(x) = x"""
    return Declined("it has a custom gradient") if tf.is_overridden(op) else op.input
