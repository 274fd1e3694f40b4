"""Runs two programs on the same inputs."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ..dialects.core.elements import Array
from ..dialects.core.errors import Error
from ..dialects.core.forks import delaying_forks
from ..dialects.core.functions import is_lowered, module_of
from ..dialects.core.ops import name_of
from ..dialects.core.positions import origin_of, position_of
from ..dialects.entry import entry_function
from ..rewrites.framework.checking.checker import Miscompile
from ..rewrites.framework.checking.comparison import Comparison
from ..rewrites.framework.checking.differences import Tolerance
from ..rewrites.framework.checking.noise import Noise, RecordingFrame
from ..rewrites.framework.checking.parting import parting_ops
from ..rewrites.framework.checking.runs import Runner
from ..rewrites.framework.checking.samples import Trial
from ..rewrites.framework.checking.verdicts import Different, Same, Unchecked
from ..runtime.tensor.interpreter import CannotRun
from .api import require_module
from .arguments import Signature
from .engines import check_engine
from .program import Program
from .running import run_around
from .specialize import as_callable


class EngineRunner(Runner):
    """Runs as `xhlo.compile` would, without a step budget."""

    def __init__(self, runner: Runner, engine: str) -> None:
        module = module_of(runner.function)
        super().__init__(runner.function, module)
        plainest = "vector" if self.is_lowered else "tensor"
        name = self.function.sym_name.data
        self._program = Program(module, name, plainest if engine == "auto" else engine)

    def run(self, arrays: Sequence[Array]) -> list[Any]:
        return self._program.run(*arrays)

    def recorded(self, arrays: Sequence[Array]) -> RecordingFrame:
        return RecordingFrame(self.module)  # Nothing, as an engine may take other steps.

    def run_noisily(self, arrays: Sequence[Array], noise: Noise) -> list[Any]:
        try:
            return super().run_noisily(arrays, noise)
        except CannotRun:  # An engine may drop an op that has no meaning, if nothing needs it.
            return self._run_with_noise_outside(arrays, noise)


def runner_for(module: ModuleOp, entry: str | None) -> Runner:
    function = as_callable(entry_function(module, entry))
    if not is_lowered(function):
        function = run_around(function, "xhlo-prepare")
    return Runner(function, module_of(function))


@delaying_forks()
def compare(
    first: ModuleOp,
    second: ModuleOp,
    inputs: Sequence[ArrayLike] | None = None,
    *,
    entry: str | None = None,
    engine: str = "auto",
    seed: int = 0,
    fast_math: bool = False,
    rtol: float | None = None,
    atol: float | None = None,
) -> int:
    """Raise `Miscompile` unless two programs agree, up to rounding, on given or seeded inputs.

    `rtol` and `atol` say what counts as rounding, as in `np.isclose`. It returns how many sets of
    inputs they agreed on.
    """
    require_module(first)
    require_module(second)
    check_engine(engine)
    a, b = runner_for(first, entry), runner_for(second, entry)
    if inputs is not None or engine != "auto":
        a, b = EngineRunner(a, engine), EngineRunner(b, engine)
    tolerance = None if rtol is None and atol is None else Tolerance(rtol or 0, atol or 0)
    comparison = Comparison(a, b, fast_math=fast_math, has_size_limit=False, tolerance=tolerance)
    if inputs is None:
        verdict = comparison.on_samples(abs(seed))
    else:
        arrays = Signature(a.function).arrays(inputs)
        a.run(arrays)  # The comparison would pass over inputs on which the first one fails.
        verdict = comparison.on([Trial("as given", arrays)])
    if isinstance(verdict, Same):
        return verdict.trials
    if isinstance(verdict, Unchecked):
        hints = ["give inputs on which the first one runs to its end"] if inputs is None else []
        raise Error(f"cannot compare the programs: {verdict.reason}", a.function, hints)
    raise _miscompile(verdict, a, b)


def _miscompile(difference: Different, first: Runner, second: Runner) -> Miscompile:
    ours, theirs = (at.file if (at := position_of(x.function)) else "" for x in (first, second))
    if not ours or not theirs or ours == theirs:
        ours, theirs = "the first", "the second"
    notes = difference.notes(f"in {ours}", f"in {theirs}")
    for name, op in zip((ours, theirs), _parting(difference, first, second), strict=False):
        notes += [f"in {name}, they part at '{name_of(op)}', {origin_of(op)}"] if op else []
    return Miscompile(theirs, f"{theirs} differs from {ours}", second.function, notes)


def _parting(difference: Different, first: Runner, second: Runner) -> list[Operation | None]:
    trial, found = difference.trial, difference.found
    if trial is None or isinstance(found, str) or first.is_lowered or second.is_lowered:
        return []
    try:
        return parting_ops(first, second, trial.arrays, found.result)
    except Error:  # Only a loop engine could run it.
        return []
