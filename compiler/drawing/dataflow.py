"""The diagram of a function on tensors: a node for each op, and an edge for each use."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial

from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, BlockArgument, Operation, OpResult, SSAValue

from ...analysis.indexing.relations import Indexing, Relation
from ...dialects import mhlo, tf_executor
from ...dialects.core.base import ConstantLike, Elementwise, IdentityLike
from ...dialects.core.functions import functions_of, module_of
from ...dialects.core.ops import body_of, is_terminator, returned_by
from ...dialects.core.tensors import dims_if_ranked, is_tensor
from . import palette
from .diagram import Cluster, Diagram, Edge, Node, parameter_node
from .labels import Labels, shortened, spell_map


def _is_control(value: SSAValue) -> bool:
    return isinstance(value.type, tf_executor.ControlType)


def _data(values: Sequence[SSAValue]) -> list[SSAValue]:
    return [value for value in values if not _is_control(value)]


class Dataflow(Diagram):
    """Constants are written inside their users, except those in `apart`."""

    def __init__(
        self, function: FuncOp, labels: Labels, apart: Container[Operation], indexing_maps: bool
    ) -> None:
        super().__init__(function, labels)
        self._function = function
        self._indexing = Indexing(functions_of(module_of(function))) if indexing_maps else None
        self._definers: dict[SSAValue, Node] = {}
        self._inside: dict[SSAValue, SSAValue] = {}
        """The value in a fusion, an island or a graph that each of their results stands for."""
        self._uses: list[tuple[SSAValue, Node, int | None]] = []
        self._constants: dict[OpResult, Cluster | None] = {}
        self._add_block(function.body.block, None)
        self._connect(apart)  # Last, since an executor graph may use a value before it defines it.

    def _add_block(self, block: Block, cluster: Cluster | None) -> Node | None:
        """Returns the node of its terminator."""
        for argument in block.args:
            self._add_parameter(argument, cluster)
        nodes = [self._add_op(op, cluster) for op in block.ops]
        return nodes[-1] if nodes else None

    def _add_op(self, op: Operation, cluster: Cluster | None) -> Node | None:
        if isinstance(op, ConstantLike) or op.name == "arith.constant":
            self._constants[op.results[0]] = cluster
        elif isinstance(op, mhlo.FusionOp):
            self._add_fusion(op, cluster)
        elif isinstance(op, tf_executor.GraphOp):
            fetch = self._add_block(op.regions[0].block, cluster)
            assert fetch is not None
            self._definers.update(dict.fromkeys(op.results, fetch))
        elif isinstance(op, tf_executor.IslandOp) and len(op.regions[0].block.ops) == 2:
            self._add_wrapped(op, cluster)
        else:
            return self._add_node(op, cluster)
        return None

    def _add_node(self, op: Operation, cluster: Cluster | None) -> Node:
        title, style = self.labels.op_name(op), palette.style_of(op)
        if is_terminator(op):
            is_root = op.parent_op() is self._function
            title, style = ("ROOT", palette.ROOT) if is_root else (title, palette.TERMINATOR)
        ends = [
            self._add_block(block, Cluster(f"{self._caption(op)}: {name}", cluster, op))
            for name, block in _named_blocks(op)
            if _combiners(block) is None
        ]
        node = self.add(Node(title, style, cluster, op, _data(op.results)))
        self._definers.update(dict.fromkeys(op.results, node))
        if style is not palette.ROOT:
            node.details = partial(self._details, op)
        self.edges += [Edge(end, node) for end in ends if end]
        is_numbered = len(_data(op.operands)) > 1
        self._uses += [(x, node, i if is_numbered else None) for i, x in enumerate(op.operands)]
        return node

    def _add_fusion(self, op: mhlo.FusionOp, outer: Cluster | None) -> None:
        block = op.fused_computation.block
        kind = f": {op.fusion_kind}" if op.fusion_kind else ""
        cluster = Cluster(self._caption(op) + kind, outer, op)
        for argument, operand in zip(block.args, op.operands, strict=True):
            node = self._add_parameter(argument, cluster)
            node.details = partial(self._fused_parameter_details, op, argument.index)
            self._uses.append((operand, node, None))
        for inner in body_of(block):
            self._add_op(inner, cluster)
        self._inside.update(zip(op.results, returned_by(op.fused_computation), strict=True))

    def _add_wrapped(self, island: Operation, cluster: Cluster | None) -> None:
        """An island of one op is drawn as that op."""
        op, control = next(iter(island.regions[0].ops)), island.results[-1]
        self._inside.update(zip(island.results, returned_by(island.regions[0]), strict=False))
        if isinstance(op, ConstantLike) and not island.operands and control.first_use is None:
            self._add_op(op, cluster)
            return
        node = self._definers[control] = self._add_node(op, cluster)
        node.values = _data(island.results)
        self._uses += [(x, node, None) for x in island.operands]

    def _add_parameter(self, argument: BlockArgument, cluster: Cluster | None) -> Node:
        node = self._definers[argument] = self.add(parameter_node(argument, cluster))
        return node

    def _source(self, value: SSAValue) -> SSAValue:
        while value in self._inside:
            value = self._inside[value]
        return value

    def _connect(self, apart: Container[Operation]) -> None:
        uses = [(self._source(value), node, i) for value, node, i in self._uses]
        written = {value for value, _, _ in uses}
        returned = {value for value, node, _ in uses if node.style is palette.ROOT}
        for value, cluster in list(self._constants.items()):
            if value in returned or value not in written or value.op in apart:
                del self._constants[value]
                self._add_node(value.op, cluster)
        for value, head, operand in uses:
            if (tail := self._definers.get(value)) is None:
                continue
            is_one_of_many = isinstance(value, OpResult) and len(_data(value.op.results)) > 1
            result = value.index if isinstance(value, OpResult) and is_one_of_many else None
            edge = Edge(tail, head, value, operand, result)
            self.edges.append(Edge(tail, head) if _is_control(value) else edge)

    # Labels

    def _caption(self, op: Operation) -> str:
        name = self.labels.op_name(op)
        return f"{name} {self.labels.stem(op.results[0])}" if op.results else name

    def _written_constant(self, value: SSAValue) -> Attribute | None:
        source = self._source(value)
        if isinstance(source, OpResult) and source in self._constants:
            return source.op.properties["value"]
        return None

    def _details(self, op: Operation) -> list[str]:
        labels = self.labels
        lines = shortened(labels.attributes(op))
        lines += [f"{key} = {text}" for key, b in _named_blocks(op) if (text := _combiners(b))]
        constants = enumerate(map(self._written_constant, op.operands))
        lines += shortened(f"operand {i} = {labels.constant(x)}" for i, x in constants if x)
        return lines + shortened(self._operand_maps(op))

    def _operand_maps(self, op: Operation) -> Iterable[str]:
        """Those of an elementwise op go without saying."""
        if self._indexing is None or isinstance(op, Elementwise | IdentityLike):
            return ()
        lines: dict[str, None] = {}
        for operand, result, relation in self._indexing.edges(op):
            if any(relation) and not self._written_constant(operand):
                prefix = f"reads {self.labels.name(operand)}"
                lines |= dict.fromkeys(_map_lines(prefix, result, relation))
        return lines

    def _fused_parameter_details(self, fusion: mhlo.FusionOp, position: int) -> list[str]:
        """Its maps are those from the results of the whole fusion."""
        constant = self._written_constant(fusion.operands[position])
        lines = [self.labels.constant(constant)] if constant else []
        relations = self._indexing.through(fusion.fused_computation.block) if self._indexing else {}
        for i, result in enumerate(fusion.results):
            source = f"read by {self.labels.name(result)}"
            lines += _map_lines(source, result, relations.get((i, position), []))
        return shortened(lines)


def _map_lines(prefix: str, result: SSAValue, relation: Relation) -> list[str]:
    sizes = [n or 0 for n in dims_if_ranked(result) or ()] if is_tensor(result) else []
    return [f"{prefix}: {spell_map(map, sizes)}" for map in relation]


def _named_blocks(op: Operation) -> Iterator[tuple[str, Block]]:
    definition = getattr(op, "get_irdl_definition", None)
    names = [name for name, _ in definition().regions] if definition and op.regions else []
    if len(names) != len(op.regions):
        names = [f"region {i}" for i in range(len(op.regions))]
    for name, region in zip(names, op.regions, strict=True):
        yield from ((name, block) for block in region.blocks)


def _combiners(block: Block) -> str | None:
    """A reducer that is only `add`, say, needs no cluster."""
    owner = block.parent_op()
    if block.parent is None or not isinstance(owner, mhlo.MhloOp):
        return None
    kinds = mhlo.combiners_of(block.parent)
    return ", ".join(kind.name.partition(".")[2] for kind in kinds) if kinds else None
