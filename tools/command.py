"""What every command does alike: flags as MLIR's tools take them, and how it ends."""

import argparse
import gc
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence

from .. import __version__
from ..compiler.progress import showing_progress
from ..dialects.errors import Error, UsageError

_COLOURS = {"error:": "\033[1;31m", "note:": "\033[1;36m"}


def new_parser(name: str, description: str, examples: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=name,
        description=description,
        epilog=f"examples:\n{examples}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"{name} (xhlo {__version__})")
    return parser


def with_two_dashes(arguments: Sequence[str]) -> list[str]:
    """LLVM's tools take a long flag with one dash or two."""
    is_long_flag = re.compile(r"-(?!inf\b|nan\b)[a-z][a-z]").match
    return [f"-{argument}" if is_long_flag(argument) else argument for argument in arguments]


def report(error: Error) -> None:
    text = str(error)
    if sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        for word, colour in _COLOURS.items():
            text = re.sub(rf"(?m)^(\S+: )?({word})", rf"\1{colour}\2\033[0m", text)
    sys.stdout.flush()
    print(text, file=sys.stderr)


def run_command(command: Callable[[list[str]], int], arguments: Sequence[str] | None) -> int:
    """The exit status: 1 for bad input, and 2 for bad usage."""
    if arguments is None:
        # A program is millions of linked objects and little garbage, so collecting is wasted.
        gc.set_threshold(200_000, 50, 100)
    try:
        with showing_progress(sys.stderr):
            status = command(with_two_dashes(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
        return status
    except Error as error:
        report(error)
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        report(Error("out of memory"))
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit.
        return 128 + 13
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
