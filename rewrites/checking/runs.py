"""Runs a function at any level within a budget, and imitates its rounding errors."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp, TupleType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation

from ...dialects import mhlo
from ...dialects.core.base import Elementwise
from ...dialects.core.elements import Array, Kind, finfo
from ...dialects.core.functions import is_lowered
from ...runtime.loops.executable import Step, Values
from ...runtime.loops.vector.engine import VectorExecutable
from ...runtime.numerics import convert, kind_for, make_complex
from ...runtime.tensor.interpreter import CannotRun, Frame

_MAX_STEPS = 20_000
"""How many ops a run may take beyond those that it needs without any loop."""
_CONTRACTIONS = re.compile(r"dot|matmul|einsum|conv(?!ert)|fft|solve|cholesky", re.IGNORECASE)


def leaves(x: Any) -> Iterator[Any]:
    """The tensors in nested tuples, be they types or values."""
    if isinstance(x, TupleType | tuple | list):
        for part in x.types if isinstance(x, TupleType) else x:
            yield from leaves(part)
    elif not isinstance(x, mhlo.TokenType):  # It runs as an empty tuple.
        yield x


def _nested(type: Attribute, arrays: Iterator[Array]) -> Any:
    if isinstance(type, TupleType):
        return tuple(_nested(part, arrays) for part in type.types)
    return () if isinstance(type, mhlo.TokenType) else next(arrays)


def is_inexact(x: object) -> bool:
    return isinstance(x, np.ndarray) and x.dtype.kind not in "OSU" and _is_inexact_dtype(x.dtype)


def _is_inexact_dtype(dtype: np.dtype[Any]) -> bool:
    return kind_for(dtype) in Kind.INEXACT


def widened(x: Array) -> Array:
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def rounding_error(dtype: np.dtype[Any]) -> float:
    """How far an op may be off, relatively. Narrow floats are computed in f32 and rounded once."""
    epsilon = float(finfo(dtype).eps)
    return epsilon if epsilon > 1e-4 else 8 * epsilon


def _jiggled(x: Any, random: np.random.Generator) -> Any:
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


class Runner:
    """Tuples among its arguments and results are flattened."""

    def __init__(self, function: FuncOp, module: ModuleOp | None) -> None:
        self.function, self.is_lowered = function, is_lowered(function)
        self.module = module
        self._max_steps = _MAX_STEPS + 2 * sum(1 for _ in function.walk())
        self._loops: _BudgetedLoops | None = None
        self._rounders: set[Operation] = set()

    def run(self, arrays: Sequence[Array]) -> list[Any]:
        if not self.is_lowered:
            return self._call(Frame(self.module, self._max_steps), arrays)
        self._loops = self._loops or _BudgetedLoops(self.function)
        self._loops.steps_left = self._max_steps
        return self._loops(arrays)

    def run_noisily(self, arrays: Sequence[Array], noise: Noise) -> list[Any]:
        """What another order of operations, or another math library, might have given."""
        random = noise.random
        if self.is_lowered:
            results = self.run([_jiggled(x, random) for x in arrays])
            return [_jiggled(x, random) for x in results]
        frame = _NoisyFrame(self.module, 3 * self._max_steps)
        frame.noise, frame.random, frame.rounders = noise, random, self._rounders
        return self._call(frame, arrays)

    def _call(self, frame: Frame, arrays: Sequence[Array]) -> list[Any]:
        supply = iter(arrays)
        arguments = [_nested(type, supply) for type in self.function.body.block.arg_types]
        return list(leaves(frame.call(self.function, *arguments)))


class _NoisyFrame(Frame):
    """Each op that rounds gets slightly wrong operands, and gives slightly wrong results.

    Where the algorithm decides, it takes any of the choices: for the sign of a zero that comes out
    of a sum, and for what complex arithmetic or a convolution's padding makes of an infinity.
    """

    noise: Noise
    random: np.random.Generator
    rounders: set[Operation]
    """The ops that have been seen to round, on these inputs or on others."""

    def evaluate(self, op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = super().evaluate(op, operands)
        if not (operands and self.noise.allows(results)) or _only_runs_others(op):
            return results
        with np.errstate(all="ignore"):
            if any(_was_rounded(x, operands) for x in results):
                self.rounders.add(op)
                noisy = super().evaluate(op, [_jiggled(x, self.random) for x in operands])
                results = [_jiggled(x, self.random) for x in noisy]
            rounds, is_elementwise = op in self.rounders, isinstance(op, Elementwise)
            is_complex = any(is_inexact(x) and x.dtype.kind == "c" for x in operands)
            if ((rounds and is_complex) or _multiplies_padding(op)) and self.random.random() < 0.5:
                results = super().evaluate(op, list(map(_made_finite, operands)))
            if (rounds and not is_elementwise) or _CONTRACTIONS.search(op.name):
                results = list(map(self._with_any_zeros, results))
        return results

    def _with_any_zeros(self, x: Any) -> Any:
        if not is_inexact(x):
            return x
        parts = [x.real, x.imag] if x.dtype.kind == "c" else [x]
        parts = [np.where((p == 0) & (self.random.random(x.shape) < 0.5), -p, p) for p in parts]
        return make_complex(*parts) if x.dtype.kind == "c" else parts[0]


def _made_finite(x: Any) -> Any:
    return np.where(np.isfinite(x), x, np.ones((), x.dtype)) if is_inexact(x) else x


def _multiplies_padding(op: Operation) -> bool:
    if not isinstance(op, mhlo.ConvolutionOp):
        return False
    dilations = *(op.lhs_dilation or ()), *(op.rhs_dilation or ())
    return max(dilations, default=1) > 1 or any(max(pair) > 0 for pair in op.padding or ())


def _only_runs_others(op: Operation) -> bool:
    """Calls and control flow, whose inner ops get their noise one by one."""
    name = op.name.partition(".")[2].lower()
    return name.endswith(("call", "while", "if", "case", "region", "composite", "graph", "fusion"))


def _was_rounded(result: Any, operands: Sequence[Any]) -> bool:
    """Not if it only moves, selects, negates or converts values, or gives small whole numbers."""
    if not is_inexact(result):
        return False
    arrays = [x for x in operands if isinstance(x, np.ndarray) and x.dtype.kind not in "OSU"]
    made = _magnitudes(result)
    is_plain = ~np.isfinite(made) | ((made == np.round(made)) & (made * _epsilon(result) < 0.5))
    real = np.zeros((), result.dtype).real.dtype
    given = np.concatenate(
        [_magnitudes(convert(p, real)) for x in arrays for p in _parts(x)] or [[]]
    )
    made = made[~is_plain]
    return made.size > 0 and not (made[0] in given and np.isin(made, given).all())


def _parts(x: Array) -> list[Array]:
    return [x.real, x.imag] if x.dtype.kind == "c" else [x]


def _magnitudes(x: Array) -> Array:
    return np.abs(np.concatenate([widened(part).reshape(-1) for part in _parts(x)]))


def _epsilon(x: Array) -> float:
    return float(finfo(x.dtype).eps)


class _BudgetedLoops(VectorExecutable):
    steps_left = 0

    def plan_block(self, block: Block) -> Step:
        step, cost, owner = super().plan_block(block), len(block.ops), block.parent_op()

        def run(values: Values) -> bool | None:
            self.steps_left -= cost
            if self.steps_left < 0:
                raise CannotRun("the run is past its step budget", owner)
            return step(values)

        return run
