"""Recognises `C[B,I,J] += A[B,I,P] * X[B,P,J]`, in any order of loops and of subscripts."""

from dataclasses import dataclass

from xdsl.ir import Operation

from ..dialects import loop
from ..dialects.core.affine import Var
from .dependences import is_injective
from .nests import Accumulation, Nest, Place

_CONVERSIONS = tuple(
    f"arith.{name}" for name in ("extf", "extsi", "extui", "sitofp", "uitofp", "truncf", "trunci")
)
_MOST_STEPS = 16
"""Values may be shared, so without a limit the search could take exponential time."""


@dataclass(frozen=True)
class Contraction:
    nest: Nest
    accumulation: Accumulation
    lhs: Place
    rhs: Place
    batch: list[Var]
    """The axes of the result that both operands have."""
    rows: list[Var]
    """Those that only `lhs` has."""
    columns: list[Var]
    """Those that only `rhs` has."""
    summed: list[Var]

    @property
    def has_windows(self) -> bool:
        """Whether an operand's elements are read again from another position, as by a filter."""
        operands = (access.address for access in (self.lhs, self.rhs))
        axes = self.nest.axes
        return not all(is_injective(x, [v for v in x.variables() if v in axes]) for x in operands)


def find_contraction(nest: Nest) -> Contraction | str:
    """The contraction that the nest computes, or the reason why it is not one."""
    if not nest.is_perfect:
        return "the nest is not perfect"
    if len(nest.stores) != 1:
        return f"it has {len(nest.stores)} stores, not one"
    (store,) = nest.stores
    result = nest.accesses[store]
    if store.is_masked:
        return "its store is conditional"
    if nest.access_counts[result.storage] > 2:
        return "an operand is in the same buffer as the result"
    if (accumulation := nest.accumulations.get(store)) is None:
        return "it does not accumulate into the element that it stores"
    if (product := accumulation.product) is None:
        term = accumulation.term.owner
        name = term.name if isinstance(term, Operation) else "an argument"
        return f"it combines {name} with {accumulation.combine.name}, which is no sum of products"
    if (operands := _operands(nest, product)) is None or len(operands) != 2:
        return "its terms are not products of two elements of buffers"
    lhs, rhs = operands
    for access in result, lhs, rhs:
        if not access.is_static:
            return "a subscript comes from data, or may be out of range"
        if not access.address.is_linear:
            return "a subscript is not linear"
    return _classify(nest, accumulation, result, lhs, rhs)


def _operands(nest: Nest, product: Operation) -> list[Place] | None:
    """The loads that are multiplied, through conversions and beside any fixed scale."""
    operands, pending = list[Place](), [product]
    for _ in range(_MOST_STEPS):
        if not pending:
            return operands
        op = pending.pop()
        if isinstance(op, loop.LoadOp):
            operands.append(nest.accesses[op])
        elif op.name in _CONVERSIONS or op.name == product.name:
            for owner in (x.owner for x in reversed(op.operands)):
                if owner is nest.op.body.block:
                    return None
                if isinstance(owner, Operation) and owner.parent_op() is nest.op:
                    pending.append(owner)
        elif op.name != "arith.constant":
            return None
    return None


def _classify(
    nest: Nest, accumulation: Accumulation, result: Place, lhs: Place, rhs: Place
) -> Contraction | str:
    in_result, in_lhs, in_rhs = result.variables, lhs.variables, rhs.variables
    kept = [axis for axis in nest.axes if axis in in_result]
    summed = [axis for axis in nest.axes if axis not in in_result]
    if not is_injective(result.address, kept):
        return "different iterations of the result's axes store to one element"
    if not summed:
        return "no axis is summed over"
    for axis in (axis for axis in nest.axes if axis.extent > 1):
        if axis in kept and axis not in in_lhs | in_rhs:
            return f"axis {axis.position} is in neither operand"
        if axis in summed and axis not in in_lhs & in_rhs:
            return f"axis {axis.position} is summed over, but is not in both operands"
    batch = [axis for axis in kept if (axis in in_lhs) == (axis in in_rhs)]
    rows = [axis for axis in kept if axis not in batch and axis in in_lhs]
    columns = [axis for axis in kept if axis not in batch and axis in in_rhs]
    return Contraction(nest, accumulation, lhs, rhs, batch, rows, columns, summed)
