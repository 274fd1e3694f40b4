"""Nodes, edges and clusters: what is to be drawn, and which part of it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.dialects.builtin import MemRefType
from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from ...dialects.core.errors import counted
from ...dialects.core.tensors import is_static, is_tensor, size_of
from .labels import Labels
from .palette import LARGE_PARAMETER, SMALL_PARAMETER, Style

_MOST_FOLLOWED_USERS = 16
_LARGE = 4096
"""From this many elements, a parameter is darker and an arrowhead is filled."""


def is_large(value: SSAValue) -> bool:
    is_array = is_tensor(value) or isinstance(value.type, MemRefType)
    return is_array and (not is_static(value) or size_of(value) >= _LARGE)


@dataclass(eq=False)
class Cluster:
    title: str
    parent: "Cluster | None"
    op: Operation


@dataclass(eq=False)
class Node:
    title: str
    style: Style
    cluster: Cluster | None
    op: Operation | None
    values: Sequence[SSAValue] = ()
    """What it defines or writes. Their names and shapes end its label."""
    details: Callable[[], list[str]] = list
    """The lines under the title. They are worked out only if the node is drawn."""
    omitted: str = ""
    """Which of its neighbours are not drawn."""
    is_centre: bool = False


def parameter_node(argument: BlockArgument, cluster: Cluster | None) -> Node:
    style = LARGE_PARAMETER if is_large(argument) else SMALL_PARAMETER
    return Node(f"Parameter {argument.index}", style, cluster, None, [argument])


class Edge(NamedTuple):
    tail: Node
    head: Node
    value: SSAValue | None = None
    """What flows along it. An edge that carries only control is dashed."""
    operand: int | None = None
    result: int | None = None
    goes_back: bool = False
    """Whether it leads to the next iteration of a loop."""


class Diagram:
    def __init__(self, function: FuncOp, labels: Labels) -> None:
        self.title, self.labels = f"@{function.sym_name.data}", labels
        self.nodes: list[Node] = []
        self.edges: list[Edge] = []

    def __str__(self) -> str:
        nodes, edges = counted(len(self.nodes), "node"), counted(len(self.edges), "edge")
        return f"{self.title}: {nodes}, {edges}"

    def add(self, node: Node) -> Node:
        self.nodes.append(node)
        return node

    def layout_size(self) -> int:
        """About how many nodes Graphviz must place: it adds one wherever an edge passes a row."""
        users = defaultdict[Node, list[Node]](list)
        for edge in self.edges:
            if not edge.goes_back:
                users[edge.tail].append(edge.head)
        row = dict.fromkeys(self.nodes, 0)
        for node in self.nodes:
            row.update({user: max(row[user], row[node] + 1) for user in users[node]})
        for node in reversed(self.nodes):  # Each sinks to just above its first user.
            row[node] = min((row[user] - 1 for user in users[node]), default=row[node])
        return len(self.nodes) + sum(abs(row[e.head] - row[e.tail]) or 1 for e in self.edges)

    def narrow(self, centres: Collection[Node], radius: int) -> None:
        """Keep the nodes within `radius` edges of a centre, in either direction."""
        sources, users = defaultdict[Node, set[Node]](set), defaultdict[Node, set[Node]](set)
        for edge in self.edges:
            sources[edge.head].add(edge.tail)
            users[edge.tail].add(edge.head)
        for node in centres:
            node.is_centre = True

        def neighbours(node: Node) -> set[Node]:
            """A value that half the model uses does not bring that half along."""
            is_followed = node.is_centre or len(users[node]) <= _MOST_FOLLOWED_USERS
            return sources[node] | users[node] if is_followed else sources[node]

        kept, rim = set(centres), set(centres)
        while radius and rim:
            rim = {other for node in rim for other in neighbours(node)} - kept
            kept.update(rim)
            radius -= 1
        self.nodes = [node for node in self.nodes if node in kept]
        self.edges = [edge for edge in self.edges if edge.tail in kept and edge.head in kept]
        for node in self.nodes:
            lost = {"input": sources[node] - kept, "user": users[node] - kept}
            counts = [counted(len(nodes), noun) for noun, nodes in lost.items() if nodes]
            node.omitted = f"{' and '.join(counts)} not shown" if counts else ""
