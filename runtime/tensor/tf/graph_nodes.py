"""Meanings of the TensorFlow ops that compute nothing. Constants and identities are generic."""

from ....dialects import tf
from ....dialects.core.elements import Array
from ..interpreter import CannotRun
from ..table import meaning


@meaning(tf.NoOp, tf.AssertOp)
def nothing(op: tf.TfOp, *operands: Array) -> list[Array]:
    return []


@meaning(tf.PlaceholderOp)
def placeholder(op: tf.PlaceholderOp) -> Array:
    raise CannotRun.of(op, "has no value")
