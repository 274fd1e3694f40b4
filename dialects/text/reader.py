"""Reads a program, stamping each op with the place where it was written."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, Self

from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    ModuleOp,
    NoneAttr,
    StringAttr,
    UnknownLoc,
    UnregisteredOp,
)
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, Region, SSAValue
from xdsl.ir.affine import AffineMap
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.utils.exceptions import DiagnosticException, ParseError
from xdsl.utils.lexer import Span
from xdsl.utils.mlir_lexer import MLIRTokenKind

from ..core.base import TensorOp
from ..core.elements import index
from ..core.errors import Error, UsageError, one_line, suggestion
from ..core.forks import delaying_forks
from ..core.garbage import collecting_rarely
from ..core.limits import MAX_NESTING, TOO_DEEP
from ..core.positions import Position, SourceName
from ..core.spelling import set_spelling
from ..core.unknown_ops import unknown_op
from ..core.upstream import is_upstream, rejecting_failures
from ..core.verify import verify
from ..registry import find_op, in_memory_name, ops_of
from .affine_reader import AffineReader
from .attribute_reader import AttributeReader
from .formats import explained, refuse_other_formats, with_newlines
from .repeats import Line, Repeats, line_at
from .resources import parse_section

_OPEN_DIALECTS = ("tf", "tf_device", "tf_executor", "tf_saved_model", "quant")
"""Ops of these dialects are kept even when xhlo does not define them."""
_ONE_BARE_RESULT = ArrayAttr([DictionaryAttr({})])
"""It says nothing, but xDSL would print the function's result in brackets."""
_REWORDED = {" in block definition": "expected an operation, or the '}' that ends the region"}


@delaying_forks()
@collecting_rarely()
def parse(
    text: str, name: str = "<string>", *, allow_unregistered: bool = False, first_line: int = 1
) -> ModuleOp:
    """Read and verify a program. `name` and `first_line` are what errors call the text."""
    if not isinstance(text, str):
        raise UsageError(f"expected text, but got a {type(text).__name__}; xhlo.load reads a file")
    text = with_newlines(text.removeprefix("\ufeff"))
    source = SourceName.of(name, text, first_line)
    refuse_other_formats(text, source)
    try:
        module = _Reader(text, source, allow_unregistered=allow_unregistered).read()
    except ParseError as failure:
        message = _REWORDED.get(failure.msg, failure.msg)
        error = Error(message, _position(text, source, failure.span.start))
        raise explained(error, text, first_line) from None
    verify(module, as_upstream=True)
    return module


def _position(text: str, source: SourceName, offset: int) -> Position:
    offset = min(offset, len(text.rstrip()))
    line = source.first_line + text.count("\n", 0, offset)
    return Position(source, line, offset - text.rfind("\n", 0, offset))


