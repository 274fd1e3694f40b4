"""Replace each tf_executor graph by the ops of its islands, in an order that keeps every edge."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...dialects.core.errors import op_error
from ...dialects.core.values import returned_by
from ...dialects.tf_executor import CONTROL, GraphOp
from ..building.casts import keep_declared_type, replace_op
from ..driving.session import Session
from .tf_executor_graph_pruning import graphs_in

_NAMED_FIRST = "tf_executor.Switch"


def run(module: ModuleOp, session: Session) -> None:
    for graph in graphs_in(module):
        if nodes := control_flow_nodes(graph):
            node = next((node for node in nodes if node.name == _NAMED_FIRST), nodes[0])
            raise op_error(node, "is TensorFlow 1's control flow, which xhlo does not run")
        flatten(graph)


def control_flow_nodes(graph: Operation) -> list[Operation]:
    plain = "tf_executor.island", "tf_executor.fetch", "tf_executor.ControlTrigger"
    return [node for node in graph.regions[0].ops if node.name not in plain]


def flatten(graph: GraphOp) -> None:
    block = graph.parent
    assert block is not None

    def hoist(op: Operation) -> None:
        block.insert_op_before(op, graph)

    for node in graph.in_order():
        for body in node.regions:
            for op in list(body.ops)[:-1]:
                op.detach()
                hoist(op)
            for old, new in zip(node.results, returned_by(body), strict=False):
                keep_declared_type(old, new, hoist)
                old.replace_all_uses_with(new)
    replace_op(graph, [x for x in returned_by(graph.body) if x.type != CONTROL])
