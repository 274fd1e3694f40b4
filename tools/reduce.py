"""`xhlo-reduce`: shrink a program on which a pipeline or a tool fails, and write a lit test."""

import os
import shlex
import sys
import textwrap
from collections.abc import Sequence

from ..compiler.api import load
from ..compiler.reduction.failures import CommandTest, Failure, PipelineTest, Test, command_on
from ..compiler.reduction.reducer import Reducer, count_ops
from ..dialects.core.errors import counted
from ..dialects.text.files import replacing
from ..dialects.text.writer import to_text
from . import flags
from .command import INTERRUPTED, command

_EXAMPLES = """\
  xhlo-reduce model.mlir -p xhlo-to-loops -o bug.mlir
  xhlo-reduce model.mlir --load my_rules.py -p apply-rules
  xhlo-reduce model.mlir --test 'other-opt --some-pass %s'"""


def _parser() -> flags.Parser:
    usage = "FILE (-p PIPELINE | --test COMMAND) [-o OUT] [options]"
    description = "Shrink a program while it fails in the same way, and write it as a lit test."
    parser = flags.Parser("xhlo-reduce", usage, description, _EXAMPLES)

    parser.section("failure")
    with parser.one_of(required=True):
        parser.add_pipeline("passes that miscompile the program, crash, or do not settle")
        help = "a shell command that exits with an error; the file replaces %%s, or comes last"
        parser.add("--test COMMAND", help)
    parser.add_fast_math()
    help = "for each run of COMMAND; by default, 60"
    parser.add("--timeout SECONDS", help, type=flags.seconds, default=60)

    parser.section("output")
    parser.add_output()
    parser.add("--mlir-print-op-generic", "write every op in the generic form")
    return parser


def _test_for(settings: flags.Settings) -> tuple[Test, str]:
    """The test, and the RUN line that fails as it does."""
    if settings.test is not None:
        test = CommandTest(settings.test, settings.timeout, settings.mlir_print_op_generic)
        return test, command_on(settings.test, "%s")
    words = [word for file in settings.load for word in ("--load", os.path.abspath(file))]
    words += ["-p", " ".join(settings.pass_pipeline[0].split()), "--check-rewrites"]
    words += ["--fast-math"] * settings.fast_math
    words += ["--allow-unregistered-dialect"] * settings.allow_unregistered_dialect
    run_line = "xhlo-opt %s " + shlex.join(words).replace("%", "%%")
    return PipelineTest(settings.passes, settings.rules, settings.fast_math), run_line


def _words_of(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:  # A quote is open, but perhaps in the shell's comment.
        return line.split()


def _header(run_line: str, failure: Failure) -> str:
    run, message = textwrap.indent(run_line.strip(), "// RUN: "), " ".join(failure.message.split())
    return f"{run}\n\n// This test fails until the fault is mended:\n// {message}\n\n"


@command
def main(arguments: Sequence[str]) -> int:
    settings = _parser().read(arguments)
    scripts = [*settings.load, *_words_of(settings.test or "")]
    flags.protect_inputs(settings.output, flags.unless_text(settings.file), *scripts)
    test, run_line = _test_for(settings)
    module = load(settings.file, allow_unregistered=settings.allow_unregistered_dialect)
    with replacing(settings.output) as output:  # First, so that a bad path costs no long search.
        reducer, status = Reducer(module, test), 0
        try:
            reducer.run()
        except KeyboardInterrupt:
            print("interrupted; writing the smallest program so far", file=sys.stderr)
            status = INTERRUPTED
        program = to_text(reducer.module, settings.mlir_print_op_generic)
        output.write((_header(run_line, reducer.failure) + program).encode(errors="replace"))
    before, after = count_ops(module), count_ops(reducer.module)
    runs = counted(reducer.tests_run, "run")
    print(f"reduced {counted(before, 'op')} to {after} in {runs}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
