"""The LAPACK routines that JAX calls on a CPU: their names, their types and their layouts."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ComplexType, f32, f64, i32
from xdsl.ir import Attribute, SSAValue

from ..core.dense import Dense, dense
from ..core.elements import Kind, index, real_type
from ..core.tensors import (
    Dim,
    common_element,
    dims_agree,
    dims_of,
    element_of,
    merge_dims,
    rank_of,
    require,
    tensor_type,
)

_SVD = "Tmn -> Tmn Rk Tmu Tvn I"
_SIGNATURES = {
    "potrf": "Tnn -> Tnn I",
    "getrf": "Tmn -> Tmn Ik I",
    "geqrf": "Tmn -> Tmn Tk",
    "geqp3": "Tmn In -> Tmn In Tk",
    "orgqr": "Tmn Tj -> Tmn",
    "ormqr": "Tpq Tj Tmn -> Tmn",
    "syevd": "Tnn -> Tnn Rn I",
    "gesdd": _SVD,
    "gesvd": _SVD,
    "geev": "Tnn -> Tn Cnn Cnn I",
    "gehrd": "Tnn -> Tnn Tl I",
    "sytrd": "Tnn -> Tnn Rn Rl Tl I",
    "gtsv": "Tn Tn Tn Tnj -> Tn Tn Tn Tnj I",
}
"""Each value is an element type and the axes that follow those of the batch.

T is the matrix's element type, R and C are its real and complex forms, and I is i32. k is the
lesser of m and n, l is n - 1, and u and v depend on the mode.
"""
_COMPLEX_NAMES = {"orgqr": "ungqr", "ormqr": "unmqr", "syevd": "heevd", "sytrd": "hetrd"}


def lapack_targets(routine: str) -> list[str]:
    """The names under which JAX calls a routine, one for each element type."""
    names = [routine] * 2 + [_COMPLEX_NAMES.get(routine, routine)] * 2
    return [f"lapack_{letter}{name}_ffi" for letter, name in zip("sdcz", names, strict=True)]


def lapack_target(routine: str, element: Attribute) -> str:
    is_complex, is_double = isinstance(element, ComplexType), real_type(element) == f64
    return lapack_targets(routine)[2 * is_complex + is_double]


LAPACK_ROUTINES = {name: routine for routine in _SIGNATURES for name in lapack_targets(routine)}


def lapack_types(target: str, operands: Sequence[SSAValue], mode: int | None) -> list[Attribute]:
    routine = LAPACK_ROUTINES[target]
    takes, gives = (side.split() for side in _SIGNATURES[routine].split("->"))
    require(len(operands) == len(takes), "expects {} operands, but has {}", len(takes), operands)
    a = operands[0]
    part = real_type(element := common_element(a, accepts=Kind.INEXACT))
    require(part in (f32, f64), "expects f32 or f64 elements, but got {}", a)
    require(target == lapack_target(routine, element), "@{} does not take {}", target, a)
    require(rank_of(a) >= len(takes[0]) - 1, "expects a matrix, but got {}", a)
    elements = {"T": element, "R": part, "C": ComplexType(part), "I": i32}  # pyright: ignore[reportArgumentType]
    batch, sizes = dims_of(a)[: 1 - len(takes[0])], dict[str, Dim]()
    for x, (kind, *axes) in zip(operands, takes, strict=True):
        expected = (*batch, *map(sizes.get, axes))
        fits = element_of(x) == elements[kind] and dims_agree(expected, dims_of(x))
        require(fits, "expects {}, but got {}", tensor_type(expected, elements[kind]), x)
        for axis, size in zip(axes, dims_of(x)[len(batch) :], strict=True):
            known = [sizes.get(axis)]
            require(dims_agree(known, [size]), "expects a square matrix, but got {}", x)
            (sizes[axis],) = merge_dims(known, [size])
    m, n = sizes.get("m"), sizes.get("n")
    k = None if m is None or n is None else min(m, n)
    u, v = {ord("A"): (m, n), ord("S"): (k, k)}.get(mode or 0, (None, None))
    sizes |= {"k": k, "l": n and n - 1, "u": u, "v": v}
    if routine == "geev" and element == part:  # The eigenvalues come as two parts.
        gives.insert(0, gives[0])
    return [tensor_type([*batch, *map(sizes.get, axes)], elements[kind]) for kind, *axes in gives]


def lapack_layouts(values: Sequence[SSAValue], matrix_rank: int) -> tuple[Dense, ...]:
    """LAPACK keeps a matrix column by column, and XLA must be told."""

    def minor_to_major(rank: int) -> list[int]:
        axes = list(reversed(range(rank)))
        return [*axes[1::-1], *axes[2:]] if rank == matrix_rank else axes

    return tuple(dense(minor_to_major(rank_of(x)), index) for x in values)
