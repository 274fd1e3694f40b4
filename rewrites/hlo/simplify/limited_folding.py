"""Passes that fold constants up to a size that their caller gives, as upstream's do."""

from dataclasses import replace
from functools import partial

from xdsl.dialects.builtin import ModuleOp

from ...framework.driving.driver import apply_rules
from ...framework.driving.session import Session
from ...framework.library import rules_in
from ...passes import CANONICAL
from . import folding


def simplify(
    module: ModuleOp, session: Session, *, fold_op_element_limit: int | None = None
) -> None:
    function = partial(folding.folded, most=fold_op_element_limit)
    limited = replace(folding.fold_constants, function=function)
    others = [x for x in rules_in(*CANONICAL) if x is not folding.fold_shape_arithmetic]
    apply_rules(module, [limited if x is folding.fold_constants else x for x in others], session)


def fold(module: ModuleOp, session: Session, *, fold_op_element_limit: int = 1 << 16) -> None:
    most = min(fold_op_element_limit, folding.MAX_FOLDED_ELEMENTS)
    function = partial(folding.folded, most=most, may_grow=True)
    known = rules_in("hlo.simplify.sizes:fold_known_size", "hlo.simplify.control_flow")
    apply_rules(module, [replace(folding.fold_constants, function=function), *known], session)
