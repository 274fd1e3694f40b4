"""Meanings of TensorFlow's optionals. One is held as the list of its components."""

from typing import Any

from ....dialects import tf
from ....dialects.core.tensors import require
from ..table import meaning
from .lists import TensorList


@meaning(tf.OptionalNoneOp, tf.OptionalFromValueOp)
def hold(op: tf.OptionalOp, *components: Any) -> TensorList:
    return TensorList(components, None)


@meaning(tf.OptionalGetValueOp)
def get_value(op: tf.OptionalGetValueOp, optional: Any) -> list[Any]:
    require(isinstance(optional, TensorList), "reads an optional that was never set")
    wanted, held = len(op.components), len(optional.items)
    require(wanted == held, "expects {} components, but the optional has {}", wanted, held)
    return list(optional.items)
