"""A lexer that finds each token with one linear-time regular expression."""

import re
import unicodedata

from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Span, Token
from xdsl.utils.mlir_lexer import (
    KIND_BY_PUNCTUATION_SPELLING,
    MLIRLexer,
    MLIRToken,
    MLIRTokenKind,
    StringLiteral,
)

# Possessive quantifiers: xDSL's pattern takes exponential time on an unterminated string.
STRING = r'"(?:[^"\\\n]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"'
_SUFFIX = r"(?:\d++|[A-Za-z$._-][\w$.-]*+)"
_TOKEN = re.compile(
    rf"""(?:\s++|//[^\n]*+)*+
    (?: (?P<punctuation> -> | \{{-\# | \#-\}} | \.\.\. | [-:,=<>{{}}()\[\]+?/*|] )
      | (?P<PERCENT_IDENT> %{_SUFFIX} )
      | (?P<BARE_IDENT> [A-Za-z_][\w$.]*+ )
      | (?P<STRING_LIT> {STRING} )
      | (?P<FLOAT_LIT> \d++\.\d*+(?:[eE][+-]?\d++)? )
      | (?P<INTEGER_LIT> 0x[0-9a-fA-F]++ | \d++ )
      | (?P<HASH_IDENT> \#{_SUFFIX} )
      | (?P<AT_IDENT> @(?:[A-Za-z_][\w$.]*+|{STRING}) )
      | (?P<EXCLAMATION_IDENT> !{_SUFFIX} )
      | (?P<CARET_IDENT> \^{_SUFFIX} )
      | (?P<EOF> \Z )
      | (?P<stray> . ) )""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)
_KINDS = MLIRTokenKind.__members__.copy()
_PUNCTUATION = dict[str, MLIRTokenKind](KIND_BY_PUNCTUATION_SPELLING)  # pyright: ignore[reportCallIssue, reportArgumentType]


def _describe(character: str) -> str:
    """Text that was pasted from a web page or a terminal has characters that nobody can see."""
    if character == "\x1b":
        return "ESC; remove the terminal's colour codes"
    name = "" if character.isascii() else unicodedata.name(character, "").lower()
    return f"{character!r} ({name})" if name else repr(character)


class Lexer(MLIRLexer):
    def lex(self) -> MLIRToken:
        match = _TOKEN.match(self.input.content, self.pos)
        assert match is not None and match.lastgroup is not None
        group = match.lastgroup
        start, self.pos = match.span(group)
        if group == "STRING_LIT":
            return self._string(StringLiteral(start, self.pos, self.input))
        span = Span(start, self.pos, self.input)
        if group == "punctuation":
            return Token(_PUNCTUATION[match[group]], span)
        if group == "stray":
            if match[group] == '"':
                raise ParseError(span, "the string has no closing quote, or has a bad escape")
            raise ParseError(span, f"unexpected character {_describe(match[group])}")
        return Token(_KINDS[group], span)

    @staticmethod
    def _string(literal: StringLiteral) -> MLIRToken:
        if "\\" in literal.text:
            try:
                literal.bytes_contents.decode()
            except UnicodeDecodeError:
                return Token(MLIRTokenKind.BYTES_LIT, literal)
        return Token(MLIRTokenKind.STRING_LIT, literal)
