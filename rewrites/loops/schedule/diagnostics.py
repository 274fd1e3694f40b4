"""What the loop passes tell the user: remarks, and errors in their options."""

from xdsl.ir import Operation

from ....dialects.core.errors import UsageError
from ....dialects.core.limits import MAX_ELEMENTS
from ....dialects.core.positions import position_of
from ...framework.driving.session import Session


def remark(session: Session, op: Operation, message: str) -> None:
    prefix = f"{position}: " if (position := position_of(op)) else ""
    print(f"{prefix}remark: {message}", file=session.log)


def require_sizes(
    least: int = 1, most: int = MAX_ELEMENTS, /, **options: int | None
) -> dict[str, int]:
    """The options that are given, each of which must be in this range."""
    given = {name: size for name, size in options.items() if size is not None}
    for name, size in given.items():
        option = f"option '{name.replace('_', '-')}'"
        if not least <= size <= most:
            bound = f"at least {least}" if size < least else f"at most {most}"
            raise UsageError(f"{option} must be {bound}, not {size}")
        if name == "vector_bits" and size.bit_count() > 1:
            raise UsageError(f"{option} must be a power of 2, not {size}")
    return given
