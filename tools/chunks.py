"""`--split-input-file` and `--verify-diagnostics`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..dialects.core.errors import Error, Position, SourceName

SEPARATOR = "// -----\n"
_SEPARATOR_LINE = re.compile(r"^[ \t]*// -----[ \t\r]*$\n?", re.MULTILINE)
_EXPECTATION = re.compile(
    r"expected-error(?P<regex>-re)?\s*(?:@(?P<where>[-+]\d+|above|below))?\s*\{\{(?P<text>.*)\}\}"
)


class Chunk(NamedTuple):
    text: str
    name: str
    first_line: int


def split(text: str, name: str, *, at_separators: bool) -> Iterator[Chunk]:
    line = 1
    for part in _SEPARATOR_LINE.split(text) if at_separators else [text]:
        yield Chunk(part, name, line)
        line += part.count("\n") + 1 if at_separators else 0


class _Expectation(NamedTuple):
    written_at: Position
    line: int
    text: str
    pattern: str


def _expectations(chunk: Chunk) -> Iterator[_Expectation]:
    source, lines = SourceName.of(chunk.name, chunk.text, chunk.first_line), chunk.text.split("\n")
    for row, line in enumerate(lines):
        if match := _EXPECTATION.search(line):
            target = row
            if match["where"] in ("above", "below"):
                while 0 <= target < len(lines) and _EXPECTATION.search(lines[target]):
                    target += 1 if match["where"] == "below" else -1
            else:
                target += int(match["where"] or 0)
            parts = re.split(r"\{\{(.*?)\}\}", match["text"]) if match["regex"] else [match["text"]]
            pattern = "".join(f"(?:{p})" if i % 2 else re.escape(p) for i, p in enumerate(parts))
            position = Position(source, chunk.first_line + row, match.start() + 1)
            yield _Expectation(position, chunk.first_line + target, match["text"], pattern)


def unmet_expectations(chunk: Chunk, error: Error | None) -> list[Error]:
    """How the error that a chunk gave, if any, differs from those that its comments expect."""
    problems: list[Error] = []
    for expected in _expectations(chunk):
        is_there = error and error.position and error.position.line == expected.line
        try:
            is_met = error and is_there and re.search(expected.pattern, error.message)
        except re.error as failure:
            raise Error(f"bad regular expression: {failure}", expected.written_at) from None
        if is_met:
            error = None
        else:
            message = f'expected error "{expected.text}" was not produced'
            problems.append(Error(message, expected.written_at))
    if error is not None:
        problems.insert(0, Error(f"unexpected error: {error.message}", error.position, error.notes))
    return problems
