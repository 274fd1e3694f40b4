"""The ops whose gradient is that of the simpler ops which they stand for."""

from .....dialects import chlo, mhlo
from ....framework.library import rules_in
from ...building.regions import mapped
from ...chlo.broadcasts import legalize_chlo_broadcast
from ...chlo.sequences import legalize_chlo_ragged_dot, legalize_chlo_scan
from ...eliminate.spellings import inline_fusion
from ...expand import batch_norm, single_device
from ...expand.shorthands import einsum_to_dot, index_select_to_gather, unary_einsum_to_reduce
from ...simplify.dynamic_operands import make_convolution_static
from ..reverse import through
from ..table import gradient

_RULES = [
    batch_norm.expand_batch_norm_grad,
    batch_norm.expand_batch_norm_inference,
    batch_norm.expand_batch_norm_training,
    einsum_to_dot,
    index_select_to_gather,
    inline_fusion,
    legalize_chlo_broadcast,
    legalize_chlo_ragged_dot,
    legalize_chlo_scan,
    make_convolution_static,
    single_device.inline_manual_computation,
    unary_einsum_to_reduce,
    *(rule for rule in rules_in("hlo.chlo") if chlo.BesselI1eOp in rule.roots),
]

ROWS = [
    *(gradient(*rule.roots)(through(rule.function)) for rule in _RULES),
    gradient(mhlo.MapOp)(through(lambda op: mapped(op.computation, *op.inputs))),
    # It reads only the shape of their operand.
    gradient(chlo.ConstantLikeOp)(lambda op, g: ()),
]
