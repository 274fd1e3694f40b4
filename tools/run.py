"""`xhlo-run`: run a program on an engine."""

import argparse
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute

from ..compiler.api import compare, load
from ..compiler.engines import ENGINES, check_engine
from ..compiler.importers import program_text
from ..compiler.program import Program
from ..compiler.progress import activity
from ..compiler.specialize import as_callable
from ..dialects.core.errors import Error, UsageError
from ..dialects.core.functions import entry_function, functions_of, is_public
from ..dialects.text.files import display_name
from ..dialects.text.reader import parse
from ..runtime.profiling import Profile, profiling
from .archives import read_archive, write_archive
from .chunks import split
from .command import new_parser, read_flags, report, run_command, seconds
from .profiles import profile_table, write_trace
from .values import random_values, read_value, show

_EXAMPLES = """\
  xhlo-run model.mlir --random-inputs
  xhlo-run matmul.mlir --input '[[1, 2], [3, 4]]' --input 0.5 --engine scalar
  xhlo-run model.mlir --inputs in.npz -o out.npz
  xhlo-run model.mlir --compare optimized.mlir"""


def _parser() -> argparse.ArgumentParser:
    parser = new_parser("xhlo-run", "Run a program and print or save its results.", _EXAMPLES)
    parser.usage = "%(prog)s FILE [--inputs IN.npz | --input VALUE ... | --random-inputs] [options]"

    program = parser.add_argument_group("program")
    program.add_argument("file", metavar="FILE", help="MLIR text at any level, or - for stdin")
    program.add_argument("--entry", metavar="NAME", help="the function to run")
    program.add_argument("--engine", default="auto", metavar="E", help=", ".join(ENGINES))
    program.add_argument(
        "--split-input-file", action="store_true", help="run each part between '// -----' lines"
    )
    program.add_argument(
        "--timeout", type=seconds, metavar="SECONDS", help="give up after this long"
    )

    arguments = parser.add_argument_group("arguments")
    source = arguments.add_mutually_exclusive_group()
    source.add_argument("--inputs", metavar="IN.npz", help="an archive with in0, in1, ...")
    source.add_argument(
        "--input",
        action="extend",
        nargs="+",
        default=[],
        metavar="VALUE",
        help="the next argument: a number, a nested list, dense<...> : tensor<...>, or a .npy file",
    )
    source.add_argument("--random-inputs", action="store_true", help="draw seeded arguments")
    arguments.add_argument("--seed", type=int, default=0, help="for drawn arguments")

    results = parser.add_argument_group("results")
    results.add_argument("-o", dest="output", metavar="OUT.npz", help="save out0, out1, ...")
    results.add_argument(
        "--compare",
        metavar="OTHER",
        help="report the first difference from another program; draws arguments unless given any",
    )
    results.add_argument(
        "--fast-math", action="store_true", help="for --compare: allow inexact rewrites"
    )

    timing = parser.add_argument_group("timing")
    timing.add_argument(
        "--profile",
        action="store_true",
        help="print the time, share, GFLOP/s and source of each nest",
    )
    timing.add_argument("--profile-trace", metavar="OUT.json", help="also write a Chrome trace")
    return parser


def _arguments_for(types: Sequence[Attribute], settings: argparse.Namespace) -> Sequence[Any]:
    if settings.inputs:
        return read_archive(settings.inputs)
    if settings.random_inputs:
        return random_values(types, abs(settings.seed))
    if len(settings.input) != len(types):
        raise UsageError(
            f"the program takes {len(types)} arguments, but got {len(settings.input)}",
            None,
            [
                f"their types are ({', '.join(map(str, types))})",
                "use --inputs, --input or --random-inputs",
            ],
        )
    return list(map(read_value, settings.input, types))


def _entries(module: ModuleOp, settings: argparse.Namespace) -> list[str | None]:
    """In a file of tests, each public function without arguments is one."""
    functions = functions_of(module)
    if settings.entry or "main" in functions or not settings.split_input_file:
        return [settings.entry]
    tests: list[str | None] = [
        n for n, f in functions.items() if is_public(f) and f.body.blocks and not f.args
    ]
    return tests or [None] * bool(functions)


def _run_module(module: ModuleOp, settings: argparse.Namespace) -> None:
    for entry in _entries(module, settings):
        program = Program(module, entry, settings.engine)
        arguments = _arguments_for(program.argument_types, settings)
        profile = Profile() if settings.profile else None
        with activity("running"), profiling(profile):
            results = program.run(*arguments)
        if settings.output is not None:
            write_archive(settings.output, results)
        else:
            for i, result in enumerate(results):
                print(show(f"out{i}", result))
        if profile is not None:
            sys.stdout.flush()
            print(profile_table(profile), file=sys.stderr)
            if settings.profile_trace:
                write_trace(settings.profile_trace, profile)


def _compare(settings: argparse.Namespace) -> None:
    first, second = load(settings.file), load(settings.compare)
    inputs = None
    if settings.inputs or settings.input or settings.random_inputs:
        types = as_callable(entry_function(first, settings.entry)).function_type.inputs.data
        inputs = _arguments_for(types, settings)
    count = compare(
        first,
        second,
        inputs,
        entry=settings.entry,
        engine=settings.engine,
        seed=abs(settings.seed),
        fast_math=settings.fast_math,
    )
    print(f"the programs agree on {count} set{'s' * (count != 1)} of inputs")


@contextmanager
def _deadline(limit: float | None) -> Iterator[None]:
    def give_up() -> None:
        report(Error(f"the run did not finish within --timeout {limit:g} seconds"))
        os._exit(1)  # Nothing gentler stops BLAS or compiled code.

    timer = threading.Timer(min(limit or 0, threading.TIMEOUT_MAX), give_up)
    if limit is not None:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _run(arguments: list[str]) -> int:
    settings = read_flags(_parser(), arguments)
    check_engine(settings.engine)
    if settings.output and settings.split_input_file:
        raise UsageError(
            "-o holds the results of one program, so it cannot go with --split-input-file"
        )
    settings.profile |= bool(settings.profile_trace)
    if settings.profile and settings.engine == "tensor":
        raise UsageError("--profile times loop nests, so it needs a loop engine")
    if settings.compare:
        if settings.output or settings.split_input_file or settings.profile:
            raise UsageError("--compare cannot go with -o, --profile or --split-input-file")
        with _deadline(settings.timeout):
            _compare(settings)
        return 0
    text, name, failed = program_text(settings.file), display_name(settings.file), False
    with _deadline(settings.timeout):
        for chunk in split(text, name, at_separators=settings.split_input_file):
            try:
                with activity(f"reading {name}"):
                    module = parse(chunk.text, name, first_line=chunk.first_line)
                _run_module(module, settings)
            except UsageError:
                raise
            except Error as error:
                report(error)
                failed = True
    return int(failed)


def main(arguments: Sequence[str] | None = None) -> int:
    return run_command(_run, arguments)


if __name__ == "__main__":
    sys.exit(main())
