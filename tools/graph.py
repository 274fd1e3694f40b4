"""`xhlo-graph`: draw a function, after any passes."""

import sys
from collections.abc import Sequence

from ..compiler.api import load
from ..compiler.drawing.drawing import format_of, graph
from ..compiler.progress import activity
from ..compiler.running import run_passes
from ..compiler.watching import watched_session
from ..dialects.core.errors import UsageError
from . import flags
from .command import command

_EXAMPLES = """\
  xhlo-graph model.mlir -o model.svg
  xhlo-graph model.mlir --xhlo-optimize --mhlo-fuse --indexing-maps -o fused.svg
  xhlo-graph model.mlir -p xhlo-optimize --around %120 --radius 2 -o part.svg
  xhlo-graph model.mlir -p xhlo-to-loops -o loops.dot"""


def _parser() -> flags.Parser:
    usage = "FILE [--PASS[=OPTIONS] ... | -p PIPELINE] [-o OUT] [options]"
    description = "Draw a function. Passes are given as for xhlo-opt, whose --help lists them."
    parser = flags.Parser("xhlo-graph", usage, description, _EXAMPLES)

    parser.section("rewriting")
    parser.add_pipeline()
    parser.add_fast_math()

    parser.section("drawing")
    parser.add("--entry NAME", "the function to draw; by default, the one that would run")
    parser.add("--around OP", "only the ops near a value (%%12), an op's name or a line")
    parser.add("--radius N", "how many edges count as near; by default, 3", type=int)
    parser.add("--indexing-maps", "show which elements each op reads")
    parser.add_output("a .svg, .dot or .png file; by default, DOT goes to stdout")
    return parser


@command
def main(arguments: Sequence[str]) -> int:
    settings = _parser().read(arguments, takes_passes=True)
    format_of(settings.output)  # Before a large model is read.
    flags.protect_inputs(settings.output, settings.file, *settings.load)
    if settings.radius is not None and settings.around is None:
        raise UsageError("--radius needs --around")
    module = load(settings.file, allow_unregistered=settings.allow_unregistered_dialect)
    with watched_session(rules=settings.rules, fast_math=settings.fast_math) as session:
        run_passes(module, settings.passes, session)
    names = "entry", "around", "radius", "indexing_maps"
    options = {name: value for name in names if (value := getattr(settings, name)) is not None}
    with activity("drawing"):
        graph(module, **options).save(settings.output)
    return 0


if __name__ == "__main__":
    sys.exit(main())
