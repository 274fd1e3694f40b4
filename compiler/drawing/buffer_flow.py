"""The diagram of a function in the loop dialect: nests, joined by the buffers that they share."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import groupby, starmap
from typing import NamedTuple, TypeAlias

from xdsl.dialects.arith import CMPF_COMPARISON_OPERATIONS, CMPI_COMPARISON_OPERATIONS
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation, SSAValue

from ...analysis.contractions import find_contraction
from ...analysis.invariants import written_by
from ...analysis.nests import Nest
from ...dialects import loop
from ...dialects.core.affine import Var
from ...dialects.core.ops import blocks_of, is_terminator
from ...dialects.core.properties import INT
from . import palette
from .diagram import Cluster, Diagram, Edge, Node, parameter_node
from .labels import Labels, clipped, shortened

_AXIS_NAMES = "ijklmnpqrstuvw"
_INFIX = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_ARITHMETIC = re.compile(r"(?:arith|complex)\.(add|sub|mul|div)[fi]?")
_PREDICATES = {"arith.cmpi": CMPI_COMPARISON_OPERATIONS, "arith.cmpf": CMPF_COMPARISON_OPERATIONS}

_Values: TypeAlias = Iterable[SSAValue]
_Writers: TypeAlias = dict[SSAValue, tuple[Node, ...]]
"""For each buffer, the nodes whose writes it may hold."""
_Reads: TypeAlias = dict[tuple[Node | None, SSAValue], None]
"""Buffers, each with a node that wrote it, or with `None` for a constant."""


class _Scalar(NamedTuple):
    formula: str
    reads: _Reads
    is_infix: bool = False


class BufferFlow(Diagram):
    """A perfect nest is one node, with its stores as formulas. Any other region is a cluster."""

    def __init__(self, function: FuncOp, labels: Labels) -> None:
        super().__init__(function, labels)
        self._scalars: dict[SSAValue, _Scalar] = {}
        self._writers: _Writers = {x: (self.add(parameter_node(x, None)),) for x in function.args}
        self._depth = 0
        self._add_block(function.body.block, None)

    def _add_block(self, block: Block, cluster: Cluster | None) -> None:
        for op in block.ops:
            if isinstance(op, loop.NestOp):
                self._add_nest(op, cluster)
            elif isinstance(op, loop.CaseOp):
                self._add_case(op, cluster)
            elif op.regions:
                self._add_loop(op, Cluster(op.name, cluster, op))
            elif isinstance(op, loop.StoreOp):
                node = Node(op.name, palette.PLAIN, cluster, op)
                self._add(node, [self._statement(op)], op.operands, [op.target])
            elif isinstance(op, loop.LibraryOp):
                lines = list(self.labels.attributes(op))
                self._add(Node(op.name, palette.CONTROL, cluster, op), lines, op.inputs, op.outputs)
            elif isinstance(op, ReturnOp):
                self._add_root(op)
            elif is_terminator(op) or not op.results:
                lines = [self._scalar(x).formula for x in op.operands]
                self._add(Node(op.name, palette.TERMINATOR, cluster, op), lines, op.operands)
            else:
                self._compute(op)

    def _add(
        self, node: Node, lines: list[str], inputs: _Values = (), outputs: _Values = ()
    ) -> Node:
        reads = self._reads(inputs)
        constants = [self._constant(buffer) for writer, buffer in reads if writer is None]
        node.details = partial(list, shortened(lines) + shortened(constants))
        node.values = list(dict.fromkeys(map(loop.storage_of, outputs)))
        self.edges += [Edge(writer, node, buffer) for writer, buffer in reads if writer]
        self._writers.update(dict.fromkeys(node.values, (node,)))
        return self.add(node)

    def _add_root(self, op: ReturnOp) -> None:
        root = Node("ROOT", palette.ROOT, None, op)
        for i, result in enumerate(op.operands):
            for writer, buffer in self._reads([result]):
                if writer is None:
                    node = Node("loop.constant", palette.PLAIN, None, None)
                    writer = self._add(node, [self._constant(buffer)])
                operand = i if len(op.operands) > 1 else None
                self.edges.append(Edge(writer, root, buffer, operand))
        self.add(root)

    def _add_nest(self, op: loop.NestOp, cluster: Cluster | None) -> None:
        for depth, axis in enumerate(op.body.block.args, self._depth):
            self._scalars[axis] = _Scalar(_AXIS_NAMES[depth : depth + 1] or f"i{depth}", {})
        self._depth += len(op.axes)
        header, ops = self._axes(op), list(op.body.ops)
        if any(inner.regions or isinstance(inner, loop.LibraryOp) for inner in ops):
            self._add_block(op.body.block, Cluster(" ".join([op.name, *header]), cluster, op))
        else:
            stores = [inner for inner in ops if isinstance(inner, loop.StoreOp)]
            for inner in ops:
                self._compute(inner)
            node = Node(op.name, _style_of(op), cluster, op)
            lines = [*header, *map(self._statement, stores)]
            # A nest that fills a buffer does not depend on what the buffer held.
            nest = Nest(op)
            filled = {x.target for x in stores if self._depth == len(op.axes) and nest.covers(x)}
            inputs = (x for store in stores for x in store.operands if x not in filled)
            self._add(node, lines, inputs, (store.target for store in stores))
        self._depth -= len(op.axes)

    def _add_case(self, op: loop.CaseOp, cluster: Cluster | None) -> None:
        node = Node(op.name, palette.CONTROL, cluster, op)
        self._add(node, [self._scalar(op.selector).formula], [op.selector])
        written = written_by(op)
        before: _Writers = {buffer: self._writers.get(buffer, ()) for buffer in written}
        after: _Writers = dict.fromkeys(written, ())
        for i, branch in enumerate(op.branches):
            first = len(self.nodes)
            self._add_block(branch.block, Cluster(f"{op.name}: branch {i}", cluster, op))
            self.edges += [Edge(node, x) for x in self.nodes[first : first + 1]]
            after = {x: tuple(dict.fromkeys(after[x] + self._writers.get(x, ()))) for x in after}
            self._writers |= before
        self._writers |= after

    def _add_loop(self, op: Operation, cluster: Cluster) -> None:
        """What the body reads before it writes it comes from the last iteration too."""
        before = {buffer: self._writers.get(buffer, ()) for buffer in written_by(op)}
        first = len(self.edges)
        for block in blocks_of(op):
            self._add_block(block, cluster)
        for edge in self.edges[first:]:
            if edge.value is not None and edge.tail in before.get(edge.value, ()):
                last = (x for x in self._writers[edge.value] if x not in before[edge.value])
                self.edges += [edge._replace(tail=x, goes_back=True) for x in last]
        for buffer, writers in before.items():  # The body may not run.
            self._writers[buffer] = tuple(dict.fromkeys(writers + self._writers.get(buffer, ())))

    # Formulas

    def _scalar(self, value: SSAValue) -> _Scalar:
        """For a buffer, its name and what it holds now."""
        if value in self._scalars:
            return self._scalars[value]
        buffer = loop.storage_of(value)
        is_constant = isinstance(buffer.owner, loop.ConstantOp)
        writers = (None,) if is_constant else self._writers.get(buffer, ())
        name = self.labels.name(buffer)
        reads: _Reads = {(writer, buffer): None for writer in writers}
        return _Scalar(name if value is buffer else f"view({name})", reads)

    def _reads(self, values: _Values) -> _Reads:
        return {read: None for value in values for read in self._scalar(value).reads}

    def _compute(self, op: Operation) -> None:
        if not op.results or loop.is_buffer(op.results[0]):
            return
        operands, infix = [self._scalar(x) for x in op.operands], _ARITHMETIC.fullmatch(op.name)
        if isinstance(op, loop.MapOp):
            formula = self._element(op)
        elif not operands and "value" in op.properties:
            formula = self.labels.constant(op.properties["value"])
        elif infix:
            parts = (f"({x.formula})" if x.is_infix else x.formula for x in operands)
            formula = f" {_INFIX[infix[1]]} ".join(parts)
        else:
            formula = f"{_function_name(op)}({', '.join(x.formula for x in operands)})"
        scalar = _Scalar(clipped(formula), self._reads(op.operands), bool(infix))
        self._scalars.update(dict.fromkeys(op.results, scalar))

    def _element(self, op: loop.MapOp) -> str:
        variables = loop.Variables()

        def name(variable: Var) -> str:
            return self._scalar(variables.value(variable)).formula

        subscripts = ", ".join(expr.spell(name) for expr in op.subscripts(variables))
        if isinstance(op, loop.AccessOp):
            return f"{self._scalar(op.target).formula}[{subscripts}]"
        return f"({subscripts})"

    def _statement(self, store: loop.StoreOp) -> str:
        target, formula = self._element(store), self._scalar(store.value).formula
        mask = f" if {self._scalar(store.mask).formula}" if store.mask else ""
        if formula.startswith(f"{target} + ") and isinstance(sum := store.value.owner, Operation):
            return f"{target} += {self._scalar(sum.operands[1]).formula}{mask}"
        return f"{target} = {formula}{mask}"

    def _axes(self, op: loop.NestOp) -> list[str]:
        def spell(value: SSAValue, axis: loop.Axis) -> str:
            factors = ("vector", axis.lanes), ("unroll", axis.unroll)
            shaping = "".join(f" {word} {n}" for word, n in factors if n > 1)
            return f"{self._scalars[value].formula} < {axis.extent}{shaping}"

        runs = groupby(zip(op.body.block.args, op.axes, strict=True), lambda pair: pair[1].kind)
        return [f"{kind} ({', '.join(starmap(spell, run))})" for kind, run in runs]

    def _constant(self, buffer: SSAValue) -> str:
        assert isinstance(buffer.owner, loop.ConstantOp)
        return f"{self.labels.name(buffer)} = {self.labels.constant(buffer.owner.value)}"


def _function_name(op: Operation) -> str:
    """A comparison goes by its predicate."""
    predicates = _PREDICATES.get(op.name)
    position = INT.decode(op.properties.get("predicate"))
    return predicates[position] if predicates and position is not None else op.name.split(".")[-1]


def _style_of(op: loop.NestOp) -> palette.Style:
    """The colour of the tensor op that does the same."""
    if any(axis.kind == loop.REDUCE for axis in op.axes):
        is_contraction = not isinstance(find_contraction(Nest(op)), str)
        return palette.CONTRACTION if is_contraction else palette.REDUCTION
    kinds = {type(inner) for inner in op.body.ops}
    if loop.LoadOp not in kinds:
        return palette.BROADCAST
    return palette.MOVEMENT if kinds == {loop.LoadOp, loop.StoreOp} else palette.PLAIN
