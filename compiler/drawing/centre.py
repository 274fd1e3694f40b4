"""Finds the op around which a neighbourhood is drawn."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ...dialects.core.errors import Error, suggestion
from ...dialects.core.positions import position_of
from ...dialects.registry import in_memory_name
from .diagram import Diagram, Node
from .labels import Labels


class Centre:
    """The ops and values that `around` names."""

    def __init__(self, text: str, function: FuncOp, labels: Labels) -> None:
        self._text, self._function, self._labels = text, function, labels
        ops = list(function.body.walk())
        arguments = (x for block in function.walk_blocks() for x in block.args)
        values = (*arguments, *(x for op in ops for x in op.results))
        self._values = {x for x in values if text in (labels.name(x), labels.stem(x))}
        named = [op for op in ops if self._matches(op)]
        self.ops = {inner for op in named for inner in (op.walk() if _is_wrapper(op) else [op])}

    def _matches(self, op: Operation) -> bool:
        if self._text.isdecimal():
            return (at := position_of(op)) is not None and str(at.line) == self._text
        name = in_memory_name(self._labels.op_name(op))
        is_of_kind = in_memory_name(self._text) in (name, name.partition(".")[2])
        return is_of_kind or not self._values.isdisjoint(op.results)

    def nodes_in(self, diagram: Diagram) -> list[Node]:
        found = [n for n in diagram.nodes if n.op in self.ops or self._values & set(n.values)]
        if found:
            return found
        kinds = {self._labels.op_name(node.op): None for node in diagram.nodes if node.op}
        function = f"@{self._function.sym_name.data}"
        raise Error(
            f"nothing is drawn for {self} in {function}{suggestion(self._text, kinds)}",
            None,
            ["give a value as xhlo-opt prints it, as in %12, or an op's name, or a line number"],
        )

    def __str__(self) -> str:
        return f"line {self._text}" if self._text.isdecimal() else self._text


def _is_wrapper(op: Operation) -> bool:
    """Whether the op may have no node, but only those of the ops inside it."""
    return op.name in ("mhlo.fusion", "tf_executor.island") or op.name.startswith("loop.")
