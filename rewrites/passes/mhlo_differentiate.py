"""Replace the entry by its gradient, which also takes a cotangent for each result.

It returns the gradients of `arguments`, by default all that are float or complex. With
`keep-results` the forward results come before them.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.errors import Error
from ...dialects.core.functions import entry_function, symbols_used_by
from ..driving.driver import apply_rules
from ..driving.session import Session
from ..gradients.function import differentiate
from ..prepare.inlining import inline_calls
from ..prepare.overrides import mark_gradients
from . import mhlo_flatten_tuples

CHANGES_MEANING = "replaces a function by its gradient"


def run(
    module: ModuleOp,
    session: Session,
    *,
    arguments: Sequence[int] | None = None,
    keep_results: bool = False,
    entry: str | None = None,
) -> None:
    function = entry_function(module, entry)
    name, visibility = function.sym_name.data, function.sym_visibility
    function.sym_visibility = None  # Inlining erases a private function along with its calls.
    inline_calls(module)
    function.sym_visibility = visibility
    if name in symbols_used_by(module):
        raise Error(f"cannot differentiate @{name}, which is recursive or referred to", function)
    mhlo_flatten_tuples.run(module, session)
    mark_gradients(module)
    differentiate(function, arguments, keep_results)
    apply_rules(function, [], session)
