"""Traces the preconditions of a TensorFlow op, so that they become guards."""

import dataclasses
from functools import wraps
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from xdsl.dialects.builtin import i32
from xdsl.ir import Operation

from ....dialects import tf
from ....dialects.core.elements import Array, Kind, value_range
from ....dialects.core.tensors import NotKnown, is_static, size_of
from ....dialects.tf.checking import PRECONDITIONS, constant_array
from ...framework import Outcome, Tensor, defined_by, ops
from ...framework.casts import before_copies
from ...framework.rules import Rule
from ...hlo.building.guards import guard
from ..run_time_sizes import between, larger, sizes_of, smaller
from ..steps import cut
from .base import zeros
from .systems import factored


def with_guards(rule: Rule) -> Rule:
    """An op is guarded as it is legalized. Until then it checks its operands itself."""

    @wraps(rule.function)
    def guarded(op: tf.TfOp) -> Outcome:
        row = PRECONDITIONS.get(type(op))
        if row and all(x.kind is not Kind.OTHER for x in op.results):
            guards = _Guards(op)
            with np.errstate(all="ignore"):
                row(op, guards, *(_traced(x) for x in op.operands))
            if guards.must_fail and op.is_conditional:  # MHLO may have no op for such sizes.
                return [zeros(type) for type in op.inferred_types()]
        return rule.function(op)

    return dataclasses.replace(rule, function=guarded)


def _traced(x: Tensor) -> Any:
    """A constant is an array, so a check on constants builds nothing."""
    if x.kind is Kind.OTHER:
        const = defined_by(before_copies(x), tf.ConstOp)
        return np.array(getattr(const and const.value, "text", None) or "...")
    return _Operand(x) if (array := constant_array(x)) is None else array


class _Guards:
    def __init__(self, op: Operation) -> None:
        self._op = op
        self.must_fail = False

    def require(self, holds: Any, complaint: str, *quoted: Any) -> None:
        if isinstance(holds, _Operand) or not np.all(holds):
            self.must_fail |= not isinstance(holds, _Operand)
            values = (x if _is_number(x) else _value(x) for x in quoted)
            guard(self._op, _value(holds), complaint, *values)

    def is_regular(self, matrices: Any, *, adjoint: bool) -> Any:
        """`cse` shares the factors with the legalization."""
        return _Operand(factored(_value(matrices), adjoint=adjoint)[2]) == 0


def _is_number(x: Any) -> bool:
    return not isinstance(x, _Operand) and not np.ndim(x)


def _value(x: Any) -> Tensor:
    return x.value if isinstance(x, _Operand) else ops.constant(x)


class _Operand(NDArrayOperatorsMixin):
    """A value that has `==` and indexing too. Integers of any types meet in one that holds all."""

    def __init__(self, value: Tensor) -> None:
        self.value = value

    @property
    def ndim(self) -> int:
        return self.value.rank

    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(_Operand(n) if isinstance(n, Tensor) else n for n in ops.sizes(self.value))

    @property
    def size(self) -> int | None:
        return size_of(self.value) if is_static(self.value) else None

    def item(self) -> int:
        raise NotKnown("a value of type {} is not a constant", self.value)

    __index__ = item

    def reshape(self, shape: Any) -> Any:
        return _Operand(ops.reshape(self.value, [size_of(self.value)] if shape == -1 else shape))

    def __getitem__(self, key: Any) -> Any:
        items = list(key) if isinstance(key, tuple) else [key]
        if items[0] is ... and not is_static(self.value):  # The leading sizes need not be known.
            kept, at = ops.sizes(self.value)[: self.ndim + 1 - len(items)], items[1:]
            part = ops.dynamic_slice(self.value, [0] * len(kept) + at, kept + [1] * len(at))
            return _Operand(ops.reshape(part, kept))
        if self.ndim == 1 and not is_static(self.value) and key in (np.s_[1:], np.s_[:-1]):
            (size,) = sizes_of(self.value)
            start, limit = (smaller(size, 1), size) if key.start else (0, larger(size - 1, 0))
            return _Operand(between(self.value, [start], [limit]))
        shape = self.value.shape
        if items[0] is ...:
            items[:1] = [slice(None)] * (len(shape) + 1 - len(items))
        taken = [range(size)[item] for size, item in zip(shape, items, strict=True)]
        ranges = [range(x, x + 1) if isinstance(x, int) else x for x in taken]
        kept = [len(x) for x in taken if not isinstance(x, int)]
        return _Operand(ops.reshape(cut(self.value, ranges), kept))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> Any:
        plain = [np.asarray(x).item() if _is_number(x) else getattr(x, "value", x) for x in inputs]
        if any(x is (ufunc is np.bitwise_and) for x in plain):  # x & True, or x | False.
            return self
        if ufunc is np.bitwise_and and any(x is False for x in plain) and self.size:
            return False
        if self.value.kind in Kind.INTEGER:
            dtype = np.int32 if all(map(_fits_i32, plain)) else np.int64
            plain = [x if isinstance(x, int) else x.astype(dtype) for x in plain]
        return _Operand(ufunc(*(np.array(x) if isinstance(x, bool) else x for x in plain)))

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        assert function is np.sort
        return _Operand(ops.sort([self.value], 0)[0])


def _fits_i32(x: int | Array | Tensor) -> bool:
    return abs(x) <= value_range(i32)[1] if isinstance(x, int) else np.can_cast(x.dtype, np.int32)
