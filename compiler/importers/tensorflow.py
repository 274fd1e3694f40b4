"""Importing TensorFlow's functions and Keras models.

TensorFlow only translates them. None of its pipelines run, since their folds change results.
"""

import importlib
import re
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.dense import Dense, dense
from ...dialects.core.errors import Error
from ...dialects.text.reader import parse
from ...rewrites.framework.driving.driver import apply_rules
from ...rewrites.framework.driving.session import Session
from ...rewrites.tf.prepare.graphs import flatten_graphs, prune_graphs
from ...rewrites.tf.prepare.variables import freeze_captures
from ...rewrites.tf.prepare.xla_modules import open_xla_modules
from ...rewrites.tf.simplify.identities import drop_tf_identity
from ..running import run_passes
from .frameworks import using
from .tf_gradients import carry_gradients
from .tf_nodes import Nodes, compute_unknown_constants

_NUMERIC = re.compile(r"bool|b?float|u?int|complex")
_CANNOT_FREEZE = "the function uses a resource that cannot be frozen, such as a lookup table"


def from_tensorflow(function: Callable[..., Any], /, *example_args: Any) -> ModuleOp:
    """The program of a Python function, `tf.function` or Keras model, with its variables frozen.

    An example is an array, or a `tf.TensorSpec` to leave sizes open. None is needed if the
    function has a signature, or the model its inputs.
    """
    with using("tensorflow", "trace the function") as tf:
        return import_function(tf, _concrete(tf, function, example_args))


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
    if find_spec("jax"):  # Without it, the program can still be read and printed.
        open_xla_modules(module)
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
