"""Rules that drop ops which change nothing."""

from ....dialects import tf
from ...framework import Declined, Outcome, rule


@rule(tf.IdentityOp)
def drop_tf_identity(op: tf.IdentityOp) -> Outcome:
    """Identity(x) = x"""
    return Declined("it has a custom gradient") if tf.is_overridden(op) else op.input
