"""Lowers each function of a module, or says what stands in the way."""

from collections import defaultdict

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation

from ....dialects import loop
from ....dialects.core.advice import advice_for
from ....dialects.core.elements import Kind
from ....dialects.core.errors import Error, op_error
from ....dialects.core.functions import functions_of, is_lowered
from ....dialects.core.ops import is_terminator, name_of
from ....dialects.core.positions import origin_of
from ....dialects.core.spelling import set_spelling
from ....dialects.core.tensors import element_kind, is_static
from ...framework.casts import CAST
from ...framework.driving.session import Session
from .lowering import Lowering
from .tables import ELEMENTS, NESTS

_ABOUT_SIZES = (
    "--tf-shape-inference=input-arg-shapes=2,3:4 gives the arguments shapes, as xhlo.compile does",
    "sizes that depend on values run on the tensor engine",
)


def lower_functions(module: ModuleOp, session: Session) -> None:
    if not any(map(is_lowered, functions_of(module).values())):
        session.trusted = module
    functions = [f for f in functions_of(module).values() if f.body.blocks and not is_lowered(f)]
    _require_lowerings(functions)
    for function in functions:
        _require_buffer_types(function)
        block = Block(arg_types=map(loop.buffer_type_for, function.args))
        lowering = Lowering(block, function)
        lowering.insert(ReturnOp(*lowering.lower_region(function.body, block.args)))
        function.body.detach_block(0)
        function.body.add_block(block)
        function.update_function_type()
    set_spelling(module, stablehlo=False)


def _require_lowerings(functions: list[FuncOp]) -> None:
    missing: dict[str, list[Operation]] = defaultdict(list)
    for op in (op for function in functions for op in function.body.walk()):
        has_row = NESTS.get(type(op)) or ELEMENTS.get(type(op))
        if not (has_row or op.name == CAST or is_terminator(op)):
            missing[name_of(op)].append(op)
    if missing:
        notes = [
            f"{len(ops)} x {name}, first at {origin_of(ops[0])}" for name, ops in missing.items()
        ]
        notes += dict.fromkeys(filter(None, (advice_for(ops[0]) for ops in missing.values())))
        if not all(is_static(x) for function in functions for x in function.args):
            notes.append(_ABOUT_SIZES[0])
        first = next(iter(missing.values()))[0]
        raise Error(f"cannot lower to loops: {', '.join(missing)}", first, notes)


def _require_buffer_types(function: FuncOp) -> None:
    # A cast hides a size only because some other op does, so that op takes the blame.
    for op in sorted(function.walk(), key=lambda op: op.name == CAST):
        for value in function.args if op is function else op.results:
            if not is_static(value):
                message = f"cannot be lowered to loops: the shape of {value.type} is not known"
                raise op_error(op, message, _ABOUT_SIZES)
            if element_kind(value) not in Kind.ANY:
                raise op_error(op, f"cannot be lowered to loops: no buffer holds {value.type}")
