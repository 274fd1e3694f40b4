"""Attributes and types that xhlo does not define, kept exactly as they were written."""

import re

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, BuiltinAttribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.printer import Printer
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import StringLiteral


class _Verbatim(ParametrizedAttribute, BuiltinAttribute):
    spelling: StringAttr

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(self.spelling.data, indent=0)


@irdl_attr_definition
class OpaqueAttr(_Verbatim):
    name = "xhlo.opaque_attr"
    spelling: StringAttr


@irdl_attr_definition
class OpaqueType(_Verbatim, TypeAttribute):
    name = "xhlo.opaque_type"
    spelling: StringAttr


@irdl_attr_definition
class OpaqueElements(_Verbatim):
    """A constant whose values are not numbers at hand: strings, variants, or elided weights."""

    name = "xhlo.opaque_elements"
    spelling: StringAttr
    type: Attribute

    @property
    def text(self) -> str | None:
        """The string that every element holds, if there is one."""
        if found := re.fullmatch(r'dense<("(?:[^"\\]|\\.)*")>', self.spelling.data):
            literal = StringLiteral(*found.span(1), Input(self.spelling.data, ""))
            return literal.bytes_contents.decode(errors="replace")
        return None

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(f"{self.spelling.data} : ", indent=0)
        printer.print_attribute(self.type)
