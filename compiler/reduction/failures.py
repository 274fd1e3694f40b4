"""How a pipeline or an outside tool fails, in a form that survives shrinking the program."""

import io
import os
import re
import shlex
import signal
import tempfile
import traceback
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL, Popen, TimeoutExpired
from typing import TypeAlias

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.core.errors import Error, UsageError
from ...dialects.core.positions import Position
from ...dialects.text.writer import to_text
from ...rewrites.framework.checking.checker import Checker, Miscompile
from ...rewrites.framework.driving.cycles import DoesNotSettle
from ...rewrites.framework.driving.session import Session
from ...rewrites.framework.rules import NamedPattern, RuleFailed, describe
from ..running import run_passes

_PARTICULARS = re.compile(r"(tensor|memref)<[^ ]*>|\[[^\]]*\]|%[\w#.]+|0x[0-9a-fA-F]+|\d+")
_COMPLAINT = re.compile(r"error|assert|fatal|fail|abort|exception", re.IGNORECASE)
_FILE = re.compile(r"%s|\{\}")
_COULD_NOT_RUN = 126, 127
"""A shell's statuses for a command that is not executable, or not found."""


@dataclass(frozen=True)
class Failure:
    """Two failures are equal if they are of one kind, whatever their sizes and places."""

    kind: Hashable
    message: str = field(compare=False)
    position: Position | None = field(default=None, compare=False)


Test: TypeAlias = Callable[[ModuleOp], Failure | None]
"""It leaves the module as it is."""


def _gist(message: str) -> str:
    return _PARTICULARS.sub("", message)


@dataclass
class PipelineTest:
    passes: Sequence[ModulePass]
    rules: Sequence[NamedPattern]
    fast_math: bool
    _needs_checker: bool | None = None
    """The checker is slow, so it is dropped if the first failure is not one that it finds."""

    def __call__(self, module: ModuleOp) -> Failure | None:
        checkers = [] if self._needs_checker is False else [Checker(fast_math=self.fast_math)]
        session = Session(self.fast_math, [*checkers], io.StringIO(), self.rules)
        try:
            run_passes(module.clone(), self.passes, session)
        except UsageError:
            raise
        except Exception as error:
            if self._needs_checker is None:
                self._needs_checker = isinstance(error, Miscompile | RuleFailed)
            return _failure_from(error)
        return None


def _failure_from(error: Exception) -> Failure:
    if not isinstance(error, Error):
        last = traceback.extract_tb(error.__traceback__)[-1]
        message = f"crash in {last.name}: {describe(error)}"
        return Failure((type(error), last.filename, last.lineno), message)
    if isinstance(error, DoesNotSettle):
        kind = error.culprit
    elif isinstance(error, Miscompile):
        kind = error.culprit, "invalid" in error.message
    else:
        kind = _gist(error.message)
    return Failure((type(error), kind), error.message, error.position)


def command_on(command: str, file: str) -> str:
    """The file takes the place of `%s` or `{}`, or else comes last."""
    return _FILE.sub(lambda _: file, command) if _FILE.search(command) else f"{command} {file}"


@dataclass
class CommandTest:
    """A shell command fails in the same way if its status and its first complaint are alike."""

    command: str
    timeout: float
    generic: bool

    def __call__(self, module: ModuleOp) -> Failure | None:
        with tempfile.TemporaryDirectory() as folder:
            path, errors = Path(folder, "candidate.mlir"), Path(folder, "stderr")
            path.write_text(to_text(module, self.generic), encoding="utf-8")
            status = self._run(command_on(self.command, shlex.quote(str(path))), errors)
            text = errors.read_text("utf-8", "replace").replace(folder + os.sep, "")
        if status is None:
            return Failure("timeout", f"the command takes over {self.timeout:g} seconds")
        lines = text.strip().splitlines()
        if status in _COULD_NOT_RUN:
            raise UsageError(f"cannot run '{self.command}'", None, lines[-1:])
        if "Traceback (most recent call last)" in text:  # Python says what is wrong last.
            lines.reverse()
        complaint = next(filter(_COMPLAINT.search, lines), "")[:300]
        message = f"the command exits with {status}" + (complaint and f": {complaint}")
        return Failure((status, _gist(complaint)), message) if status else None

    def _run(self, command: str, errors: Path) -> int | None:
        with errors.open("wb") as f:
            shell = Popen(
                command, shell=True, stdin=DEVNULL, stdout=DEVNULL, stderr=f, start_new_session=True
            )
        with shell:
            try:
                return shell.wait(self.timeout)
            except TimeoutExpired:
                return None
            finally:
                if shell.poll() is None and hasattr(os, "killpg"):  # The tool is its child.
                    os.killpg(shell.pid, signal.SIGKILL)
                shell.kill()
