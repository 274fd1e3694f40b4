"""The functions of the public API that tie the layers together."""

import os

from xdsl.dialects.builtin import ModuleOp

from ..dialects.text.files import display_name, read_text
from ..dialects.text.reader import parse
from ..rewrites.session import Session
from .passes import parse_pipeline, run_passes
from .program import Program


def load(path: str | os.PathLike[str], *, allow_unregistered: bool = False) -> ModuleOp:
    """Read and verify a file of MLIR text."""
    return parse(read_text(path), display_name(path), allow_unregistered=allow_unregistered)


def apply(module: ModuleOp, pipeline: str, *, fast_math: bool = False) -> ModuleOp:
    """A new module: the outcome of passes such as `"xla-legalize-tf,canonicalize"`."""
    passes, result = parse_pipeline(pipeline), module.clone()
    run_passes(result, passes, Session(fast_math=fast_math))
    return result


def compile(module: ModuleOp, entry: str | None = None, engine: str = "auto") -> Program:
    """Prepare a function of the module to be called. The module is left as it is."""
    return Program(module, entry, engine)
