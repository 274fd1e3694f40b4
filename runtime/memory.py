"""Refuses a run that would not fit in memory, before it allocates anything."""

import math
import os
import re
from collections.abc import Callable, Iterable

from xdsl.ir import Block, Operation, SSAValue

from ..analysis.liveness import peak_usage
from ..dialects.core.elements import Array, Kind, dtype_of
from ..dialects.core.errors import Error, UsageError, op_error
from ..dialects.core.limits import DEFAULT_MEMORY_BYTES, MAX_COMPUTED_ELEMENTS, describe_bytes
from ..dialects.core.tensors import Typed, element_kind, element_of, is_static, size_of

_SETTING = "XHLO_MEMORY_LIMIT"
_ALWAYS_FITS = 1 << 20


def _memory_limit() -> int:
    if setting := os.environ.get(_SETTING):
        if (match := re.fullmatch(r"(\d+)\s*([KMGT]?)(i?B)?", setting, re.IGNORECASE)) is None:
            raise UsageError(f"{_SETTING} must be a size such as 512M or 32G, not '{setting}'")
        return int(match[1]) << 10 * " KMGT".index(match[2].upper() or " ")
    if hasattr(os, "sysconf") and "SC_PHYS_PAGES" in os.sysconf_names:
        return min(DEFAULT_MEMORY_BYTES, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    return DEFAULT_MEMORY_BYTES


def bytes_of(x: Typed) -> int:
    """The size of a tensor or buffer; 0 where that is not known."""
    if not is_static(x) or element_kind(x) is Kind.OTHER:
        return 0
    return size_of(x) * dtype_of(element_of(x)).itemsize


def require_memory(needed: int, at: Operation | None) -> None:
    if needed > (limit := _memory_limit()):
        raise Error(
            f"running this needs {describe_bytes(needed)} of memory, "
            f"over the limit of {describe_bytes(limit)}",
            at,
            [f"set {_SETTING}, as in {_SETTING}=64G, to change the limit"],
        )


def require_computable(op: Operation) -> None:
    """A value that fuses away takes no memory, but it still takes time."""
    for x in op.results:
        if (size := bytes_of(x)) and size_of(x) > MAX_COMPUTED_ELEMENTS:
            raise op_error(
                op,
                f"gives {size_of(x):,} elements, over the limit of 2^40 for a run; "
                f"holding them needs {describe_bytes(size)} of memory",
            )


def require_array_fits(shape: Iterable[int], like: Array) -> None:
    """For an array that no type foretells: a padded operand, or a result sized by values."""
    if (needed := math.prod(shape) * like.itemsize) > _ALWAYS_FITS:
        require_memory(needed, None)


def require_block_fits(block: Block, cost: Callable[[SSAValue], int] = bytes_of) -> None:
    require_memory(*peak_usage(block, cost))
