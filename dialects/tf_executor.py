"""TensorFlow's graphs: islands of ordinary ops, ordered only by data and control edges."""

import heapq
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, ClassVar

from xdsl.dialects.builtin import IntegerAttr, StringAttr, i1, i32, i64
from xdsl.ir import (
    Attribute,
    Block,
    Dialect,
    Operation,
    ParametrizedAttribute,
    Region,
    TypeAttribute,
)
from xdsl.irdl import (
    irdl_attr_definition,
    region_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

from .core.base import TensorOp, Types, define, member, ops_in
from .core.errors import Error, name_of, position_of
from .core.tensors import require, require_compatible, tensor_type
from .core.values import captured_by, returned_by
from .mhlo.syntax import parse_operands, print_operands
from .text.attribute_reader import AttributeReader
from .text.writer import Writer

_SHOWN_IN_A_CYCLE = 8


@irdl_attr_definition
class ControlType(ParametrizedAttribute, TypeAttribute):
    name = "tf_executor.control"


@irdl_attr_definition
class TokenType(ParametrizedAttribute, TypeAttribute):
    name = "tf_executor.token"


CONTROL = ControlType()


def _data(types: Sequence[Attribute]) -> list[Attribute]:
    return [type for type in types if type != CONTROL]


class ExecutorOp(TensorOp):
    HAS_EFFECTS: ClassVar[bool] = True
    ONLY_TENSORS: ClassVar[bool] = False

    inputs = var_operand_def()
    outputs = var_result_def()

    def infer(self) -> Types:
        return self.result_types


class _TerminatorSyntax:
    """`%a, %b : type, type {attributes}`."""

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        operands, types, start = parse_operands(parser), [], parser.pos
        if operands:
            parser.parse_punctuation(":")
            types = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        values = parser.resolve_operands(operands, types, start)
        return kind.create(operands=values, attributes=parser.parse_optional_attr_dict())

    def print(self, printer: Printer, op: TensorOp) -> None:
        if op.operands:
            print_operands(printer, op)
            printer.print_string(" : ")
            printer.print_list(op.operand_types, printer.print_attribute)
        printer.print_op_attributes(op.attributes)


@define("tf_executor.fetch", syntax=_TerminatorSyntax())
class FetchOp(ExecutorOp):
    traits = traits_def(IsTerminator())


@define("tf_executor.yield", syntax=_TerminatorSyntax())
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
        awaited = [{places[x.owner] for x in captured_by(n) if x.owner in places} for n in nodes]
        followers: list[list[int]] = [[] for _ in nodes]
        for i, node in enumerate(nodes):
            if any(x.owner is node for inner in node.walk() for x in inner.operands):
                awaited[i].add(i)
            for earlier in awaited[i]:
                followers[earlier].append(i)
        ready, order = [i for i, waits in enumerate(awaited) if not waits], list[Operation]()
        while ready:
            order.append(nodes[done := heapq.heappop(ready)])
            for i in followers[done]:
                awaited[i].remove(done)
                if not awaited[i]:
                    heapq.heappush(ready, i)
        if len(order) < len(nodes):
            raise _cycle_error(nodes, awaited)
        return order


def _cycle_error(nodes: Sequence[Operation], awaited: Sequence[set[int]]) -> Error:
    path: dict[int, int] = {}
    at = next(i for i, waits in enumerate(awaited) if waits)
    while at not in path:
        path[at], at = len(path), min(awaited[at])
    cycle = [nodes[i] for i in list(path)[path[at] :]]
    shown = [(isinstance(n, IslandOp) and n.wrapped) or n for n in [*cycle[1:], cycle[0]]]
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
            printer._print_generic(wrapped, printer.op_name(wrapped))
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

    def result_names(self) -> list[tuple[str, int]]:
        count = len(self.results) - 1
        return [("outputs", count), ("control", 1)] if count else [("control", 1)]


def _parse_node(parser: Parser, kind: Any) -> TensorOp:
    start, operands, attributes = parser.pos, [], dict[str, Attribute]()
    if kind is NextIterationSinkOp:
        with parser.in_square_brackets():
            operands.append(parser.parse_unresolved_operand())
    operands += parse_operands(parser)
    if parser.parse_optional_keyword("frame"):
        attributes["frame_name"] = StringAttr(parser.parse_str_literal())
        if parser.parse_optional_keyword("parallel_iterations"):
            attributes["parallel_iterations"] = IntegerAttr(parser.parse_integer(), i64)
        is_constant = parser.parse_optional_keyword("constant") is not None
        attributes["is_constant"] = IntegerAttr.from_bool(is_constant)
    if parser.parse_optional_keyword("of"):
        attributes["num_outs"] = IntegerAttr(parser.parse_integer(), i64)
        if parser.parse_optional_punctuation("("):
            operands += parse_operands(parser)
            parser.parse_punctuation(")")
    inputs, outputs = _parse_signature(parser, kind, len(operands), attributes)
    inputs = [*inputs, *[CONTROL] * (len(operands) - len(inputs))]
    if kind is SwitchNOp and len(operands) > 1:  # The text does not say if the index is ranked.
        known = parser.ssa_values.get(operands[1].operand_name, ())[operands[1].index :]
        inputs[1] = known[0].type if known else inputs[1]
    return kind.create(
        operands=parser.resolve_operands(operands, inputs, start),
        result_types=outputs,
        attributes=attributes | parser.parse_optional_attr_dict(),
    )


def _parse_signature(
    parser: Parser, kind: Any, count: int, attributes: dict[str, Any]
) -> tuple[Sequence[Attribute], Sequence[Attribute]]:
    """The short form gives only the type of the data. Control edges may be left out."""
    if kind is ControlTriggerOp:
        return [], [CONTROL]
    parser.parse_punctuation(":")
    if parser.lexer.input.at(parser.pos) == "(":
        type = parser.parse_function_type()
        return type.inputs.data, type.outputs.data
    data, number = parser.parse_type(), tensor_type((), i32)
    branches = attributes["num_outs"].value.data if "num_outs" in attributes else 0
    if not 0 <= branches <= len(parser.lexer.input.content):
        parser.raise_error(f"cannot have {branches} results")
    return {
        NextIterationSourceOp: ([], [data, TokenType(), CONTROL]),
        NextIterationSinkOp: ([TokenType(), data], []),
        MergeOp: ([data] * min(count, 2), [data, number, CONTROL]),
        SwitchOp: ([data, tensor_type((), i1)], [data, data, CONTROL]),
        SwitchNOp: ([data, number], [*[data] * branches, CONTROL]),
    }.get(kind, ([data], [data, CONTROL]))


class NodeOp(ExecutorOp):
    """A node of TensorFlow 1's control flow, which xhlo reads and keeps but does not run."""

    @classmethod
    def parse(cls, parser: Parser) -> Any:
        return _parse_node(parser, cls)


ControlTriggerOp = member(NodeOp, "tf_executor.ControlTrigger")
EnterOp = member(NodeOp, "tf_executor.Enter")
ExitOp = member(NodeOp, "tf_executor.Exit")
LoopCondOp = member(NodeOp, "tf_executor.LoopCond")
MergeOp = member(NodeOp, "tf_executor.Merge")
SwitchOp = member(NodeOp, "tf_executor.Switch")


@define("tf_executor._SwitchN")
class SwitchNOp(NodeOp):
    pass


@define("tf_executor.NextIteration.Source")
class NextIterationSourceOp(NodeOp):
    pass


@define("tf_executor.NextIteration.Sink")
class NextIterationSinkOp(NodeOp):
    pass


DIALECT = Dialect("tf_executor", ops_in(globals(), "tf_executor"), [ControlType, TokenType])
