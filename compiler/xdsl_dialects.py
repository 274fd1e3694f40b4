"""Our dialects for xDSL's own parser and printer. They refuse what those get wrong."""

import inspect
import re
from functools import lru_cache
from typing import Any

from xdsl.ir import Dialect, Operation
from xdsl.parser import Parser
from xdsl.utils.exceptions import DiagnosticException

from ..dialects.core.dense import Dense, stored_elements
from ..dialects.core.elements import Kind
from ..dialects.core.tensors import element_kind
from ..dialects.text.lexer import STRING

_ADVICE = "use xhlo-opt for this program"
_BITS_OF_A_FLOAT = re.compile(
    rf'//.*|{STRING}|\bdense\s*<[^">x]*(?P<bits>0x\w+)[^>]*+>'
    r"(?!\s*:\s*\w+<[\dx]*(?:[su]?i\d|index))".encode()
)


def guarded(dialect: Dialect) -> Dialect:
    return Dialect(dialect.name, list(map(_guard, dialect.operations)), list(dialect.attributes))


def _guard(kind: type[Operation]) -> type[Operation]:
    """It stands for the op in xDSL's context, and makes ops of the real class."""

    def parse(parser: Parser) -> Operation:
        _refuse_misread(parser)
        return refuse_misprinted(kind.parse(parser))

    def create(**parts: Any) -> Operation:
        # The generic form calls nothing else of ours, and does not hand over the parser.
        parser = inspect.currentframe().f_back.f_locals.get("self")  # pyright: ignore[reportOptionalMemberAccess]
        if isinstance(parser, Parser):
            _refuse_misread(parser)
        return refuse_misprinted(kind.create(**parts))

    methods = {"parse": staticmethod(parse), "create": staticmethod(create)}
    return type(kind.__name__, (kind,), methods)


def _refuse_misread(parser: Parser) -> None:
    """Only the text can tell: once read, the bits of -inf are just the number 4.29e9."""
    if match := _first_misread(parser.lexer.input.content):
        message = f"xDSL would read the bits {match['bits'].decode()} as a number; {_ADVICE}"
        parser.raise_error(message, *match.span("bits"))


@lru_cache(maxsize=1)
def _first_misread(text: str | bytes) -> re.Match[bytes] | None:
    data = text if isinstance(text, bytes) else text.encode("ascii", "replace")
    return next((match for match in _BITS_OF_A_FLOAT.finditer(data) if match["bits"]), None)


def refuse_misprinted(op: Operation) -> Operation:
    """xDSL prints equal numbers as a splat, though zeros may differ in sign."""
    for attr in *op.properties.values(), *op.attributes.values():
        if isinstance(attr, Dense) and element_kind(attr.type) in Kind.INEXACT:
            elements = stored_elements(attr)
            is_uniform = attr.data.data == elements[:1].tobytes() * elements.size
            if not is_uniform and (elements == elements[0]).all():
                lost = f"the signs of the zeros in a constant of {attr.type}"
                raise DiagnosticException(f"xDSL would not print {lost}; {_ADVICE}")
    return op
