"""Where an op came from: its place in the program's text, and the Python line that made it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from xdsl.dialects.builtin import ArrayAttr, CallSiteLoc, FileLineColLoc, FusedLoc, NameLoc
from xdsl.ir import Attribute, Operation

from .locations import origins_of

_KEPT_COLUMNS = 4000
_SHOWN_COLUMNS = 200
_LEAST_AFTER_CARET, _SHOWN_BEFORE_CARET = 20, 60
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
"""A terminal would obey these rather than show them."""
_PYTHON_FILE = re.compile(r"\.py$|^<(ipython-input|python-input)")
_LIBRARY_FILE = re.compile(
    r"(site|dist)-packages/|tensorflow/python/|keras/src/|jax/_src/|__autograph_generated"
    r"|compiler/importers/\w+\.py$"
    r"|^(eager|framework|impl|ops|polymorphic_function|profiler|util)/[^/]*$"
)


def printable(text: str) -> str:
    """With an escape for each character that a terminal or a viewer would obey or hide."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


class SourceName(str):
    """A file's name that carries its lines, so that any location in it can quote them."""

    lines: Sequence[str] = ()
    first_line: int = 1

    @classmethod
    def of(cls, name: str, text: str, first_line: int = 1) -> Self:
        source = cls(name)
        source.lines, source.first_line = list(_clipped_lines(text)), first_line
        return source


def _clipped_lines(text: str) -> Iterator[str]:
    """Clipping lets go of a model's weights, which are most of its text."""
    start = 0
    while start <= len(text):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        yield text[start : min(end, start + _KEPT_COLUMNS)].rstrip("\r")
        start = end + 1


class Position(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def excerpt(self) -> list[str]:
        """The source line and a caret under the column, if the text is at hand."""
        if not isinstance(self.file, SourceName):
            return []
        row = self.line - self.file.first_line
        if not 0 <= row < len(self.file.lines):
            return []
        line, caret = _CONTROL.sub("?", self.file.lines[row]), self.column - 1
        if caret > len(line):
            return [line[:_SHOWN_COLUMNS] + "...", "^"]
        if caret > _SHOWN_COLUMNS - _LEAST_AFTER_CARET:
            before = "..." + line[caret - _SHOWN_BEFORE_CARET : caret]
            line, caret = before + line[caret:], len(before)
        if len(line) > _SHOWN_COLUMNS:
            line = line[:_SHOWN_COLUMNS] + "..."
        return [line, "".join(c if c == "\t" else " " for c in line[:caret]) + "^"]


def _positions_in(location: Attribute) -> Iterator[Position]:
    files = (x for x in _parts_of(location) if isinstance(x, FileLineColLoc))
    return (Position(x.filename.data, x.line.data, x.column.data) for x in files)


def _parts_of(location: Attribute) -> Iterator[Attribute]:
    """The op's own text comes first, then callees before callers."""
    pending, seen = [location], set[int]()
    while pending:
        location = pending.pop()
        if id(location) in seen:
            continue
        seen.add(id(location))
        yield location
        match location:
            case FusedLoc(locations=ArrayAttr(data=parts)):
                pending.extend(reversed(parts))
            case CallSiteLoc(callee=callee, caller=caller):
                pending += [caller, callee]
            case NameLoc(location=inner):
                pending.append(inner)


def position_of(op: Operation) -> Position | None:
    """Where the op, or failing that the nearest op around it, was read from."""
    around: Operation | None = op
    while around is not None:
        if position := next(_positions_in(around.location), None):
            return position
        around = around.parent_op()
    return None


def origins_in_text(op: Operation) -> list[Position]:
    """Where each of the ops that it now stands for was read from."""
    found = (next(_positions_in(origin), None) for origin in origins_of(op.location))
    return list(filter(None, [position_of(op), *found]))


def python_line_of(op: Operation) -> Position | None:
    """The innermost line of the user's own Python that the op's location records."""
    location = origins_of(op.location)[0]
    frames = [at for at in _positions_in(location) if _PYTHON_FILE.search(at.file)]
    if _is_from_tensorflow(location):  # It lists callers first, against MLIR's convention.
        frames.reverse()
    own = (at for at in frames if not _LIBRARY_FILE.search(at.file.replace("\\", "/")))
    return next(own, frames[0] if frames else None)


def scope_of(op: Operation) -> str | None:
    """The name that its framework gave the op, such as `jit(f)/encoder/dot_general`."""
    names = (x.desc.data for x in _parts_of(op.location) if isinstance(x, NameLoc))
    return next((printable(name.partition("@")[0]) for name in names if "/" in name), None)


def source_of(op: Operation) -> Position | None:
    """The place that the user knows: their own Python, if the op records it, or else the text."""
    return python_line_of(op) or position_of(op)


def origin_of(op: Operation) -> str:
    scope = scope_of(op)
    return f"{source_of(op)} ({scope})" if scope else str(source_of(op))


def _is_from_tensorflow(location: Attribute, depth: int = 3) -> bool:
    """TensorFlow fuses the stack with the node's kind, as in `fused["MatMul:", ...]`."""
    if isinstance(location, FusedLoc) and depth:
        parts = location.locations.data if isinstance(location.locations, ArrayAttr) else ()
        return any(_is_from_tensorflow(part, depth - 1) for part in parts)
    return isinstance(location, NameLoc) and location.desc.data.endswith(":")
