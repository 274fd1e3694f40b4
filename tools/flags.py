"""Command lines as MLIR's tools read them, and the flags that several commands share."""

import argparse
import math
import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import TypeAlias

from .. import __version__
from ..compiler.pass_registry import Pass, parse_pipeline, resolve
from ..compiler.pipelines import pass_names
from ..dialects.core.errors import UsageError, suggestion
from ..dialects.text.files import STANDARD_STREAM, check_output

Settings: TypeAlias = argparse.Namespace
_Group: TypeAlias = argparse._ArgumentGroup

_NEGATIVE_NUMBER = re.compile(r"-(\.?\d|inf(inity)?\b|nan\b)", re.IGNORECASE)


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, usage: str, description: str, examples: str) -> None:
        super().__init__(
            name,
            f"{name} {usage}",
            description,
            f"examples:\n{examples}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self._negative_number_matcher = _NEGATIVE_NUMBER  # argparse takes -1e3 for a flag.
        self.add_argument("--version", action="version", version=f"{name} (xhlo {__version__})")

    def read(self, arguments: Sequence[str]) -> Settings:
        return self._read(*_flags_and_rest(arguments), pass_flags=[])

    def read_with_passes(self, arguments: Sequence[str]) -> tuple[Settings, list[Pass]]:
        """The passes come as flags, or from the flag of `add_pipeline`."""
        (words, rest), passes, others = _flags_and_rest(arguments), list[Pass](), list[str]()
        pass_flags = [f"--{name}" for name in pass_names()]
        for word in words:  # argparse would take the file after a pass for its options.
            flag, _, options = word.partition("=")
            if flag in pass_flags:
                passes += resolve(flag.removeprefix("--"), options.strip("{}"))
            else:
                others.append(word)
        settings = self._read(others, rest, pass_flags)
        if settings.pass_pipeline is None:
            return settings, passes
        if passes:
            raise UsageError("give passes either as flags or as a pipeline, not both")
        return settings, parse_pipeline(settings.pass_pipeline)

    def _read(self, words: list[str], rest: list[str], pass_flags: list[str]) -> Settings:
        known = [*self._option_string_actions, *pass_flags]
        # Before argparse, which would first complain that the flag that was meant is missing.
        flags = (word.partition("=")[0] for word in words if word.startswith("--"))
        unknown = [flag for flag in flags if flag not in known and " " not in flag]
        if not unknown:
            settings, unknown = self.parse_known_args([*words, *rest])
            if not unknown:
                return settings
        hint = suggestion(unknown[0], known) if unknown[0].startswith("-") else ""
        what = "pass or argument" if pass_flags else "argument"
        raise UsageError(f"unknown {what} '{unknown[0]}'{hint}")


def _flags_and_rest(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words before `--`, and those from it on."""
    words = list(map(_with_two_dashes, takewhile("--".__ne__, arguments)))
    return words, list(arguments[len(words) :])


def _with_two_dashes(word: str) -> str:
    """LLVM's tools take a long flag with one dash or two."""
    is_long_flag = re.match("-[a-z][a-z]", word) and not _NEGATIVE_NUMBER.match(word)
    return f"-{word}" if is_long_flag else word


class _Once(argparse.Action):
    """argparse would silently keep only the last value."""

    def __call__(
        self, parser: object, namespace: Settings, values: object, option_string: str | None = None
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            raise argparse.ArgumentError(self, "give it once, with commas between the passes")
        setattr(namespace, self.dest, values)


def add_switch(group: _Group, flag: str, help: str) -> None:
    group.add_argument(flag, action="store_true", help=help)


def add_input(parser: Parser, *, is_optional: bool = False) -> _Group:
    group = parser.add_argument_group("input")
    group.add_argument(
        "file",
        nargs="?" if is_optional else None,
        default=STANDARD_STREAM,
        metavar="FILE",
        help="MLIR text, a SavedModel's folder, a frozen GraphDef, or - for stdin",
    )
    add_switch(group, "--allow-unregistered-dialect", "keep the ops of unknown dialects")
    return group


def add_pipeline(group: _Group, help: str = "as in 'a,b{option=1}'") -> None:
    group.add_argument("-p", "--pass-pipeline", action=_Once, metavar="PIPELINE", help=help)


def add_choice_of_rules(group: _Group) -> None:
    help = "make a file's rules known to apply-rules"
    group.add_argument("--load", action="append", default=[], metavar="FILE.py", help=help)
    add_switch(group, "--fast-math", "also apply the rules that are inexact")


def add_output(group: _Group, help: str = "by default, stdout") -> None:
    group.add_argument("-o", dest="output", default=STANDARD_STREAM, metavar="OUT", help=help)


def protect_inputs(output: str | None, *inputs: str | None) -> None:
    """Before any work is done. A SavedModel stands for all of its files."""
    if output is not None and os.path.isfile(output):
        check_output(output, (file for path in inputs if path for file in _files_of(path)))


def unless_text(program: str) -> str | None:
    """MLIR text may replace MLIR text, but not a program that TensorFlow saved."""
    return program if os.path.isdir(program) or Path(program).suffix in (".pb", ".pbtxt") else None


def _files_of(path: str) -> list[str]:
    folder = Path(path).parent if Path(path).stem == "saved_model" else Path(path)
    parts = "saved_model.pb*", "fingerprint.pb", "variables/*", "assets/*"
    is_folder = os.path.isdir(folder)
    return [path, *(str(file) for part in parts if is_folder for file in folder.glob(part))]


def seconds(text: str) -> float:
    if not 0 < (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number of seconds")
    return value
