"""Asks jaxlib whether a program is valid, and XLA:CPU what it computes."""

import jax
import numpy as np
from jax._src.interpreters.mlir import make_ir_context
from jax.extend.backend import get_backend, get_compile_options
from jaxlib.mlir import ir


def verify(text, *, allow_unregistered=False):
    """Raise unless jaxlib parses and verifies the text. Gives the text that jaxlib prints."""
    with make_ir_context() as context:
        context.allow_unregistered_dialects = allow_unregistered
        module = ir.Module.parse(text)
        module.operation.verify()
        return str(module)


def run(text, *arguments):
    """The results of `@main`, in MHLO or StableHLO, as a list of arrays."""
    backend = get_backend("cpu")
    with jax.enable_x64(), make_ir_context():
        device, options = backend.devices()[0], get_compile_options(1, 1)
        program = backend.compile_and_load(text, [device], options)
        results = program.execute([jax.device_put(np.asarray(x), device) for x in arguments])
        return [np.asarray(result) for result in results]
