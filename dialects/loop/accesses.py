"""Loads, stores and index arithmetic: the ops that apply an affine map to index values."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Self

from xdsl.dialects.builtin import AffineMapAttr, i1
from xdsl.ir import Attribute, SSAValue
from xdsl.ir.affine import AffineMap
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure

from ..core.affine import Expr, Var, from_xdsl, to_xdsl
from ..core.base import BufferOp
from ..core.elements import index
from ..core.tensors import element_of, reject, require, shape_of
from .buffers import is_buffer, register_type, require_buffer, require_writable, storage_of
from .nests import PARALLEL, NestOp, Variables

_LONG_STRIDE = 2**31


def _encode(exprs: Sequence[Expr], variables: Variables) -> tuple[AffineMapAttr, list[SSAValue]]:
    attr, used = _map_for(tuple(exprs))
    return attr, [variables.value(variable) for variable in used]


def _without_idle_strides(expr: Expr) -> Expr:
    """A stride along an axis of one element is never taken, so it may be too long to write."""
    idle = {
        atom: Expr.of(atom.low)
        for atom, stride in expr.terms
        if isinstance(atom, Var) and atom.extent == 1 and abs(stride) >= _LONG_STRIDE
    }
    return expr.substitute(idle) if idle else expr


@lru_cache(maxsize=4096)
def _map_for(exprs: tuple[Expr, ...]) -> tuple[AffineMapAttr, list[Var]]:
    exprs = tuple(map(_without_idle_strides, exprs))
    used = list(dict.fromkeys(variable for expr in exprs for variable in expr.variables()))
    return AffineMapAttr(AffineMap(len(used), 0, tuple(to_xdsl(e, used) for e in exprs))), used


@lru_cache(maxsize=4096)
def _apply(map: AffineMap, variables: tuple[Var, ...]) -> tuple[Expr, ...]:
    return tuple(from_xdsl(result, [v.expr for v in variables]) for result in map.results)


@lru_cache(maxsize=4096)
def _spelling(map: AffineMap) -> list[str]:
    """The subscripts as pieces of text, and between them the positions of operands."""
    exprs = _apply(map, tuple(Var("d", i) for i in range(map.num_dims)))
    text = ", ".join(expr.spell(lambda variable: f"@{variable.position}@") for expr in exprs)
    return f"[{text}]".split("@")


def _parse_subscripts(parser: Parser) -> tuple[AffineMapAttr, Sequence[SSAValue]]:
    map, operands = parser.parse_affine_map_of_ssa_ids()
    as_dimensions = AffineMap.identity(len(operands)).results
    results = (e.replace_dims_and_symbols(as_dimensions, as_dimensions) for e in map.results)
    return AffineMapAttr(AffineMap(len(operands), 0, tuple(results))), operands


class MapOp(BufferOp):
    FIRST_INDEX: ClassVar[int] = 0
    """How many operands come before the indices."""

    map = prop_def(AffineMapAttr)

    @property
    def indices(self) -> Sequence[SSAValue]:
        return self.operands[self.FIRST_INDEX :]

    def subscripts(self, variables: Variables) -> tuple[Expr, ...]:
        return _apply(self.map.data, tuple(map(variables.of, self.indices)))

    def _print_subscripts(self, printer: Printer) -> None:
        indices = self.indices
        for i, piece in enumerate(_spelling(self.map.data)):
            if i % 2:
                printer.print_ssa_value(indices[int(piece)])
            else:
                printer.print_string(piece)

    def _checked_subscripts(self, count: int) -> tuple[Expr, ...]:
        map, indices = self.map.data, self.indices
        fits = len(indices) == map.num_dims and all(x.type == index for x in indices)
        require(fits, "expects {} index operands, but got {}", map.num_dims, indices)
        given = len(map.results)
        require(given == count, "expects {} subscripts, but has {}", count, given)
        try:
            _spelling(map)  # The bounds of the axes could hide a term that cannot be written.
            return self.subscripts(Variables())
        except ValueError as failure:
            reject("{}", failure)


class AccessOp(MapOp):
    @property
    def target(self) -> SSAValue:
        return self.operands[self.FIRST_INDEX - 1]

    @property
    def mask(self) -> SSAValue | None:
        return self.operands[-1] if self.is_masked else None

    @property
    def is_masked(self) -> bool:
        return False

    def _is_in_empty_nest(self) -> bool:
        op = self
        while (op := op.parent_op()) is not None:
            if isinstance(op, NestOp) and not all(axis.extent for axis in op.axes):
                return True
        return False

    def _verify_access(self, value: SSAValue) -> None:
        buffer = self.target
        require_buffer(buffer)
        expected, shape = register_type(element_of(buffer)), shape_of(buffer)
        require(value.type == expected, "expects a value of type {}, but has {}", expected, value)
        subscripts = self._checked_subscripts(len(shape))
        for axis, (expr, size) in enumerate(zip(subscripts, shape, strict=True)):
            # Bounds are exact only for linear subscripts; the engines check the rest as they run.
            is_outside = not expr.is_within(size) and expr.is_linear and expr.is_static
            if is_outside and not (self.is_masked or self._is_in_empty_nest()):
                template = "subscript {} spans [{}, {}], which is outside {}"
                reject(template, axis, expr.low, expr.high, buffer)

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_list(self.operands[: self.FIRST_INDEX], printer.print_ssa_value)
        self._print_subscripts(printer)
        if self.mask is not None:
            printer.print_string(" if ")
            printer.print_ssa_value(self.mask)
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : ")
        printer.print_attribute(self.target.type)


def _parse_tail(parser: Parser) -> tuple[dict[str, Attribute], Attribute]:
    attributes = parser.parse_optional_attr_dict()
    parser.parse_punctuation(":")
    start, type = parser.pos, parser.parse_type()
    if not is_buffer(type):
        parser.raise_error(f"expected a memref type, but got {type}", start)
    return attributes, type


@irdl_op_definition
class LoadOp(AccessOp):
    """`%x = loop.load %a[%i * 2 + %k, %j] : memref<9x5xf32>`"""

    FIRST_INDEX: ClassVar[int] = 1

    name = "loop.load"
    buffer = operand_def()
    index_operands = var_operand_def()
    result = result_def()

    @classmethod
    def of(cls, buffer: SSAValue, subscripts: Sequence[Expr], variables: Variables) -> Self:
        return cls._create(buffer, *_encode(subscripts, variables))

    @classmethod
    def _create(cls, buffer: SSAValue, map: AffineMapAttr, indices: Sequence[SSAValue]) -> Self:
        type = register_type(element_of(buffer))
        return cls.create(operands=[buffer, *indices], result_types=[type], properties={"map": map})

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        buffer, subscripts = parser.parse_unresolved_operand(), _parse_subscripts(parser)
        attributes, type = _parse_tail(parser)
        op = cls._create(parser.resolve_operand(buffer, type), *subscripts)
        op.attributes = attributes
        return op

    def verify_(self) -> None:
        self._verify_access(self.result)


@irdl_op_definition
class StoreOp(AccessOp):
    """`loop.store %x, %a[%i, %j] if %inside : memref<9x5xf32>`; the mask is optional."""

    FIRST_INDEX: ClassVar[int] = 2

    name = "loop.store"
    value = operand_def()
    buffer = operand_def()
    indices_and_mask = var_operand_def()

    @classmethod
    def of(
        cls,
        value: SSAValue,
        buffer: SSAValue,
        subscripts: Sequence[Expr],
        variables: Variables,
        mask: SSAValue | None = None,
    ) -> Self:
        map, indices = _encode(subscripts, variables)
        operands = [value, buffer, *indices, *([mask] if mask else [])]
        return cls.create(operands=operands, properties={"map": map})

    @property
    def indices(self) -> Sequence[SSAValue]:
        return self.operands[2 : 2 + self.map.data.num_dims]

    @property
    def is_masked(self) -> bool:
        return len(self.operands) > 2 + self.map.data.num_dims

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        value = parser.parse_unresolved_operand()
        parser.parse_punctuation(",")
        buffer, (map, indices) = parser.parse_unresolved_operand(), _parse_subscripts(parser)
        mask = [parser.parse_operand(i1)] if parser.parse_optional_keyword("if") else []
        attributes, type = _parse_tail(parser)
        stored = parser.resolve_operand(value, register_type(element_of(type)))
        operands = [stored, parser.resolve_operand(buffer, type), *indices, *mask]
        return cls.create(operands=operands, properties={"map": map}, attributes=attributes)

    def verify_(self) -> None:
        self._verify_access(self.value)
        require_writable(self.buffer)
        masks = [mask.type for mask in self.operands[2 + len(self.indices) :]]
        require(masks in ([], [i1]), "expects at most one mask of type i1, but got {}", masks)
        nest = self.parent_op()
        if isinstance(nest, NestOp) and not self.is_masked:
            self._verify_no_race(nest)

    def _verify_no_race(self, nest: NestOp) -> None:
        body, operands = nest.body.block, self.indices
        indices = [operands[int(position)] for position in _spelling(self.map.data)[1::2]]
        if any(x.owner.parent is body for x in (*indices, storage_of(self.buffer))):
            return  # A computed index or a private buffer may differ between iterations.
        for position, (argument, axis) in enumerate(zip(body.args, nest.axes, strict=True)):
            if axis.kind == PARALLEL and axis.extent > 1 and argument not in indices:
                reject("writes one element from every iteration of parallel axis {}", position)


@irdl_op_definition
class IndexOp(MapOp):
    """`%n = loop.index [%i * 4 + %j]`: a subscript as a value."""

    name = "loop.index"
    index_operands = var_operand_def()
    result = result_def(index)
    traits = traits_def(Pure())

    @classmethod
    def of(cls, expr: Expr, variables: Variables) -> Self:
        map, indices = _encode([expr], variables)
        return cls.create(operands=indices, result_types=[index], properties={"map": map})

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        map, indices = _parse_subscripts(parser)
        op = cls.create(operands=indices, result_types=[index], properties={"map": map})
        op.attributes |= parser.parse_optional_attr_dict()
        return op

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        self._print_subscripts(printer)
        printer.print_op_attributes(self.attributes)

    def verify_(self) -> None:
        self._checked_subscripts(1)
