"""Replace the variables of a SavedModel that no function writes by constants."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.session import Session
from ..prepare.variables import freeze_variables

CHANGES_MEANING = "takes variables out of the signature"


def run(module: ModuleOp, session: Session) -> None:
    freeze_variables(module, session)
