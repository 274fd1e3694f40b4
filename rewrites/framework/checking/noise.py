"""Imitates the rounding errors that another order of operations, or math library, would make."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ....dialects import mhlo
from ....dialects.core.base import Elementwise
from ....dialects.core.elements import Array, Kind, finfo
from ....runtime.numerics import compute_dtype, convert, kind_for, make_complex
from ....runtime.tensor.interpreter import Frame

_CONTRACTIONS = re.compile(r"dot|matmul|einsum|conv(?!ert)|fft|solve|cholesky", re.IGNORECASE)
_UNBOUNDED = re.compile(r"solve|cholesky|fft", re.IGNORECASE)
"""These divide or rotate, so their result on magnitudes does not bound their partial results."""
_RUN_OTHERS = "call", "while", "if", "case", "region", "composite", "graph", "fusion"
"""How the names of calls and control flow end. Their inner ops get their noise one by one."""
_PLAIN_ARITHMETIC = re.compile(
    r"\.(add(v2)?|sub(tract)?|mul(tiply)?|(real)?div(ide)?)$", re.IGNORECASE
)
_ULPS_OF_AN_OP = 8
_VAST = 2.0**30


def _is_numeric(x: object) -> bool:
    return isinstance(x, np.ndarray) and x.dtype.kind not in "OSU"


def is_inexact(x: Any) -> bool:
    return _is_numeric(x) and kind_for(x.dtype) in Kind.INEXACT


def is_narrow(dtype: np.dtype[Any]) -> bool:
    """Whether a float is computed in f32, and then rounded once."""
    return compute_dtype(dtype) != dtype


def widened(x: Array) -> Array:
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def rounding_error(dtype: np.dtype[Any]) -> float:
    """How far an op may be off, relatively."""
    return float(finfo(dtype).eps) * (1 if is_narrow(dtype) else _ULPS_OF_AN_OP)


def _has_full_range(x: Any) -> bool:
    """Sums of f16 and the like are kept in f32, and so overflow in every order or in none."""
    return is_inexact(x) and float(finfo(x.dtype).max) > _VAST


def has_vast_values(x: Any) -> bool:
    return _has_full_range(x) and bool((np.abs(widened(_made_finite(x))) > _VAST).any())


class Noise:
    """A source of rounding errors, no coarser than those that the original program makes."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(0)
        self.is_original = True
        self.keeps_roundings = False
        """Whether a rounding of the original's excuses nothing unless the second has its like."""
        self.shared: set[int] = set()
        """The steps that both programs take alike, and which so explain no difference."""
        self.made_in_second: set[np.dtype[Any]] = set()
        self.rounded_in_second: set[np.dtype[Any]] = set()
        self.rounders: set[Operation] = set()
        """The ops that are seen to round, on these inputs or on others."""
        self._coarsest = 0.0

    def jiggled(self, x: Any) -> Any:
        """The value with a rounding error in each element."""
        if not is_inexact(x):
            return x
        wide, error = widened(x), rounding_error(x.dtype)
        errors = [self.random.choice([-error, 0, error], x.shape) for _ in _parts(x)]
        if x.dtype.kind == "c":  # An error in one part is relative to the whole.
            moved = wide + make_complex(*errors) * np.abs(wide)
        else:  # Subnormals are evenly spaced, so there the error is absolute.
            least = float(finfo(x.dtype).smallest_subnormal) / error
            moved = wide + errors[0] * np.maximum(np.abs(wide), least)
        moved = np.asarray(moved).astype(x.dtype)
        return np.where(np.isfinite(moved) & (wide != 0), moved, x)

    def any_result(self) -> Array:
        """What a sum may come to once it has overflowed."""
        return np.array([np.nan, np.inf, -np.inf, 0][self.random.integers(4)])

    def allows(self, results: Sequence[Any]) -> bool:
        error = max((rounding_error(x.dtype) for x in results if is_inexact(x)), default=0)
        if self.is_original:
            self._coarsest = max(self._coarsest, error)
        return 0 < error <= (self._coarsest or rounding_error(np.dtype(np.float32)))

    def must_be_kept(self, op: Operation, result: Any) -> bool:
        """Whether no rounding in the second program stands in for this op's."""
        if not (self.keeps_roundings and self.is_original and is_inexact(result)):
            return False
        if _is_correctly_rounded(op, result):
            return is_narrow(result.dtype) or result.dtype not in self.rounded_in_second
        return is_narrow(result.dtype) and result.dtype not in self.made_in_second


def _is_correctly_rounded(op: Operation, result: Any) -> bool:
    return bool(_PLAIN_ARITHMETIC.search(op.name)) and result.dtype.kind != "c"


