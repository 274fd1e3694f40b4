"""What the loop passes share: the nests that they visit, and their remarks."""

from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...analysis.nests import Nest
from ...dialects import loop
from ...dialects.errors import UsageError, position_of
from ...dialects.limits import MAX_ELEMENTS
from ..session import Session


def perfect_nests(module: ModuleOp) -> Iterator[Nest]:
    """Those with iterations and a store. Each may be replaced, with others, before the next."""
    for op in [op for op in module.walk() if isinstance(op, loop.NestOp)]:
        if op.parent is not None and (nest := Nest(op)).is_perfect:
            is_arithmetic = all(len(x.results) == 1 or x in nest.accesses for x in op.body.ops)
            if nest.axes and nest.iterations and nest.stores and is_arithmetic:
                yield nest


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
