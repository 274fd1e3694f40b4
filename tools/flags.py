"""Command lines as MLIR's tools read them, and the flags that several commands share."""

import argparse
import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeAlias

from xdsl.passes import ModulePass

from .. import __version__
from ..compiler.importers.files import is_saved_by_framework
from ..compiler.passes import is_pass, pass_names
from ..compiler.pipelines import parse_pipeline, resolve
from ..dialects.core.errors import UsageError, suggestion
from ..dialects.text.files import STANDARD_STREAM, check_output
from ..rewrites.framework.loading import load_rules
from ..rewrites.framework.rules import NamedPattern

Settings: TypeAlias = argparse.Namespace

_NEGATIVE_NUMBER = re.compile(r"-(\.?\d|inf(inity)?\b|nan\b)", re.IGNORECASE)


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, usage: str, description: str, examples: str) -> None:
        """Every command takes a file first, which is optional if `usage` brackets it."""
        super().__init__(
            name,
            f"{name} {usage}",
            description,
            f"examples:\n{examples}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self.register("type", None, _as_typed)
        self.add_argument("--version", action="version", version=f"{name} (xhlo {__version__})")
        self._flags = ["-h", "--help", "--version"]
        self.section("input")
        self._declare(
            "file",
            nargs="?" if usage.startswith("[") else None,
            default=STANDARD_STREAM,
            metavar="FILE",
            help="MLIR text, a program that JAX, XLA or TensorFlow saved, or - for stdin",
        )
        self.add("--allow-unregistered-dialect", "keep the ops of unknown dialects")
        help = "take a Python file's rules, passes, dialects and meanings"
        self.add("--load FILE.py", help, action="append", default=[])

    def section(self, title: str) -> None:
        """Where `--help` lists the flags that are added next."""
        self._section = self.add_argument_group(title)
        self._declare: Callable[..., object] = self._section.add_argument

    @contextmanager
    def one_of(self, *, required: bool = False) -> Iterator[None]:
        self._declare = self._section.add_mutually_exclusive_group(required=required).add_argument
        yield
        self._declare = self._section.add_argument

    def add(self, usage: str, help: str, **options: Any) -> None:
        """A switch, or a flag with a value, as in `--entry NAME`."""
        flags = usage.split()
        options |= {"action": "store_true"} if flags[-1][0] == "-" else {"metavar": flags.pop()}
        self._flags += flags
        self._declare(*flags, help=help, **options)

    def add_pipeline(self, help: str = "as in 'a,b{option=1}'") -> None:
        self.add("-p --pass-pipeline PIPELINE", help, action="append")

    def add_fast_math(self) -> None:
        self.add("--fast-math", "also apply the rules that are inexact")

    def add_output(self, help: str = "by default, stdout") -> None:
        self.add("-o OUT", help, dest="output", default=STANDARD_STREAM)

    def read(self, arguments: Sequence[str], *, takes_passes: bool = False) -> Settings:
        """`passes` holds those that are given as flags, or by the flag of `add_pipeline`."""
        words = list(map(_for_argparse, takewhile("--".__ne__, arguments)))
        rules = load_from(words)
        passes, others = list[ModulePass](), list[str]()
        for word in words:
            flag, _, options = word.partition("=")
            is_unknown = flag.startswith("--") and flag not in self._flags and " " not in flag
            # argparse would take the file after a pass for its options.
            if is_unknown and takes_passes and is_pass(flag.removeprefix("--")):
                passes += resolve(flag.removeprefix("--"), options.strip("{}"))
            elif is_unknown:
                # argparse would first complain that the flag that was meant is missing.
                raise self._unknown(flag, takes_passes)
            else:
                others.append(word)
        settings, unknown = self.parse_known_args([*others, *arguments[len(words) :]])
        if unknown:
            raise self._unknown(_as_typed(unknown[0]), takes_passes)
        pipelines = getattr(settings, "pass_pipeline", None) or []
        if len(pipelines) > 1:
            self.error("argument -p/--pass-pipeline: give it once, with commas between the passes")
        if pipelines and passes:
            raise UsageError("give passes either as flags or as a pipeline, not both")
        settings.passes = parse_pipeline(pipelines[0]) if pipelines else passes
        settings.rules = rules
        return settings

    def _unknown(self, word: str, takes_passes: bool) -> UsageError:
        pass_flags = [f"--{name}" for name in pass_names()] if takes_passes else []
        hint = suggestion(word, self._flags + pass_flags) if word.startswith("-") else ""
        return UsageError(f"unknown {'pass or ' if pass_flags else ''}argument '{word}'{hint}")


def load_from(arguments: Sequence[str]) -> list[NamedPattern]:
    """The files of `--load` are read before the other flags, which may name their passes."""
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--load", "-load", action="append", nargs="?", default=[])
    return load_rules(filter(None, early.parse_known_args(arguments)[0].load))


def _for_argparse(word: str) -> str:
    if _NEGATIVE_NUMBER.match(word):
        return f" {word}"  # Without the space, argparse takes -1e3 for a flag.
    return f"-{word}" if re.match("-[a-z][a-z]", word) else word  # LLVM takes one dash or two.


def _as_typed(word: str) -> str:
    return word.removeprefix(" ") if _NEGATIVE_NUMBER.match(word, 1) else word


def protect_inputs(output: str | None, *inputs: str | None) -> None:
    """Before any work is done. A SavedModel stands for all of its files."""
    if output is not None and os.path.isfile(output):
        check_output(output, (file for path in inputs if path for file in _files_of(path)))


def unless_text(program: str) -> str | None:
    """MLIR text may replace MLIR text, but not a program that a framework saved."""
    return program if is_saved_by_framework(program) else None


def _files_of(path: str) -> list[str]:
    folder = Path(path).parent if Path(path).stem == "saved_model" else Path(path)
    parts = "saved_model.pb*", "fingerprint.pb", "variables/*", "assets/*"
    is_folder = os.path.isdir(folder)
    return [path, *(str(file) for part in parts if is_folder for file in folder.glob(part))]


def seconds(text: str) -> float:
    if not 0 < (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text.strip()}' is not a positive number of seconds")
    return value
