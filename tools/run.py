"""`xhlo-run`: run a program on an engine."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute

from ..compiler.api import load
from ..compiler.engines import ENGINES, WATCHING, check_engine
from ..compiler.program import Program, Unread
from ..compiler.progress import activity
from ..compiler.specialize import as_callable
from ..dialects.core.elements import Array
from ..dialects.core.errors import Error, UsageError, counted
from ..dialects.core.functions import functions_of, is_public
from ..dialects.entry import entry_function
from ..runtime.profiling import Profile, profiling
from . import flags
from .archives import read_archive, write_results
from .chunks import Chunk, read_chunks
from .command import command, report
from .flags import Settings
from .profiles import profile_table, write_trace
from .values import FORMS, random_values, read_value, show

_EXAMPLES = """\
  xhlo-run model.mlir --random-inputs
  xhlo-run matmul.mlir --input '[[1, 2], [3, 4]]' --input 0.5 --engine scalar
  xhlo-run model.mlir --inputs in.npz -o out.npz
  xhlo-run model.mlir --compare optimized.mlir"""


def _parser() -> flags.Parser:
    usage = "FILE [--inputs IN.npz | --input VALUE ... | --random-inputs] [options]"
    description = "Run a program at any level, and print or save its results."
    parser = flags.Parser("xhlo-run", usage, description, _EXAMPLES)
    parser.add("--split-input-file", "run each part between '// -----' lines")

    parser.section("running")
    parser.add("--entry NAME", "the function to run")
    parser.add("--engine E", ", ".join(ENGINES), default="auto")
    parser.add("--stop-at-nan", "run op by op, and fail at the first op that makes a NaN")
    parser.add("--timeout SECONDS", "give up after this long", type=flags.seconds)

    parser.section("arguments")
    with parser.one_of():
        parser.add("--inputs IN.npz", "an archive with in0, in1, ...")
        help = f"the next argument: {FORMS}"
        parser.add("--input VALUE", help, action="extend", nargs="+", default=[])
        parser.add("--random-inputs", "draw seeded arguments")
    parser.add("--seed SEED", "for drawn arguments", type=int, default=0)

    parser.section("results")
    help = "save out0, out1, ... in an .npz archive, or the only result in a .npy file"
    parser.add("-o OUT", help, dest="output")
    help = "report the first difference from another program; draws arguments unless given any"
    parser.add("--compare OTHER", help)
    parser.add("--fast-math", "for --compare: allow inexact rewrites")
    parser.add("--rtol R", "for --compare: allow this relative difference", type=float)
    parser.add("--atol A", "for --compare: allow this absolute difference", type=float)

    parser.section("timing")
    parser.add("--profile", "print the time, share, GFLOP/s and source of each nest")
    parser.add("--profile-trace OUT.json", "also write a Chrome trace")
    return parser


def _read_settings(arguments: Sequence[str]) -> Settings:
    settings = _parser().read(arguments)
    check_engine(settings.engine)
    settings.profile |= bool(settings.profile_trace)
    if settings.output and settings.split_input_file:
        raise UsageError("-o holds one program's results, so it cannot go with --split-input-file")
    if settings.profile and settings.engine == "tensor":
        raise UsageError("--profile times loop nests, so it needs a loop engine")
    if settings.compare and (settings.output or settings.split_input_file or settings.profile):
        raise UsageError("--compare cannot go with -o, --profile or --split-input-file")
    if settings.stop_at_nan and (settings.compare or settings.profile):
        raise UsageError("--stop-at-nan cannot go with --compare or --profile")
    if (settings.rtol, settings.atol) != (None, None) and not settings.compare:
        raise UsageError("--rtol and --atol need --compare")
    if settings.fast_math and not settings.compare:
        hint = "to run with the inexact rules, apply them with xhlo-opt --fast-math first"
        raise UsageError("--fast-math needs --compare", None, [hint])
    outputs = [path for path in (settings.output, settings.profile_trace) if path]
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise UsageError(f"-o and --profile-trace name the same file, {settings.output}")
    for output in outputs:
        flags.protect_inputs(output, settings.file, settings.inputs, *settings.input)
    return settings


def _arguments_for(types: Sequence[Attribute], settings: Settings) -> list[Array]:
    if settings.inputs:
        return read_archive(settings.inputs)
    if settings.random_inputs:
        return random_values(types, abs(settings.seed))
    if len(settings.input) != len(types):
        wanted, given = counted(len(types), "argument"), len(settings.input)
        listed = f"the argument types are ({', '.join(map(str, types))})"
        notes = [listed, "use --inputs, --input or --random-inputs"]
        raise UsageError(f"the program takes {wanted}, but got {given}", None, notes)
    return list(map(read_value, settings.input, types))


def _entries(module: ModuleOp, settings: Settings) -> Sequence[str | None]:
    """In a file of tests, each public function without arguments is one. `None` is the default."""
    functions = functions_of(module)
    if settings.entry or "main" in functions:
        return [settings.entry]
    if not functions:
        return []
    tests = [name for name, f in functions.items() if is_public(f) and f.body.blocks and not f.args]
    return tests or [None]


def _programs(chunk: Chunk, settings: Settings) -> Iterator[Program]:
    engine = WATCHING if settings.stop_at_nan else settings.engine
    allowed = settings.allow_unregistered_dialect
    if settings.split_input_file:
        module = chunk.parse(allow_unregistered=allowed)
        yield from (Program(module, entry, engine) for entry in _entries(module, settings))
    else:
        yield Program(Unread(chunk.text, allowed, chunk.parse), settings.entry, engine)


def _run_file(settings: Settings) -> int:
    failed = False
    for chunk in read_chunks(settings.file, at_separators=settings.split_input_file):
        try:
            for program in _programs(chunk, settings):
                _run_program(program, settings)
        except UsageError:
            raise
        except Error as error:
            report(error)
            failed = True
    return int(failed)


def _run_program(program: Program, settings: Settings) -> None:
    arguments = _arguments_for(program.argument_types, settings)
    profile = Profile() if settings.profile else None
    with activity("running"), profiling(profile):
        results = program.run(*arguments)
    if settings.output is not None:
        write_results(settings.output, results)
    else:
        for i, result in enumerate(results):
            print(show(f"out{i}", result))
    if profile is not None:
        sys.stdout.flush()
        print(profile_table(profile), file=sys.stderr)
        if settings.profile_trace:
            write_trace(settings.profile_trace, profile)


def _compare(settings: Settings) -> int:
    from ..compiler.comparing import compare  # A plain run starts sooner without the checker.

    first, second = (
        load(path, allow_unregistered=settings.allow_unregistered_dialect)
        for path in (settings.file, settings.compare)
    )
    inputs = None
    if settings.inputs or settings.input or settings.random_inputs:
        types = as_callable(entry_function(first, settings.entry)).function_type.inputs.data
        inputs = _arguments_for(types, settings)
    names = "entry", "engine", "seed", "fast_math", "rtol", "atol"
    options = {name: getattr(settings, name) for name in names}
    count = compare(first, second, inputs, **options)
    print(f"the programs agree on {counted(count, 'set')} of inputs")
    return 0


def _give_up(limit: float) -> None:
    report(Error(f"the run did not finish within --timeout {limit:g} seconds"))
    os._exit(1)  # Nothing gentler stops BLAS or compiled code.


@command
def main(arguments: Sequence[str]) -> int:
    settings = _read_settings(arguments)
    limit = settings.timeout or 0
    timer = threading.Timer(min(limit, threading.TIMEOUT_MAX), _give_up, [limit])
    if limit:
        timer.start()
    try:
        return _compare(settings) if settings.compare else _run_file(settings)
    finally:
        timer.cancel()


if __name__ == "__main__":
    sys.exit(main())
