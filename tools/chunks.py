"""`--split-input-file`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ..compiler.importers.files import program_text
from ..compiler.progress import activity
from ..dialects.text.files import display_name
from ..dialects.text.formats import DUMP_HEADER, with_newlines
from ..dialects.text.reader import parse

SEPARATOR = "// -----\n"
_SEPARATOR_LINE = re.compile(rf"^(?:[ \t]*// -----[ \t\r]*|{DUMP_HEADER}.*)$\n?", re.MULTILINE)


class Chunk(NamedTuple):
    text: str
    name: str
    first_line: int

    def parse(self, *, allow_unregistered: bool) -> ModuleOp:
        with activity(f"reading {self.name}"):
            text, name, line = self
            return parse(text, name, first_line=line, allow_unregistered=allow_unregistered)


def read_chunks(path: str, *, at_separators: bool) -> Iterator[Chunk]:
    return split(program_text(path), display_name(path), at_separators=at_separators)


def split(text: str, name: str, *, at_separators: bool) -> Iterator[Chunk]:
    text, line = with_newlines(text), 1
    for part in _SEPARATOR_LINE.split(text) if at_separators else [text]:
        yield Chunk(part, name, line)
        line += part.count("\n") + 1