class _Reader(AttributeReader):
    def __init__(self, text: str, source: SourceName, *, allow_unregistered: bool) -> None:
        super().__init__(text, source)
        self._allow_unregistered = allow_unregistered
        self._source, self._file = source, StringAttr(source)
        self._line, self._line_start, self._counted_to = source.first_line, 0, 0
        self._first_uses: dict[str, Span] = {}
        self._dialects_of_ops: set[str] = set()
        self.ssa_values = _Scope()
        self._repeats = Repeats(self.ssa_values)
        self._regions = 0
        self._op_start = 0

    def read(self) -> ModuleOp:
        """Whatever goes wrong gets a position."""
        try:
            return self._parse_top_level()
        except (DiagnosticException, ValueError, AssertionError, OverflowError) as failure:
            message = one_line(failure) or "malformed syntax"  # From a constructor of xDSL's.
        except RecursionError:  # Each kind of nesting is within its limit, but not all together.
            message = "nesting is too deep"
        except Error as error:  # An element type does not know where it was written.
            error.position = error.position or _position(self.text, self._source, self._op_start)
            raise
        raise Error(message, _position(self.text, self._source, self.pos))

    def _parse_top_level(self) -> ModuleOp:
        start, ops = self._at(self.pos), list[Operation]()
        while (kind := self._current_token.kind) is not MLIRTokenKind.EOF:
            if kind in (MLIRTokenKind.HASH_IDENT, MLIRTokenKind.EXCLAMATION_IDENT):
                self._parse_alias_def()
            elif kind is MLIRTokenKind.FILE_METADATA_BEGIN:
                parse_section(self)
            else:
                ops.append(self.expect(self.parse_optional_operation, "expected an operation"))
        for name in self.forward_ssa_references:
            self.raise_error(f"use of undefined value %{name}", self._first_uses[name])
        if len(ops) == 1 and isinstance(ops[0], ModuleOp):
            module = ops[0]
        else:
            module = ModuleOp(ops)
            module.location = start
        spelled = self._dialects_of_ops & {"mhlo", "stablehlo"} or self._dialects_of_attributes
        set_spelling(module, stablehlo="stablehlo" in spelled)
        return module

    def parse_operation(self) -> Operation:
        line = line_at(self.text, self.pos)
        if line and (op := self._repeats.repeat(line)):
            return self._placed(op, line)
        op = self._parse_new_operation()
        if line and line.end < self.pos and self.text[line.end : self.pos].isspace():
            self._repeats.remember(line, op)
        return op

    def _placed(self, op: Operation, line: Line) -> Operation:
        name, position = self._current_token.span, self._at(line.op_start)
        self._resume_from(line.op_end)
        written = self.parse_optional_location() if line.end > line.op_end else None
        is_known = written is not None and not isinstance(written, UnknownLoc)
        op.location = FusedLoc((position, written), NoneAttr()) if is_known else position  # pyright: ignore[reportArgumentType]
        self._register_ssa_definition(line.result, op.results, name)
        return op

    def _parse_new_operation(self) -> Operation:
        start = self._current_token.span
        self._op_start, bindings = start.start, self._parse_op_result_list()
        position = self._at(self.pos)
        token = self._current_token
        if token.kind is MLIRTokenKind.STRING_LIT:
            kind = self._op_named(self.parse_str_literal(), token.span)
            op = self._parse_generic_operation(kind)
        else:
            name = self._parse_token(MLIRTokenKind.BARE_IDENT, "expected an operation name").text
            if "." not in name:
                name = "builtin.module" if name == "module" else f"func.{name}"
            kind = self._op_named(name, token.span)
            if issubclass(kind, UnregisteredOp):
                self.raise_error(f"the custom syntax of '{name}' is unknown", token.span)
            with rejecting_failures() if is_upstream(kind) else nullcontext():
                op = kind.parse(self)
            if isinstance(op, FuncOp) and not op.body.blocks:
                self._reread_argument_attributes(op, token.span.end)
            op.location = self.parse_optional_location() or op.location
        written = op.location
        unknown = isinstance(written, UnknownLoc)
        op.location = position if unknown else FusedLoc((position, written), NoneAttr())
        if isinstance(op, TensorOp):
            self._op_start = start.start  # The ops in its regions have moved it.
            normalize_properties(op)
        elif op.properties.get("res_attrs") == _ONE_BARE_RESULT:
            del op.properties["res_attrs"]
        self._bind(bindings, op, start)
        return op

    def _reread_argument_attributes(self, declaration: FuncOp, header: int) -> None:
        """xDSL drops those of arguments that have no name."""

        def parse_argument() -> DictionaryAttr:
            _ = self.parse_optional_argument() or self.parse_type()
            attributes = self.parse_optional_dictionary_attr_dict()
            self.parse_optional_location()
            return DictionaryAttr(attributes)

        end = self.pos
        self._resume_from(header)
        self.parse_optional_visibility_keyword()
        self.parse_symbol_name()
        arguments = self.parse_comma_separated_list(self.Delimiter.PAREN, parse_argument)
        if any(attributes.data for attributes in arguments):
            declaration.arg_attrs = ArrayAttr(arguments)
        self._resume_from(end)

    def _bind(self, bindings: Sequence[tuple[Span, int]], op: Operation, start: Span) -> None:
        count = sum(size for _, size in bindings)
        if bindings and count != len(op.results):
            self.raise_error(f"the op has {len(op.results)} results, but names {count}", start)
        first = 0
        for name, size in bindings:
            self._register_ssa_definition(name.text[1:], op.results[first : first + size], name)
            first += size

    def _at(self, offset: int) -> FileLineColLoc:
        if newlines := self.text.count("\n", self._counted_to, offset):
            self._line += newlines
            self._line_start = self.text.rfind("\n", 0, offset) + 1
        self._counted_to = offset
        column = offset - self._line_start + 1
        return FileLineColLoc(self._file, IntAttr(self._line), IntAttr(column))

    def _op_named(self, name: str, span: Span) -> type[Operation]:
        dialect = name.partition(".")[0]
        self._dialects_of_ops.add(dialect)
        if (kind := find_op(name)) and kind is not UnregisteredOp:
            return kind
        if dialect in _OPEN_DIALECTS or self._allow_unregistered:
            return unknown_op(name)
        if known := ops_of(in_memory_name(name).partition(".")[0]):
            names = [f"{dialect}.{op.partition('.')[2]}" for op in known if op != name]
            self.raise_error(f"unknown op '{name}'{suggestion(name, names)}", span)
        hint = "--allow-unregistered-dialect keeps such ops"
        self.raise_error(f"'{name}' is in an unknown dialect; {hint}", span)

    def _get_op_by_name(self, name: str) -> type[Operation]:
        return self._op_named(name, self._current_token.span)

    def resolve_operand(self, operand: UnresolvedOperand, type: Any) -> Any:
        value = super().resolve_operand(operand, type)
        if self.forward_ssa_references:
            self._first_uses.setdefault(operand.operand_name, operand.span)
        return value

    def parse_affine_map_of_ssa_ids(self) -> tuple[AffineMap, Sequence[SSAValue[Any]]]:
        map, names = AffineReader(self._parser_state).parse_affine_map_of_ssa_ids()
        return map, [self.resolve_operand(UnresolvedOperand(name, 0), index) for name in names]

    def parse_optional_region(
        self, arguments: Sequence[Parser.Argument] | None = None
    ) -> Region | None:
        outer_names = len(self.ssa_values)
        if self._regions > MAX_NESTING + 1:  # The verifier knows whether a module is among them.
            self.raise_error(TOO_DEEP)
        self._regions += 1
        region = super().parse_optional_region(arguments)
        self._regions -= 1
        while len(self.ssa_values) > outer_names:
            self.ssa_values.popitem()
        return region


class _Scope(dict[str, tuple[SSAValue, ...]]):
    """xDSL copies the names for each region, which is quadratic. We pop them as it ends."""

    def copy(self) -> Self:
        return self


def normalize_properties(op: TensorOp) -> None:
    """Give properties their in-memory form, whichever way the file spelled them."""
    for field in op.PROPS.values():
        if field.key in op.attributes and field.key not in op.properties:
            op.properties[field.key] = op.attributes.pop(field.key)
        if field.key in op.properties:
            op.properties[field.key] = field.codec.from_stablehlo(op.properties[field.key])
