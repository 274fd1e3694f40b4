"""Sorting, Fourier transforms and the Cholesky factorisation."""

from ....dialects import loop
from ....dialects.core.elements import Array
from ... import fourier, lapack, sorting
from ..routines import routine


@routine("sort")
def sort(op: loop.LibraryOp, *inputs: Array) -> list[Array]:
    """The inputs are a key for each entry of `descending`, and then the buffers to reorder."""
    axis = op.option("dimension")
    orders = zip(op.option("descending"), op.option("total_order"), strict=True)
    keys = [
        sorting.ascending_key(inputs[i], descending=descending, total_order=total_order)
        for i, (descending, total_order) in enumerate(orders)
    ]
    return sorting.reordered(inputs[len(keys) :], sorting.sorting_order(keys, axis), axis)


@routine("fft")
def fft(op: loop.LibraryOp, x: Array) -> list[Array]:
    return [fourier.fft(x, op.option("type"), op.option("length"))]


@routine("cholesky")
def cholesky(op: loop.LibraryOp, a: Array) -> list[Array]:
    return [lapack.cholesky(a, lower=op.option("lower"))]
