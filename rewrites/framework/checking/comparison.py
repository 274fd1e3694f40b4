"""Runs two functions on the same inputs, and says whether they agree."""

import itertools
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute

from ....dialects.core.elements import Array, Kind, dtype_of, element_for
from ....dialects.core.errors import Error
from ....dialects.core.tensors import (
    dims_if_ranked,
    element_kind,
    element_of,
    is_static,
    is_tensor,
    meet,
    size_of,
    tensor_type,
)
from ....runtime.memory import require_block_fits
from ....runtime.tensor.interpreter import CannotRun
from .differences import Doubt, Mismatch, Tolerance, first_mismatch
from .estimates import ShakyFrame
from .hints import Hints, dtypes_among, hints_for
from .noise import Noise, is_inexact
from .runs import Runner, leaves
from .samples import Sampler, Trial
from .sizes import concrete_types
from .verdicts import Different, Same, Unchecked, Verdict

_MOST_ELEMENTS_RUN = 1 << 25
"""Code whose values hold more elements than this, all together, is not run."""
_ELEMENTS_FOR_ALL_TRIALS = 1 << 22
_ELEMENTS_PER_OP = 4000
"""What it costs to run an op at all, in elements."""
_FEWEST_TRIALS = 5
_SIZINGS = 3
"""How many choices of the unknown sizes are enough."""
_MOST_SIZINGS_TRIED = 12
_NOISY_RUNS = 24
_MANY_ELEMENTS = 1 << 16
_ROUGH_RUNS = 2
_GROSS = 8
"""A difference this many times what a rough estimate allows needs no finer one."""


