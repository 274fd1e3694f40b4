"""The contract for any text at all: a diagnostic, or a program that works everywhere."""

import signal
from contextlib import contextmanager, suppress
from unittest.mock import patch

import numpy as np
from programs import ENGINES

import xhlo
from xhlo.compiler.comparing import EngineRunner, runner_for
from xhlo.compiler.running import run_passes
from xhlo.dialects.core.elements import bits_of
from xhlo.dialects.core.functions import functions_of
from xhlo.dialects.core.tensors import is_static, is_tensor
from xhlo.dialects.core.verify import verify
from xhlo.rewrites.framework.checking.comparison import Comparison
from xhlo.rewrites.framework.checking.runs import Runner
from xhlo.rewrites.framework.checking.samples import Trial
from xhlo.rewrites.framework.checking.verdicts import Different, Unchecked
from xhlo.rewrites.framework.rules import RuleFailed
from xhlo.runtime.loops import scalar
from xhlo.runtime.loops.scalar_ops import scalar_function
from xhlo.runtime.memory import bytes_of
from xhlo.tools.values import random_values

MEMORY_LIMIT = "8M"
"""For XHLO_MEMORY_LIMIT, so that a mutant's huge tensor is refused rather than computed."""
_MOST_BYTES_FUSED = 8 << 20
_SECONDS_TO_COMPILE, _SECONDS_TO_RUN = 20, 0.5


class TooSlow(BaseException):
    pass


@contextmanager
def within(seconds):
    """Of the processor's time, so that a busy machine makes no difference."""

    def stop(*_):
        raise TooSlow(f"over {seconds} seconds")

    handler = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, seconds)  # A finalizer may swallow the first.
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


def fate_of(text):
    """How far the text gets: "refused", "read" or "ran". A breach of the contract is raised."""
    with within(_SECONDS_TO_COMPILE):
        try:
            module = xhlo.parse(text)
        except xhlo.Error as error:
            assert error.position is not None, f"the diagnostic has no place: {error}"
            return "refused"
        _check_printing(module)
        for pipeline in "canonicalize", "xhlo-to-loops":
            _check_pipeline(module, pipeline)
    entry = next(iter(functions_of(module)), None)
    return "ran" if entry and _run_everywhere(module, entry) else "read"


@contextmanager
def _perhaps_refused():
    """A step may refuse a program, but may not crash, go round in circles or exhaust the memory."""
    try:
        yield
    except (xhlo.DoesNotSettle, RuleFailed):
        raise
    except xhlo.Error as error:
        assert "out of memory" not in error.message


def _check_pipeline(module, pipeline):
    with _perhaps_refused():
        run_passes(changed := module.clone(), pipeline, verifies=False)
        try:
            verify(changed)
        except xhlo.Error as error:
            # Folding may bring to light that an operand was wrong all along.
            assert _always_fails(module), f"{pipeline} built a wrong program: {error}"
        else:
            _check_printing(changed)


def _always_fails(module):
    """Whether some function, run with no pass before it, raises on each input that is drawn."""
    runners = (Runner(x, module) for x in functions_of(module).values() if x.body.blocks)
    verdicts = (Comparison(runner, runner).on_samples() for runner in runners)
    return any(isinstance(x, Unchecked) and x.reason.startswith("on drawn") for x in verdicts)


def _check_printing(module):
    for generic in False, True:
        text = xhlo.to_text(module, generic=generic)
        try:
            again = xhlo.to_text(xhlo.parse(text), generic=generic)
        except xhlo.Error as error:
            raise AssertionError(f"what was printed cannot be read: {error}") from None
        assert again == text, f"this reads back differently:\n{text}\n{again}"


def _run_everywhere(module, entry):
    """Whether any engine runs it. Those that do must agree."""
    runners, arguments = {}, None
    for engine in ENGINES:
        with within(_SECONDS_TO_COMPILE), _perhaps_refused():
            runner = EngineRunner(runner_for(module, entry), engine)
            arguments = arguments or random_values(runner.function.function_type.inputs.data, 0)
            runners[engine] = runner
    if any(bytes_of(x) > _MOST_BYTES_FUSED for op in module.walk() for x in op.results):
        return False  # It may fuse, and so fit in memory, but it would take too long.
    if any(map(_is_long_nest, module.walk())):
        runners.pop("native", None)  # No signal interrupts a compiled nest.
    ran, finished = [], {}
    for engine, runner in runners.items():
        # A loop may rightly never end, and `scalar` takes minutes where the others take seconds.
        with _time_to_run(may_be_slow=_may_not_end(module) or engine == "scalar"):
            with _perhaps_refused():
                runner.run(arguments)
                ran.append(engine)
            # Where sizes are unknown, a loop engine lowers only now, and so may refuse now.
            # Where `tensor` raises the input is at fault, and the others need not notice.
            if engine in ran or (engine != "tensor" and _is_static(runner.function)):
                finished[engine] = runner
    if reference := next((engine for engine in ("tensor", "scalar") if engine in ran), None):
        _compare(finished, reference, arguments)
    return bool(ran)


@contextmanager
def _time_to_run(may_be_slow):
    excused, seconds = ([TooSlow], _SECONDS_TO_RUN) if may_be_slow else ([], _SECONDS_TO_COMPILE)
    with suppress(*excused), within(seconds):
        yield


def _compare(runners, reference, arguments):
    for engine in sorted(runners.keys() - {reference}):
        with within(_SECONDS_TO_COMPILE):
            comparison = Comparison(runners[reference], runners[engine])
            verdict = comparison.on([Trial("drawn", arguments)])
            if isinstance(verdict, Different):
                is_excused = reference == "scalar" and _meets_undefined(
                    runners["scalar"], arguments
                )
                assert is_excused, "\n".join(verdict.notes(reference, engine))


def _meets_undefined(runner, arguments):
    """Whether a loop program gives an op operands for which `arith` defines no result."""
    met = []

    def watched(op):
        function = scalar_function(op)
        return lambda *operands: met.append(_is_undefined(op, *operands)) or function(*operands)

    with patch.object(scalar, "scalar_function", watched):
        EngineRunner(runner, "scalar").run(arguments)
    return any(met)


def _is_undefined(op, *operands):
    name = op.name.removeprefix("arith.")
    if name in ("fptosi", "fptoui"):
        count = 2 ** bits_of(op.result.type)
        least = -count // 2 if name == "fptosi" else 0
        return not least <= np.trunc(float(operands[0])) < least + count
    if name in ("shli", "shrsi", "shrui"):
        return not 0 <= int(operands[1]) < bits_of(op.result.type)
    if name.endswith(("divsi", "divui", "remsi", "remui")):
        x, y = map(int, operands)
        return y == 0 or (
            name.endswith("si") and (x, y) == (-(2 ** (bits_of(op.result.type) - 1)), -1)
        )
    return False


def _is_static(function):
    values = (*function.args, *(x for op in function.walk() for x in op.results))
    return all(map(is_static, filter(is_tensor, values)))


def _may_not_end(module):
    return any("while" in op.name.lower() or _is_long_nest(op) for op in module.walk())


def _is_long_nest(op):
    return op.name == "loop.nest" and any(axis.extent > 10_000 for axis in op.axes)
