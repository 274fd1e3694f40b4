"""`xhlo-opt`: read a program, run passes on it, and print it."""

import argparse
import sys
import textwrap
from collections.abc import Sequence
from functools import partial

from ..compiler.api import list_rules
from ..compiler.importers import program_text
from ..compiler.passes import (
    Pass,
    options_of,
    pass_names,
    run_passes,
    summary_of,
)
from ..compiler.progress import activity
from ..compiler.watching import watched_session
from ..dialects.core.errors import Error, UsageError
from ..dialects.text.files import STANDARD_STREAM, display_name, write_text
from ..dialects.text.reader import parse
from ..dialects.text.writer import to_text
from ..rewrites.driving.session import Session
from .chunks import SEPARATOR, split, unmet_expectations
from .command import new_parser, report, run_command
from .observers import PrintAfterEachPass, Timing
from .pass_flags import add_pipeline_flag, read_with_passes

_EXAMPLES = """\
  xhlo-opt model.mlir --xla-legalize-tf --canonicalize
  xhlo-opt model.mlir -p xhlo-to-loops -o loops.mlir
  xhlo-opt model.mlir --load my_rules.py -p 'apply-rules{names=a,b}' --check-rewrites
  xhlo-opt test.mlir --split-input-file --verify-diagnostics"""


def _parser() -> argparse.ArgumentParser:
    parser = new_parser("xhlo-opt", "Read MLIR text, run passes on it, and print it.", _EXAMPLES)
    parser.usage = "%(prog)s [FILE|-] [--PASS[=OPTIONS] ... | -p PIPELINE] [-o OUT] [options]"
    flag = partial(argparse._ArgumentGroup.add_argument, action="store_true")

    reading = parser.add_argument_group("input")
    reading.add_argument("file", nargs="?", default=STANDARD_STREAM, metavar="FILE")
    flag(reading, "--split-input-file", help="treat each part between '// -----' lines alone")
    flag(reading, "--verify-diagnostics", help="check errors against expected-error comments")
    flag(reading, "--allow-unregistered-dialect", help="keep the ops of unknown dialects")

    rewriting = parser.add_argument_group("rewriting")
    add_pipeline_flag(rewriting)
    flag(rewriting, "--fast-math", help="also apply the rules that are inexact")
    flag(rewriting, "--mlir-print-ir-after-all", help="print the program after each pass")
    flag(rewriting, "--mlir-timing", help="report the time that each pass takes")

    rules = parser.add_argument_group("rules")
    repeatable = partial(rules.add_argument, action="append", default=[])
    repeatable("--load", metavar="FILE.py", help="make a file's rules known to apply-rules")
    flag(rules, "--list-rules", help="print each rule's name, root op and equation, and exit")
    flag(rules, "--check-rewrites", help="run the program before and after each rewrite")
    flag(rules, "--trace-rewrites", help="show each rewrite as a diff")
    repeatable("--explain", metavar="RULE", help="say why the rule declined each op")
    flag(rules, "--rule-statistics", help="count how often each rule fired")

    writing = parser.add_argument_group("output")
    writing.add_argument("-o", dest="output", default=STANDARD_STREAM, metavar="OUT")
    flag(writing, "--mlir-print-op-generic", help="print every op in the generic form")
    writing.add_argument(
        "--mlir-elide-elementsattrs-if-larger",
        type=int,
        metavar="N",
        help="leave out the data of constants that have more than N elements",
    )
    return parser


def _describe_passes() -> str:
    lines = ["passes:"]
    for name in pass_names():
        options = " ".join(f"{option}=..." for option in options_of(name))
        lines.append(f"  --{name}{f'={options!r}' if options else ''}")
        lines += textwrap.wrap(
            summary_of(name), 90, initial_indent=" " * 8, subsequent_indent=" " * 8
        )
    return "\n".join(lines)


def read_arguments(arguments: list[str]) -> tuple[argparse.Namespace, list[Pass]]:
    parser = _parser()
    if {"-h", "--help"} & set(arguments):
        parser.epilog = f"{_describe_passes()}\n\n{parser.epilog}"
    return read_with_passes(parser, arguments)


def _describe_rules(files: Sequence[str]) -> str:
    rules = list_rules(files)
    width = max(len(rule.name) for rule in rules)
    return "".join(
        f"{rule.name:{width}}  {rule.root_names:28}  {rule.equation}".rstrip()
        + ("  [--fast-math]\n" if rule.fast_math else "\n")
        for rule in rules
    )


def _optimize(arguments: list[str]) -> int:
    settings, passes = read_arguments(arguments)
    if settings.list_rules:
        write_text(settings.output, _describe_rules(settings.load))
        return 0
    with watched_session(
        rules=settings.load,
        fast_math=settings.fast_math,
        check=settings.check_rewrites,
        trace=settings.trace_rewrites,
        explain=[name for names in settings.explain for name in names.split(",")],
        statistics=settings.rule_statistics,
    ) as session:
        return _optimize_file(settings, passes, session)


def _optimize_file(settings: argparse.Namespace, passes: list[Pass], session: Session) -> int:
    print_module = partial(
        to_text,
        generic=settings.mlir_print_op_generic,
        elide_larger_than=settings.mlir_elide_elementsattrs_if_larger,
    )
    timing = Timing()
    if settings.mlir_print_ir_after_all:
        session.observers.append(PrintAfterEachPass(print_module))
    if settings.mlir_timing:
        session.observers.append(timing)

    outputs, failed = list[str](), False
    text, name = program_text(settings.file), display_name(settings.file)
    for chunk in split(text, name, at_separators=settings.split_input_file):
        error, output = None, ""
        try:
            with timing.measure("Parser"), activity(f"reading {name}"):
                module = parse(
                    chunk.text,
                    name,
                    first_line=chunk.first_line,
                    allow_unregistered=settings.allow_unregistered_dialect,
                )
            run_passes(module, passes, session)
            with timing.measure("Output"), activity("printing"):
                output = print_module(module)
        except UsageError:
            raise
        except Error as raised:
            error = raised
        problems = [error] if error else []
        for problem in (
            unmet_expectations(chunk, error) if settings.verify_diagnostics else problems
        ):
            report(problem)
            failed = True
        outputs.append(output)
    if not failed or settings.output == STANDARD_STREAM:
        write_text(settings.output, SEPARATOR.join(outputs))
    if settings.mlir_timing:
        print(timing, file=sys.stderr)
    return int(failed)


def main(arguments: Sequence[str] | None = None) -> int:
    return run_command(_optimize, arguments)


if __name__ == "__main__":
    sys.exit(main())
