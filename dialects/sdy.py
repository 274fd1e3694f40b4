"""Shardy's ops, which say how to spread a program over devices. On one device they do nothing.

Its attributes are kept as text. Custom syntax writes them without their names.
"""

from typing import Any, ClassVar

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr
from xdsl.ir import Attribute, Dialect
from xdsl.irdl import operand_def, region_def, result_def, var_operand_def, var_result_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from .core.base import IdentityLike, TensorOp, Types, define, ops_in
from .core.opaque import OpaqueAttr
from .core.ops import returned_by
from .core.properties import INT, STRING, Codec, prop
from .core.tensors import NotKnown, require
from .mhlo import ReturnOp as MhloReturnOp
from .mhlo import TerminatorOp
from .mhlo.syntax import (
    FUNCTIONAL,
    ONE_TYPE,
    OPERAND_TYPES,
    finish_op,
    parse_argument,
    parse_operands,
    print_operands,
    print_other_attributes,
)


def _bracketed(parser: Parser) -> str:
    if parser.lexer.input.at(parser.pos) != "<":
        parser.raise_error("expected '<'")
    return f"<{parser._parse_dialect_symbol_body()}>"


def _shardings(parser: Parser) -> str:
    items = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, lambda: _bracketed(parser))
    return f"[{', '.join(items)}]"


def _axis_names(parser: Parser) -> str:
    names = parser.parse_comma_separated_list(parser.Delimiter.BRACES, parser.parse_str_literal)
    return f"{{{', '.join(str(StringAttr(name)) for name in names)}}}"


def _text(before: str, parse: Any, after: str = "") -> Codec[str]:
    def decode(attr: Attribute) -> str | None:
        if isinstance(attr, OpaqueAttr) and attr.spelling.data.startswith(before):
            return attr.spelling.data.removeprefix(before).removesuffix(after)
        return None

    def encode(text: str) -> Attribute:
        return OpaqueAttr(StringAttr(before + text + after))

    return Codec(f"{before}...{after}", decode, encode, parse)


_MESH = _text("#sdy.mesh", _bracketed)
_SHARDING = _text("#sdy.sharding", _bracketed)
_SHARDINGS = _text("#sdy.sharding_per_value<", _shardings, ">")
_AXES = _text("#sdy<manual_axes", _axis_names, ">")


def _parse_settings(parser: Parser, kind: type[TensorOp]) -> dict[str, object]:
    """`key=value` for each property, but the bare value for a sharding."""
    values: dict[str, object] = {}
    for key, field in kind.PROPS.items():
        if field.codec is not _SHARDING:
            parser.parse_keyword(key)
            parser.parse_punctuation("=")
        assert field.codec.parse is not None
        values[key] = field.codec.parse(parser)
    return values


def _print_settings(printer: Printer, op: TensorOp) -> None:
    for key, field in op.PROPS.items():
        label = "" if field.codec is _SHARDING else f"{key}="
        printer.print_string(f" {label}{getattr(op, key)}")


class _MeshSyntax:
    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        name = parser.parse_symbol_name()
        parser.parse_punctuation("=")
        properties = {"sym_name": name, "mesh": _MESH.encode(_bracketed(parser))}
        return kind.create(properties=properties, attributes=parser.parse_optional_attr_dict())

    def print(self, printer: Printer, op: "MeshOp") -> None:
        printer.print_string(f" {SymbolRefAttr(op.sym_name)} = {op.mesh}")
        print_other_attributes(printer, op, list(op.PROPS))


@define("sdy.mesh", syntax=_MeshSyntax(), has_effects=True)
class MeshOp(TensorOp):
    sym_name = prop(STRING)
    mesh = prop(_MESH)

    def infer(self) -> Types:
        return []


class _HintSyntax:
    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        signature = ONE_TYPE if issubclass(kind, IdentityLike) else OPERAND_TYPES
        operands = parse_operands(parser)
        return finish_op(parser, kind, operands, _parse_settings(parser, kind), signature)

    def print(self, printer: Printer, op: TensorOp) -> None:
        print_operands(printer, op)
        _print_settings(printer, op)
        print_other_attributes(printer, op, list(op.PROPS))
        (ONE_TYPE if op.results else OPERAND_TYPES).print(printer, op)

    def fits(self, op: TensorOp) -> bool:
        return not op.results or op.operand_types == op.result_types


class HintOp(TensorOp):
    FOLDS: ClassVar[bool] = False

    input = operand_def()


@define("sdy.sharding_constraint", syntax=_HintSyntax())
class ShardingConstraintOp(HintOp, IdentityLike):
    result = result_def()
    sharding = prop(_SHARDING)


@define("sdy.reshard", syntax=_HintSyntax())
class ReshardOp(HintOp, IdentityLike):
    result = result_def()
    sharding = prop(_SHARDING)


@define("sdy.sharding_group", syntax=_HintSyntax(), has_effects=True)
class ShardingGroupOp(HintOp):
    group_id = prop(INT)

    def infer(self) -> Types:
        return []


class _ManualComputationSyntax:
    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        with parser.in_parens():
            operands = parse_operands(parser)
        settings = _parse_settings(parser, kind)
        arguments = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN, lambda: parse_argument(parser)
        )
        return finish_op(parser, kind, operands, settings, regions=[parser.parse_region(arguments)])

    def print(self, printer: Printer, op: "ManualComputationOp") -> None:
        printer.print_operands(op.operands)
        _print_settings(printer, op)
        with printer.delimited(" (", ") "):
            printer.print_list(op.body.block.args, printer.print_block_argument)
        printer.print_region(op.body, print_entry_block_args=False)
        print_other_attributes(printer, op, list(op.PROPS))
        FUNCTIONAL.print(printer, op)


@define("sdy.manual_computation", syntax=_ManualComputationSyntax(), only_tensors=False)
class ManualComputationOp(TensorOp):
    """`jax.shard_map`: the body is what each device does with its part of the operands."""

    FOLDS: ClassVar[bool] = False

    tensors = var_operand_def()
    outputs = var_result_def()
    body = region_def("single_block")
    in_shardings = prop(_SHARDINGS)
    out_shardings = prop(_SHARDINGS)
    manual_axes = prop(_AXES)

    @property
    def is_unsplit(self) -> bool:
        """Whether one device's part of each operand and result is the whole."""
        returned = tuple(value.type for value in returned_by(self.body))
        return (self.body.block.arg_types, returned) == (self.operand_types, self.result_types)

    def infer(self) -> Types:
        counts = len(self.operands), len(self.results)
        found = len(self.body.block.args), len(returned_by(self.body))
        require(counts == found, "expects a body of {} arguments and {} results", *counts)
        raise NotKnown("the shapes of the results depend on the mesh")


@define("sdy.return", syntax=MhloReturnOp.SYNTAX, only_tensors=False)
class ReturnOp(TerminatorOp):
    pass


DIALECT = Dialect("sdy", ops_in(globals(), "sdy"))
