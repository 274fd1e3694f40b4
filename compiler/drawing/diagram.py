"""Nodes, edges and clusters: what is to be drawn, and which part of it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from .palette import Style

_MOST_FOLLOWED_USERS = 16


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


class Edge(NamedTuple):
    tail: Node
    head: Node
    value: SSAValue | None = None
    """What flows along it. An edge that carries only control is dashed."""
    operand: int | None = None
    result: int | None = None
    goes_back: bool = False
    """Whether it leads to the next iteration of a loop."""


@dataclass
class Diagram:
    nodes: list[Node] = field(default_factory=list[Node])
    edges: list[Edge] = field(default_factory=list[Edge])

    def add(self, node: Node) -> Node:
        self.nodes.append(node)
        return node

    @property
    def layout_size(self) -> int:
        """About how many nodes Graphviz must place: it adds one wherever an edge passes a row."""
        users = defaultdict[Node, list[Node]](list)
        for edge in self.edges:
            users[edge.tail] += [] if edge.goes_back else [edge.head]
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
            lost = +Counter(input=len(sources[node] - kept), user=len(users[node] - kept))
            counts = (f"{n} {word}{'s' * (n > 1)}" for word, n in lost.items())
            node.omitted = f"{' and '.join(counts)} not shown" if lost else ""
