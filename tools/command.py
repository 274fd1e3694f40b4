"""What every command does alike: flags as MLIR's tools take them, and how it ends."""

import argparse
import gc
import math
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile

from .. import __version__
from ..compiler.progress import showing_progress
from ..dialects.core.errors import Error, UsageError, suggestion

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


def read_flags(
    parser: argparse.ArgumentParser, arguments: list[str], passes: Sequence[str] = ()
) -> argparse.Namespace:
    """`passes` are further names that a mistyped flag may have meant."""
    known = [*parser._option_string_actions, *(f"--{name}" for name in passes)]
    flags = (x.partition("=")[0] for x in takewhile("--".__ne__, arguments) if x.startswith("--"))
    # Before argparse, which would first complain that the flag that was meant is missing.
    unknown = [flag for flag in flags if flag not in known]
    if not unknown:
        settings, unknown = parser.parse_known_args(arguments)
        if not unknown:
            return settings
    hint = suggestion(unknown[0], known) if unknown[0].startswith("-") else ""
    raise UsageError(f"unknown {'pass or ' * bool(passes)}argument '{unknown[0]}'{hint}")


def seconds(text: str) -> float:
    if not 0 < (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number of seconds")
    return value


def with_two_dashes(arguments: Sequence[str]) -> list[str]:
    """LLVM's tools take a long flag with one dash or two."""
    is_long_flag = re.compile(r"-(?!inf\b|nan\b)[a-z][a-z]").match
    return [f"-{argument}" if is_long_flag(argument) else argument for argument in arguments]


def report(error: Error) -> None:
    text = str(error)
    if sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        for word, colour in _COLOURS.items():
            text = re.sub(rf"(?m)^(\S+: )?({word})", rf"\1{colour}\2\033[0m", text)
    with suppress(OSError):
        sys.stdout.flush()
    print(text, file=sys.stderr)


def run_command(command: Callable[[list[str]], int], arguments: Sequence[str] | None) -> int:
    """The exit status: 1 for bad input, and 2 for bad usage."""
    if arguments is None:
        # A program is millions of linked objects and little garbage, so collecting is wasted.
        gc.set_threshold(200_000, 50, 100)
    try:
        try:
            with showing_progress(sys.stderr):
                return command(with_two_dashes(sys.argv[1:] if arguments is None else arguments))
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
            return 128 + 13
        report(Error(f"{failure.filename or 'cannot write the output'}: {failure.strerror}"))
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
