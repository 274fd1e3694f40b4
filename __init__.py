"""xhlo reads the MLIR that TensorFlow and JAX print, rewrites it, and runs it at every level."""

# The API is imported on first use: xDSL loads this package in every run of its own tools.
from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from .dialects.core.forks import delaying_forks

if TYPE_CHECKING:
    from .compiler.api import apply as apply
    from .compiler.api import compile as compile
    from .compiler.api import extend as extend
    from .compiler.api import grad as grad
    from .compiler.api import list_rules as list_rules
    from .compiler.api import load as load
    from .compiler.comparing import compare as compare
    from .compiler.drawing.drawing import Drawing as Drawing
    from .compiler.drawing.drawing import graph as graph
    from .compiler.exporters.jax import to_jax as to_jax
    from .compiler.importers.jax import from_jax as from_jax
    from .compiler.importers.tensorflow import from_tensorflow as from_tensorflow
    from .compiler.program import Program as Program
    from .compiler.reduction.reducer import reduce as reduce
    from .dialects.core.errors import Error as Error
    from .dialects.core.tensors import element_of as element_of
    from .dialects.core.tensors import rank_of as rank_of
    from .dialects.core.tensors import shape_of as shape_of
    from .dialects.core.values import constant_of as constant_of
    from .dialects.core.values import defined_by as defined_by
    from .dialects.core.values import splat_of as splat_of
    from .dialects.text.reader import parse as parse
    from .dialects.text.writer import to_text as to_text
    from .rewrites.framework import Declined as Declined
    from .rewrites.framework import Kind as Kind
    from .rewrites.framework import Outcome as Outcome
    from .rewrites.framework import Tensor as Tensor
    from .rewrites.framework import inexact as inexact
    from .rewrites.framework import laws as laws
    from .rewrites.framework.builder import Builder as Builder
    from .rewrites.framework.checking.checker import Miscompile as Miscompile
    from .rewrites.framework.composites import composite as composite
    from .rewrites.framework.driving.cycles import DoesNotSettle as DoesNotSettle
    from .rewrites.framework.fuzzing.check import check_rule as check_rule
    from .rewrites.framework.meanings import decomposition as decomposition
    from .rewrites.framework.meanings import meaning as meaning
    from .rewrites.framework.outlining import outline as outline
    from .rewrites.framework.rules import Rule as Rule
    from .rewrites.framework.rules import rule as rule

__version__ = "0.1.0"

_HOMES = {
    "Builder": "rewrites.framework.builder",
    "Declined": "rewrites.framework",
    "DoesNotSettle": "rewrites.framework.driving.cycles",
    "Drawing": "compiler.drawing.drawing",
    "Error": "dialects.core.errors",
    "Kind": "rewrites.framework",
    "Miscompile": "rewrites.framework.checking.checker",
    "Outcome": "rewrites.framework",
    "Program": "compiler.program",
    "Rule": "rewrites.framework.rules",
    "Tensor": "rewrites.framework",
    "apply": "compiler.api",
    "check_rule": "rewrites.framework.fuzzing.check",
    "compare": "compiler.comparing",
    "compile": "compiler.api",
    "composite": "rewrites.framework.composites",
    "constant_of": "dialects.core.values",
    "decomposition": "rewrites.framework.meanings",
    "defined_by": "dialects.core.values",
    "element_of": "dialects.core.tensors",
    "extend": "compiler.api",
    "from_jax": "compiler.importers.jax",
    "from_tensorflow": "compiler.importers.tensorflow",
    "grad": "compiler.api",
    "graph": "compiler.drawing.drawing",
    "inexact": "rewrites.framework",
    "laws": "rewrites.framework",
    "list_rules": "compiler.api",
    "load": "compiler.api",
    "meaning": "rewrites.framework.meanings",
    "outline": "rewrites.framework.outlining",
    "parse": "dialects.text.reader",
    "rank_of": "dialects.core.tensors",
    "reduce": "compiler.reduction.reducer",
    "rule": "rewrites.framework.rules",
    "shape_of": "dialects.core.tensors",
    "splat_of": "dialects.core.values",
    "to_jax": "compiler.exporters.jax",
    "to_text": "dialects.text.writer",
}
__all__ = list(_HOMES)  # pyright: ignore[reportUnsupportedDunderAll]


def __getattr__(name: str) -> Any:
    if name in ("ops", "patterns"):
        return importlib.import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with delaying_forks():
        return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*_HOMES, "ops", "patterns", "__version__"]
