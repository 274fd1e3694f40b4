"""Turn the shape, tensor and arith ops that TensorFlow's own legalization leaves into MHLO."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.functions import functions_of, is_lowered
from ..building.casts import CAST
from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_in
from ..shapes.inference import infer_shapes


def run(module: ModuleOp, session: Session) -> None:
    functions = [
        function
        for function in functions_of(module).values()
        if any(_needs_legalizing(op.name) for op in function.walk()) and not is_lowered(function)
    ]
    for function in functions:
        apply_rules(function, rules_in("canonicalize.shape_ops", "shapes.to_hlo"), session)
    if functions:
        infer_shapes(module, session)


def _needs_legalizing(name: str) -> bool:
    return name.startswith(("shape.", "arith.", "tensor.")) and name != CAST
