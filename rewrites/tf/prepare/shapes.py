"""Shape inference for a program that mixes TensorFlow's ops with MHLO and shape ops."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute

from ....dialects.core.errors import Error, UsageError
from ....dialects.core.functions import functions_of, is_lowered
from ....dialects.core.limits import MAX_RANK
from ....dialects.core.tensors import is_tensor, meet, with_dims
from ....dialects.entry import entry_function
from ....dialects.tf_type import read_dims
from ...framework.casts import CAST
from ...framework.driving.driver import apply_rules
from ...framework.driving.session import Session
from ...framework.library import rules_in
from ...hlo.shapes.inference import ShapeInference
from ...hlo.shapes.retyping import set_argument_types

_FOLDING = (
    *(f"hlo.simplify.{x}" for x in ("control_flow", "dynamic_operands", "shape_ops", "sizes")),
    *(f"tf.simplify.{x}" for x in ("control_flow", "optionals", "sizes")),
    "hlo.simplify.folding:fold_shape_arithmetic",
)


def infer_shapes(module: ModuleOp, session: Session, *, keep_signatures: bool = False) -> None:
    ShapeInference(module, rules_in(*_FOLDING), session).run(keep_signatures)


def refine_shapes(module: ModuleOp, session: Session) -> None:
    infer_shapes(module, session)


def infer_from_arguments(
    module: ModuleOp, session: Session, *, input_arg_shapes: str | None = None
) -> None:
    if input_arg_shapes is not None:
        entry = entry_function(module)
        set_argument_types(entry, _argument_types(entry, input_arg_shapes.split(":")))
    infer_shapes(module, session)


def _argument_types(entry: FuncOp, shapes: list[str]) -> list[Attribute]:
    if len(shapes) != len(entry.args):
        counts = f"{len(shapes)} shapes, but @{entry.sym_name.data} takes {len(entry.args)}"
        raise Error(f"input-arg-shapes gives {counts} arguments", entry)
    types: list[Attribute] = []
    for i, (argument, shape) in enumerate(zip(entry.args, shapes, strict=True)):
        try:
            dims = read_dims(shape.replace("-1", "?").replace(",", "x"))
        except ValueError:
            example = "write it like 2,?,3, with ':' between arguments"
            raise UsageError(f"'{shape}' is not a shape; {example}") from None
        fits = is_tensor(argument) and len(dims or ()) <= MAX_RANK
        if not (type := fits and meet(argument.type, with_dims(argument, dims))):
            raise Error(f"argument {i} is {argument.type}, so cannot have shape [{shape}]", entry)
        types.append(type)
    return types


def legalize_shape_ops(module: ModuleOp, session: Session) -> None:
    functions = [
        function
        for function in functions_of(module).values()
        if any(_needs_legalizing(op.name) for op in function.walk()) and not is_lowered(function)
    ]
    for function in functions:
        apply_rules(function, rules_in("hlo.simplify.shape_ops", "hlo.shapes.to_hlo"), session)
    if functions:
        infer_shapes(module, session)


def _needs_legalizing(name: str) -> bool:
    return name.startswith(("shape.", "arith.", "tensor.")) and name != CAST
