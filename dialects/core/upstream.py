"""Holds the ops that come from xDSL to our contract: a wrong one raises `VerifyException`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from xdsl.ir import Operation
from xdsl.utils.exceptions import DiagnosticException, ParseError

from ..registry import module_for
from .errors import Error
from .ops import dialect_of
from .tensors import reject


@cache
def is_upstream(kind: type[Operation]) -> bool:
    return getattr(kind, "SCALAR", kind).__module__.startswith("xdsl.")


@contextmanager
def rejecting_failures() -> Iterator[None]:
    """xDSL's dialects object with `assert`, with a bare `Exception`, or by just going wrong."""
    try:
        yield
    except (DiagnosticException, ParseError, Error, MemoryError, RecursionError):
        raise
    except Exception as failure:
        reject("is malformed: {}", str(failure) or "its operands do not fit its types")


def verify_upstream(op: Operation) -> None:
    """Our module for the op's dialect adds the checks that xDSL lacks, as `verify_further`."""
    with rejecting_failures():
        op.verify_()
        if verify_further := getattr(module_for(dialect_of(op)), "verify_further", None):
            verify_further(op)
