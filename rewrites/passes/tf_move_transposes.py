"""Move TensorFlow's transposes toward the arguments or the results, cancelling those that meet."""

from typing import Literal

from xdsl.dialects.builtin import ModuleOp

from ..canonicalize.transposes import drop_identity_transpose, merge_transposes
from ..driving.driver import Driver, apply_rules
from ..driving.session import Session
from ..tf_layout.motion import hoist_transposes, sink_transposes
from . import cse

_CANCELLING = [drop_identity_transpose, merge_transposes]


def run(
    module: ModuleOp, session: Session, *, direction: Literal["begin", "end"] = "begin"
) -> None:
    apply_rules(module, _CANCELLING, session)
    if direction == "end":
        apply_rules(module, [*_CANCELLING, sink_transposes], session)
    else:
        driver = Driver([hoist_transposes], session)
        for op in list(module.walk(reverse=True)):  # Each op once, after its users.
            driver.rewrite(op)
    apply_rules(module, _CANCELLING, session)
    cse.run(module, session)
