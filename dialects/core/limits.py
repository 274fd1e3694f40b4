"""The limits past which xhlo refuses a program. docs/reference/semantics.md explains them."""

import math

from xdsl.ir import Attribute

MAX_NESTING = 50
MAX_AFFINE_DEPTH = 128
MAX_ALIAS_PARTS = 1_000_000
MAX_RANK = 32
MAX_ELEMENTS = 2**62
MAX_COMPUTED_ELEMENTS = 2**40
MAX_INTEGER_BITS = 2**24 - 1
MAX_INLINED_OPS = 1_000_000
MAX_FILE_BYTES = 2 << 30
DEFAULT_MEMORY_BYTES = 16 << 30

TOO_DEEP = f"nesting is deeper than the limit of {MAX_NESTING} levels"

_WIDEST_ELEMENT_BYTES = 16


def excess_of(type: Attribute | None) -> str | None:
    """The limit that a type's shape is over, if any."""
    shape = getattr(type, "get_shape", tuple)()  # Unknown sizes are negative.
    if len(shape) > MAX_RANK:
        return f"rank {len(shape)} is over the limit of {MAX_RANK}"
    span = math.prod(max(size, 1) for size in shape)
    if span > MAX_ELEMENTS:
        return "the type has more than the limit of 2^62 elements"
    if 0 in shape and span * _WIDEST_ELEMENT_BYTES > MAX_ELEMENTS:  # NumPy needs its strides.
        return "the other sizes of an empty type multiply to more than the limit of 2^58"
    return None


def describe_bytes(count: int) -> str:
    for unit, shift in ("EiB", 60), ("PiB", 50), ("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10):
        if count >> shift:
            return f"{count / (1 << shift):.1f} {unit}"
    return f"{count} bytes"
