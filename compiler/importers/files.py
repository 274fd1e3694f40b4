"""The MLIR text of whatever a framework saved. Files are told apart by their content."""

import os
from importlib.util import find_spec
from pathlib import Path

from ...dialects.text.files import STANDARD_STREAM, display_name, read_bytes
from ...dialects.text.formats import SIGNATURE_BYTES, Format, decode, format_of
from ..progress import activity
from .frameworks import using

_SAVED_MODEL_FILES = "saved_model.pb", "saved_model.pbtxt"
_GRAPH_DEFS = {".pb": Format.GRAPH_DEF, ".pbtxt": Format.GRAPH_DEF_TEXT}


def program_text(path: str | os.PathLike[str]) -> str:
    file, name = Path(path), display_name(path)
    folder = file.parent if file.name in _SAVED_MODEL_FILES else file
    if os.path.exists(file) and any(os.path.isfile(folder / name) for name in _SAVED_MODEL_FILES):
        with using("tensorflow", f"read the SavedModel {folder}") as tf:
            from .tf_files import saved_model_text

            return saved_model_text(tf, os.path.abspath(folder))
    format = format_of(data := read_bytes(path))
    if format is None and file.suffix in _GRAPH_DEFS and find_spec("tensorflow"):
        format = _GRAPH_DEFS[file.suffix]  # A GraphDef need not start with a node.
    if format is None:
        return decode(data, name)
    if format in _GRAPH_DEFS.values():
        with using("tensorflow", f"read {name} as {format.value}") as tf:
            from .tf_files import graph_def_text

            return graph_def_text(tf, data, name, is_text=format is Format.GRAPH_DEF_TEXT)
    from ...dialects.xla.converting import to_mlir_text

    with activity(f"waiting for jaxlib to read {name}"):
        return to_mlir_text(data, format, name)


def is_saved_by_framework(path: str) -> bool:
    """Whether it is a program in another form than MLIR text. A pipe is not looked into."""
    if os.path.isdir(path) or Path(path).suffix in _GRAPH_DEFS:
        return True
    if path == STANDARD_STREAM or not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return format_of(file.read(SIGNATURE_BYTES)) is not None
