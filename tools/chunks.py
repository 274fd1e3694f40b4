"""`--split-input-file` and `--verify-diagnostics`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ..compiler.importers.tensorflow import program_text
from ..compiler.progress import activity
from ..dialects.core.errors import Error
from ..dialects.core.positions import Position, SourceName
from ..dialects.text.files import display_name
from ..dialects.text.reader import parse

SEPARATOR = "// -----\n"
_SEPARATOR_LINE = re.compile(r"^[ \t]*// -----[ \t\r]*$\n?", re.MULTILINE)
_EXPECTATION = re.compile(
    r"expected-error(?P<regex>-re)?\s*(?:@(?P<where>[-+]\d+|above|below))?\s*\{\{(?P<text>.*)\}\}"
)


class Chunk(NamedTuple):
    text: str
    name: str
    first_line: int

    def parse(self, *, allow_unregistered: bool) -> ModuleOp:
        with activity(f"reading {self.name}"):
            return parse(
                self.text,
                self.name,
                first_line=self.first_line,
                allow_unregistered=allow_unregistered,
            )


def read_chunks(path: str, *, at_separators: bool) -> Iterator[Chunk]:
    return split(program_text(path), display_name(path), at_separators=at_separators)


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

    def is_met_by(self, error: Error) -> bool:
        is_there = error.position is not None and error.position.line == self.line
        try:
            return is_there and re.search(self.pattern, error.message) is not None
        except re.error as failure:
            raise Error(f"bad regular expression: {failure}", self.written_at) from None


def _expectations(chunk: Chunk) -> Iterator[_Expectation]:
    source, lines = SourceName.of(chunk.name, chunk.text, chunk.first_line), chunk.text.split("\n")
    for row, line in enumerate(lines):
        if match := _EXPECTATION.search(line):
            position = Position(source, chunk.first_line + row, match.start() + 1)
            target = chunk.first_line + _target_row(match["where"], row, lines)
            parts = re.split(r"\{\{(.*?)\}\}", match["text"]) if match["regex"] else [match["text"]]
            pattern = "".join(f"(?:{p})" if i % 2 else re.escape(p) for i, p in enumerate(parts))
            yield _Expectation(position, target, match["text"], pattern)


def _target_row(where: str | None, row: int, lines: list[str]) -> int:
    if where not in ("above", "below"):
        return row + int(where or 0)
    while 0 <= row < len(lines) and _EXPECTATION.search(lines[row]):
        row += 1 if where == "below" else -1
    return row


def unmet_expectations(chunk: Chunk, error: Error | None = None) -> list[Error]:
    """How the error that a chunk gave, if any, differs from those that its comments expect."""
    problems: list[Error] = []
    for expected in _expectations(chunk):
        if error and expected.is_met_by(error):
            error = None
        else:
            message = f'expected error "{expected.text}" was not produced'
            problems.append(Error(message, expected.written_at))
    if error is not None:
        problems.insert(0, Error(f"unexpected error: {error.message}", error.position, error.notes))
    return problems
