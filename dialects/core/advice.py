"""What to do about the ops that turn up in dumps but that xhlo cannot run."""

import re
from graphlib import CycleError, TopologicalSorter

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Operation

from .ops import enclosing, name_of

_FREEZE = "convert_variables_to_constants_v2(concrete_function, lower_control_flow=False)"

FREEZE_VARIABLES = (
    f"the program has variables; freeze them before printing it, with {_FREEZE} from "
    "tensorflow.python.framework.convert_to_constants, or use xhlo.from_tensorflow; "
    "one that is written must become an argument and a result"
)
_BY_NAME = {
    r"tf\.(\w*Variable(Op|V2|Shape)?|Var(Handle|IsInitialized)Op|Resource(Gather|Scatter|Apply)\w*"
    r"|Assign(Add|Sub)?)": FREEZE_VARIABLES,
    r"tf_executor\.(_?Switch|Merge|Enter|Exit|LoopCond|NextIteration|ControlTrigger).*": (
        "freezing turns loops and conditionals into Switch and Merge nodes by default; "
        f"keep them whole with {_FREEZE}"
    ),
    r"tf\.Placeholder": (
        "nothing feeds this placeholder; xhlo.load(graph_def_file) makes arguments of them"
    ),
    r"tf\.(Stateless)?(Random\w+|TruncatedNormal\w*|Multinomial)": (
        "xhlo does not draw TensorFlow's random numbers; trace with training=False, "
        "or pass the numbers as an argument"
    ),
    r"tf\.EmptyTensorList": (
        "a list reaches loops once its greatest length is known, so the gradient of a "
        "tf.while_loop needs maximum_iterations; the tensor engine runs any list"
    ),
    r"tf\.TensorList\w*": (
        "a list reaches loops once its greatest length and the one shape of its elements are "
        "known, or else each index; the tensor engine runs any list"
    ),
}
_REFERENCE = re.compile(r"!tf_type\.\w+ref>")


def advice_for(op: Operation) -> str | None:
    name = name_of(op)
    if name.startswith("tf.") and any(_REFERENCE.search(str(type)) for type in op.operand_types):
        return FREEZE_VARIABLES
    if cycle := _recursion_from(op):
        return (
            f"@{cycle[0]} is recursive ({' calls '.join(f'@{name}' for name in cycle)}); only the "
            "tensor engine runs recursion, so write it as a while loop"
        )
    return next((text for names, text in _BY_NAME.items() if re.fullmatch(names, name)), None)


def _recursion_from(op: Operation) -> list[str]:
    """A cycle that a call or a function leads to. The module may not have been verified."""
    from .functions import symbols_used_by  # That module raises the errors that this one serves.

    is_caller = op.name == "func.func" or not op.regions
    pending = list(symbols_used_by(op)) if is_caller else []
    if not pending or (module := enclosing(op, ModuleOp)) is None:
        return []
    named = ((x.properties.get("sym_name"), x) for x in module.regions[0].blocks[0].ops)
    functions = {name.data: x for name, x in named if isinstance(name, StringAttr)}
    callees: dict[str, list[str]] = {}
    for name in pending:
        if name in functions and name not in callees:
            callees[name] = list(symbols_used_by(functions[name]))
            pending += callees[name]
    try:
        TopologicalSorter(callees).prepare()
    except CycleError as failure:
        return failure.args[1][::-1]
    return []
