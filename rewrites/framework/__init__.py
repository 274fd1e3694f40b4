"""What a rule is, and how it is built, driven, checked and loaded. It holds no rule itself."""

from ...dialects.core.operators import Tensor
from ...dialects.core.values import defined_by
from . import ops
from .ops import Operand, Size
from .rules import Declined, Outcome, rule

__all__ = ["Declined", "Operand", "Outcome", "Size", "Tensor", "defined_by", "ops", "rule"]
