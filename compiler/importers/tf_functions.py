"""Turns one of TensorFlow's concrete functions into a module."""

import importlib
import re
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.dense import Dense, dense
from ...dialects.core.errors import Error
from ...dialects.text.reader import parse
from ...rewrites.framework.driving.driver import apply_rules
from ...rewrites.framework.driving.session import Session
from ...rewrites.tf.prepare.graphs import flatten_graphs, prune_graphs
from ...rewrites.tf.prepare.variables import freeze_captures
from ...rewrites.tf.simplify.identities import drop_tf_identity
from ..running import run_passes
from .tf_gradients import carry_gradients
from .tf_nodes import Nodes, compute_unknown_constants

_NUMERIC = re.compile(r"bool|b?float|u?int|complex")
_CANNOT_FREEZE = "the function uses a resource that cannot be frozen, such as a lookup table"


def import_function(tf: Any, function: Any, orders: int = 2) -> ModuleOp:
    """Custom gradients are kept up to a derivative of this order, since one may call itself.

    The tensors of other graphs that the function captures stay, as its last arguments.
    """
    # TensorFlow's own freezing fails on the gradient of a loop, and spoils the function.
    if (captures := _captured_values(tf, function)) is None:
        freezing = importlib.import_module("tensorflow.python.framework.convert_to_constants")
        function = freezing.convert_variables_to_constants_v2(function, lower_control_flow=False)
        if any(x.dtype == tf.resource for x in function.inputs):
            raise Error(_CANNOT_FREEZE)
    text = tf.mlir.experimental.convert_function(function, pass_pipeline="", show_debug_info=True)
    module, nodes = parse(text, "<tensorflow>"), Nodes(function.graph)
    if orders:
        carry_gradients(tf, module, nodes, lambda f: import_function(tf, f, orders - 1))
    compute_unknown_constants(tf, module, nodes)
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


def _captured_values(tf: Any, function: Any) -> list[Dense | None] | None:
    """None at all, unless each is a tensor or a plain variable that holds numbers."""
    variables = {id(variable.handle): variable for variable in function.variables}
    held = [variables.get(id(x), x) for x in function.captured_inputs]
    if all(_NUMERIC.match(x.dtype.name) for x in held):
        return [None if tf.is_symbolic_tensor(x) else dense(x.numpy()) for x in held]
    if any(map(tf.is_symbolic_tensor, held)):
        raise Error(_CANNOT_FREEZE)
    return None
