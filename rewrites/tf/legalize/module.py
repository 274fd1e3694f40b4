"""Legalizes a whole module, from whatever form it was dumped in."""

from functools import cache

from xdsl.dialects.builtin import ModuleOp

from ....dialects import chlo, mhlo, tf
from ....dialects.core.functions import functions_of, has_unknown_sizes, module_of
from ....dialects.core.ops import erase, name_of
from ...framework import tf_ops
from ...framework.builder import building_before
from ...framework.casts import replace_op
from ...framework.driving.driver import apply_rules
from ...framework.driving.session import Session
from ...framework.library import rules_in
from ...framework.rules import Rule
from ...hlo.building.guards import LIMIT
from ...hlo.calls.inlining import inline_calls
from ..lists.decomposition import decompose_lists
from ..prepare.graphs import flatten_graphs
from ..prepare.overrides import mark_gradients
from ..prepare.quantized_types import store_quantized_types
from ..prepare.regions import give_regions
from ..prepare.shapes import infer_shapes
from ..prepare.xla_modules import open_xla_modules
from ..run_time_sizes import only_known_sizes
from .guards import with_guards

_LEGALIZED = "tf.", "tf_executor.", "chlo.", "mhlo.mulhi", "mhlo.ragged_dot", "mhlo.scan"
_RULES = (
    "tf.simplify.control_flow:drop_tf_loop_invariants",
    "tf.simplify.optionals",
    "tf.legalize",
    "hlo.chlo",
    "tf.simplify.identities:drop_tf_identity",
    # Axes and shapes must be constants by the time that their users are legalized.
    "hlo.simplify.folding:fold_shape_arithmetic",
)


def legalize_module(
    module: ModuleOp,
    session: Session,
    *,
    guards: bool = False,
    prepared: bool = False,
    keep_chlo: bool = False,
    known_sizes: bool = False,
) -> None:
    if any(name_of(op).startswith(_LEGALIZED) for op in module.walk()):
        store_quantized_types(module)
        if not prepared:
            _prepare_within_signatures(module, session)
        mark_gradients(module)
        _legalize_calls(module)
        rules = [rule for rule in rules_in(*_RULES) if not (keep_chlo and _is_a_formula(rule))]
        rules = [with_guards(rule) if guards else rule for rule in rules]
        with only_known_sizes():
            apply_rules(module, rules, session)
        if not known_sizes and any(isinstance(op, tf.TfOp) for op in module.walk()):
            apply_rules(module, rules, session)
    checks = (op for op in module.walk() if mhlo.is_guard(op) and LIMIT not in op.attributes)
    if not guards and (unwanted := list(checks)):
        for op in unwanted:
            erase(op)
        apply_rules(module, [], session)


def _is_a_formula(rule: Rule) -> bool:
    """Whether it writes out a CHLO op that costs less as it is."""
    whole = chlo.ElementwiseOp, mhlo.ScanLike, mhlo.RaggedDotLike
    return all(issubclass(root, whole) and root not in chlo.IN_MHLO for root in rule.roots)


def _prepare_within_signatures(module: ModuleOp, session: Session) -> None:
    flatten_graphs(module, partly=True)
    open_xla_modules(module)
    mark_gradients(module)
    if calls := set(give_regions(module)):
        inline_calls(module, calls.__contains__)
    if has_unknown_sizes(module):
        infer_shapes(module, session, keep_signatures=True)
    decompose_lists(module, session, keep_signatures=True)


def _legalize_calls(module: ModuleOp) -> None:
    functions_in = cache(functions_of)
    for op in [op for op in module.walk() if isinstance(op, tf.CallLike)]:
        with building_before(op):
            results = tf_ops.call(functions_in(module_of(op))[op.f], op.operands)
        replace_op(op, results)
