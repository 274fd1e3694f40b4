"""Prunes `tf_executor` graphs, and replaces them by the ops of their islands."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ....dialects.core.errors import op_error
from ....dialects.core.ops import body_of, erase, returned_by
from ....dialects.core.values import may_fail
from ....dialects.tf_executor import CONTROL, ControlTriggerOp, FetchOp, GraphOp, IslandOp, SwitchOp
from ...framework.casts import keep_declared_type, replace_op


def _graphs_in(module: ModuleOp) -> list[GraphOp]:
    """Inner graphs come first."""
    return [op for op in module.walk(region_first=True) if isinstance(op, GraphOp)]


def prune_graphs(module: ModuleOp) -> None:
    for graph in _graphs_in(module):
        for node in _unneeded(graph):
            erase(node)


def _unneeded(graph: GraphOp) -> list[Operation]:
    """A GraphDef that was imported without naming its outputs fetches nothing, and stays whole."""
    function = graph.parent_op()
    is_named = returned_by(graph.body) or (function and "tf.entry_function" in function.attributes)
    return graph.unneeded_nodes() if is_named else []


def flatten_graphs(module: ModuleOp, partly: bool = False) -> None:
    """A graph with TensorFlow 1's control flow is an error, or stays if `partly` is set."""
    for graph in _graphs_in(module):
        if not (nodes := _control_flow_nodes(graph)):
            _flatten(graph)
        elif not partly:
            # A Switch is the node that stands nearest to the user's own `cond` or `while_loop`.
            node = next((node for node in nodes if isinstance(node, SwitchOp)), nodes[0])
            raise op_error(node, "is TensorFlow 1's control flow, which xhlo does not run")


def _control_flow_nodes(graph: GraphOp) -> list[Operation]:
    plain = IslandOp, FetchOp, ControlTriggerOp
    return [node for node in graph.body.ops if not isinstance(node, plain)]


def _flatten(graph: GraphOp) -> None:
    block = graph.parent
    assert block is not None

    def hoist(op: Operation) -> None:
        block.insert_op_before(op, graph)

    if any(map(may_fail, unneeded := _unneeded(graph))):  # Outside the graph they would run.
        for node in unneeded:
            erase(node)
    for node in graph.in_order():
        for body in node.regions:
            for op in body_of(body.block):
                op.detach()
                hoist(op)
            for old, new in zip(node.results, returned_by(body), strict=False):
                keep_declared_type(old, new, hoist)
                old.replace_all_uses_with(new)
    replace_op(graph, [x for x in returned_by(graph.body) if x.type != CONTROL])
