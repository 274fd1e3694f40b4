"""Sorting, Fourier transforms and the Cholesky factorisation."""

from typing import TypeVar

from ....dialects import loop
from ....dialects.elements import Array
from ....dialects.properties import BOOL, INT, INT_LIST, STRING, Codec, list_of
from ... import sorting, transforms
from ..routines import routine

T = TypeVar("T")


def _option(op: loop.LibraryOp, name: str, codec: Codec[T]) -> T:
    if (value := codec.decode(op.attributes.get(name))) is None:
        raise ValueError(f"'{name}' must be {codec.description}")
    return value


@routine("sort")
def sort(op: loop.LibraryOp, *inputs: Array) -> list[Array]:
    """The inputs are a key for each entry of `descending`, and then the buffers to reorder."""
    axis, flags = _option(op, "dimension", INT), list_of(BOOL)
    orders = zip(_option(op, "descending", flags), _option(op, "total_order", flags), strict=True)
    keys = [
        sorting.ascending_key(inputs[i], descending=descending, total_order=total_order)
        for i, (descending, total_order) in enumerate(orders)
    ]
    return sorting.reordered(inputs[len(keys) :], sorting.sorting_order(keys, axis), axis)


@routine("fft")
def fft(op: loop.LibraryOp, x: Array) -> list[Array]:
    return [transforms.fft(x, _option(op, "type", STRING), _option(op, "length", INT_LIST))]


@routine("cholesky")
def cholesky(op: loop.LibraryOp, a: Array) -> list[Array]:
    return [transforms.cholesky(a, lower=_option(op, "lower", BOOL))]
