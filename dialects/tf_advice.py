"""What to do about the ops that turn up in TensorFlow's dumps but that xhlo cannot run."""

import re

from xdsl.ir import Operation

from .core.ops import name_of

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
    return next((text for names, text in _BY_NAME.items() if re.fullmatch(names, name)), None)
