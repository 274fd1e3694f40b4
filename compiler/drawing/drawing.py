"""`graph`, and the drawing that it returns."""

import os
import warnings
from functools import cached_property
from pathlib import PurePath

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.errors import Error, UsageError, suggestion
from ...dialects.core.positions import Position, position_of
from ...dialects.entry import entry_function
from ...dialects.text.files import STANDARD_STREAM, check_output, replacing
from ..api import apply, require_module
from .buffer_flow import BufferFlow
from .centre import named_by
from .dataflow import Dataflow
from .diagram import Diagram
from .dot import DotWriter, enlivened
from .labels import Labels

_MAX_LAYOUT_SIZE = 10_000
"""Graphviz can take hours beyond it. DOT has no limit."""

_SUFFIXES = ".svg", ".dot", ".png"
_WITHOUT_GRAPHVIZ = "a .dot file needs no Graphviz"


def format_of(path: str | os.PathLike[str]) -> str:
    suffix = ".dot" if path == STANDARD_STREAM else PurePath(path).suffix.lower()
    if suffix not in _SUFFIXES:
        raise UsageError(f"'{os.fspath(path)}' must end in one of {', '.join(_SUFFIXES)}")
    return suffix[1:]


class Drawing:
    """What `xhlo.graph` gives: a function as a graph. It shows inline in a notebook."""

    def __init__(self, diagram: Diagram, source: Position | None, /) -> None:
        writer = DotWriter(diagram)
        self._inputs = [os.path.abspath(source.file)] if source else []
        self._dot, self._hovering = writer.dot(), (writer.hover_style(), writer.tooltips())
        self._summary, self._layout_size = str(diagram), writer.layout_size

    @property
    def dot(self) -> str:
        """The graph in Graphviz's language."""
        return self._dot

    @cached_property
    def svg(self) -> str:
        """It needs Graphviz."""
        return enlivened(self._laid_out("svg").decode(), *self._hovering)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.svg`, `.dot` or `.png` file, whole or not at all."""
        format = format_of(path)
        check_output(path, self._inputs)
        data = self._laid_out(format) if format == "png" else getattr(self, format).encode()
        with replacing(path) as file:
            file.write(data)

    def _laid_out(self, format: str) -> bytes:
        if self._layout_size > _MAX_LAYOUT_SIZE:
            notes = [
                f"its layout has size {self._layout_size:,}, and the limit is {_MAX_LAYOUT_SIZE:,}",
                "draw one part with --around, or write a .dot file",
            ]
            raise Error(f"too large to lay out {self._summary}", None, notes)
        try:
            import graphviz
        except ImportError:
            notes = ["install it with: pip install graphviz", _WITHOUT_GRAPHVIZ]
            raise Error("the Python package graphviz is not installed", None, notes) from None
        try:
            return graphviz.pipe("dot", format, self.dot.encode(), quiet=True)
        except graphviz.ExecutableNotFound:
            commands = "apt install graphviz, brew install graphviz, or conda install graphviz"
            notes = [f"install it with: {commands}", _WITHOUT_GRAPHVIZ]
            raise Error("Graphviz's program dot is not on the PATH", None, notes) from None
        except graphviz.CalledProcessError as failure:
            notes = failure.stderr.decode(errors="replace").splitlines()[:3]
            raise Error(f"Graphviz failed with status {failure.returncode}", None, notes) from None
        except OSError as failure:
            raise Error(f"cannot run Graphviz's program dot: {failure.strerror}") from None

    def _repr_svg_(self) -> str | None:
        try:
            return self.svg
        except Error as error:  # A notebook would bury the advice under a traceback.
            warnings.warn(str(error), stacklevel=2)
            return None

    def __repr__(self) -> str:
        return f"<Drawing of {self._summary}>"


def graph(
    module: ModuleOp,
    pipeline: str = "",
    *,
    entry: str | None = None,
    around: str | int | None = None,
    radius: int = 3,
    indexing_maps: bool = False,
) -> Drawing:
    """Draw a function as it is after the pipeline. The module is left as it is.

    `around` keeps only what is within `radius` edges of a value (`"%12"`), of each op of a kind
    (`"mhlo.transpose"`), or of the ops that come from a line of the file (`120`).
    """
    require_module(module)
    if radius < 0:
        raise UsageError(f"the radius must not be negative, but is {radius}")
    function = entry_function(apply(module, pipeline) if pipeline else module, entry)
    labels = Labels(function)
    named = set(() if around is None else named_by(str(around), function, labels))
    # Not `is_lowered`, which also holds for scf on buffers, whose ops are drawn one by one.
    if any(op.name.startswith("loop.") for op in function.body.ops):
        diagram = BufferFlow(function, labels)
    else:
        diagram = Dataflow(function, labels, named, indexing_maps)
    if around is not None:
        centre = f"line {around}" if str(around).isdecimal() else around
        centres = [node for node in diagram.nodes if not named.isdisjoint([node.op, *node.values])]
        if not centres:
            kinds = {labels.op_name(node.op) for node in diagram.nodes if node.op}
            hint = suggestion(str(around), kinds)
            how = "give a value as xhlo-opt prints it, as in %12, or an op's name, or a line number"
            raise Error(f"nothing is drawn for {centre} in {diagram.title}{hint}", None, [how])
        diagram.narrow(centres, radius)
        diagram.title += f", around {centre}"
    return Drawing(diagram, position_of(function))
