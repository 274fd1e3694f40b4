"""The table of what each op computes. It serves the `tensor` engine and the constant folder.

A meaning takes the op and an array for each operand, and gives an array or a sequence of them.
It must not change its operands, and may return views of them.
"""

from collections.abc import Callable, Sequence
from typing import Any, Concatenate, TypeAlias, TypeVar

import numpy as np
from xdsl.ir import Operation

from ...dialects import mhlo
from ...dialects.core.discovery import OpTable, Row
from ...dialects.core.elements import Array, dtype_of, involves_quantized
from ...dialects.core.tensors import element_of
from ..formulas.quantization import dequantized, quantized
from ..numerics import decode

Meaning: TypeAlias = Callable[..., Any]
OpT = TypeVar("OpT", bound=Operation)
MeaningOf: TypeAlias = Callable[Concatenate[OpT, ...], Any]

MEANINGS = OpTable[Meaning](f"{__package__}")


def listed(results: Any) -> Sequence[Any]:
    """What a meaning gave, with one entry for each result."""
    return results if isinstance(results, list | tuple) else [results]


def control(*kinds: type[OpT]) -> Callable[[MeaningOf[OpT]], Row[Meaning]]:
    """A meaning `(op, frame, *operands)`, which may run regions and functions in the frame."""
    row = MEANINGS.row(*kinds)
    if any(issubclass(kind, mhlo.DEQUANTIZING) for kind in kinds):
        return lambda function: row(_dequantizing(function))
    if any(issubclass(kind, mhlo.ACCUMULATING) for kind in kinds):
        return lambda function: row(_requantizing(function))
    return row


def _requantizing(function: Meaning) -> Meaning:
    def on_any_values(op: Any, frame: Any, *operands: Array) -> Any:
        taken = list(operands)
        for i, type in mhlo.requantized_types(op).items():
            taken[i] = quantized(dequantized(operands[i], op.operands[i]), type)
        return function(op, frame, *taken)

    return on_any_values


def _dequantizing(function: Meaning) -> Meaning:
    """On quantised values: dequantize, compute, quantize."""

    def on_any_values(op: Any, frame: Any, *operands: Array) -> Any:
        if not involves_quantized(op):
            return function(op, frame, *operands)
        floats = [dequantized(x, value) for x, value in zip(operands, op.operands, strict=True)]
        with mhlo.on_floats(op) as twin:
            results = listed(function(twin, frame, *floats))
        return [quantized(x, value) for x, value in zip(results, op.results, strict=True)]

    return on_any_values


def meaning(*kinds: type[OpT]) -> Callable[[MeaningOf[OpT]], Row[Meaning]]:
    """A meaning `(op, *operands)` on values as they are stored."""

    def decorate(function: Meaning) -> Row[Meaning]:
        return control(*kinds)(lambda op, _frame, *operands: function(op, *operands))

    return decorate


def arithmetic(*kinds: type[OpT]) -> Callable[[MeaningOf[OpT]], Row[Meaning]]:
    """A meaning whose operands are decoded, and whose results are rounded to their types."""

    def decorate(function: Meaning) -> Row[Meaning]:
        def in_compute_type(op: Operation, *operands: Array) -> list[Array]:
            results = function(op, *map(decode, operands))
            results = results if len(op.results) > 1 else [results]
            return [
                np.asarray(x).astype(result_dtype(op, i), copy=False) for i, x in enumerate(results)
            ]

        return meaning(*kinds)(in_compute_type)

    return decorate


def ufuncs(
    functions: dict[Any, Callable[..., Any]], through: Callable[..., Any] = arithmetic
) -> list[Row[Meaning]]:
    """Rows for the ops whose meaning is a function of their operands alone."""
    return [
        through(kind)(lambda _op, *operands, function=function: function(*operands))
        for kind, function in functions.items()
    ]


def result_dtype(op: Operation, index: int = 0) -> np.dtype[Any]:
    return dtype_of(element_of(op.results[index]))
