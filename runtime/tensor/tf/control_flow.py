"""Meanings of TensorFlow's calls, conditionals and loops."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ..interpreter import Frame
from ..table import control, meaning


@control(tf.CallLike)
def call(op: tf.CallLike, frame: Frame, *arguments: Any) -> list[Any]:
    return frame.call(op.f, *arguments)


@control(tf.BranchLike)
def branch(op: tf.BranchLike, frame: Frame, selector: Array, *arguments: Any) -> list[Any]:
    return frame.call(op.callees[op.chosen(selector)], *arguments)


@control(tf.BranchRegionLike)
def branch_region(op: tf.BranchRegionLike, frame: Frame, selector: Array) -> list[Any]:
    return frame.run(op.regions[op.chosen(selector)])


@control(tf.WhileLike)
def loop(op: tf.WhileLike, frame: Frame, *state: Any) -> Sequence[Any]:
    while tf.is_true(frame.call(op.cond, *state)[0]):
        state = tuple(frame.call(op.body, *state))
    return state


@control(tf.WhileRegionOp)
def loop_region(op: tf.WhileRegionOp, frame: Frame, *state: Any) -> Sequence[Any]:
    while tf.is_true(frame.run(op.cond, *state)[0]):
        state = tuple(frame.run(op.body, *state))
    return state


@meaning(tf.ToBoolOp)
def to_bool(op: tf.ToBoolOp, x: Array) -> Array:
    return np.array(tf.is_true(x))
