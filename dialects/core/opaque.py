"""Attributes and types that xhlo does not define, kept exactly as they were written."""

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, BuiltinAttribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.printer import Printer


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
    """A constant whose values are not numbers at hand: strings, or elided weights."""

    name = "xhlo.opaque_elements"
    spelling: StringAttr
    type: Attribute

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(f"{self.spelling.data} : ", indent=0)
        printer.print_attribute(self.type)
