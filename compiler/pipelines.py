"""The named pipelines, and the names of all passes. It imports no pass and no dialect."""

import pkgutil
from functools import cache
from typing import NamedTuple

from ..rewrites import passes


class Pipeline(NamedTuple):
    summary: str
    passes: str


PIPELINES = {
    "xhlo-prepare": Pipeline(
        "Bring a dump into one function whose shapes are as known as they can be.",
        "tf-executor-graph-pruning,"
        "tf-executor-to-functional-conversion,"
        "tf-saved-model-freeze-global-tensors,"
        "tf-functional-control-flow-to-regions,"
        "inline,"
        "mhlo-flatten-tuples,"
        "tf-shape-inference",
    ),
    "xhlo-legalize": Pipeline(
        "Turn TensorFlow's ops, and those that its own legalization leaves, into MHLO.",
        "tf-tensor-list-ops-decomposition,shape-legalize-to-hlo,xla-legalize-tf{guards}",
    ),
    "xhlo-optimize": Pipeline(
        "Legalize and simplify, ending in optimised MHLO.",
        "xhlo-prepare,"
        "xhlo-legalize,"
        "mhlo-eliminate-zero-sized,"
        "mhlo-simplify,"
        "cse,"
        "mhlo-optimize-transposes",
    ),
    "xhlo-to-loops": Pipeline(
        "Optimise, and lower to the loop dialect.",
        "mhlo-drop-gradient-marks,"
        "xhlo-optimize,"
        "mhlo-expand-for-loops,"
        "mhlo-fuse,"
        "mhlo-lower-to-loops",
    ),
    "xhlo-schedule": Pipeline(
        "Schedule the loop dialect for this machine, as the native engine does.",
        "loop-optimize-contractions,loop-fuse-rows,loop-vectorize",
    ),
}


@cache
def pass_names() -> list[str]:
    """A pipeline counts as a pass."""
    names = (module.name.replace("_", "-") for module in pkgutil.iter_modules(passes.__path__))
    return sorted([*names, *PIPELINES])
