"""Which changes to the order of a perfect nest's iterations keep its meaning."""

from collections.abc import Mapping, Sequence

from ..dialects import loop
from ..dialects.core.affine import Expr, Var
from .nests import Nest


def is_injective(address: Expr, axes: Sequence[Var]) -> bool:
    """Whether no two iterations of these axes give one address, as with the digits of a number."""
    if any(address.stride(axis) is None for axis in axes):
        return False
    reach = 0
    for stride, extent in sorted((abs(address.coefficient(x)), x.extent) for x in axes):
        if extent > 1 and stride <= reach:
            return False
        reach += stride * (extent - 1)
    return True


def _is_commutative(nest: Nest) -> bool:
    """Whether every store only accumulates, so that the iterations may run in any order."""
    return all(store in nest.accumulations for store in nest.stores)


def stays_put(nest: Nest, store: loop.StoreOp, along: Sequence[Var]) -> bool:
    """Whether, while only these axes move, the nest touches one element of the stored buffer."""
    own = nest.accesses[store]
    sharing = [(op, x) for op, x in nest.accesses.items() if x.storage is own.storage]
    is_one = all(x.address == own.address and x.is_static and not op.is_masked for op, x in sharing)
    return is_one and not any(variable in along for variable in own.address.variables())


def only_accumulates(nest: Nest, along: Sequence[Var]) -> bool:
    """Whether, while only these axes move, each store does nothing but add to one total."""
    return _is_commutative(nest) and all(stays_put(nest, store, along) for store in nest.stores)


def why_not_reordered(nest: Nest, order: Sequence[Var]) -> str | None:
    """The reason, if there is one, why the axes may not be nested in this order."""
    if not nest.is_perfect:
        return "the nest is not perfect"
    is_separable = all(
        stays_put(nest, store, nest.reduced)
        and is_injective(nest.accesses[store].address, nest.parallel)
        for store in nest.stores
    )
    moving = [axis for axis in order if axis.extent > 1]
    for i, outer in enumerate(moving):
        for inner in moving[i + 1 :]:
            if inner.position > outer.position or inner not in nest.reduced:
                continue  # Those that are independent may always move inward.
            if outer in nest.reduced and not _is_commutative(nest):
                return f"the order of reduce axes {inner.position} and {outer.position} matters"
            if outer not in nest.reduced and not is_separable:
                return (
                    f"iterations of axis {outer.position} may depend on each other "
                    f"across reduce axis {inner.position}"
                )
    return None


def why_not_tiled(nest: Nest, sizes: Mapping[Var, int]) -> str | None:
    """The loops over tiles go outermost. So the rest of a tiled axis may be inside any other."""
    for i, outer in enumerate(nest.axes):
        for inner in nest.axes[i + 1 :]:
            is_swapped = inner in sizes and sizes.get(outer) != 1
            if is_swapped and (reason := why_not_reordered(nest, [inner, outer])):
                return reason
    return None


def innermost_band(axes: Sequence[loop.Axis]) -> int:
    """Where the last run of reduce axes starts. Across it, totals can stay in registers."""
    parallel = [i for i, axis in enumerate(axes) if axis.kind == loop.PARALLEL]
    return parallel[-1] + 1 if parallel else 0


def why_not_jammed(nest: Nest, axes: Sequence[loop.Axis], position: int) -> str | None:
    """Why the iterations in one trip of an axis may not run side by side, if they may not.

    `axes` are those of the nest, with the lanes and unroll factors in question.
    """
    axis, band = axes[position], innermost_band(axes)
    if not nest.is_perfect:
        return "the nest is not perfect"
    if axis.kind == loop.PARALLEL:
        return None
    if position < band:
        return f"reduce axis {position} has a parallel axis inside it"
    if only_accumulates(nest, nest.axes[band:]):
        return None
    if axis.lanes == 1 and all(inner.extent <= inner.step for inner in axes[position + 1 :]):
        return None
    return f"the order of reduce axis {position} matters"
