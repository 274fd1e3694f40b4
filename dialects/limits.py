"""The limits past which xhlo refuses a program at once. docs/semantics.md explains them."""

MAX_NESTING = 50
MAX_RANK = 32
MAX_ELEMENTS = 2**62
MAX_INLINED_OPS = 1_000_000
MAX_FILE_BYTES = 2 << 30
DEFAULT_MEMORY_BYTES = 16 << 30


def describe_bytes(count: int) -> str:
    for unit, shift in ("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10):
        if count >> shift:
            return f"{count / (1 << shift):.1f} {unit}"
    return f"{count} bytes"
