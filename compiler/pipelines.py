"""The named pipelines. Each takes input at any tensor level."""

from typing import NamedTuple


class Pipeline(NamedTuple):
    summary: str
    passes: str


PIPELINES = {
    "xhlo-prepare": Pipeline(
        "Bring a dump into one function whose shapes are as known as they can be.",
        "inline,tf-shape-inference",
    ),
    "xhlo-optimize": Pipeline(
        "Legalize and simplify, ending in optimised MHLO.",
        "xhlo-prepare,xla-legalize-tf,mhlo-simplify,cse",
    ),
    "xhlo-to-loops": Pipeline(
        "Optimise, and lower to the loop dialect.",
        "xhlo-optimize,mhlo-expand-for-loops,mhlo-lower-to-loops",
    ),
}
