"""Imitates the rounding errors that another order of operations, or math library, would make."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...dialects import mhlo
from ...dialects.core.base import Elementwise
from ...dialects.core.elements import Array, Kind, finfo
from ...runtime.numerics import convert, kind_for, make_complex
from ...runtime.tensor.interpreter import Frame

_CONTRACTIONS = re.compile(r"dot|matmul|einsum|conv(?!ert)|fft|solve|cholesky", re.IGNORECASE)
_RUN_OTHERS = "call", "while", "if", "case", "region", "composite", "graph", "fusion"
"""How the names of calls and control flow end. Their inner ops get their noise one by one."""
_ULPS_OF_AN_OP = 8


def _is_numeric(x: object) -> bool:
    return isinstance(x, np.ndarray) and x.dtype.kind not in "OSU"


def is_inexact(x: Any) -> bool:
    return _is_numeric(x) and kind_for(x.dtype) in Kind.INEXACT


def is_narrow(dtype: np.dtype[Any]) -> bool:
    """Whether a float is computed in f32, and then rounded once."""
    return _epsilon(dtype) > _epsilon(np.dtype(np.float32))


def _epsilon(dtype: np.dtype[Any]) -> float:
    return float(finfo(dtype).eps)


def widened(x: Array) -> Array:
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def rounding_error(dtype: np.dtype[Any]) -> float:
    """How far an op may be off, relatively."""
    return _epsilon(dtype) * (1 if is_narrow(dtype) else _ULPS_OF_AN_OP)


def jiggled(x: Any, random: np.random.Generator) -> Any:
    """The value with a rounding error in each element."""
    if not is_inexact(x):
        return x
    wide, error = widened(x), rounding_error(x.dtype)

    def noise() -> Array:
        return random.choice([-error, 0, error], x.shape)

    if x.dtype.kind == "c":  # An error in one part is relative to the whole.
        moved = wide + make_complex(noise(), noise()) * np.abs(wide)
    else:
        moved = wide * (1 + noise())
    moved = np.asarray(moved).astype(x.dtype)
    return np.where(np.isfinite(moved) & (wide != 0), moved, x)


class Noise:
    """A source of rounding errors, no coarser than those that the original program makes."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(0)
        self.is_original = True
        self._coarsest = 0.0

    def allows(self, results: Sequence[Any]) -> bool:
        error = max((rounding_error(x.dtype) for x in results if is_inexact(x)), default=0)
        if self.is_original:
            self._coarsest = max(self._coarsest, error)
        return 0 < error <= (self._coarsest or rounding_error(np.dtype(np.float32)))


class NoisyFrame(Frame):
    """Each op that rounds gets slightly wrong operands, and gives slightly wrong results.

    Where the algorithm decides, it takes any of the choices: for the sign of a zero that comes out
    of a sum, and for what complex arithmetic or a convolution's padding makes of an infinity.
    """

    def __init__(
        self, module: ModuleOp | None, max_steps: int, noise: Noise, rounders: set[Operation]
    ) -> None:
        """`rounders` gathers the ops that are seen to round, on these inputs or on others."""
        super().__init__(module, max_steps)
        self._noise, self._random, self._rounders = noise, noise.random, rounders

    def evaluate(self, op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = super().evaluate(op, operands)
        if not (operands and self._noise.allows(results)) or op.name.lower().endswith(_RUN_OTHERS):
            return results
        with np.errstate(all="ignore"):
            if any(_was_rounded(x, operands) for x in results):
                self._rounders.add(op)
                noisy = super().evaluate(op, [jiggled(x, self._random) for x in operands])
                results = [jiggled(x, self._random) for x in noisy]
            rounds = op in self._rounders
            is_complex = any(is_inexact(x) and x.dtype.kind == "c" for x in operands)
            infinities_vary = (rounds and is_complex) or _multiplies_padding(op)
            if infinities_vary and self._random.random() < 0.5:
                results = super().evaluate(op, list(map(_made_finite, operands)))
            if (rounds and not isinstance(op, Elementwise)) or _CONTRACTIONS.search(op.name):
                results = list(map(self._with_any_zeros, results))
        return results

    def _with_any_zeros(self, x: Any) -> Any:
        if not is_inexact(x):
            return x
        parts = [
            np.where((part == 0) & (self._random.random(x.shape) < 0.5), -part, part)
            for part in _parts(x)
        ]
        return make_complex(*parts) if x.dtype.kind == "c" else parts[0]


def _made_finite(x: Any) -> Any:
    return np.where(np.isfinite(x), x, np.ones((), x.dtype)) if is_inexact(x) else x


def _multiplies_padding(op: Operation) -> bool:
    if not isinstance(op, mhlo.ConvolutionOp):
        return False
    dilations = *(op.lhs_dilation or ()), *(op.rhs_dilation or ())
    return max(dilations, default=1) > 1 or any(max(pair) > 0 for pair in op.padding or ())


def _was_rounded(result: Any, operands: Sequence[Any]) -> bool:
    """Not if it only moves, selects, negates or converts values, or gives small whole numbers."""
    if not is_inexact(result):
        return False
    made = _magnitudes(result)
    is_small_and_whole = (made == np.round(made)) & (made * _epsilon(result.dtype) < 0.5)
    made = made[np.isfinite(made) & ~is_small_and_whole]
    if not made.size:
        return False
    real = np.zeros((), result.dtype).real.dtype
    parts = [convert(part, real) for x in operands if _is_numeric(x) for part in _parts(x)]
    given = np.concatenate([[], *map(_magnitudes, parts)])
    return not (made[0] in given and np.isin(made, given).all())  # The first test is the quick one.


def _parts(x: Array) -> list[Array]:
    return [x.real, x.imag] if x.dtype.kind == "c" else [x]


def _magnitudes(x: Array) -> Array:
    return np.abs(np.concatenate([widened(part).reshape(-1) for part in _parts(x)]))
