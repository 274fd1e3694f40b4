"""The values that are not tensors: tuples, and the tokens that order effects."""

from collections.abc import Iterable, Sequence

from xdsl.dialects.builtin import ArrayAttr, TupleType
from xdsl.ir import Attribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition

from ..core.base import Types, define
from ..core.operators import operand_def, result_def, var_operand_def
from ..core.properties import INT32, prop
from ..core.tensors import reject, require
from ..text.syntax import ATTRIBUTES, FUNCTIONAL, ONE_TYPE, OPERANDS, Form, Keywords, Signature
from .base import MhloOp


@irdl_attr_definition
class TokenType(ParametrizedAttribute, TypeAttribute):
    name = "mhlo.token"


TOKEN = TokenType()


def require_tokens(types: Iterable[Attribute]) -> None:
    for type in types:
        require(type == TOKEN, "expects a token, but got {}", type)


def _members_and_tuple(short: Sequence[Attribute], count: int) -> Sequence[Attribute] | None:
    if len(short) == 1 and isinstance(type := short[0], TupleType) and len(type.types) == count:
        return [*type.types, type]
    return None


@define("mhlo.tuple", syntax=Keywords(Signature(_members_and_tuple)), only_tensors=False)
class TupleOp(MhloOp):
    val = var_operand_def()
    result = result_def()

    def infer(self) -> Types:
        return TupleType.new([ArrayAttr(self.operand_types)])


_SUBSCRIPT = Form(OPERANDS, "[$index]", ATTRIBUTES, FUNCTIONAL)


@define("mhlo.get_tuple_element", syntax=_SUBSCRIPT, only_tensors=False)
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
