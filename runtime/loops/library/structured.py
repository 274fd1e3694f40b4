"""Sorting, Fourier transforms and the Cholesky factorisation."""

from ....dialects import loop
from ....dialects.core.elements import Array
from ....dialects.core.properties import BOOL, INT, INT_LIST, list_of, one_of
from ... import fourier, lapack, sorting
from ..routines import option, routine


@routine("sort")
def sort(op: loop.LibraryOp, *inputs: Array) -> list[Array]:
    """The inputs are a key for each entry of `descending`, and then the buffers to reorder."""
    axis, flags = option(op, "dimension", INT), list_of(BOOL)
    orders = zip(option(op, "descending", flags), option(op, "total_order", flags), strict=True)
    keys = [
        sorting.ascending_key(inputs[i], descending=descending, total_order=total_order)
        for i, (descending, total_order) in enumerate(orders)
    ]
    return sorting.reordered(inputs[len(keys) :], sorting.sorting_order(keys, axis), axis)


@routine("fft")
def fft(op: loop.LibraryOp, x: Array) -> list[Array]:
    kind = option(op, "type", one_of("FFT", "IFFT", "RFFT", "IRFFT"))
    return [fourier.fft(x, kind, option(op, "length", INT_LIST))]


@routine("cholesky")
def cholesky(op: loop.LibraryOp, a: Array) -> list[Array]:
    return [lapack.cholesky(a, lower=option(op, "lower", BOOL))]
