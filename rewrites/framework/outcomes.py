"""What a rule gives: the values that replace its match, or the reason why it does not apply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from xdsl.ir import Operation, SSAValue

from ...dialects.core.elements import involves_quantized
from ...dialects.core.operators import open_builder
from ...dialects.core.tensors import NotKnown
from .builder import Builder
from .savings import saving


@dataclass(slots=True, unsafe_hash=True)  # Most tries end in one, and a frozen one is slow to make.
class Declined:
    reason: str
    at: Operation | None = None
    """The op that is in the way, if it is not the one that the rule was tried on."""


Outcome: TypeAlias = SSAValue | Sequence[SSAValue] | Declined


class Attempt(Builder):
    """The builder for the rules that are tried on an op, with what they and the driver tell."""

    def __init__(self, op: Operation, fast_math: bool, explains: bool) -> None:
        super().__init__()
        self.op, self.fast_math, self.explains = op, fast_math, explains
        self.is_quantized = involves_quantized(op)
        self.roots: Sequence[Operation] = (op,)
        """The ops whose results are replaced."""
        self.matched: Sequence[Operation] = ()
        """The ops that a pattern took, its roots included."""
        self.is_inexact = False

    def start_again(self) -> None:
        if self.built or self.functions:
            self.discard()
        self.roots, self.matched, self.is_inexact = (self.op,), (), False


def inexact(reason: str = "the rewrite is inexact") -> None:
    """From here on the rule may change a result, so it declines unless `--fast-math` is given."""
    attempt = open_builder()
    if not (isinstance(attempt, Attempt) and attempt.fast_math):
        raise NotKnown("{}, so it needs --fast-math", reason)
    attempt.is_inexact = True


def unless_dearer(outcome: Outcome) -> Outcome:
    """The outcome, if it lowers the program's cost. So such rules cannot undo one another."""
    if outcome is None or isinstance(outcome, Declined):
        return outcome
    attempt, values = open_builder(), [outcome] if isinstance(outcome, SSAValue) else list(outcome)
    if saving(attempt.roots, attempt.built, values) <= 0:
        return Declined("the result would be no cheaper")
    return values
