"""Replace each tf_executor graph by the ops of its islands, in an order that keeps every edge."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.session import Session
from ..prepare.graphs import flatten_graphs


def run(module: ModuleOp, session: Session) -> None:
    flatten_graphs(module)
