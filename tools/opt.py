"""`xhlo-opt`: read a program, run passes on it, and print it."""

import io
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TextIO

from xdsl.dialects.builtin import ModuleOp

from ..compiler.api import list_rules
from ..compiler.passes import help_of, pass_names
from ..compiler.pipelines import options_of
from ..compiler.progress import activity
from ..compiler.running import run_passes
from ..compiler.watching import watched_session
from ..dialects.core.errors import Error, UsageError, counted
from ..dialects.text.files import STANDARD_STREAM, replacing, write_text
from ..dialects.text.writer import to_text
from ..rewrites.framework.driving.session import Session
from ..rewrites.framework.loading import load_rules
from ..rewrites.framework.rules import root_names
from . import flags
from .chunks import SEPARATOR, Chunk, read_chunks
from .command import command, report
from .expectations import unmet_expectations, without_diagnostics
from .flags import Settings
from .observers import PrintAfterEachPass, Timing, VerifyAfterEachPass

_EXAMPLES = """\
  xhlo-opt model.mlir --xla-legalize-tf --canonicalize
  xhlo-opt model.mlir -p xhlo-to-loops -o loops.mlir
  xhlo-opt model.mlir --load my_rules.py -p 'apply-rules{names=a,b}' --check-rewrites
  xhlo-opt test.mlir --split-input-file --verify-diagnostics"""


def _parser() -> flags.Parser:
    usage = "[FILE|-] [--PASS[=OPTIONS] ... | -p PIPELINE] [-o OUT] [options]"
    description = "Read a program, run passes on it, and print it."
    parser = flags.Parser("xhlo-opt", usage, description, _EXAMPLES)
    parser.add("--split-input-file", "treat each part between '// -----' lines alone")
    parser.add("--verify-diagnostics", "check diagnostics against expected-* comments")

    parser.section("rewriting")
    parser.add_pipeline()
    parser.add("--mlir-print-ir-after-all", "print the program after each pass")
    parser.add("--verify-each --verify-each=true", "verify the program after each pass")
    parser.add("--verify-each=false", "verify it only after the last, which is the default")
    parser.add("--mlir-timing", "report the time that each pass takes")

    parser.section("rules")
    parser.add_fast_math()
    parser.add("--list-rules", "print each rule's name, root op and equation, and exit")
    parser.add("--check-rules", "check the loaded rules on programs made for them, and exit")
    parser.add("--check-rewrites", "run the program before and after each rewrite")
    parser.add("--trace-rewrites", "show each rewrite as a diff")
    parser.add("--explain RULE", "say why the rule declined each op", action="append", default=[])
    parser.add("--rule-statistics", "count how often each rule fired")

    parser.section("output")
    parser.add_output()
    parser.add("--mlir-print-op-generic", "print every op in the generic form")
    parser.add("--mlir-print-debuginfo", "print the location of every op")
    parser.add("--emit-bytecode", "write a StableHLO portable artifact in place of text")
    help = "leave out the data of constants that have more than N elements"
    parser.add("--mlir-elide-elementsattrs-if-larger N", help, type=int, dest="elide")
    return parser


def _describe_passes() -> str:
    lines = ["passes:"]
    for name in pass_names():
        options = " ".join(f"{option}=..." for option in options_of(name))
        lines.append(f"  --{name}='{options}'" if options else f"  --{name}")
        lines += (" " * 8 + line for line in textwrap.wrap(help_of(name), 72))
    return "\n".join(lines)


def read_arguments(arguments: Sequence[str]) -> Settings:
    parser = _parser()
    if {"-h", "-help", "--help"} & set(arguments):  # Describing the passes imports them all.
        flags.load_from(arguments)
        parser.epilog = f"{_describe_passes()}\n\n{parser.epilog}"
    return parser.read(arguments, takes_passes=True)


def _describe_rules(files: Sequence[str]) -> str:
    rules = list_rules(files)
    width = max(len(rule.name) for rule in rules)
    return "".join(
        f"{rule.name:{width}}  {root_names(rule):28}  {rule.equation}".rstrip()
        + ("  [--fast-math]\n" if rule.fast_math else "\n")
        for rule in rules
    )


