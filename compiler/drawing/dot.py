"""Writes a diagram in Graphviz's language, and adds to its SVG what that cannot say."""

import html
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator

from ...dialects.core.positions import position_of, printable, python_line_of
from . import palette
from .diagram import Cluster, Diagram, Edge, Node, is_large
from .labels import clipped, shortened

_COLUMNS = 64
_MOST_ROWS_IN_A_CURVE = 6
_SHORTCUTS = {1000: "nslimit=2, mclimit=0.2", 4000: "splines=line"}
"""What keeps Graphviz quick, past each size of layout."""
_DEFAULTS = """\
  graph [fontname=Helvetica, fontsize=11, labelloc=t, ranksep=0.25, nodesep=0.3, pad=0.15];
  node [fontname=Helvetica, fontsize=10, margin="0.12,0.06", height=0.3, width=0.5];
  edge [fontname=Helvetica, fontsize=9, color="#616161", arrowsize=0.8];"""


def _as_markup(text: str) -> str:
    """Text for an HTML label, where Graphviz would expand a backslash as well as markup."""
    return "&#93;" if text == "]" else html.escape(text.replace("\\", "\\\\"))  # A lone ] fails.


def _rows(line: str, tag: str = "") -> list[str]:
    rows = textwrap.wrap(printable(clipped(line)), _COLUMNS, break_on_hyphens=False)
    return [f"<{tag}>{_as_markup(row)}</{tag}>" if tag else _as_markup(row) for row in rows]


class DotWriter:
    """No name from the program is used outside a label: nodes are numbered."""

    def __init__(self, diagram: Diagram) -> None:
        self._diagram, self.layout_size = diagram, diagram.layout_size()
        self._ids = {node: f"n{i}" for i, node in enumerate(diagram.nodes)}
        self._members = defaultdict[Cluster | None, list[Node | Cluster]](list)
        self._clusters: dict[Cluster, str] = {}
        for node in diagram.nodes:
            self._members[node.cluster].append(node)
            cluster = node.cluster
            while cluster and cluster not in self._clusters:
                self._clusters[cluster] = f"cluster{len(self._clusters)}"
                self._members[cluster.parent].append(cluster)
                cluster = cluster.parent

    def dot(self) -> str:
        # Nodes come first, because CSS can select only the siblings that follow a hovered one.
        settings = (
            f"label=<{'<br/>'.join(_rows(self._diagram.title, 'b'))}>, outputorder=nodesfirst"
        )
        settings += "".join(f", {x}" for limit, x in _SHORTCUTS.items() if self.layout_size > limit)
        lines = ["digraph xhlo {", _DEFAULTS, f"  graph [{settings}];", *self._inside(None, "  ")]
        lines += [f"  {self._edge(edge)}" for edge in self._diagram.edges]
        return "\n".join([*lines, "}\n"])

    def _inside(self, cluster: Cluster | None, indent: str) -> Iterator[str]:
        for member in self._members[cluster]:
            if isinstance(member, Node):
                yield indent + self._node(member)
                continue
            yield f"{indent}subgraph {self._clusters[member]} {{"
            yield (
                f"{indent}  graph [label=<{'<br/>'.join(_rows(member.title))}>, labeljust=l, "
                f'fontsize=10, style="rounded,filled", fillcolor="{palette.CLUSTER.fill}", '
                f'color="{palette.CLUSTER.border}"];'
            )
            yield from self._inside(member, indent + "  ")
            yield f"{indent}}}"

    def _node(self, node: Node) -> str:
        id, style = self._ids[node], node.style
        lines = [*node.details(), *shortened(map(self._diagram.labels.value, node.values))]
        rows = [*_rows(node.title, "b"), *(row for line in lines for row in _rows(line))]
        rows += _rows(node.omitted, "i") if style is not palette.ROOT else []
        shape = style.shape if len(rows) <= _MOST_ROWS_IN_A_CURVE else "box"
        border = f'"{palette.INCOMING}", penwidth=3' if node.is_centre else f'"{style.border}"'
        settings = [
            f"label=<{'<br/>'.join(rows) or ' '}>",
            f'class="{id}", shape={shape}',
            'style="filled,dashed"' if node.omitted else 'style="filled"',
            f'fillcolor="{style.fill}", fontcolor="{style.text}", color={border}',
        ]
        if shape != "box":
            settings.append("margin=0.03")
        return f"{id} [{', '.join(settings)}];"

    def _edge(self, edge: Edge) -> str:
        tail, head = self._ids[edge.tail], self._ids[edge.head]
        settings = [f'class="from_{tail} to_{head}"']
        if edge.value is None or not is_large(edge.value):
            settings.append("arrowhead=empty")
        if edge.value is None or edge.goes_back:
            settings.append("style=dashed, constraint=false" if edge.goes_back else "style=dashed")
        ends = ("#", edge.result), ("", edge.operand)
        if label := " → ".join(f"{sign}{n}" for sign, n in ends if n is not None):
            settings.append(f'label=" {label} "')
        return f"{tail} -> {head} [{', '.join(settings)}];"

    def hover_style(self) -> str:
        """CSS that lights up the edges of the node under the pointer."""
        rules = [".edge:hover path, .edge:hover polygon { stroke: black; stroke-width: 2.5; }"]
        for end, colour in ("from", palette.OUTGOING), ("to", palette.INCOMING):
            edges = (f".{id}:hover ~ .{end}_{id}" for id in self._ids.values())
            paint = f"stroke: {colour}; stroke-width: 2.5;"
            rules += [f"{edge} path, {edge} polygon {{ {paint} }}" for edge in edges]
        return "\n".join(rules)

    def tooltips(self) -> dict[str, str]:
        """Where each op came from, by its name in the DOT."""
        tips: dict[str, str] = {}
        for member, id in (self._ids | self._clusters).items():
            if member.op is not None:
                places = position_of(member.op), python_line_of(member.op)
                tips[id] = ", traced from ".join(str(place) for place in places if place)
        return tips


def enlivened(svg: str, style: str, tooltips: dict[str, str]) -> str:
    """Graphviz's SVG with a style sheet, and with tooltips in place of its own titles."""

    def title(match: re.Match[str]) -> str:
        tip = tooltips.get(match[1])
        return f"<title>{html.escape(printable(tip))}</title>\n" if tip else ""

    svg = re.sub(r"(?m)^<!--.*-->\n", "", svg[svg.index("<svg") :])
    svg = re.sub(r"<title>([^<]*)</title>\n?", title, svg)
    start, _, rest = svg.partition(">")
    return f"{start}>\n<style>\n{style}\n</style>{rest}"
