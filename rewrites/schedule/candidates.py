"""What the loop passes share: the nests that they visit, and their remarks."""

from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...analysis.nests import Nest
from ...dialects import loop
from ...dialects.core.errors import UsageError, position_of
from ...dialects.core.limits import MAX_ELEMENTS
from ..driving.session import Session


def perfect_nests(module: ModuleOp, rank: int = 0) -> Iterator[Nest]:
    """Those that store something, and have `rank` axes if it is given.

    Each may be replaced, along with others, before the next is found.
    """
    for op in [op for op in module.walk() if isinstance(op, loop.NestOp)]:
        is_wanted = op.parent is not None and rank in (0, len(op.extents))
        if is_wanted and not _has_nests(op) and is_schedulable(nest := Nest(op)):
            yield nest


def _has_nests(op: loop.NestOp) -> bool:
    return any(inner.regions for inner in op.body.ops)


def is_schedulable(nest: Nest) -> bool:
    is_arithmetic = all(len(x.results) == 1 or x in nest.accesses for x in nest.op.body.ops)
    return bool(nest.is_perfect and is_arithmetic and nest.axes and nest.iterations and nest.stores)


def is_scheduled(nest: Nest) -> bool:
    return any(axis.step > 1 for axis in nest.op.axes)


def remark(session: Session, op: Operation, message: str) -> None:
    position = position_of(op)
    print(f"{position}: " * bool(position) + f"remark: {message}", file=session.log)


def require_sizes(**options: int | None) -> dict[str, int]:
    """The options that are given, each of which must be positive."""
    given = {name: size for name, size in options.items() if size is not None}
    for name, size in given.items():
        if not 0 < size <= MAX_ELEMENTS:
            raise UsageError(f"option '{name.replace('_', '-')}' must be positive, not {size}")
        if name in ("vector_bits", "lanes") and size.bit_count() > 1:
            raise UsageError(f"option '{name.replace('_', '-')}' must be a power of 2, not {size}")
    return given
