"""Shardy's ops, which say how to spread a program over devices. On one device they do nothing.

Its attributes are kept as text. Custom syntax writes them without their names.
"""

from typing import Any, ClassVar

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute
from xdsl.irdl import region_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from .core.base import IdentityLike, TensorOp, Types, define, dialect_in, member
from .core.opaque import OpaqueAttr
from .core.operators import operand_def, result_def, var_operand_def, var_result_def
from .core.ops import returned_by
from .core.properties import INT, SYMBOL_NAME, Codec, prop
from .core.tensors import NotKnown, require
from .mhlo import TerminatorOp
from .text.syntax import (
    ATTRIBUTES,
    CALL_OPERANDS,
    FUNCTIONAL,
    ONE_TYPE,
    OPERAND_TYPES,
    OPERANDS,
    Body,
    Draft,
    Form,
    Piece,
    keeps_types,
    parse_argument,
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


@define("sdy.mesh", syntax=Form(" $sym_name = $mesh", ATTRIBUTES), has_effects=True)
class MeshOp(TensorOp):
    sym_name = prop(SYMBOL_NAME)
    mesh = prop(_MESH)


class HintOp(TensorOp):
    FOLDS: ClassVar[bool] = False

    input = operand_def()


class _ShardingOp(HintOp, IdentityLike):
    result = result_def()
    sharding = prop(_SHARDING)


_SHARDED = Form(OPERANDS, " $sharding", ATTRIBUTES, ONE_TYPE, fits=keeps_types)
_GROUPED = Form(OPERANDS, " group_id=$group_id", ATTRIBUTES, OPERAND_TYPES)

ShardingConstraintOp = member(_ShardingOp, "sdy.sharding_constraint", syntax=_SHARDED)
ReshardOp = member(_ShardingOp, "sdy.reshard", syntax=_SHARDED)


@define("sdy.sharding_group", syntax=_GROUPED, has_effects=True)
class ShardingGroupOp(HintOp):
    group_id = prop(INT)


class _BlockArguments(Piece):
    def read(self, parser: Parser, draft: Draft) -> None:
        delimiter = parser.Delimiter.PAREN
        draft.arguments = parser.parse_comma_separated_list(
            delimiter, lambda: parse_argument(parser)
        )

    def print(self, printer: Printer, op: "ManualComputationOp") -> None:
        with printer.delimited("(", ") "):
            printer.print_list(op.body.block.args, printer.print_block_argument)


_SPREAD = " in_shardings=$in_shardings out_shardings=$out_shardings manual_axes=$manual_axes "
_MANUAL = Form(CALL_OPERANDS, _SPREAD, _BlockArguments(), Body(), ATTRIBUTES, FUNCTIONAL)


@define("sdy.manual_computation", syntax=_MANUAL, only_tensors=False)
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


ReturnOp = member(TerminatorOp, "sdy.return")


DIALECT = dialect_in(globals(), "sdy")
