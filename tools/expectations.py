"""`--verify-diagnostics`: holds what a chunk reports against its `expected-...` comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..dialects.core.errors import Error
from ..dialects.core.positions import Position, SourceName
from .chunks import Chunk

_EXPECTATION = re.compile(
    r"expected-(?P<kind>error|warning|remark|note)(?P<regex>-re)?\s*"
    r"(?:@(?P<where>[-+]\d{1,9}|above|below|unknown))?\s*\{\{(?P<text>.*)\}\}"
)
_LOGGED = re.compile(
    r"^(?:(?P<file>\S.*?):(?P<line>\d+):(?P<column>\d+): )?"
    r"(?P<kind>warning|remark): (?P<message>.*)\n",
    re.MULTILINE,
)


class _Expectation(NamedTuple):
    written_at: Position
    kind: str
    line: int | None
    text: str
    pattern: re.Pattern[str]

    def is_met_by(self, kind: str, diagnostic: Error) -> bool:
        is_there = self.line == (diagnostic.position and diagnostic.position.line)
        return kind == self.kind and is_there and bool(self.pattern.search(diagnostic.message))


def without_diagnostics(log: str) -> str:
    return _LOGGED.sub("", log)


def unmet_expectations(chunk: Chunk, error: Error | None, log: str) -> list[Error]:
    """How the error, if any, and the log's warnings and remarks differ from those expected."""
    source = SourceName.of(chunk.name, chunk.text, chunk.first_line)
    expectations, problems = list(_expectations(chunk, source)), list[Error]()
    unmet = dict.fromkeys(expectations)
    for kind, found in _diagnostics(error, log, source):
        met = [expected for expected in expectations if expected.is_met_by(kind, found)]
        if met:
            unmet.pop(next(filter(unmet.__contains__, met), met[0]), None)
        elif kind != "note":  # Ours give advice, where upstream's have none.
            problems.append(
                Error(f"unexpected {kind}: {found.message}", found.position, found.notes)
            )
    for expected in unmet:
        message = f'expected {expected.kind} "{expected.text}" was not produced'
        problems.append(Error(message, expected.written_at))
    return problems


def _diagnostics(error: Error | None, log: str, source: SourceName) -> Iterator[tuple[str, Error]]:
    for match in _LOGGED.finditer(log):
        at = Position(source, int(match["line"]), int(match["column"])) if match["file"] else None
        yield match["kind"], Error(match["message"], at)
    if error is not None:
        yield "error", error
        yield from (("note", Error(note, error.position)) for note in error.notes)


def _expectations(chunk: Chunk, source: SourceName) -> Iterator[_Expectation]:
    lines = chunk.text.split("\n")
    for row, line in enumerate(lines):
        if match := _EXPECTATION.search(line):
            position = Position(source, chunk.first_line + row, match.start() + 1)
            where, text = match["where"], match["text"]
            target = None if where == "unknown" else chunk.first_line + _row(where, row, lines)
            pattern = _pattern(text, position, has_regexes=bool(match["regex"]))
            yield _Expectation(position, match["kind"], target, text, pattern)


def _pattern(text: str, at: Position, *, has_regexes: bool) -> re.Pattern[str]:
    parts = re.split(r"\{\{(.*?)\}\}", text) if has_regexes else [text]
    try:
        return re.compile(
            "".join(f"(?:{p})" if i % 2 else re.escape(p) for i, p in enumerate(parts))
        )
    except re.error as failure:
        raise Error(f"bad regular expression: {failure}", at) from None


def _row(where: str | None, row: int, lines: list[str]) -> int:
    if where not in ("above", "below"):
        return row + int(where or 0)
    while 0 <= row < len(lines) and _EXPECTATION.search(lines[row]):
        row += 1 if where == "below" else -1
    return row
