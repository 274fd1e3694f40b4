"""`xhlo-graph`: draw a function, after any passes."""

import sys
from collections.abc import Sequence

from ..compiler.api import load
from ..compiler.drawing.drawing import format_of, graph
from ..compiler.passes import run_passes
from ..compiler.progress import activity
from ..compiler.watching import watched_session
from ..dialects.core.errors import UsageError
from . import flags
from .command import run_command

_EXAMPLES = """\
  xhlo-graph model.mlir -o model.svg
  xhlo-graph model.mlir --xhlo-optimize --mhlo-fuse --indexing-maps -o fused.svg
  xhlo-graph model.mlir -p xhlo-optimize --around %120 --radius 2 -o part.svg
  xhlo-graph model.mlir -p xhlo-to-loops -o loops.dot"""


def _parser() -> flags.Parser:
    usage = "FILE [--PASS[=OPTIONS] ... | -p PIPELINE] [-o OUT] [options]"
    description = "Draw a function. Passes are given as for xhlo-opt, whose --help lists them."
    parser = flags.Parser("xhlo-graph", usage, description, _EXAMPLES)
    flags.add_input(parser)

    rewriting = parser.add_argument_group("rewriting")
    flags.add_pipeline(rewriting)
    flags.add_choice_of_rules(rewriting)

    drawing = parser.add_argument_group("drawing")
    add = drawing.add_argument
    add("--entry", metavar="NAME", help="the function to draw; by default, the one that would run")
    add("--around", metavar="OP", help="only the ops near a value (%%12), an op's name or a line")
    add("--radius", type=int, metavar="N", help="how many edges count as near; by default, 3")
    flags.add_switch(drawing, "--indexing-maps", "show which elements each op reads")
    flags.add_output(drawing, "a .svg, .dot or .png file; by default, DOT goes to stdout")
    return parser


def _draw(arguments: Sequence[str]) -> int:
    settings, passes = _parser().read_with_passes(arguments)
    format_of(settings.output)  # Before a large model is read.
    flags.protect_inputs(settings.output, settings.file, *settings.load)
    if settings.radius is not None and settings.around is None:
        raise UsageError("--radius needs --around")
    module = load(settings.file, allow_unregistered=settings.allow_unregistered_dialect)
    with watched_session(rules=settings.load, fast_math=settings.fast_math) as session:
        run_passes(module, passes, session)
    names = "entry", "around", "radius", "indexing_maps"
    options = {name: value for name in names if (value := getattr(settings, name)) is not None}
    with activity("drawing"):
        graph(module, **options).save(settings.output)
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    return run_command(_draw, arguments)


if __name__ == "__main__":
    sys.exit(main())
