"""The meaning of a `tf_executor` graph: the islands that its fetch needs, run in order."""

from typing import Any

from xdsl.ir import SSAValue

from ...dialects import tf_executor
from ...dialects.core.ops import captured_by, returned_by
from .interpreter import CannotRun, Frame
from .table import control


@control(tf_executor.GraphOp)
def graph(op: tf_executor.GraphOp, frame: Frame) -> list[Any]:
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