class Comparison:
    def __init__(
        self,
        first: Runner,
        second: Runner,
        *,
        fast_math: bool = False,
        has_size_limit: bool = True,
        tolerance: Tolerance | None = None,
    ) -> None:
        """A tolerance takes the place of the estimate of rounding errors, on ordinary values."""
        self._tolerance = tolerance
        self._first, self._second, self._fast_math = first, second, fast_math
        self._has_size_limit = has_size_limit
        self._ordinary: list[Array] | None = None
        """The first inputs on which the first function ran."""
        self._noise: Noise | None = None

    def on_samples(self, seed: int = 0, most_trials: int = sys.maxsize) -> Verdict:
        types = self._argument_types()
        if not isinstance(types, list):
            return types
        function = self._first.function
        hints = hints_for(self._first, self._second)
        verdict: Verdict = Unchecked("no small sizes fit its types", needs_context=True)
        passed: list[int] = []
        for sized in itertools.islice(concrete_types(types, function), _MOST_SIZINGS_TRIED):
            verdict = self._on_samples_of(sized, hints, seed, most_trials)
            if isinstance(verdict, Same):
                passed.append(verdict.trials)
            elif isinstance(verdict, Different) or not verdict.needs_context:
                break
            if len(passed) == _SIZINGS:
                break
        return Same(sum(passed)) if passed and not isinstance(verdict, Different) else verdict

    def _argument_types(self) -> list[Attribute] | Unchecked | Different:
        """What both accept. A pass may refine types, flatten tuples, or put buffers for tensors."""
        ours, theirs = (
            list(leaves(side.function.body.block.arg_types)) for side in (self._first, self._second)
        )
        for type in (*ours, *theirs):
            has_elements = is_tensor(type) or isinstance(type, MemRefType)
            if not has_elements or element_kind(type) is Kind.OTHER:
                return Unchecked(f"no values of {type} can be drawn", needs_context=True)
        types = [meet(_stored(a), _stored(b)) for a, b in zip(ours, theirs, strict=False)]
        if len(ours) != len(theirs) or None in types:
            was, now = (", ".join(map(str, x)) for x in (ours, theirs))
            return Different(None, f"it takes ({now}) in place of ({was})")
        return [type for type in types if type is not None]

    def _on_samples_of(
        self, types: list[Attribute], hints: list[Hints], seed: int, most_trials: int
    ) -> Verdict:
        ops = [op for side in (self._first, self._second) for op in side.function.walk()]
        values = [*types, *(x.type for op in ops for x in op.results)]
        elements = sum(size_of(x) for x in values if is_static(x))
        if elements > _MOST_ELEMENTS_RUN:
            if self._has_size_limit:
                return Unchecked(f"it is over the size limit of {_MOST_ELEMENTS_RUN:,} elements")
            require_block_fits(self._first.function.body.block)
            require_block_fits(self._second.function.body.block)
        cost = elements + _ELEMENTS_PER_OP * len(ops)
        count = max(_FEWEST_TRIALS, _ELEMENTS_FOR_ALL_TRIALS // cost)
        trials = Sampler(types, hints, seed).trials(min(count, most_trials))
        return self.on(trial for trial in trials if not (self._fast_math and trial.is_special))

    def on(self, trials: Iterable[Trial]) -> Verdict:
        """A trial on which the first function fails says nothing: its inputs are not valid."""
        passed, overruns, skipped = 0, 0, Unchecked("there are no inputs to try")
        for trial in trials:
            verdict = self._try(trial)
            if isinstance(verdict, Different):
                return verdict
            if isinstance(verdict, Same):
                passed += 1
            elif verdict.needs_context:
                skipped = verdict
            else:  # Special values may keep a loop going, but each such trial costs a whole budget.
                skipped, overruns = verdict, overruns + 1
                if overruns > passed or overruns > 1:
                    break
        return Same(passed) if passed else skipped

    @np.errstate(all="ignore")
    def _try(self, trial: Trial) -> Verdict:
        expected = None
        try:
            expected = self._first.run(trial.arrays)
            self._ordinary = self._ordinary or trial.arrays
            actual = self._second.run(trial.arrays)
        except CannotRun as failure:
            return Unchecked(failure.message)
        except Error as failure:
            if expected is not None:
                return Different(trial, f"it fails: {failure.message}")
            if trial.tamer:
                return self._try(trial.tamer())
            return Unchecked(f"on drawn inputs, {failure.message}", needs_context=True)
        if len(expected) != len(actual):
            return Different(trial, f"it gives {len(actual)} results in place of {len(expected)}")
        mismatch = self._mismatch(expected, actual)
        if mismatch and mismatch.index is not None and (trial.is_special or not self._tolerance):
            if first_mismatch(expected, self._first.run(trial.arrays)):
                return Unchecked("its results are random")
            if self._fast_math and self._first.recorded(trial.arrays).has_overflowed:
                return Unchecked("an inexact rule may assume no overflow", needs_context=True)
            is_clear, mismatch = self._roughly(trial, expected, actual)
            if not is_clear:
                mismatch = self._beyond_rounding(trial.arrays, expected, actual)
        return Different(trial, mismatch) if mismatch else Same(1)

    def _mismatch(
        self, expected: list[Any], actual: list[Any], doubts: Sequence[Doubt | None] | None = None
    ) -> Mismatch | None:
        options: dict[str, Any] = {"fast_math": self._fast_math, "tolerance": self._tolerance}
        return first_mismatch(expected, actual, doubts, **options)

    def _roughly(
        self, trial: Trial, expected: list[Any], actual: list[Any]
    ) -> tuple[bool, Mismatch | None]:
        """For a whole model: whether a rough estimate of rounding is enough to tell, and what."""
        first = self._first
        if self._has_size_limit or first.is_lowered or _elements_in(first) < _MANY_ELEMENTS:
            return False, None
        doubts, frame = list(map(Doubt, expected)), ShakyFrame(first.module)
        try:
            for _ in range(_ROUGH_RUNS):
                shaken = first.run_in(frame, list(map(frame.shaken, trial.arrays)))
                for doubt, x, y in zip(doubts, expected, shaken, strict=True):
                    doubt.add(x, y, is_original=True)
        except Error:
            return False, None
        for doubt, x in zip(doubts, expected, strict=True):  # So few runs miss some elements.
            if is_inexact(x) and (finite := doubt.spread[np.isfinite(doubt.spread)]).size:
                doubt.spread = doubt.spread + finite.mean()
        if self._mismatch(expected, actual, doubts) is None:
            return True, None
        for doubt in doubts:
            doubt.spread = doubt.spread * _GROSS
        mismatch = self._mismatch(expected, actual, doubts)
        is_gross = mismatch is not None and is_inexact(expected[mismatch.result])
        return is_gross and not trial.is_special, mismatch

    def _beyond_rounding(
        self, arrays: list[Array], expected: list[Any], actual: list[Any]
    ) -> Mismatch | None:
        """Runs again with noise until the differences are explained, if they ever are."""
        doubts = [Doubt(x) if isinstance(x, np.ndarray) else None for x in expected]
        sides = [(self._first, expected), (self._second, actual)]
        # Noise in the loop dialect is crude, so it serves only where there is no other.
        sides = [side for side in sides if not side[0].is_lowered] or sides[:1]
        noise, mismatch = self._noise or self._new_noise([side for side, _ in sides]), None
        if not self._second.is_lowered:
            noise.shared = self._first.recorded(arrays).steps & self._second.recorded(arrays).steps
        for _ in range(_NOISY_RUNS):
            for side, exact in sides:
                noisy = self._run_noisily(side, arrays, noise)
                for doubt, x, y in zip(doubts, exact, noisy, strict=False):
                    if doubt and x.shape == doubt.spread.shape:
                        doubt.add(x, y, is_original=side is self._first or self._fast_math)
            mismatch = self._mismatch(expected, actual, doubts)
            if mismatch is None:
                break
        return mismatch

    def _new_noise(self, sides: list[Runner]) -> Noise:
        noise = self._noise = Noise()
        if self._second.is_lowered:  # It is not run with noise, so its types must tell.
            values = (x for op in self._second.function.walk() for x in op.results)
            noise.made_in_second = noise.rounded_in_second = dtypes_among(values, Kind.FLOAT)
        for side in sides:  # Ordinary values show which ops round.
            self._run_noisily(side, self._ordinary or [], noise)
        noise.keeps_roundings = not self._fast_math
        return noise

    def _run_noisily(self, side: Runner, arrays: list[Array], noise: Noise) -> list[Any]:
        noise.is_original = side is self._first
        try:
            return side.run_noisily(arrays, noise)
        except Error:
            return []


def _elements_in(side: Runner) -> int:
    return sum(size_of(x) for op in side.function.walk() for x in op.results if is_static(x))


def _stored(type: Attribute) -> Attribute:
    return tensor_type(dims_if_ranked(type), element_for(dtype_of(element_of(type))))
