"""Writes a program as `mlir-opt` would, in the spelling that its module records."""

import io
from collections.abc import Mapping
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, ModuleOp, i64
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Data, Operation, SSAValue
from xdsl.printer import Printer

from ..core.advice import WHY_UNKNOWN
from ..core.base import TensorOp
from ..core.dense import Dense, is_splat
from ..core.ops import name_of
from ..core.spelling import STABLEHLO_MARK, is_stablehlo
from ..core.tensors import size_of
from .literals import spell_elements
from .location_aliases import LocationAliases
from .numbering import name_values

_HIDDEN_ATTRIBUTES = (STABLEHLO_MARK, WHY_UNKNOWN, "op_name__")
_MAX_CACHED_SPELLING = 1000


def to_text(
    module: Operation,
    generic: bool = False,
    *,
    elide_larger_than: int | None = None,
    debug_info: bool = False,
) -> str:
    """The text of a module, or of any one op. Constants past `elide_larger_than` are left out.

    With `debug_info`, each op has its location.
    """
    writer = Writer(module, generic=generic, elide_larger_than=elide_larger_than)
    writer.locations = LocationAliases(writer.spelling_of) if debug_info else None
    writer.print_op(module)
    writer.print_string("\n")
    if writer.locations:
        writer.text.write(writer.locations.definitions())
    return writer.text.getvalue()


