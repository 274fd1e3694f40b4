"""The rules from other topics without which some ops would have no lowering."""

from ..canonicalize.dynamic_operands import make_convolution_static, make_gather_static
from ..simplify.shorthands import einsum_to_dot, index_select_to_gather, unary_einsum_to_reduce

RULES = [
    make_convolution_static,
    make_gather_static,
    einsum_to_dot,
    index_select_to_gather,
    unary_einsum_to_reduce,
]
