"""The values that are not tensors: tuples, and the tokens that order effects."""

from collections.abc import Iterable, Sequence

from xdsl.dialects.builtin import ArrayAttr, TupleType
from xdsl.ir import Attribute, Operation, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition, operand_def, result_def, var_operand_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..core.base import TensorOp, Types, define
from ..core.properties import INT32, prop
from ..core.tensors import reject, require
from .base import MhloOp
from .syntax import (
    FUNCTIONAL,
    ONE_TYPE,
    Keywords,
    Signature,
    finish_op,
    parse_operands,
    print_operands,
    print_other_attributes,
)


@irdl_attr_definition
class TokenType(ParametrizedAttribute, TypeAttribute):
    name = "mhlo.token"


TOKEN = TokenType()


def require_tokens(types: Iterable[Attribute]) -> None:
    for type in types:
        require(type == TOKEN, "expects a token, but got {}", type)


def _tuple_type(members: Iterable[Attribute]) -> TupleType:
    return TupleType.new([ArrayAttr(members)])


class _TupleSignature(Signature):
    def shorten(self, op: Operation) -> Sequence[Attribute] | None:
        return op.result_types

    def expand(self, short: Sequence[Attribute], count: int) -> Sequence[Attribute] | None:
        if len(short) == 1 and isinstance(type := short[0], TupleType) and len(type.types) == count:
            return [*type.types, type]
        return None


@define("mhlo.tuple", syntax=Keywords(_TupleSignature()), only_tensors=False)
class TupleOp(MhloOp):
    val = var_operand_def()
    result = result_def()

    def infer(self) -> Types:
        return _tuple_type(self.operand_types)


class _SubscriptSyntax:
    """`%t[1]`"""

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        operands = parse_operands(parser)
        with parser.in_square_brackets():
            index = parser.parse_integer()
        return finish_op(parser, kind, operands, {"index": index})

    def print(self, printer: Printer, op: "GetTupleElementOp") -> None:
        print_operands(printer, op)
        printer.print_string(f"[{op.index}]")
        print_other_attributes(printer, op, ["index"])
        FUNCTIONAL.print(printer, op)


@define("mhlo.get_tuple_element", syntax=_SubscriptSyntax(), only_tensors=False)
class GetTupleElementOp(MhloOp):
    operand = operand_def()
    result = result_def()
    index = prop(INT32)

    def infer(self) -> Types:
        if not isinstance(type := self.operand.type, TupleType):
            reject("expects a tuple, but got {}", type)
        require(0 <= self.index < len(type.types), "cannot take member {} of {}", self.index, type)
        return type.types.data[self.index]


@define("mhlo.after_all", syntax=Keywords(ONE_TYPE), only_tensors=False)
class AfterAllOp(MhloOp):
    inputs = var_operand_def()
    result = result_def()

    def infer(self) -> Types:
        require_tokens(self.operand_types)
        return TOKEN


@define("mhlo.create_token", syntax=Keywords(ONE_TYPE), only_tensors=False)
class CreateTokenOp(MhloOp):
    output = result_def()

    def infer(self) -> Types:
        return TOKEN
