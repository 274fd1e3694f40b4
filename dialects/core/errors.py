"""The errors that xhlo reports, and the wording that their messages share."""

import difflib
from collections.abc import Iterable, Sequence

from xdsl.ir import Operation

from .advice import advice_for
from .ops import name_of
from .positions import Position, position_of, printable, python_line_of, scope_of

_IMPORTED = "<jax", "<tensorflow>"
"""How the names of texts begin that the user never saw."""


class Error(Exception):
    """The base of every error that xhlo reports. It prints as an MLIR diagnostic."""

    def __init__(
        self, message: str, at: Operation | Position | None = None, notes: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.message = message
        self.position = position_of(at) if isinstance(at, Operation) else at
        self.notes = list(notes)
        if isinstance(at, Operation):
            line, scope = python_line_of(at), scope_of(at)
            if line and self.position and self.position.file.startswith(_IMPORTED):
                self.position, line = line, None
            traced = line and f"the op was traced from {line.file}:{line.line}"
            found = [traced, scope and f"its scope is {scope}", advice_for(at)]
            self.notes += [note for note in found if note and note not in notes]

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles without `__init__`, whose parameters differ from one subclass to another."""
        return Exception.__new__, (type(self), *self.args), vars(self)

    def __str__(self) -> str:
        prefix = f"{self.position}: " if self.position else ""
        excerpt = self.position.excerpt() if self.position else []
        notes = [f"note: {note}" for note in self.notes]
        return "\n".join([_shown(f"{prefix}error: {self.message}"), *excerpt, *map(_shown, notes)])


class UsageError(Error):
    """The request is wrong, not the program: an unknown pass, option or engine."""


def op_error(op: Operation, message: str, notes: Sequence[str] = ()) -> Error:
    return Error(f"'{name_of(op)}' op {message}", op, notes)


def _shown(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def one_line(failure: Exception) -> str:
    """What one of xDSL's exceptions says, as the message of a diagnostic."""
    return " ".join(str(failure).split())


def counted(count: int, noun: str) -> str:
    """As in "1 rewrite" and "2 rewrites"."""
    return f"{count} {noun}" if count == 1 else f"{count:,} {noun}s"


def suggestion(mistyped: str, known: Iterable[str]) -> str:
    """The tail of a message about an unknown name."""
    close = difflib.get_close_matches(mistyped, list(known), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""
