"""Offers our dialects and passes to plain `xdsl-opt`, through the `xdsl.universe` entry point.

Every run of every xDSL tool imports this file, so it loads nothing else until it is asked to.
"""

import pkgutil
from functools import partial
from typing import Any

from xdsl.universe import XDSL_UNIVERSE, Universe

from ..rewrites.passes import NAMES

_DIALECTS = "tf", "tf_executor", "tf_type", "mhlo", "chlo", "loop"
_OWN_PREFIXES = "xhlo-", "xla-", "tf-", "mhlo-", "chlo-", "loop-", "convert-loop-"


def _adapted(adapter: str, *names: str) -> Any:
    return pkgutil.resolve_name(f"{__package__}.xdsl_adapters:{adapter}")(*names)


def _alias(name: str) -> str:
    """One clash would break `xdsl-opt` for everyone, so names like `cse` get a prefix."""
    is_ours = name.startswith(_OWN_PREFIXES) and name not in XDSL_UNIVERSE.all_passes
    return name if is_ours else f"xhlo-{name}"


UNIVERSE = Universe(
    all_dialects={name: partial(_adapted, "guarded_dialect", name) for name in _DIALECTS},
    all_passes={
        _alias(name): partial(_adapted, "module_pass", name, _alias(name))
        for name in NAMES
        if "stablehlo" not in name  # That spelling is the work of our own reader and writer.
    },
)
