"""A graph, its islands, and the order in which they run."""

import heapq
from collections.abc import Sequence
from contextlib import nullcontext
from graphlib import CycleError, TopologicalSorter
from typing import ClassVar

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import region_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

from ..core.base import TensorOp, define
from ..core.errors import Error
from ..core.ops import captured_by, name_of, returned_by
from ..core.positions import position_of
from ..core.tensors import require, require_compatible
from ..text.attribute_reader import AttributeReader
from ..text.syntax import ATTRIBUTES, INPUT_TYPES, OPERANDS, Form, IfOperands
from ..text.writer import Writer
from .nodes import CONTROL, ExecutorOp, NextIterationSourceOp

_SHOWN_IN_A_CYCLE = 8


def _data(types: Sequence[Attribute]) -> list[Attribute]:
    return [type for type in types if type != CONTROL]


_TERMINATOR = Form(OPERANDS, IfOperands(" : ", INPUT_TYPES), ATTRIBUTES)


@define("tf_executor.fetch", syntax=_TERMINATOR)
class FetchOp(ExecutorOp):
    traits = traits_def(IsTerminator())


@define("tf_executor.yield", syntax=_TERMINATOR)
class YieldOp(ExecutorOp):
    traits = traits_def(IsTerminator())


def _ended(region: Region, terminator: type[TensorOp]) -> Region:
    """A terminator without operands may be left out."""
    if not region.blocks:
        region.add_block(Block())
    if not isinstance(region.blocks[-1].last_op, FetchOp | YieldOp):
        region.blocks[-1].add_op(terminator.create())
    return region


def _yielded_types(region: Region) -> list[Attribute]:
    last = region.blocks[-1].last_op
    return _data(last.operand_types) if last else []


def _require_ends_in(op: Operation, terminator: type[TensorOp]) -> None:
    require([len(region.blocks) for region in op.regions] == [1], "expects one block")
    block = op.regions[0].block
    require(not block.args, "expects no block arguments")
    require(isinstance(block.last_op, terminator), "must end in {}", terminator.name)
    require_compatible(_data(op.result_types), _yielded_types(op.regions[0]), "its body to give")


class _GraphSyntax:
    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        body = _ended(parser.parse_region(), FetchOp)
        attributes = parser.parse_optional_attr_dict()
        return kind.create(result_types=_yielded_types(body), attributes=attributes, regions=[body])

    def print(self, printer: Printer, op: "GraphOp") -> None:
        printer.print_string(" ")
        printer.print_region(op.body)
        printer.print_op_attributes(op.attributes)


@define("tf_executor.graph", syntax=_GraphSyntax())
class GraphOp(ExecutorOp):
    IS_GRAPH: ClassVar[bool] = True
    """Its nodes may stand in any order."""

    body = region_def()

    def verify_(self) -> None:
        _require_ends_in(self, FetchOp)
        require(not self.operands and CONTROL not in self.result_types, "takes and gives no edges")
        for node in self.body.ops:
            name = name_of(node)
            require(name.startswith("tf_executor."), "holds '{}' outside any island", name)
        self.in_order()

    def unneeded_nodes(self) -> list[Operation]:
        """The nodes that the fetch does not wait for, which TensorFlow never runs."""
        *nodes, fetch = self.body.ops
        unneeded, pending = dict[object, Operation](zip(nodes, nodes, strict=True)), [fetch]
        while pending:
            node = pending.pop()
            needs: list[object] = [value.owner for value in captured_by(node)]
            if isinstance(node, NextIterationSourceOp) and len(node.results) > 1:
                needs += [use.operation for use in node.results[1].uses]  # Its sink.
            pending += [unneeded.pop(need) for need in needs if need in unneeded]
        return list(unneeded.values())

    def in_order(self) -> list[Operation]:
        """Each node after those that it waits for, and otherwise as written. The fetch is last."""
        nodes = list(self.body.ops)
        places: dict[object, int] = {node: i for i, node in enumerate(nodes)}
        sorter = TopologicalSorter[int]()
        for i, node in enumerate(nodes):
            sorter.add(i, *(places[x.owner] for x in captured_by(node) if x.owner in places))
            if any(x.owner is node for inner in node.walk() for x in inner.operands):
                sorter.add(i, i)
        try:
            sorter.prepare()
        except CycleError as failure:
            raise _cycle_error([nodes[i] for i in reversed(failure.args[1])]) from None
        ready, order = list[int](), list[Operation]()
        while sorter.is_active():
            for i in sorter.get_ready():
                heapq.heappush(ready, i)
            sorter.done(first := heapq.heappop(ready))
            order.append(nodes[first])
        return order


def _cycle_error(cycle: Sequence[Operation]) -> Error:
    """Each node waits for the next, and the last is the first again."""
    shown = [(isinstance(n, IslandOp) and n.wrapped) or n for n in cycle[1:]]
    notes = [f"it waits for '{name_of(n)}' at {position_of(n)}" for n in shown[:_SHOWN_IN_A_CYCLE]]
    return Error("the graph has a cycle: this node waits for itself", cycle[0], notes)


class _IslandSyntax:
    """`(%controls) wraps OP`, or `(%controls) { ops }`."""

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        start = parser.pos
        edges = parser.parse_optional_comma_separated_list(
            parser.Delimiter.PAREN, parser.parse_unresolved_operand
        )
        controls = parser.resolve_operands(edges or [], [CONTROL] * len(edges or []), start)
        if parser.parse_optional_keyword("wraps"):
            with parser.nested() if isinstance(parser, AttributeReader) else nullcontext():
                op = parser.parse_operation()
            body = Region(Block([op, YieldOp.create(operands=op.results)]))
        else:
            body = _ended(parser.parse_region(), YieldOp)
        return kind.create(
            operands=controls,
            result_types=[*_yielded_types(body), CONTROL],
            attributes=parser.parse_optional_attr_dict(),
            regions=[body],
        )

    def print(self, printer: Printer, op: "IslandOp") -> None:
        if op.operands:
            printer.print_operands(op.operands)
        if (wrapped := op.wrapped) and isinstance(printer, Writer) and not op.attributes:
            printer.print_string(" wraps ")
            printer.print_generic(wrapped)
        else:
            printer.print_string(" ")
            printer.print_region(op.body)
            printer.print_op_attributes(op.attributes)


@define("tf_executor.island", syntax=_IslandSyntax())
class IslandOp(ExecutorOp):
    body = region_def()

    @property
    def wrapped(self) -> Operation | None:
        """The one op, if the island does no more than yield its results."""
        op = self.body.block.first_op
        if op is None or op.next_op is not self.body.block.last_op:
            return None
        return op if tuple(op.results) == returned_by(self.body) else None

    def verify_(self) -> None:
        require(isinstance(self.parent_op(), GraphOp), "must be directly inside a graph")
        require(not _data(self.operand_types), "takes only control edges")
        edges = [type == CONTROL for type in self.result_types]
        require(edges[-1:] == [True] and sum(edges) == 1, "must give one control edge, last")
        _require_ends_in(self, YieldOp)
        require(len(returned_by(self.body)) == len(edges) - 1, "cannot yield a control edge")

    def passed_on(self) -> Sequence[SSAValue]:
        return returned_by(self.body)

    def result_names(self) -> list[tuple[str, int]]:
        count = len(self.results) - 1
        return [("outputs", count), ("control", 1)] if count else [("control", 1)]
