"""The targets of custom calls that no op expresses. Every engine runs the same function."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from xdsl.dialects.builtin import FloatAttr, IntegerAttr
from xdsl.ir import Attribute, Operation

from ..dialects.core.elements import Array, dtype_of, element_for
from ..dialects.core.errors import Error, op_error
from ..dialects.core.properties import INT, STRING
from ..dialects.core.tensors import element_of, is_static, shape_of, tensor_type
from ..dialects.mhlo import GUARD, lapack_targets
from . import checks, decompositions, lapack, probes

Options: TypeAlias = Mapping[str, Attribute]
Target: TypeAlias = Callable[..., Sequence[Array]]
"""`(op, options, *inputs) -> outputs`"""


def _number(options: Options, key: str, default: float) -> float:
    attr = options.get(key)
    return attr.value.data if isinstance(attr, IntegerAttr | FloatAttr) else default


def _text(options: Options, key: str) -> str | None:
    return STRING.decode(options.get(key))


def _check(compare: Callable[..., None], **defaults: float) -> Target:
    """If the call has a result, it is the verdict, which can only be true."""

    def run(op: Operation, options: Options, actual: Array, expected: Array) -> list[Array]:
        limits = [_number(options, key, default) for key, default in defaults.items()]
        compare(op, actual, expected, *limits)
        return [np.array(True) for _ in getattr(op, "outputs", ())]

    return run


def _assert_shapes(op: Operation, options: Options, holds: Array, *sizes: Array) -> list[Array]:
    """`jax.export` checks in this way that the arguments fit their symbolic shapes."""
    if not holds:
        message = _text(options, "error_message") or "a shape assertion failed"
        for i, size in enumerate(sizes):
            message = message.replace(f"{{{i}}}", str(size))
        raise Error(message, op)
    return []


def _guard(op: Operation, options: Options, holds: Array, *quoted: Array) -> list[Array]:
    if holds:
        return []
    template, texts = _text(options, "error_message") or "a guard failed", map(str, quoted)
    filled = re.sub(r"{}|{{|}}", lambda m: next(texts, "?") if m[0] == "{}" else m[0][0], template)
    raise Error(filled, op)


def _letter(options: Options, key: str, default: str) -> str:
    return chr(int(_number(options, key, ord(default))) % 256)


def is_lower(options: Options) -> bool:
    return _letter(options, "uplo", "L") == "L"


def _potrf(op: Operation, options: Options, a: Array) -> Sequence[Array]:
    return lapack.potrf(a, lower=is_lower(options))


def _svd(options: Options) -> Callable[..., Any]:
    return partial(decompositions.gesdd, mode=_letter(options, "mode", "A"))


_DECOMPOSITIONS: dict[str, Callable[[Options], Callable[..., Any]]] = {
    "geqrf": lambda _: decompositions.geqrf,
    "geqp3": lambda _: decompositions.geqp3,
    "orgqr": lambda _: decompositions.orgqr,
    "ormqr": lambda x: partial(
        decompositions.ormqr,
        left=bool(_number(x, "left", True)),
        transpose=bool(_number(x, "transpose", False)),
    ),
    "syevd": lambda x: partial(decompositions.syevd, lower=is_lower(x)),
    "gesdd": _svd,
    "gesvd": _svd,
    "geev": lambda x: partial(decompositions.geev, left=_letter(x, "compute_left", "N") == "V"),
    "gehrd": lambda x: partial(
        decompositions.gehrd, low=int(_number(x, "low", 1)), high=int(_number(x, "high", 2**31))
    ),
    "sytrd": lambda x: partial(decompositions.sytrd, lower=is_lower(x)),
    "gtsv": lambda _: decompositions.gtsv,
}


def _decompose(name: str, op: Any, options: Options, *inputs: Array) -> Sequence[Array]:
    if not all(map(is_static, op.outputs)):
        raise op_error(op, "cannot be run: the sizes of its results depend on values")
    results = [np.zeros(shape_of(x), dtype_of(element_of(x))) for x in op.outputs]
    shapes = [x.shape for x in inputs]
    try:
        routine, batch = _DECOMPOSITIONS[name](options), max(shapes, key=len)[:-2]
        with np.errstate(all="ignore"):
            return decompositions.for_each(routine, batch, inputs, results)
    except (ValueError, IndexError, TypeError):
        raise op_error(op, f"cannot apply {name} to operands of the shapes {shapes}") from None


def _probe_id(options: Options) -> str:
    return _text(options, "probe_id") or ""


def _probe(op: Operation, options: Options, x: Array) -> list[Array]:
    probes.record(_probe_id(options), x)
    return []


def _expect_probed(op: Operation, options: Options, expected: Array) -> list[Array]:
    seen = probes.recorded(op, _probe_id(options), INT.decode(options.get("iteration")) or 0)
    checks.expect_eq(op, seen, expected)
    return []


def _print(op: Operation, options: Options, x: Array) -> list[Array]:
    print(f"{tensor_type(x.shape, element_for(x.dtype))} {np.array2string(x, separator=', ')}")
    return []


TARGETS: dict[str, Target] = {
    **dict.fromkeys(lapack_targets("getrf"), lambda _op, _options, a: lapack.getrf(a)),
    **dict.fromkeys(lapack_targets("potrf"), _potrf),
    **{x: partial(_decompose, name) for name in _DECOMPOSITIONS for x in lapack_targets(name)},
    "shape_assertion": _assert_shapes,
    GUARD: _guard,
    "check.eq": _check(checks.expect_almost_eq, tolerance=1e-4),
    "check.expect_eq": _check(checks.expect_eq),
    "check.expect_almost_eq": _check(checks.expect_almost_eq, tolerance=1e-3),
    "check.expect_close": _check(checks.expect_close, max_ulp_difference=3, min_ulp_difference=0),
    "check.expect_serialized_eq": _expect_probed,
    "interpreter.print": _print,
    "interpreter.probe": _probe,
}
WITHOUT_EFFECTS = {name for name in TARGETS if not name.startswith("interpreter.")}
"""Those that are loaded later may have any."""


def why_unknown(target: str) -> str:
    return f"xhlo does not know the target @{target}"
