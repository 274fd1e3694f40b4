"""Turn TensorFlow and CHLO ops into MHLO. What cannot be legalized stays.

MHLO does not raise where TensorFlow does. With `guards`, it gets a custom call for each check that
could fail; without, it loses those that it has.
"""

from functools import cache

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp

from ...dialects import mhlo, tf
from ...dialects.core.functions import functions_of, has_unknown_sizes, module_of
from ...dialects.core.ops import erase, name_of
from ..building.builder import Builder
from ..building.casts import cast
from ..building.guards import LIMIT
from ..building.placing import insert_built, replace_op
from ..canonicalize.folding import fold_shape_arithmetic
from ..canonicalize.tf_control_flow import drop_tf_loop_invariants
from ..canonicalize.tf_identities import drop_tf_identity
from ..driving.driver import apply_rules
from ..driving.session import Session
from ..legalize_tf.guards import with_guards
from ..library import rules_in
from ..prepare.graphs import flatten_graphs
from ..prepare.inlining import inline_calls
from ..prepare.overrides import mark_gradients
from ..prepare.regions import give_regions
from ..shapes.inference import infer_shapes
from ..tensor_lists.decomposition import decompose_lists


def run(module: ModuleOp, session: Session, *, guards: bool = False) -> None:
    if any(name_of(op).startswith(("tf.", "tf_executor.", "chlo.")) for op in module.walk()):
        _legalize(module, session, guards)
    checks = (op for op in module.walk() if mhlo.is_guard(op) and LIMIT not in op.attributes)
    if not guards and (unwanted := list(checks)):
        for op in unwanted:
            erase(op)
        apply_rules(module, [], session)


def _legalize(module: ModuleOp, session: Session, guards: bool) -> None:
    flatten_graphs(module, partly=True)
    mark_gradients(module)
    if calls := set(give_regions(module)):
        inline_calls(module, calls.__contains__)
    if has_unknown_sizes(module):
        infer_shapes(module, session, keep_signatures=True)
    decompose_lists(module, session, keep_signatures=True)
    _legalize_calls(module)
    # Axes and shapes must be constants by the time that their users are legalized.
    topics = "canonicalize.tf_optionals", "legalize_tf", "legalize_chlo"
    rules = [drop_tf_loop_invariants, *(with_guards(x) if guards else x for x in rules_in(*topics))]
    apply_rules(module, [*rules, drop_tf_identity, fold_shape_arithmetic], session)


def _legalize_calls(module: ModuleOp) -> None:
    functions_in = cache(functions_of)
    for op in [op for op in module.walk() if isinstance(op, tf.CallLike)]:
        b, type = Builder(), functions_in(module_of(op))[op.f].function_type
        arguments = [cast(b, x, t) for x, t in zip(op.operands, type.inputs, strict=True)]
        call = b.insert(CallOp(op.f, arguments, type.outputs.data))
        insert_built(b, op)
        replace_op(op, call.results)