def _fingerprint(operands: Sequence[Any], results: Sequence[Any]) -> int:
    return hash(tuple(x.tobytes() for x in (*operands, *results) if _is_numeric(x)))


def _has_infinity(values: Sequence[Any]) -> bool:
    return any(is_inexact(x) and np.isinf(x).any() for x in values)


class RecordingFrame(Frame):
    """Notes what each op on floats takes and gives."""

    def __init__(self, module: ModuleOp | None) -> None:
        super().__init__(module)
        self.steps: set[int] = set()
        self.has_overflowed = False

    def evaluate(self, op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = super().evaluate(op, operands)
        if operands and any(map(is_inexact, results)):
            self.steps.add(_fingerprint(operands, results))
            self.has_overflowed |= _has_infinity(results) and not _has_infinity(operands)
        return results


class NoisyFrame(Frame):
    """Each op that rounds gets slightly wrong operands, and gives slightly wrong results.

    Where the algorithm decides, it takes any of the choices: for the sign of a zero that comes out
    of a sum, for a sum or product that overflows in some order, and for what complex arithmetic or
    a convolution's padding makes of an infinity.
    """

    STEPS_PER_OP = 5

    def __init__(self, module: ModuleOp | None, noise: Noise) -> None:
        super().__init__(module)
        self._noise = noise

    def evaluate(self, op: Operation, operands: Sequence[Any]) -> list[Any]:
        noise, results = self._noise, super().evaluate(op, operands)
        in_second = {x.dtype for x in results if is_inexact(x) and not noise.is_original}
        noise.made_in_second.update(in_second if operands else ())
        if not (operands and noise.allows(results)) or op.name.lower().endswith(_RUN_OTHERS):
            return results
        if noise.must_be_kept(op, results[0]) or _fingerprint(operands, results) in noise.shared:
            return results
        # A sum may come out whole in this order of its terms, and not in another.
        is_plain = _is_correctly_rounded(op, results[0])
        may_round = op in noise.rounders and not is_plain
        if may_round or any(_was_rounded(x, operands) for x in results):
            noise.rounders.add(op)
            noise.rounded_in_second |= in_second
            if not (is_plain and noise.keeps_roundings):
                results = super().evaluate(op, list(map(noise.jiggled, operands)))
            results = list(map(noise.jiggled, results))
        rounds = op in noise.rounders
        is_complex = any(is_inexact(x) and x.dtype.kind == "c" for x in operands)
        if ((rounds and is_complex) or _multiplies_padding(op)) and noise.random.random() < 0.5:
            results = super().evaluate(op, list(map(_made_finite, operands)))
        if (rounds and not isinstance(op, Elementwise)) or _CONTRACTIONS.search(op.name):
            return self._with_any_overflows(op, operands, list(map(self._with_any_zeros, results)))
        return results

    def _with_any_overflows(
        self, op: Operation, operands: Sequence[Any], results: list[Any]
    ) -> list[Any]:
        """No order of the terms gets further from 1 than their magnitudes do if nothing cancels."""
        large, small = (
            Frame.evaluate(self, op, [_beside_one(x, pick) for x in operands])
            for pick in (np.maximum, np.minimum)
        )
        anything, is_vast = self._noise.any_result(), any(map(has_vast_values, operands))
        is_unbounded = bool(_UNBOUNDED.search(op.name))

        def blurred(x: Any, large: Any, small: Any) -> Any:
            if not (_has_full_range(x) and x.shape == large.shape == small.shape):
                return x
            info, most, least = finfo(x.dtype), np.abs(widened(large)), np.abs(widened(small))
            overflows = (most >= float(info.max)) | ((np.isnan(most) | is_unbounded) & is_vast)
            underflows = (least < float(info.tiny)) & (most > 0)
            return np.where(overflows | underflows, anything.astype(x.dtype), x)

        return list(map(blurred, results, large, small))

    def _with_any_zeros(self, x: Any) -> Any:
        if not is_inexact(x):
            return x
        random = self._noise.random.random
        parts = [np.where((part == 0) & (random(x.shape) < 0.5), -part, part) for part in _parts(x)]
        return make_complex(*parts) if x.dtype.kind == "c" else parts[0]


def _made_finite(x: Any) -> Any:
    return np.where(np.isfinite(x), x, np.ones((), x.dtype)) if is_inexact(x) else x


def _beside_one(x: Any, pick: Callable[[Array, float], Array]) -> Any:
    if not is_inexact(x):
        return x
    magnitude = np.abs(widened(_made_finite(x)))
    return np.asarray(pick(np.where(magnitude == 0, 1, magnitude), 1)).astype(x.dtype)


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
    is_small_and_whole = (made == np.round(made)) & (made * float(finfo(result.dtype).eps) < 0.5)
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
