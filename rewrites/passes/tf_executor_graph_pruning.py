"""Erase the nodes of each tf_executor graph that its fetch does not need, as TensorFlow does."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...dialects.values import captured_by
from ..session import Session


def graphs_in(module: ModuleOp) -> list[Operation]:
    """Inner graphs come first."""
    return [op for op in module.walk(region_first=True) if op.name == "tf_executor.graph"]


def run(module: ModuleOp, session: Session) -> None:
    for graph in graphs_in(module):
        *nodes, fetch = graph.regions[0].ops
        if not fetch.operands and not _is_a_function(graph):
            continue
        unneeded, pending = dict[object, Operation](zip(nodes, nodes, strict=True)), [fetch]
        while pending:
            node = pending.pop()
            needs = [value.owner for value in captured_by(node)]
            if node.name == "tf_executor.NextIteration.Source" and len(node.results) > 1:
                needs += [use.operation for use in node.results[1].uses]  # Its sink.
            pending += [unneeded.pop(need) for need in needs if need in unneeded]
        for node in unneeded.values():
            node.detach()
            node.drop_all_references()


def _is_a_function(graph: Operation) -> bool:
    """A GraphDef that was imported without naming its outputs fetches nothing, and stays whole."""
    function = graph.parent_op()
    return function is not None and "tf.entry_function" in function.attributes
