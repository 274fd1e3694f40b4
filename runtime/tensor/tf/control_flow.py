"""Meanings of TensorFlow's calls, conditionals, loops and graphs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ....dialects import tf, tf_executor
from ....dialects.core.elements import Array
from ....dialects.core.ops import captured_by, returned_by
from ..interpreter import CannotRun, Frame
from ..table import control, meaning


@control(tf.BranchLike)
def branch(op: tf.BranchLike, frame: Frame, selector: Array, *arguments: Any) -> list[Any]:
    return frame.call(op.callees[op.chosen(selector)], *arguments)


@control(tf.WhileLike, tf.WhileRegionOp)
def loop(op: tf.WhileLike | tf.WhileRegionOp, frame: Frame, *state: Any) -> Sequence[Any]:
    run: Any = frame.call if isinstance(op, tf.WhileLike) else frame.run
    while tf.is_true(run(op.cond, *state)[0]):
        state = tuple(run(op.body, *state))
    return state


@meaning(tf.PlaceholderOp)
def placeholder(op: tf.PlaceholderOp) -> Array:
    raise CannotRun.of(op, "has no value")


@control(tf_executor.GraphOp)
def graph(op: tf_executor.GraphOp, frame: Frame) -> list[Any]:
    """The islands that its fetch needs, run in order."""
    values: dict[SSAValue, Any] = {}
    unneeded = set(op.unneeded_nodes())
    for node in op.in_order()[:-1]:
        if node in unneeded or isinstance(node, tf_executor.ControlTriggerOp):
            continue
        if not isinstance(node, tf_executor.IslandOp):
            raise CannotRun.of(node, "cannot be run")
        given = {x: values[x] for x in captured_by(node) if x in values}
        values.update(zip(node.results, frame.run(node.body, given=given), strict=False))
    fetched = (x for x in returned_by(op.body) if x.type != tf_executor.CONTROL)
    return [values[x] if x in values else frame.value_of(x) for x in fetched]


ROWS = [
    control(tf.CallLike)(lambda op, frame, *arguments: frame.call(op.f, *arguments)),
    meaning(tf.ToBoolOp)(lambda op, x: np.array(tf.is_true(x))),
    meaning(tf.NoOp, tf.AssertOp)(lambda op, *operands: []),
    control(tf.BranchRegionLike)(lambda op, frame, x: frame.run(op.regions[op.chosen(x)])),
]
