"""The ops whose gradient is that of the simpler ops which they stand for."""

from .....dialects import chlo, mhlo
from ....framework.library import rules_in
from ...building.regions import mapped
from ..reverse import through
from ..table import gradient

_RULES = rules_in(
    "hlo.chlo.functions:legalize_chlo_broadcast",
    "hlo.chlo.sequences",
    "hlo.eliminate.spellings:inline_fusion",
    "hlo.expand.batch_norm",
    "hlo.expand.shorthands:einsum_to_dot",
    "hlo.expand.shorthands:index_select_to_gather",
    "hlo.expand.shorthands:unary_einsum_to_reduce",
    "hlo.expand.single_device:inline_manual_computation",
    "hlo.simplify.dynamic_operands:make_convolution_static",
) + [rule for rule in rules_in("hlo.chlo") if chlo.BesselI1eOp in rule.roots]

ROWS = [
    *(gradient(*rule.roots)(through(rule.function)) for rule in _RULES),
    gradient(mhlo.MapOp)(through(lambda op: mapped(op.computation, *op.inputs))),
]
