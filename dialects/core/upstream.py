"""Holds the ops that come from xDSL to our contract: a wrong one raises `VerifyException`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from xdsl.dialects.builtin import Signedness
from xdsl.ir import Attribute, Operation
from xdsl.utils.exceptions import DiagnosticException, ParseError

from .elements import bits_of, index
from .errors import Error
from .tensors import reject, require

_PREDICATE_COUNTS = {"arith.cmpi": 10, "arith.cmpf": 16}
_TAKE_ANY_TYPE = "arith.constant", "arith.select"
_AFFINE_ACCESSES = "affine.load", "affine.store", "affine.vector_load", "affine.vector_store"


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


def _scalar(type: Attribute) -> Attribute:
    return getattr(type, "element_type", type)


def _is_unsigned(type: Attribute) -> bool:
    signedness = getattr(_scalar(type), "signedness", None)
    return signedness is not None and signedness.data is Signedness.UNSIGNED


def _integer_property(op: Any, name: str) -> int:
    return op.properties[name].value.data


def _verify_affine_access(op: Any) -> None:
    map, rank = op.map.data, op.memref.type.get_num_dims()
    inputs, given = map.num_dims + map.num_symbols, len(op.indices)
    require(inputs == given, "expects {} index operands, but has {}", inputs, given)
    require(len(map.results) == rank, "expects {} subscripts, but has {}", rank, len(map.results))


def verify_upstream(op: Operation) -> None:
    with rejecting_failures():
        op.verify_()
    if op.name.startswith("arith.") and op.name not in _TAKE_ANY_TYPE:
        for value in op.operands[0], op.results[0]:
            require(not _is_unsigned(value.type), "expects signless integers, but got {}", value)
    if op.name in ("arith.extf", "arith.truncf"):
        source, target = (bits_of(_scalar(x.type)) for x in (*op.operands, *op.results))
        fits = source < target if op.name == "arith.extf" else source > target
        require(fits, "cannot cast {} to {}", *op.operands, *op.results)
    elif op.name == "arith.bitcast":
        is_sized = all(_scalar(x.type) != index for x in (*op.operands, *op.results))
        require(is_sized, "cannot cast {} to {}", *op.operands, *op.results)
    elif op.name in _AFFINE_ACCESSES:
        with rejecting_failures():
            _verify_affine_access(op)
    elif op.name == "affine.for":
        step = _integer_property(op, "step")
        require(step > 0, "expects a positive step, but has {}", step)
    elif count := _PREDICATE_COUNTS.get(op.name):
        predicate = _integer_property(op, "predicate")
        require(0 <= predicate < count, "has the unknown predicate {}", predicate)
