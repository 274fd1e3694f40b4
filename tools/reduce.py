"""`xhlo-reduce`: shrink a program on which a pipeline or a tool fails, and write a lit test."""

import argparse
import os
import shlex
import sys
from collections.abc import Sequence

from ..compiler.api import load
from ..compiler.passes import parse_pipeline
from ..compiler.reduction.failures import CommandTest, PipelineTest, Test, command_on
from ..compiler.reduction.reducer import Reducer, count_ops
from ..dialects.text.files import STANDARD_STREAM, write_text
from ..dialects.text.writer import to_text
from ..rewrites.library import load_rules
from .command import new_parser, read_flags, run_command, seconds

_EXAMPLES = """\
  xhlo-reduce model.mlir -p xhlo-to-loops -o bug.mlir
  xhlo-reduce model.mlir --load my_rules.py -p apply-rules
  xhlo-reduce model.mlir --test 'other-opt --some-pass %s'"""


def _parser() -> argparse.ArgumentParser:
    description = "Shrink a program while it fails in the same way, and write it as a lit test."
    parser = new_parser("xhlo-reduce", description, _EXAMPLES)
    parser.usage = "%(prog)s FILE (-p PIPELINE | --test COMMAND) [-o OUT] [options]"

    add = parser.add_argument_group("input").add_argument
    add("file", metavar="FILE", help="MLIR text, or - for stdin")
    add("--allow-unregistered-dialect", action="store_true", help="keep ops of unknown dialects")

    failure = parser.add_argument_group("failure")
    failing = failure.add_mutually_exclusive_group(required=True)
    failing.add_argument(
        "-p",
        "--pass-pipeline",
        metavar="PIPELINE",
        help="passes that miscompile the program, crash, or do not settle",
    )
    failing.add_argument(
        "--test",
        metavar="COMMAND",
        help="a shell command that exits with an error; the file replaces %%s, or comes last",
    )
    add = failure.add_argument
    add("--load", action="append", default=[], metavar="FILE.py", help="rules for apply-rules")
    add("--fast-math", action="store_true", help="also apply the rules that are inexact")
    add("--timeout", type=seconds, default=60, metavar="SECONDS", help="for each run of COMMAND")

    add = parser.add_argument_group("output").add_argument
    add("-o", dest="output", default=STANDARD_STREAM, metavar="OUT", help="by default, stdout")
    add("--mlir-print-op-generic", action="store_true", help="write every op in the generic form")
    return parser


def _test_for(settings: argparse.Namespace) -> tuple[Test, str]:
    """The test, and the RUN line that fails as it does."""
    if settings.test is not None:
        test = CommandTest(settings.test, settings.timeout, settings.mlir_print_op_generic)
        return test, command_on(settings.test, "%s")
    passes, rules = parse_pipeline(settings.pass_pipeline), load_rules(settings.load)
    words = [word for file in settings.load for word in ("--load", os.path.abspath(file))]
    words += ["-p", " ".join(settings.pass_pipeline.split()), "--check-rewrites"]
    words += ["--fast-math"] * settings.fast_math
    words += ["--allow-unregistered-dialect"] * settings.allow_unregistered_dialect
    flags = shlex.join(words).replace("%", "%%")
    return PipelineTest(passes, rules, settings.fast_math), f"xhlo-opt %s {flags}"


def _reduce(arguments: list[str]) -> int:
    settings = read_flags(_parser(), arguments)
    test, run_line = _test_for(settings)
    module = load(settings.file, allow_unregistered=settings.allow_unregistered_dialect)
    reducer, status = Reducer(module, test), 0
    try:
        reducer.run()
    except KeyboardInterrupt:
        print("interrupted; writing the smallest program so far", file=sys.stderr)
        status = 130
    failure = " ".join(reducer.failure.message.split())
    header = (
        f"// RUN: {run_line}\n\n// This test fails until the fault is mended:\n// {failure}\n\n"
    )
    write_text(settings.output, header + to_text(reducer.module, settings.mlir_print_op_generic))
    counts = count_ops(module), count_ops(reducer.module)
    print("reduced {} ops to {} in {} runs".format(*counts, reducer.tests_run), file=sys.stderr)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    return run_command(_reduce, arguments)


if __name__ == "__main__":
    sys.exit(main())