class Writer(Printer):
    locations: LocationAliases | None = None

    def __init__(self, root: Operation, *, generic: bool, elide_larger_than: int | None) -> None:
        self.text = io.StringIO()
        super().__init__(self.text, print_generic_format=generic)
        self.stablehlo = is_stablehlo(root)
        self._elide_larger_than = elide_larger_than
        self._names = name_values(root, generic=generic, stablehlo=self.stablehlo)
        # Keyed by identity, which is cheap to hash; holding the attribute keeps its id unique.
        self._spellings: dict[int, tuple[Attribute, str]] = {}

    def print_string(self, text: str, *, indent: int | None = None) -> None:
        if "\n" in text:
            super().print_string(text, indent=indent)
        else:
            self.stream.write(text)

    def use_names(self, names: Mapping[SSAValue, str]) -> None:
        """In place of its own numbering. They are given without the `%`."""
        self._names.update(names)

    def name_of_value(self, value: SSAValue) -> str:
        """As in `%12`."""
        if (name := self._names.get(value)) is None:  # It is defined outside the printed op.
            name = self._names[value] = f"outer{len(self._names)}"
        return f"%{name}"

    def print_ssa_value(self, value: SSAValue) -> str:
        self.stream.write(name := self.name_of_value(value))
        return name[1:]

    def print_attribute(self, attribute: Attribute) -> None:
        self.stream.write(self.spelling_of(attribute))

    def spelling_of(self, attribute: Attribute) -> str:
        if known := self._spellings.get(id(attribute)):
            return known[1]
        stream, self.stream = self.stream, io.StringIO()
        respell = self.stablehlo and getattr(attribute, "IN_STABLEHLO", None)
        if isinstance(attribute, Dense):
            self._print_dense(attribute)
        elif isinstance(attribute, ArrayAttr):
            with self.in_square_brackets():
                self.print_list(attribute.data, self._print_item)
        elif respell and isinstance(attribute, Data):
            self.stream.write(respell(attribute.data))
        else:
            super().print_attribute(attribute)
        spelling, self.stream = self.stream.getvalue(), stream
        if self.stablehlo and attribute.name.startswith("mhlo."):
            spelling = spelling.replace("mhlo", "stablehlo")
        if len(spelling) <= _MAX_CACHED_SPELLING:
            self._spellings[id(attribute)] = attribute, spelling
        return spelling

    def _print_item(self, attr: Attribute) -> None:
        if isinstance(attr, IntegerAttr) and attr.type == i64:
            self.stream.write(str(attr.value.data))
        else:
            self.print_attribute(attr)

    def _print_dense(self, attr: Dense) -> None:
        limit = self._elide_larger_than
        if limit is not None and size_of(attr.type) > limit and not is_splat(attr):
            self.stream.write("dense_resource<__elided__> : ")
        else:
            self.stream.writelines(["dense<", spell_elements(attr), "> : "])
        self.print_attribute(attr.type)

    def print_attr_dict(self, attr_dict: Mapping[str, Attribute]) -> None:
        super().print_attr_dict(dict(sorted(attr_dict.items(), key=lambda entry: entry[0])))

    def print_op_attributes(self, attributes: Mapping[str, Attribute], **options: Any) -> bool:
        shown = {key: attr for key, attr in attributes.items() if key not in _HIDDEN_ATTRIBUTES}
        return super().print_op_attributes(shown, **options)

    def print_op(self, op: Operation) -> None:
        self._print_results(op)
        if self.print_generic_format or not self._has_custom_form(op):
            self.print_generic(op)
        else:
            self._print_custom(op)
        if self.locations:
            self.stream.write(f" loc({self.locations.alias_of(op.location)})")

    def _print_custom(self, op: Operation) -> None:
        name = self.op_name(op)
        is_in_function = name.startswith("func.") and isinstance(op.parent_op(), FuncOp)
        if is_in_function or isinstance(op, ModuleOp):  # Its dialect goes without saying.
            name = name.partition(".")[2]
        self.print_string(name)
        if isinstance(op, TensorOp) and op.SYNTAX is not None:
            op.SYNTAX.print(self, op)
        else:
            op.print(self)

    def _has_custom_form(self, op: Operation) -> bool:
        if isinstance(op, FuncOp) and not op.body.blocks:  # xDSL would leave these out.
            return not (op.arg_attrs or op.res_attrs)
        has_printer = type(op).print is not Operation.print
        if not isinstance(op, TensorOp) or op.SYNTAX is None:
            return has_printer and getattr(op, "fits_custom_form", True)
        fits = getattr(op.SYNTAX, "fits", None)
        return (has_printer or self._is_respelled(op)) and (fits is None or fits(op))

    def op_name(self, op: Operation) -> str:
        if self._is_respelled(op):
            return op.name.replace("mhlo", "stablehlo", 1)
        return name_of(op)

    def spelled_properties(self, op: Operation) -> dict[str, Attribute]:
        properties = dict(op.properties)
        if isinstance(op, TensorOp) and self._is_respelled(op):
            for field in op.PROPS.values():
                if field.key in properties:
                    properties[field.key] = field.codec.to_stablehlo(properties[field.key])
        return properties

    def _is_respelled(self, op: Operation) -> bool:
        is_mhlo = op.name.startswith("mhlo.")
        return self.stablehlo and is_mhlo and not getattr(op, "MHLO_ONLY", False)

    def _print_results(self, op: Operation) -> None:
        groups: dict[str, int] = {}
        for result in op.results:
            stem = self._names[result].partition("#")[0]
            groups[stem] = groups.get(stem, 0) + 1
        if groups:
            names = (f"%{stem}:{n}" if n > 1 else f"%{stem}" for stem, n in groups.items())
            self.stream.write(f"{', '.join(names)} = ")

    def print_generic(self, op: Operation) -> None:
        """The generic form, from the quoted name on."""
        self.print_string_literal(self.op_name(op))
        self.print_operands(op.operands)
        outer = self.stablehlo, self._spellings
        if self.stablehlo and getattr(op, "MHLO_ONLY", False):  # So are its properties.
            self.stablehlo, self._spellings = False, {}
        self._print_op_properties(self.spelled_properties(op))
        self.stablehlo, self._spellings = outer
        self.print_regions(op.regions)
        self.print_op_attributes(op.attributes)
        self.print_string(" : ")
        self.print_operation_type(op)

    def print_string_literal(self, string: str) -> None:
        if string.isascii() and string.isprintable() and '"' not in string and "\\" not in string:
            self.stream.write(f'"{string}"')
        else:
            super().print_string_literal(string)
