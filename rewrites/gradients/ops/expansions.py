"""The ops whose gradient is that of the simpler ops which they stand for."""

from ....dialects import chlo, mhlo
from ...canonicalize.dynamic_operands import make_convolution_static
from ...expand import batch_norm, single_device
from ...fusion.inlining import inline_fusion
from ...legalize_chlo.broadcasts import legalize_chlo_broadcast
from ...library import rules_in
from ...optimize.shorthands import einsum_to_dot, index_select_to_gather
from ..folds import mapped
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
    make_convolution_static,
    single_device.inline_manual_computation,
    *(rule for rule in rules_in("legalize_chlo") if chlo.BesselI1eOp in rule.roots),
]

ROWS = [
    *(gradient(*rule.roots)(through(rule.function)) for rule in _RULES),
    gradient(mhlo.MapOp)(through(lambda op, b: mapped(b, op.computation, *op.inputs))),
    # It reads only the shape of their operand.
    gradient(chlo.ConstantLikeOp)(lambda op, b, g: ()),
]
