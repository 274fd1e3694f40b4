"""Turns SavedModels and GraphDefs into MLIR text."""

import importlib
import re
from typing import Any

import numpy as np

from ...dialects.core.dense import Dense, dense
from ...dialects.core.elements import element_for
from ...dialects.core.errors import Error
from ...dialects.text.reader import parse
from ...dialects.text.writer import to_text
from ...rewrites.framework.driving.session import Session
from ...rewrites.tf.prepare.variables import freeze_named_variables
from .tensorflow import import_function, tidy

_REFERENCE = re.compile(r"!tf_type\.(b?f(?:loat)?\d+|half|bool|u?int\d+|complex\d+)ref\b")
_NOT_OUTPUTS = re.compile(r"Placeholder.*|NoOp|Const|Assert|Assign.*|Save.*|Restore.*|Exit")


def saved_model_text(tf: Any, folder: str) -> str:
    """Its objects' functions if it has any, as TensorFlow 2 saves them; else its signatures."""
    try:
        text = tf.mlir.experimental.convert_saved_model(folder, "")
        if "func.func" in text:
            return text
    except tf.errors.OpError:
        pass
    return _signatures_text(tf, folder)


def _signatures_text(tf: Any, folder: str) -> str:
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


def graph_def_text(tf: Any, data: bytes, name: str, *, is_text: bool) -> str:
    graph_def = tf.compat.v1.GraphDef()
    if is_text:
        parser = importlib.import_module("google.protobuf.text_format")
        parser.Parse(data.decode("utf-8-sig"), graph_def)
    else:
        graph_def.ParseFromString(data)
    # The name of a custom gradient in a file may be that of another one in this process.
    return to_text(import_function(tf, _graph_function(tf, graph_def, name), orders=0))


def _graph_function(tf: Any, graph_def: Any, file: str) -> Any:
    """A function from the graph's placeholders to the nodes that nothing else uses."""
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
