"""Propagate shapes through ops, loops and calls, folding the arithmetic on them.

`input-arg-shapes=2,?:3` first gives the entry's arguments the shapes 2x? and 3.
"""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute

from ...dialects.core.errors import Error, UsageError
from ...dialects.core.functions import entry_function
from ...dialects.core.limits import MAX_RANK
from ...dialects.core.tensors import is_tensor, meet, with_dims
from ...dialects.tf_type import read_dims
from ..driving.session import Session
from ..shapes.inference import infer_shapes
from ..shapes.retyping import set_argument_types


def run(module: ModuleOp, session: Session, *, input_arg_shapes: str | None = None) -> None:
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
