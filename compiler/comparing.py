"""Runs two programs on the same inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects.builtin import ModuleOp

from ..dialects.core.elements import Array, dtype_of
from ..dialects.core.errors import Error, position_of
from ..dialects.core.functions import entry_function, is_lowered, module_of
from ..dialects.core.tensors import element_of
from ..rewrites.checking.checker import Miscompile
from ..rewrites.checking.comparison import Comparison, Different, Unchecked
from ..rewrites.checking.runs import Runner
from ..rewrites.checking.samples import Trial
from .engines import check_engine
from .passes import run_passes
from .program import Program
from .specialize import as_callable


class EngineRunner(Runner):
    """Runs as `xhlo.compile` would, without a step budget."""

    def __init__(self, runner: Runner, engine: str) -> None:
        module = module_of(runner.function)
        super().__init__(runner.function, module)
        plainest = "vector" if self.is_lowered else "tensor"
        name = self.function.sym_name.data
        self.program = Program(module, name, plainest if engine == "auto" else engine)

    def run(self, arrays: Sequence[Array]) -> list[Any]:
        return self.program.run(*arrays)


def runner_for(module: ModuleOp, entry: str | None) -> Runner:
    function = as_callable(entry_function(module, entry))
    module, name = module_of(function), function.sym_name.data
    if not is_lowered(function):
        run_passes(module, "xhlo-prepare")
    return Runner(entry_function(module, name), module)


def compare_programs(
    first: ModuleOp,
    second: ModuleOp,
    inputs: Sequence[ArrayLike] | None,
    entry: str | None,
    engine: str,
    seed: int,
    fast_math: bool,
) -> int:
    check_engine(engine)
    a, b = runner_for(first, entry), runner_for(second, entry)
    if inputs is not None or engine != "auto":
        a, b = EngineRunner(a, engine), EngineRunner(b, engine)
    comparison = Comparison(a, b, fast_math=fast_math, has_size_limit=False)
    if inputs is None:
        verdict = comparison.on_samples(seed)
    else:
        assert isinstance(a, EngineRunner)
        a.program.run(*inputs)  # It says best what is wrong with them.
        types = zip(inputs, a.program.argument_types, strict=True)
        arrays = [np.asarray(x).astype(dtype_of(element_of(type))) for x, type in types]
        verdict = comparison.on(iter([Trial("as given", arrays)]))

    files = [at.file if (at := position_of(side.function)) else "" for side in (a, b)]
    names = files if all(files) and files[0] != files[1] else ["the first", "the second"]
    if isinstance(verdict, Unchecked):
        hint = "give inputs on which the first one runs to its end"
        raise Error(
            f"cannot compare the programs: {verdict.reason}", a.function, [hint] * (inputs is None)
        )
    if isinstance(verdict, Different):
        notes = verdict.notes(*(f"in {name}" for name in names))
        raise Miscompile(names[1], f"{names[1]} differs from {names[0]}", b.function, notes)
    return verdict.trials
