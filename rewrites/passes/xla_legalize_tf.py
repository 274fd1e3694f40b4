"""Turn TensorFlow ops into MHLO. What cannot be legalized stays."""

from xdsl.dialects.builtin import ModuleOp

from ..canonicalize.folding import fold_shape_arithmetic
from ..canonicalize.identities import drop_tf_identity
from ..driver import apply_rules
from ..library import rules_in
from ..session import Session


def run(module: ModuleOp, session: Session) -> None:
    # Axes and shapes must be constants by the time that their users are legalized.
    rules = [*rules_in("legalize_tf"), drop_tf_identity, fold_shape_arithmetic]
    apply_rules(module, rules, session)
