"""`xhlo-opt`: read a program, run passes on it, and print it."""

import io
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TextIO

from ..compiler.api import list_rules
from ..compiler.pass_registry import Pass, options_of, summary_of
from ..compiler.passes import run_passes
from ..compiler.pipelines import pass_names
from ..compiler.progress import activity
from ..compiler.watching import watched_session
from ..dialects.core.errors import Error, UsageError
from ..dialects.text.files import STANDARD_STREAM, write_text
from ..dialects.text.writer import to_text
from ..rewrites.driving.session import Session
from ..rewrites.rules import root_names
from ..rewrites.user_rules import load_rules
from . import flags
from .chunks import SEPARATOR, Chunk, read_chunks
from .command import report, run_command
from .expectations import unmet_expectations, without_diagnostics
from .flags import Settings, add_switch
from .observers import PrintAfterEachPass, Timing

_EXAMPLES = """\
  xhlo-opt model.mlir --xla-legalize-tf --canonicalize
  xhlo-opt model.mlir -p xhlo-to-loops -o loops.mlir
  xhlo-opt model.mlir --load my_rules.py -p 'apply-rules{names=a,b}' --check-rewrites
  xhlo-opt test.mlir --split-input-file --verify-diagnostics"""


def _parser() -> flags.Parser:
    usage = "[FILE|-] [--PASS[=OPTIONS] ... | -p PIPELINE] [-o OUT] [options]"
    description = "Read MLIR text, run passes on it, and print it."
    parser = flags.Parser("xhlo-opt", usage, description, _EXAMPLES)

    reading = flags.add_input(parser, is_optional=True)
    add_switch(reading, "--split-input-file", "treat each part between '// -----' lines alone")
    add_switch(reading, "--verify-diagnostics", "check diagnostics against expected-* comments")

    rewriting = parser.add_argument_group("rewriting")
    flags.add_pipeline(rewriting)
    add_switch(rewriting, "--mlir-print-ir-after-all", "print the program after each pass")
    add_switch(rewriting, "--mlir-timing", "report the time that each pass takes")

    rules = parser.add_argument_group("rules")
    flags.add_choice_of_rules(rules)
    add_switch(rules, "--list-rules", "print each rule's name, root op and equation, and exit")
    add_switch(rules, "--check-rewrites", "run the program before and after each rewrite")
    add_switch(rules, "--trace-rewrites", "show each rewrite as a diff")
    help = "say why the rule declined each op"
    rules.add_argument("--explain", action="append", default=[], metavar="RULE", help=help)
    add_switch(rules, "--rule-statistics", "count how often each rule fired")

    writing = parser.add_argument_group("output")
    flags.add_output(writing)
    add_switch(writing, "--mlir-print-op-generic", "print every op in the generic form")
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
        lines.append(f"  --{name}='{options}'" if options else f"  --{name}")
        lines += (" " * 8 + line for line in textwrap.wrap(summary_of(name), 72))
    return "\n".join(lines)


def read_arguments(arguments: Sequence[str]) -> tuple[Settings, list[Pass]]:
    parser = _parser()
    if {"-h", "-help", "--help"} & set(arguments):  # Describing the passes imports them all.
        parser.epilog = f"{_describe_passes()}\n\n{parser.epilog}"
    return parser.read_with_passes(arguments)


def _describe_rules(files: Sequence[str]) -> str:
    rules = list_rules(files)
    width = max(len(rule.name) for rule in rules)
    return "".join(
        f"{rule.name:{width}}  {root_names(rule):28}  {rule.equation}".rstrip()
        + ("  [--fast-math]\n" if rule.fast_math else "\n")
        for rule in rules
    )


def _optimize(arguments: Sequence[str]) -> int:
    settings, passes = read_arguments(arguments)
    program = settings.file if settings.list_rules else flags.unless_text(settings.file)
    flags.protect_inputs(settings.output, program, *settings.load)
    if settings.list_rules:
        write_text(settings.output, _describe_rules(settings.load))
        return 0
    if settings.file == STANDARD_STREAM and sys.stdin.isatty():
        print("(reading a program from stdin; end it with Ctrl-D, or see --help)", file=sys.stderr)
    optimizer = _Optimizer(settings, passes)
    chunks = read_chunks(settings.file, at_separators=settings.split_input_file)
    failed = optimizer.verify(chunks) if settings.verify_diagnostics else optimizer.run(chunks)
    if not failed or settings.output == STANDARD_STREAM:
        write_text(settings.output, SEPARATOR.join(optimizer.outputs))
    if settings.mlir_timing:
        print(optimizer.timing, file=sys.stderr)
    return int(failed)


class _Optimizer:
    def __init__(self, settings: Settings, passes: list[Pass]) -> None:
        self._settings, self._passes, self._rules = settings, passes, load_rules(settings.load)
        self.outputs, self.timing = list[str](), Timing()
        self._print = partial(
            to_text,
            generic=settings.mlir_print_op_generic,
            elide_larger_than=settings.mlir_elide_elementsattrs_if_larger,
        )

    def run(self, chunks: Iterable[Chunk]) -> bool:
        """Whether any chunk failed."""
        with self._session(sys.stderr) as session:
            return _report_all(self._error_of(chunk, session) for chunk in chunks)

    def verify(self, chunks: Iterable[Chunk]) -> bool:
        """Whether any chunk failed to do as its comments expect."""
        return _report_all(problem for chunk in chunks for problem in self._problems_of(chunk))

    def _problems_of(self, chunk: Chunk) -> list[Error]:
        # A session for each, since some remarks come only as it ends.
        with self._session(log := io.StringIO()) as session:
            error = self._error_of(chunk, session)
        sys.stderr.write(without_diagnostics(log.getvalue()))
        return unmet_expectations(chunk, error, log.getvalue())

    @contextmanager
    def _session(self, log: TextIO) -> Iterator[Session]:
        settings = self._settings
        with watched_session(
            rules=self._rules,
            fast_math=settings.fast_math,
            check=settings.check_rewrites,
            trace=settings.trace_rewrites,
            explain=[name for names in settings.explain for name in names.split(",")],
            statistics=settings.rule_statistics,
            log=log,
        ) as session:
            if settings.mlir_print_ir_after_all:
                session.observers.append(PrintAfterEachPass(self._print))
            if settings.mlir_timing:
                session.observers.append(self.timing)
            yield session

    def _error_of(self, chunk: Chunk, session: Session) -> Error | None:
        try:
            with self.timing.measure("Parser"):
                module = chunk.parse(allow_unregistered=self._settings.allow_unregistered_dialect)
            run_passes(module, self._passes, session)
            with self.timing.measure("Output"), activity("printing"):
                self.outputs.append(self._print(module))
        except UsageError:
            raise
        except Error as error:
            self.outputs.append("")
            return error
        return None


def _report_all(errors: Iterable[Error | None]) -> bool:
    failed = False
    for error in filter(None, errors):
        report(error)
        failed = True
    return failed


def main(arguments: Sequence[str] | None = None) -> int:
    return run_command(_optimize, arguments)


if __name__ == "__main__":
    sys.exit(main())
