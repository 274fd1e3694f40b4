"""`xhlo-graph`: draw a function, after any passes."""

import argparse
import sys
from collections.abc import Sequence

from ..compiler.api import load
from ..compiler.drawing.drawing import format_of, graph
from ..compiler.passes import run_passes
from ..compiler.progress import activity
from ..compiler.watching import watched_session
from ..dialects.core.errors import UsageError
from ..dialects.text.files import STANDARD_STREAM, display_name
from .command import new_parser, run_command
from .pass_flags import add_pipeline_flag, read_with_passes

_EXAMPLES = """\
  xhlo-graph model.mlir -o model.svg
  xhlo-graph model.mlir --xhlo-optimize --mhlo-fuse --indexing-maps -o fused.svg
  xhlo-graph model.mlir -p xhlo-optimize --around %120 --radius 2 -o part.svg
  xhlo-graph model.mlir -p xhlo-to-loops -o loops.dot"""


def _parser() -> argparse.ArgumentParser:
    description = "Draw a function. Passes are given as for xhlo-opt, whose --help lists them."
    parser = new_parser("xhlo-graph", description, _EXAMPLES)
    parser.usage = "%(prog)s FILE [--PASS[=OPTIONS] ... | -p PIPELINE] [-o OUT] [options]"

    add = parser.add_argument_group("input").add_argument
    add("file", metavar="FILE", help="MLIR text, or - for stdin")
    add("--allow-unregistered-dialect", action="store_true", help="keep ops of unknown dialects")

    add_pipeline_flag(rewriting := parser.add_argument_group("rewriting"))
    add = rewriting.add_argument
    add("--load", action="append", default=[], metavar="FILE.py", help="rules for apply-rules")
    add("--fast-math", action="store_true", help="also apply the rules that are inexact")

    add = parser.add_argument_group("drawing").add_argument
    add("--entry", metavar="NAME", help="the function to draw; by default, the one that would run")
    add("--around", metavar="OP", help="only the ops near a value (%%12), an op's name or a line")
    add("--radius", type=int, metavar="N", help="how many edges count as near; by default, 3")
    add("--indexing-maps", action="store_true", help="show which elements each op reads")
    add(
        "-o",
        dest="output",
        default=STANDARD_STREAM,
        metavar="OUT",
        help="a .svg, .dot or .png file; by default, DOT goes to stdout",
    )
    return parser


def _draw(arguments: list[str]) -> int:
    settings, passes = read_with_passes(_parser(), arguments)
    format_of(settings.output)  # Before a large model is read.
    if settings.radius is not None and settings.around is None:
        raise UsageError("--radius needs --around")
    with activity(f"reading {display_name(settings.file)}"):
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
