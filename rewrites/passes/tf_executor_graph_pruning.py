"""Erase the nodes of each tf_executor graph that its fetch does not need, as TensorFlow does."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...dialects.core.values import erase, returned_by
from ...dialects.tf_executor import GraphOp
from ..driving.session import Session


def graphs_in(module: ModuleOp) -> list[GraphOp]:
    """Inner graphs come first."""
    return [op for op in module.walk(region_first=True) if isinstance(op, GraphOp)]


def run(module: ModuleOp, session: Session) -> None:
    for graph in graphs_in(module):
        if returned_by(graph.body) or _is_a_function(graph):
            for node in graph.unneeded_nodes():
                erase(node)


def _is_a_function(graph: Operation) -> bool:
    """A GraphDef that was imported without naming its outputs fetches nothing, and stays whole."""
    function = graph.parent_op()
    return function is not None and "tf.entry_function" in function.attributes
