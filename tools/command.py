"""How every command reports errors, and how it ends."""

import gc
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from ..compiler.progress import showing_progress
from ..dialects.core.errors import Error, UsageError
from ..dialects.core.garbage import RARELY

INTERRUPTED = 128 + signal.SIGINT
"""A shell's status for a process that a signal ended."""
_PIPE_CLOSED = 128 + 13  # Windows has no name for SIGPIPE.
_COLOURS = {"error:": "\033[1;31m", "note:": "\033[1;36m"}


def report(error: Error) -> None:
    text = str(error)
    if sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        for word, colour in _COLOURS.items():
            text = re.sub(rf"(?m)^(\S+: )?({word})", rf"\1{colour}\2\033[0m", text)
    with suppress(OSError):
        sys.stdout.flush()
    print(text, file=sys.stderr)


def command(body: Callable[[Sequence[str]], int]) -> Callable[..., int]:
    """Makes a `main`, which gives the exit status: 1 for bad input, and 2 for bad usage."""
    return partial(_run, body)


def _run(body: Callable[[Sequence[str]], int], arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # The process is ours.
        arguments = sys.argv[1:]
        gc.set_threshold(*RARELY)
    try:
        try:
            with showing_progress(sys.stderr):
                return body(arguments)
        finally:  # Even after --help, so that a failure to write is handled below.
            sys.stdout.flush()
    except Error as error:
        report(error)
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        report(Error("out of memory"))
        return 1
    except OSError as failure:  # Files have messages of their own, so this is mostly stdout.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit.
        if isinstance(failure, BrokenPipeError):
            return _PIPE_CLOSED
        report(Error(f"{failure.filename or 'cannot write the output'}: {failure.strerror}"))
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
