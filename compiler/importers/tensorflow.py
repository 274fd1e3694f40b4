"""Importing from TensorFlow: functions, Keras models, SavedModels and GraphDefs.

TensorFlow only translates them. None of its pipelines run, since their folds change results.
"""

import importlib
import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.dense import Dense, dense
from ...dialects.core.elements import element_for
from ...dialects.core.errors import Error
from ...dialects.text.files import read_text
from ...dialects.text.reader import parse
from .frameworks import using

_SAVED_MODEL_FILES = "saved_model.pb", "saved_model.pbtxt"
_REFERENCE = re.compile(r"!tf_type\.(b?f(?:loat)?\d+|half|bool|u?int\d+|complex\d+)ref\b")
_NOT_OUTPUTS = re.compile(r"Placeholder.*|NoOp|Const|Assert|Assign.*|Save.*|Restore.*|Exit")


def from_tensorflow(function: Callable[..., Any], /, *example_args: Any) -> ModuleOp:
    """The program of a Python function, `tf.function` or Keras model, with its variables frozen.

    An example is an array, or a `tf.TensorSpec` to leave sizes open. None is needed if the
    function has a signature, or the model its inputs.
    """
    from .tf_functions import import_function

    with using("tensorflow", "trace the function") as tf:
        return import_function(tf, _concrete(tf, function, example_args))


def program_text(path: str | os.PathLike[str]) -> str:
    """The MLIR text in a file, or that TensorFlow gives for a SavedModel or a frozen GraphDef."""
    file = Path(path)
    folder = file.parent if file.name in _SAVED_MODEL_FILES else file
    if os.path.exists(file) and any(os.path.isfile(folder / name) for name in _SAVED_MODEL_FILES):
        with using("tensorflow", f"read the SavedModel {folder}") as tf:
            return _saved_model_text(tf, os.path.abspath(folder))
    if file.suffix in (".pb", ".pbtxt") and os.path.isfile(file) and find_spec("tensorflow"):
        with using("tensorflow", f"read {file} as a GraphDef") as tf:
            return _graph_def_text(tf, file)
    return read_text(path)


def _concrete(tf: Any, function: Any, examples: tuple[Any, ...]) -> Any:
    if isinstance(function, tf.types.experimental.ConcreteFunction):
        return function
    specs = tf.nest.map_structure(
        lambda x: x if isinstance(x, tf.TensorSpec) else tf.TensorSpec.from_tensor(tf.constant(x)),
        examples,
    )
    if hasattr(function, "trainable_weights") and hasattr(function, "call"):  # Keras.
        inputs = getattr(function, "inputs", None) or ()
        specs = specs or [tf.TensorSpec(x.shape, x.dtype) for x in inputs]
        if not specs:
            raise Error("the model has no inputs of its own, so it needs example arguments")
        is_flat = len(specs) == len(inputs) and not any(map(tf.nest.is_nested, specs))
        function = _for_inference(tf, function, takes_leaves=is_flat)
    traced = function if hasattr(function, "get_concrete_function") else tf.function(function)
    return traced.get_concrete_function(*specs)


def _for_inference(tf: Any, model: Any, *, takes_leaves: bool) -> Any:
    """Leaves stand for `model.inputs`, and are put in the lists and dicts that the model takes."""

    def run(*arguments: Any) -> Any:
        if takes_leaves:
            given = dict(zip(map(id, model.inputs), arguments, strict=True))
            layout = getattr(model, "_functional", model).input  # A Sequential wraps its graph.
            arguments = (tf.nest.map_structure(lambda x: given[id(x)], layout),)
        return model(*arguments, training=False)

    return run


def _saved_model_text(tf: Any, folder: str) -> str:
    """Its objects' functions if it has any, as TensorFlow 2 saves them; else its signatures."""
    try:
        text = tf.mlir.experimental.convert_saved_model(folder, "")
        if "func.func" in text:
            return text
    except tf.errors.OpError:
        pass
    return _signatures_text(tf, folder)


def _signatures_text(tf: Any, folder: str) -> str:
    from ...dialects.text.writer import to_text
    from ...rewrites.framework.driving.session import Session
    from ...rewrites.tf.prepare.variables import freeze_named_variables
    from .tf_functions import tidy

    # The public converter, which would also read the variables, always runs the standard pipeline.
    converters = importlib.import_module("tensorflow.python.pywrap_mlir")
    convert = converters.experimental_convert_saved_model_v1_to_mlir_lite
    text = _REFERENCE.sub(_referenced, convert(folder, "", "serve", True, False))
    module = parse(text, "<tensorflow>")
    with tf.Graph().as_default() as graph, tf.compat.v1.Session() as session:
        loading = importlib.import_module("tensorflow.python.saved_model.loader_impl")
        loading.SavedModelLoader(folder).load(session, ["serve"])
        nodes = {
            node.get_attr("shared_name").decode() or node.name: node
            for node in graph.get_operations()
            if node.type in ("VariableV2", "VarHandleOp")
        }

        def read(name: str) -> Dense:
            (value,), dtype = nodes[name].outputs, nodes[name].get_attr("dtype")
            if value.dtype == tf.resource:
                value = tf.raw_ops.ReadVariableOp(resource=value, dtype=dtype)
            return dense(np.asarray(session.run(value)))

        freeze_named_variables(module, read, Session())
    return to_text(tidy(module))


def _referenced(type: re.Match[str]) -> str:
    """A reference to a frozen variable is just a tensor."""
    name = {"half": "float16", "bfloat16": "bf16"}.get(type[1], type[1])
    return name if re.fullmatch(r"b?f\d+", name) else str(element_for(np.dtype(name)))


def _graph_def_text(tf: Any, file: Path) -> str:
    from ...dialects.text.writer import to_text
    from .tf_functions import import_function

    # The name of a custom gradient in a file may be that of another one in this process.
    return to_text(import_function(tf, _graph_function(tf, file), orders=0))


def _graph_function(tf: Any, file: Path) -> Any:
    """A function from the graph's placeholders to the nodes that nothing else uses."""
    graph_def = tf.compat.v1.GraphDef()
    if file.suffix == ".pb":
        graph_def.ParseFromString(file.read_bytes())
    else:
        importlib.import_module("google.protobuf.text_format").Parse(file.read_bytes(), graph_def)
    function = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
    nodes = [function.graph.get_operation_by_name(node.name) for node in graph_def.node]
    used = {name.lstrip("^").partition(":")[0] for node in graph_def.node for name in node.input}
    ends = [n for n in nodes if n.name not in used and not _NOT_OUTPUTS.fullmatch(n.type)]
    # A traced function names its results Identity, Identity_1, ..., in whatever order they stand.
    if results := [node for node in ends if re.fullmatch(r"Identity(_\d+)?", node.name)]:
        ends = sorted(results, key=lambda node: (len(node.name), node.name))
    if not ends:
        raise Error(f"{file} has no node that could be an output")
    feeds = [node.outputs[0] for node in nodes if node.type == "Placeholder"]
    return function.prune(feeds, [output for node in ends for output in node.outputs])
