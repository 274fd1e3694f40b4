"""Turns one of TensorFlow's concrete functions into a module."""

import importlib
import re
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.dense import Dense, dense
from ...dialects.core.errors import Error
from ...dialects.text.reader import parse
from ...rewrites.canonicalize.tf_identities import drop_tf_identity
from ...rewrites.driving.driver import apply_rules
from ...rewrites.driving.session import Session
from ...rewrites.prepare.graphs import flatten_graphs, prune_graphs
from ...rewrites.prepare.variables import freeze_captures
from ..passes import run_passes

_NUMERIC = re.compile(r"bool|b?float|u?int|complex")


def import_function(tf: Any, function: Any) -> ModuleOp:
    # TensorFlow's own freezing fails on the gradient of a loop, and spoils the function.
    if not (captures := _captured_values(function)) and function.captured_inputs:
        freezing = importlib.import_module("tensorflow.python.framework.convert_to_constants")
        function = freezing.convert_variables_to_constants_v2(function, lower_control_flow=False)
    if not captures and any(x.dtype == tf.resource for x in function.inputs):
        raise Error("the function uses a resource that cannot be frozen, such as a lookup table")
    text = tf.mlir.experimental.convert_function(function, pass_pipeline="", show_debug_info=True)
    module = parse(text, "<tensorflow>")
    if captures:
        freeze_captures(module, captures, Session())
    return tidy(module)


def tidy(module: ModuleOp) -> ModuleOp:
    """Leave plain ops with known shapes, each next to its operands, as a rule expects them."""
    prune_graphs(module)
    flatten_graphs(module, partly=True)
    run_passes(module, "tf-functional-control-flow-to-regions,inline", verifies=False)
    apply_rules(module, [drop_tf_identity], Session())
    run_passes(module, "tf-shape-inference")
    return module


def _captured_values(function: Any) -> list[Dense]:
    """None of them, unless all are tensors or plain variables that hold numbers."""
    variables = {id(variable.handle): variable for variable in function.variables}
    held = [variables.get(id(x), x) for x in function.captured_inputs]
    is_numeric = all(_NUMERIC.match(x.dtype.name) for x in held)
    return [dense(x.numpy()) for x in held] if is_numeric else []
