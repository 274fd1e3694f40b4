"""Importing from TensorFlow: functions, Keras models, SavedModels and GraphDefs."""

import importlib
import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.dense import Dense, dense
from ...dialects.core.errors import Error
from ...dialects.text.files import read_text
from ...dialects.text.reader import parse
from .frameworks import using

_SAVED_MODEL_FILES = "saved_model.pb", "saved_model.pbtxt"
_NUMERIC = re.compile(r"bool|b?float|u?int|complex")
_NOT_OUTPUTS = re.compile(r"Placeholder.*|NoOp|Const|Assert|Assign.*|Save.*|Restore.*|Exit")


def from_tensorflow(function: Callable[..., Any], /, *example_args: Any) -> ModuleOp:
    """The program of a Python function, `tf.function` or Keras model, with its variables frozen.

    An example is an array, or a `tf.TensorSpec` to leave sizes open. None is needed if the
    function has a signature, or the model its inputs.
    """
    with using("tensorflow", "trace the function") as tf:
        concrete = _concrete(tf, function, example_args)
        # TensorFlow's own freezing fails on the gradient of a loop, and spoils the function.
        captures = _captured_values(concrete)
        text = _text(tf, concrete) if captures else _frozen_text(tf, concrete)
    module = parse(text, "<tensorflow>")
    if captures:
        from ...rewrites.driving.session import Session
        from ...rewrites.prepare.variables import freeze_captures

        freeze_captures(module, captures, Session())
    return module


def program_text(path: str | os.PathLike[str]) -> str:
    """The MLIR text in a file, or that TensorFlow gives for a SavedModel or a frozen GraphDef."""
    file = Path(path)
    folder = file.parent if file.name in _SAVED_MODEL_FILES else file
    if os.path.exists(file) and any(os.path.isfile(folder / name) for name in _SAVED_MODEL_FILES):
        with using("tensorflow", f"read the SavedModel {folder}") as tf:
            return _saved_model_text(tf, os.path.abspath(folder))
    if file.suffix in (".pb", ".pbtxt") and os.path.isfile(file) and find_spec("tensorflow"):
        with using("tensorflow", f"read {file} as a GraphDef") as tf:
            return _frozen_text(tf, _graph_function(tf, file))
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
        function = _for_inference(function, takes_a_list=len(inputs) == len(specs) > 1)
    traced = function if hasattr(function, "get_concrete_function") else tf.function(function)
    return traced.get_concrete_function(*specs)


def _for_inference(model: Any, *, takes_a_list: bool) -> Any:
    return lambda *inputs: model(*([list(inputs)] if takes_a_list else inputs), training=False)


def _frozen_text(tf: Any, function: Any) -> str:
    if function.captured_inputs:
        freezing = importlib.import_module("tensorflow.python.framework.convert_to_constants")
        function = freezing.convert_variables_to_constants_v2(function, lower_control_flow=False)
    if any(x.dtype == tf.resource for x in function.inputs):
        raise Error("the function uses a resource that cannot be frozen, such as a lookup table")
    return _text(tf, function)


def _text(tf: Any, function: Any) -> str:
    return tf.mlir.experimental.convert_function(function, show_debug_info=True)


def _captured_values(function: Any) -> list[Dense]:
    """None of them, unless all are tensors or plain variables that hold numbers."""
    variables = {id(variable.handle): variable for variable in function.variables}
    held = [variables.get(id(x), x) for x in function.captured_inputs]
    is_numeric = all(_NUMERIC.match(x.dtype.name) for x in held)
    return [dense(x.numpy()) for x in held] if is_numeric else []


def _saved_model_text(tf: Any, folder: str) -> str:
    """Its objects' functions if it has any, as TensorFlow 2 saves them; else its signatures."""
    try:
        text = tf.mlir.experimental.convert_saved_model(folder, "")
        if "func.func" in text:
            return text
    except tf.errors.OpError:
        pass
    return tf.mlir.experimental.convert_saved_model_v1(folder, "", "serve", True, False)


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
