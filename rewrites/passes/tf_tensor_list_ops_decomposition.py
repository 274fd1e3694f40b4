"""Hold each TensorFlow list in one tensor, if its length has a bound and its elements one shape."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.session import Session
from ..tensor_lists.decomposition import decompose_lists


def run(module: ModuleOp, session: Session) -> None:
    decompose_lists(module, session)
