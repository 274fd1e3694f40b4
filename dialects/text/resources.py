"""Reads `{-# ... #-}`, where a file keeps large constants, or the options of a crash reproducer."""

import re
from collections.abc import Callable

from xdsl.parser import Parser
from xdsl.utils.mlir_lexer import MLIRTokenKind

from .lexer import STRING

UP_TO_SECTION = re.compile(rf'(?:[^"/{{]++|//[^\n]*+|{STRING}|/|\{{(?!-#))*+(?=\{{-#)')
_ALIGNMENT = re.compile(r'"0x[0-9A-Fa-f]{8}')


def parse_section(parser: Parser) -> dict[str, slice]:
    """Where each constant's hexadecimal digits are. What is meant for other tools is dropped."""
    blobs: dict[str, slice] = {}

    def parse_entries(parse_value: Callable[[str], object], *, is_outermost: bool = False) -> None:
        def parse_entry() -> None:
            key = parser.parse_identifier_or_str_literal()
            parser.parse_punctuation(":")
            parse_value(key)

        delimiter = parser.Delimiter.METADATA_TOKEN if is_outermost else parser.Delimiter.BRACES
        parser.parse_comma_separated_list(delimiter, parse_entry)

    def parse_blob(name: str) -> None:
        span = parser._parse_token(MLIRTokenKind.STRING_LIT, "expected a string").span
        if (alignment := _ALIGNMENT.match(span.input.content, span.start)) is None:
            parser.raise_error(f"resource '{name}' must start with 0x and its alignment", span)
        blobs[name] = slice(alignment.end(), span.end - 1)

    def parse_dialect(name: str) -> None:
        if name != "builtin":
            parser.raise_error(f"the resources of dialect '{name}' are not supported")
        parse_entries(parse_blob)

    def parse_group(name: str) -> None:
        if name == "dialect_resources":
            parse_entries(parse_dialect)
        elif name == "external_resources":
            parse_entries(lambda _: parse_entries(lambda _: parser.parse_attribute()))
        else:
            parser.raise_error(f"expected dialect_resources or external_resources, not '{name}'")

    parse_entries(parse_group, is_outermost=True)
    return blobs
