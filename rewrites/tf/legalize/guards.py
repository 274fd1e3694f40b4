"""Traces the preconditions of a TensorFlow op, so that they become guards."""

import dataclasses
import math
from functools import wraps
from typing import Any

import numpy as np
from xdsl.dialects.builtin import i32
from xdsl.ir import Operation, SSAValue

from ....dialects import tf
from ....dialects.core.elements import Array, Kind, value_range
from ....dialects.core.tensors import NotKnown, element_kind, is_static, shape_of, size_of
from ....dialects.core.values import defined_by
from ....dialects.tf.checking import PRECONDITIONS, constant_array
from ...framework.builder import Builder
from ...framework.casts import before_copies
from ...framework.ops import structured as structured_ops
from ...framework.rules import Outcome, Rule
from ...framework.tracing import Traced
from ...hlo.expand.guards import guard
from .base import zeros
from .steps import cut
from .systems import factored


def with_guards(rule: Rule) -> Rule:
    """An op is guarded as it is legalized. Until then it checks its operands itself."""

    @wraps(rule.function)
    def guarded(op: tf.TfOp, b: Builder) -> Outcome:
        is_on_numbers = all(element_kind(x) is not Kind.OTHER for x in op.results)
        if is_on_numbers and (row := PRECONDITIONS.get(type(op))):
            guards = _Guards(op, b)
            with np.errstate(all="ignore"):
                row(op, guards, *(_traced(b, x) for x in op.operands))
            if guards.must_fail and op.is_conditional:  # MHLO may have no op for such sizes.
                return [zeros(b, type) for type in op.inferred_types()]
        return rule.function(op, b)

    return dataclasses.replace(rule, function=guarded)


def _traced(b: Builder, x: SSAValue) -> Any:
    """A constant is an array, so a check on constants builds nothing."""
    if element_kind(x) is Kind.OTHER:
        const = defined_by(before_copies(x), tf.ConstOp)
        return np.array(getattr(const and const.value, "text", None) or "...")
    return _Operand(b, x) if (array := constant_array(x)) is None else array


class _Guards:
    def __init__(self, op: Operation, b: Builder) -> None:
        self._op, self._b = op, b
        self.must_fail = False

    def require(self, holds: Any, complaint: str, *quoted: Any) -> None:
        if isinstance(holds, Traced) or not np.all(holds):
            self.must_fail |= not isinstance(holds, Traced)
            values = (self._value(x) if isinstance(x, Traced) or np.ndim(x) else x for x in quoted)
            guard(self._b, self._op, self._value(holds), complaint, *values)

    def is_regular(self, matrices: Any, *, adjoint: bool) -> Any:
        """`cse` shares the factors with the legalization."""
        return _Operand(self._b, factored(self._b, self._value(matrices), adjoint=adjoint)[2]) == 0

    def _value(self, x: Any) -> SSAValue:
        return x.value if isinstance(x, Traced) else self._b.constant(x)


class _Operand(Traced):
    """It can be indexed too, and integers of any types meet in one that holds them all."""

    @property
    def shape(self) -> tuple[Any, ...]:
        sizes = self.builder.sizes(self.value)
        return tuple(self._wrap(n) if isinstance(n, SSAValue) else n for n in sizes)

    @property
    def size(self) -> int | None:
        return size_of(self.value) if is_static(self.value) else None

    def item(self) -> int:
        raise NotKnown("a value of type {} is not a constant", self.value)

    __index__ = item

    def reshape(self, shape: Any) -> Any:
        whole = math.prod(shape_of(self.value))
        return self._wrap(self.builder.reshape(self.value, [whole] if shape == -1 else shape))

    def __getitem__(self, key: Any) -> Any:
        b, items = self.builder, list(key) if isinstance(key, tuple) else [key]
        if items[0] is ... and not is_static(self.value):  # The leading sizes need not be known.
            kept, at = b.sizes(self.value)[: self.ndim + 1 - len(items)], items[1:]
            starts, sizes = [0] * len(kept) + at, kept + [1] * len(at)
            part = structured_ops.dynamic_slice(b, self.value, starts, sizes)
            return self._wrap(b.reshape(part, kept))
        shape = shape_of(self.value)
        if items[0] is ...:
            items[:1] = [slice(None)] * (len(shape) + 1 - len(items))
        taken = [range(size)[item] for size, item in zip(shape, items, strict=True)]
        ranges = [range(x, x + 1) if isinstance(x, int) else x for x in taken]
        kept = [len(x) for x in taken if not isinstance(x, int)]
        return self._wrap(b.reshape(cut(b, self.value, ranges), kept))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> Any:
        if ufunc is np.isfinite:
            return self._wrap(self.builder.is_finite(self.value))
        plain = [x if isinstance(x, Traced) or np.ndim(x) else np.asarray(x).item() for x in inputs]
        if any(x is (ufunc is np.bitwise_and) for x in plain):  # x & True, or x | False.
            return self
        if ufunc is np.bitwise_and and any(x is False for x in plain) and self.size:
            return False
        if element_kind(self.value) in Kind.INTEGER:
            dtype = np.int32 if all(map(_fits_i32, plain)) else np.int64
            plain = [x if isinstance(x, int) else x.astype(dtype) for x in plain]
        return super().__array_ufunc__(ufunc, method, *plain)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        assert function is np.sort
        return self._wrap(structured_ops.sort(self.builder, [self.value], 0)[0])


def _fits_i32(x: int | Array | Traced) -> bool:
    return abs(x) <= value_range(i32)[1] if isinstance(x, int) else np.can_cast(x.dtype, np.int32)
