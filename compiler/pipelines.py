"""The named pipelines. Each takes input at any tensor level."""

from importlib.util import find_spec
from typing import NamedTuple


class Pipeline(NamedTuple):
    summary: str
    passes: str


def _written(*names: str) -> str:
    """The passes and pipelines among these that exist."""
    return ",".join(
        name
        for name in names
        if name.startswith("xhlo-")
        or find_spec(f"..rewrites.passes.{name.replace('-', '_')}", __package__)
    )


PIPELINES = {
    "xhlo-prepare": Pipeline(
        "Bring a dump into one function whose shapes are as known as they can be.",
        _written(
            "tf-executor-graph-pruning",
            "tf-executor-to-functional-conversion",
            "tf-saved-model-freeze-global-tensors",
            "tf-functional-control-flow-to-regions",
            "inline",
            "mhlo-flatten-tuples",
            "tf-shape-inference",
        ),
    ),
    "xhlo-legalize": Pipeline(
        "Turn TensorFlow's ops, and those that its own legalization leaves, into MHLO.",
        _written("tf-tensor-list-ops-decomposition", "shape-legalize-to-hlo", "xla-legalize-tf"),
    ),
    "xhlo-optimize": Pipeline(
        "Legalize and simplify, ending in optimised MHLO.",
        _written(
            "xhlo-prepare",
            "xhlo-legalize",
            "mhlo-eliminate-zero-sized",
            "mhlo-simplify",
            "cse",
            "mhlo-optimize-transposes",
        ),
    ),
    "xhlo-to-loops": Pipeline(
        "Optimise, and lower to the loop dialect.",
        _written("xhlo-optimize", "mhlo-expand-for-loops", "mhlo-fuse", "mhlo-lower-to-loops"),
    ),
    "xhlo-schedule": Pipeline(
        "Schedule the loop dialect for this machine, as the native engine does.",
        _written("loop-optimize-contractions", "loop-fuse-rows", "loop-vectorize"),
    ),
}
