"""How a TensorFlow op declares its operands: each with the role that it plays."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from xdsl.ir import SSAValue
from xdsl.irdl import AnyAttr, OperandDef

from ..core.base import TensorOp
from ..core.elements import Kind, integer_type
from ..core.operators import Tensor, operand_def
from ..core.tensors import dims_if_ranked, element_kind, element_of, require

_UINT64 = integer_type(64, unsigned=True)


@dataclass(frozen=True)
class Role(AnyAttr):
    """What an operand holds: data, or integers such as axes, sizes and indices."""

    is_data: bool
    ranks: tuple[int, ...] = ()
    """Those that it may have; empty for any."""
    takes_ui64: bool = False

    def check(self, name: str, value: SSAValue) -> None:
        if not self.is_data:
            is_integer = element_kind(value) in Kind.INTEGER
            require(is_integer, "expects integers for '{}', but got {}", name, value)
            is_too_wide = element_of(value) == _UINT64  # TensorFlow has no such kernels.
            require(
                self.takes_ui64 or not is_too_wide,
                "expects i32 or i64 for '{}', but got {}",
                name,
                value,
            )
        dims, wanted = dims_if_ranked(value), " or ".join(map(str, self.ranks))
        fits = dims is None or not self.ranks or len(dims) in self.ranks
        require(fits, "expects rank {} for '{}', but got {}", wanted, name, value)


DATA, SCALAR, VECTOR = Role(True), Role(True, (0,)), Role(True, (1,))
INT_TENSOR, INT_SCALAR, INT_VECTOR = Role(False), Role(False, (0,)), Role(False, (1,))
INT_OR_VECTOR, INT_MATRIX = Role(False, (0, 1)), Role(False, (2,))
INT_UP_TO_MATRIX = Role(False, (0, 1, 2))


def operand(role: Role = DATA) -> Tensor:
    return operand_def(role)


def operands(*roles: Role) -> tuple[Tensor, ...]:
    """Declares several in order, as in `x, axis = operands(DATA, INT_SCALAR)`."""
    return tuple(map(operand_def, roles))


@cache
def checked_roles(kind: type[TensorOp]) -> dict[str, Role]:
    """xDSL keeps each role inside a constraint on a range of one operand."""
    declared = kind.get_irdl_definition().operands
    ranges: dict[str, Any] = {name: x.constr for name, x in declared if type(x) is OperandDef}
    return {name: role for name, x in ranges.items() if (role := x.constraint.constr) is not DATA}
