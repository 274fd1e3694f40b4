"""LAPACK's orthogonal and spectral decompositions of one matrix, with its names and conventions.

NumPy has the iterative ones. It lacks those that only apply or gather Householder reflectors.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..dialects.core.elements import Array
from .lapack import adjoint


def for_each(
    routine: Callable[..., Sequence[Any]],
    batch: tuple[int, ...],
    operands: Sequence[Array],
    results: Sequence[Array],
) -> Sequence[Array]:
    """Fill the results matrix by matrix. One that has no answer gives NaN, and an `info` of 1."""
    for at in np.ndindex(batch):
        try:
            found = routine(*(x[at] for x in operands))
        except np.linalg.LinAlgError:
            found = [1 if x.dtype.kind == "i" else np.nan for x in results]
        for result, x in zip(results, found, strict=True):
            result[at] = x
    return results


def _finite(a: Array) -> Array:
    if not np.isfinite(a).all():  # Some of LAPACK's iterations would never end.
        raise np.linalg.LinAlgError
    return a


def geqrf(a: Array) -> tuple[Array, Array]:
    """R, with the reflectors under it, and their factors."""
    transposed, taus = np.linalg.qr(a, "raw")
    return transposed.T, taus


def _reflect(below: Array, tau: Any, c: Array) -> None:
    """Replace `c` by `(1 - tau v vᴴ) c`, where `v` is a 1 and then `below`."""
    v = np.concatenate([np.ones(1, below.dtype), below])
    c -= np.outer(tau * v, v.conj() @ c)


def _make_reflector(x: Array) -> Any:
    """Replace `x` by its image and the rest of the reflector, and give the factor."""
    column, (tau,) = geqrf(x[:, None])
    x[:] = column[:, 0]
    return tau


def ormqr(a: Array, taus: Array, c: Array, *, left: bool, transpose: bool) -> list[Array]:
    """The product of `c` and the Q of `geqrf`, or its adjoint."""
    if not left:
        return [adjoint(ormqr(a, taus, adjoint(c), left=True, transpose=not transpose)[0])]
    c = c.copy()
    for i in range(len(taus))[:: 1 if transpose else -1]:
        _reflect(a[i + 1 :, i], taus[i].conj() if transpose else taus[i], c[i:])
    return [c]


def orgqr(a: Array, taus: Array) -> list[Array]:
    """The first columns of the Q of `geqrf`."""
    q = np.eye(*a.shape, dtype=a.dtype)
    for i in reversed(range(len(taus))):
        _reflect(a[i + 1 :, i], taus[i], q[i:, i:])
    return [q]


def geqp3(a: Array, fixed: Array) -> tuple[Array, Array, Array]:
    """`geqrf` on the marked columns and then on the longest that is left. They count from 1."""
    order = np.arange(len(fixed))
    for i, j in enumerate(np.flatnonzero(fixed)):
        order[[i, j]] = order[[j, i]]
    a, taus = a[:, order], np.zeros(min(a.shape), a.dtype)
    for i in range(len(taus)):
        if i >= np.count_nonzero(fixed):
            j = i + np.argmax(np.hypot.reduce(abs(a[i:, i:])))
            a[:, [i, j]], order[[i, j]] = a[:, [j, i]], order[[j, i]]
        taus[i] = _make_reflector(a[i:, i])
        _reflect(a[i + 1 :, i], taus[i].conj(), a[i:, i + 1 :])
    return a, order + 1, taus


def gehrd(a: Array, *, low: int, high: int) -> tuple[Array, Array, int]:
    """The Hessenberg form, with the reflectors under it, and their factors."""
    a, taus = a.copy(), np.zeros(max(len(a) - 1, 0), a.dtype)
    for i in range(max(low, 1) - 1, min(high, len(a)) - 1):
        taus[i] = _make_reflector(a[i + 1 : high, i])
        _reflect(a[i + 2 : high, i].conj(), taus[i], a[:high, i + 1 : high].T)
        _reflect(a[i + 2 : high, i], taus[i].conj(), a[i + 1 : high, i + 1 :])
    return a, taus, 0


def sytrd(a: Array, *, lower: bool) -> tuple[Array, Array, Array, Array, int]:
    """The reflectors, the two diagonals of the tridiagonal form, and the reflectors' factors."""
    if not lower:
        *parts, info = sytrd(np.flip(a), lower=True)
        reduced, diagonal, beside, taus = map(np.flip, parts)
        return reduced, diagonal, beside, taus, info
    whole = np.tril(a, -1) + adjoint(np.tril(a, -1)) + np.diag(a.diagonal().real)
    reduced, taus, _ = gehrd(whole, low=1, high=len(a))
    kept = np.where(np.tri(len(a), dtype=bool), reduced, a)
    return kept, reduced.diagonal().real, reduced.diagonal(-1).real, taus, 0


