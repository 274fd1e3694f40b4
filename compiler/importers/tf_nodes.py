"""Finds the node of TensorFlow's graphs that an op was translated from."""

import importlib
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, CallSiteLoc, FusedLoc, ModuleOp, NameLoc
from xdsl.ir import Attribute, Operation

from ...dialects import tf as tf_ops
from ...dialects.core.base import TensorOp
from ...dialects.core.dense import dense
from ...dialects.core.elements import Kind
from ...dialects.core.ops import name_of
from ...dialects.core.tensors import element_kind
from ...rewrites.framework import ops
from ...rewrites.framework.builder import building_before
from ...rewrites.framework.casts import replace_op


class Nodes:
    """An op's location holds `node@function`, or only `node` in the outermost graph."""

    def __init__(self, outermost: Any) -> None:
        self._graphs, pending = {"": outermost}, [outermost]
        for graph in pending:
            for name, function in graph._functions.items():
                # The graph that was traced, whose tensors a gradient's closure may hold.
                if name not in self._graphs and (inner := getattr(function, "_cached_graph", None)):
                    self._graphs[name] = inner
                    pending.append(inner)

    def of(self, op: Operation) -> Any | None:
        name, _, function = _node_name(op.location).partition("@")
        try:
            node = self._graphs[function].get_operation_by_name(name)
        except (KeyError, ValueError):
            return None
        return node if name_of(op) == f"tf.{node.type}" else None


def _node_name(location: Attribute) -> str:
    match location:
        case NameLoc(desc=name) if not name.data.endswith(":"):  # That one is the node's kind.
            return name.data
        case FusedLoc(locations=ArrayAttr(data=parts)):
            return next(filter(None, map(_node_name, parts)), "")
        case CallSiteLoc(callee=callee):
            return _node_name(callee)
        case _:
            return ""


def compute_unknown_constants(tf: Any, module: ModuleOp, nodes: Nodes) -> None:
    """An op that xhlo lacks, on constants, becomes what TensorFlow's eager kernel gives."""
    values: dict[Any, list[Any] | None] = {}
    for op in [op for op in module.walk() if op.results and not isinstance(op, TensorOp)]:
        if all(element_kind(x) in Kind.ANY for x in op.results if name_of(op).startswith("tf.")):
            node = nodes.of(op)
            if node is not None and (results := _eager_values(tf, node, values)):
                with building_before(op):
                    constants = [ops.make(tf_ops.ConstOp, value=dense(x.numpy())) for x in results]
                replace_op(op, constants)


def _eager_values(tf: Any, root: Any, values: dict[Any, list[Any] | None]) -> list[Any] | None:
    execute = importlib.import_module("tensorflow.python.eager.execute").execute
    context = importlib.import_module("tensorflow.python.eager.context").context()
    pending = [root]
    while pending:
        node = pending[-1]
        sources = [x.op for x in node.inputs]
        is_fed = not sources and node.type != "Const"
        if is_fed or node.op_def.is_stateful or any(values.get(x, ()) is None for x in sources):
            values[node] = None
        elif missing := [source for source in sources if source not in values]:
            pending.append(missing[0])
            continue
        elif node.type == "Const":
            values[node] = [tf.constant(tf.get_static_value(node.outputs[0]))]
        else:
            inputs = [(values[x.op] or [])[x.value_index] for x in node.inputs]
            attrs = tuple(x for a in node.op_def.attr for x in (a.name, node.get_attr(a.name)))
            try:
                values[node] = execute(node.type, len(node.outputs), inputs, attrs, context)
            except (tf.errors.OpError, TypeError):
                values[node] = None
        pending.pop()
    return values[root]
