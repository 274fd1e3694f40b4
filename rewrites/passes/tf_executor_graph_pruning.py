"""Erase the nodes of each tf_executor graph that its fetch does not need, as TensorFlow does."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.session import Session
from ..prepare.graphs import prune_graphs


def run(module: ModuleOp, session: Session) -> None:
    prune_graphs(module)