def syevd(a: Array, *, lower: bool) -> tuple[Array, Array, int]:
    """The eigenvectors, and the eigenvalues in ascending order. It reads one triangle."""
    read = _finite(np.tril(a) if lower else np.triu(a))
    values, vectors = np.linalg.eigh(read, "L" if lower else "U")
    return vectors, values, 0


def gesdd(a: Array, *, mode: str) -> tuple[Array, Array, Any, Any, int]:
    """The operand, which LAPACK would spoil, and S, U and Vᴴ."""
    if mode == "N":
        return a, np.linalg.svd(_finite(a), compute_uv=False), 0, 0, 0
    u, s, vh = np.linalg.svd(_finite(a), full_matrices=mode == "A")
    return a, s, u, vh, 0


def geev(a: Array, *, left: bool) -> list[Any]:
    """The eigenvalues, which for a real matrix are two parts, and the eigenvectors of each side."""
    values, right = np.linalg.eig(_finite(a))
    parts = [values] if a.dtype.kind == "c" else [np.real(values), np.imag(values)]
    return [*parts, _left_eigenvectors(a, values) if left else 0, right, 0]


def _left_eigenvectors(a: Array, values: Array) -> Array:
    """They are the right ones of the adjoint, which come in an order of their own."""
    conjugates, vectors = np.linalg.eig(adjoint(a))
    unused = list(range(len(a)))
    nearest = (np.argmin(abs(conjugates[unused].conj() - value)) for value in values)
    return vectors[:, [unused.pop(i) for i in nearest]]


def gtsv(below: Array, d: Array, above: Array, b: Array) -> tuple[Array, Array, Array, Array, int]:
    """Solves a tridiagonal system, with pivoting. The diagonals become the three of U."""
    size = len(d)
    rows = np.stack([below, d, above], 1)  # Row i starts at column i - 1, and then at column i.
    rows[size - 1 :, 2] = 0
    rows[:1] = np.concatenate([rows[:1, 1:], np.zeros_like(rows[:1, :1])], 1)
    x = np.concatenate([b, np.zeros((2, b.shape[1]), b.dtype)])
    for i in range(size - 1):
        if abs(rows[i, 0]) < abs(rows[i + 1, 0]):
            rows[[i, i + 1]], x[[i, i + 1]] = rows[[i + 1, i]], x[[i + 1, i]]
        factor = rows[i + 1, 0] / rows[i, 0] if rows[i + 1, 0] else 0
        rows[i + 1] = *(rows[i + 1, 1:] - factor * rows[i, 1:]), 0
        x[i + 1] -= factor * x[i]
    for i in reversed(range(size)):
        x[i] = (x[i] - rows[i, 1:] @ x[i + 1 : i + 3]) / rows[i, 0]
    info = next(iter(np.flatnonzero(rows[:, 0] == 0) + 1), 0)
    return np.roll(rows[:, 2], 1), rows[:, 0], rows[:, 1], x[:size], int(info)
