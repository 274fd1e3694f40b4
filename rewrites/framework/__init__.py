"""What a rule is, and how it is built, driven, checked and loaded. It holds no rule itself."""

from ...dialects.core.elements import Kind
from ...dialects.core.operators import Tensor
from ...dialects.core.values import defined_by
from . import ops
from .laws import Equations, laws
from .ops import Operand, Size
from .outcomes import Declined, Outcome, inexact
from .rules import rule

__all__ = [
    "Declined",
    "Equations",
    "Kind",
    "Operand",
    "Outcome",
    "Size",
    "Tensor",
    "defined_by",
    "inexact",
    "laws",
    "ops",
    "rule",
]
