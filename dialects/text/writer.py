"""Writes a program as `mlir-opt` would, in the spelling that its module records."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, ModuleOp, UnregisteredOp, i64
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.printer import Printer

from ..core.base import TensorOp
from ..core.dense import Dense, is_splat
from ..core.errors import name_of
from ..core.spelling import STABLEHLO_MARK, is_stablehlo
from ..core.tensors import size_of
from .literals import spell_elements
from .numbering import name_values

_HIDDEN_ATTRIBUTES = (STABLEHLO_MARK, "op_name__")
_MAX_CACHED_SPELLING = 1000


def to_text(op: Operation, generic: bool = False, *, elide_larger_than: int | None = None) -> str:
    """The text of a module, or of any one op. Constants past `elide_larger_than` are left out."""
    writer = Writer(op, generic=generic, elide_larger_than=elide_larger_than)
    writer.print_op(op)
    writer.print_string("\n")
    return writer.text.getvalue()


class Writer(Printer):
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

    def print_ssa_value(self, value: SSAValue) -> str:
        if (name := self._names.get(value)) is None:  # It is defined outside the printed op.
            name = self._names[value] = f"outer{len(self._names)}"
        self.stream.write(f"%{name}")
        return name

    def print_attribute(self, attribute: Attribute) -> None:
        if known := self._spellings.get(id(attribute)):
            self.stream.write(known[1])
            return
        stream, self.stream = self.stream, io.StringIO()
        if isinstance(attribute, Dense):
            self._print_dense(attribute)
        elif isinstance(attribute, ArrayAttr):
            with self.in_square_brackets():
                self.print_list(attribute.data, self._print_item)
        else:
            super().print_attribute(attribute)
        spelling, self.stream = self.stream.getvalue(), stream
        if self.stablehlo and attribute.name.startswith("mhlo."):
            spelling = spelling.replace("mhlo", "stablehlo", 1)
        if len(spelling) <= _MAX_CACHED_SPELLING:
            self._spellings[id(attribute)] = attribute, spelling
        stream.write(spelling)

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
        name, is_custom = self.op_name(op), type(op).print is not Operation.print
        if name.startswith("stablehlo.") and isinstance(op, TensorOp):
            is_custom = op.SYNTAX is not None
        if is_custom and (fits := getattr(getattr(op, "SYNTAX", None), "fits", None)):
            is_custom = fits(op)  # A syntax may have one type for values whose types differ here.
        if self.print_generic_format or not is_custom:
            self.print_generic(op)
            return
        if isinstance(op, ModuleOp) or (
            name.startswith("func.") and isinstance(op.parent_op(), FuncOp)
        ):
            name = name.partition(".")[2]
        self.print_string(name)
        if isinstance(op, TensorOp) and op.SYNTAX is not None:
            op.SYNTAX.print(self, op)
        else:
            op.print(self)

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
        if not self.stablehlo or isinstance(op, UnregisteredOp):
            return False
        return op.name.startswith("mhlo.") and not getattr(op, "MHLO_ONLY", False)

    def _print_results(self, op: Operation) -> None:
        groups: dict[str, int] = {}
        for result in op.results:
            stem = self._names[result].partition("#")[0]
            groups[stem] = groups.get(stem, 0) + 1
        if groups:
            names = (f"%{stem}:{n}" if n > 1 else f"%{stem}" for stem, n in groups.items())
            self.stream.write(f"{', '.join(names)} = ")

    def _print_generic(self, op: Operation, _name: str) -> None:
        self.print_generic(op)

    def print_generic(self, op: Operation) -> None:
        """The generic form, from the quoted name on."""
        self.print_string_literal(self.op_name(op))
        self.print_operands(op.operands)
        with self._spelling(stablehlo=self.stablehlo and not getattr(op, "MHLO_ONLY", False)):
            self._print_op_properties(self.spelled_properties(op))
        self.print_regions(op.regions)
        self.print_op_attributes(op.attributes)
        self.print_string(" : ")
        self.print_operation_type(op)

    @contextmanager
    def _spelling(self, *, stablehlo: bool) -> Iterator[None]:
        outer = self.stablehlo, self._spellings
        if stablehlo != self.stablehlo:
            self.stablehlo, self._spellings = stablehlo, {}
        yield
        self.stablehlo, self._spellings = outer

    def print_string_literal(self, string: str) -> None:
        if string.isascii() and string.isprintable() and '"' not in string and "\\" not in string:
            self.stream.write(f'"{string}"')
        else:
            super().print_string_literal(string)