def _check_rules(files: Sequence[str]) -> tuple[str, bool]:
    """A line for each rule that passes, and whether all do."""
    from ..rewrites.framework.fuzzing.check import check_rule

    if not files:
        raise UsageError("--check-rules has no rules: give it some with --load FILE.py")
    rules, lines = load_rules(files), list[str]()
    for rule in rules:
        try:
            with activity(f"checking {rule.name}"):
                lines.append(f"{rule.name}: right on {counted(check_rule(rule), 'program')}\n")
        except Error as error:
            report(error)
    return "".join(lines), len(lines) == len(rules)


def _check_bytecode_output(settings: Settings) -> None:
    if settings.split_input_file or settings.elide is not None:
        raise UsageError("--emit-bytecode writes one whole program, so it cannot split or elide")
    if settings.output == STANDARD_STREAM and sys.stdout.isatty():
        raise UsageError("--emit-bytecode does not write to a terminal; name a file with -o")


@command
def main(arguments: Sequence[str]) -> int:
    settings = read_arguments(arguments)
    is_program_text = not (settings.list_rules or settings.emit_bytecode)
    program = flags.unless_text(settings.file) if is_program_text else settings.file
    flags.protect_inputs(settings.output, program, *settings.load)
    if settings.list_rules:
        write_text(settings.output, _describe_rules(settings.load))
        return 0
    if settings.check_rules:
        if settings.file != STANDARD_STREAM or settings.passes:
            raise UsageError("--check-rules takes no program or passes; --check-rewrites does")
        text, are_right = _check_rules(settings.load)
        write_text(settings.output, text)
        return int(not are_right)
    if settings.emit_bytecode:
        _check_bytecode_output(settings)
    if settings.file == STANDARD_STREAM and sys.stdin.isatty():
        print("(reading a program from stdin; end it with Ctrl-D, or see --help)", file=sys.stderr)
    optimizer = _Optimizer(settings)
    chunks = read_chunks(settings.file, at_separators=settings.split_input_file)
    failed = False
    for error in optimizer.verify(chunks) if settings.verify_diagnostics else optimizer.run(chunks):
        report(error)
        failed = True
    if not failed or settings.output == STANDARD_STREAM:
        with replacing(settings.output) as file:
            file.write(SEPARATOR.encode().join(optimizer.outputs))
    if settings.mlir_timing:
        print(optimizer.timing, file=sys.stderr)
    return int(failed)


class _Optimizer:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._rules = settings, settings.rules
        self.outputs, self.timing = list[bytes](), Timing()
        self._print = partial(
            to_text,
            generic=settings.mlir_print_op_generic,
            elide_larger_than=settings.elide,
            debug_info=settings.mlir_print_debuginfo,
        )

    def run(self, chunks: Iterable[Chunk]) -> Iterator[Error]:
        with self._session(sys.stderr) as session:
            yield from filter(None, (self._error_of(chunk, session) for chunk in chunks))

    def verify(self, chunks: Iterable[Chunk]) -> Iterator[Error]:
        """The ways in which the chunks do not do as their comments expect."""
        for chunk in chunks:  # A session for each, since some remarks come only as it ends.
            with self._session(log := io.StringIO()) as session:
                error = self._error_of(chunk, session)
            sys.stderr.write(without_diagnostics(log.getvalue()))
            yield from unmet_expectations(chunk, error, log.getvalue())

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
            if settings.verify_each:
                session.observers.append(VerifyAfterEachPass())
            if settings.mlir_timing:
                session.observers.append(self.timing)
            yield session

    def _error_of(self, chunk: Chunk, session: Session) -> Error | None:
        try:
            with self.timing.measuring("Parser"):
                module = chunk.parse(allow_unregistered=self._settings.allow_unregistered_dialect)
            run_passes(module, self._settings.passes, session)
            with self.timing.measuring("Output"), activity("printing"):
                self.outputs.append(self._output_for(module))
        except UsageError:
            raise
        except Error as error:
            self.outputs.append(b"")
            return error
        return None

    def _output_for(self, module: ModuleOp) -> bytes:
        if not self._settings.emit_bytecode:
            return self._print(module).encode()
        from ..compiler.exporters.stablehlo import to_bytecode

        return to_bytecode(module)


if __name__ == "__main__":
    sys.exit(main())
