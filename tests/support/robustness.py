"""The contract for any text at all: a diagnostic, or a program that works everywhere."""

import re
import signal
from contextlib import contextmanager, suppress

from programs import ENGINES, assert_same

import xhlo
from xhlo.compiler.comparing import EngineRunner, runner_for
from xhlo.compiler.running import run_passes
from xhlo.dialects.core.functions import functions_of
from xhlo.dialects.core.verify import verify
from xhlo.rewrites.framework.checking.comparison import Comparison, Different
from xhlo.rewrites.framework.checking.samples import Trial
from xhlo.runtime.memory import bytes_of
from xhlo.tools.values import random_values

MEMORY_LIMIT = "8M"
"""For XHLO_MEMORY_LIMIT, so that a mutant's huge tensor is refused rather than computed."""
_MOST_BYTES_FUSED = 8 << 20
_SECONDS_TO_COMPILE, _SECONDS_TO_RUN = 20, 0.5
_MAY_BE_UNDEFINED = re.compile(r"arith\.(\w*div[su]i|rem[su]i|sh[lr]|fpto)").match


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
            _check_pipeline(module.clone(), pipeline)
    entry = next(iter(functions_of(module)), None)
    return "ran" if entry and _run_everywhere(module, entry) else "read"


@contextmanager
def _perhaps_refused():
    """A step may refuse a program, but may not go round in circles or exhaust the memory."""
    try:
        yield
    except xhlo.DoesNotSettle:
        raise
    except xhlo.Error as error:
        assert "out of memory" not in error.message


def _check_pipeline(module, pipeline):
    with _perhaps_refused():
        run_passes(module, pipeline, verifies=False)
        try:
            verify(module)
        except xhlo.Error as error:
            # Folding may show that a tf op's operand was wrong all along.
            is_excused = error.message.startswith("'tf.") or "limit" in error.message
            assert is_excused, f"{pipeline} built a wrong program: {error}"
        else:
            _check_printing(module)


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
    results = {}
    for engine, runner in runners.items():
        # A loop may rightly never end, and `scalar` takes minutes where the others take seconds.
        with _time_to_run(may_be_slow=_may_not_end(module) or engine == "scalar"):
            results[engine] = runner.run(arguments)
    if "tensor" in results:
        _compare_with_tensor({engine: runners[engine] for engine in results}, arguments)
    elif "scalar" in results and not any(_MAY_BE_UNDEFINED(op.name) for op in module.walk()):
        _compare_with_scalar(results)  # Only `scalar` sees a read of unwritten memory.
    return bool(results)


@contextmanager
def _time_to_run(may_be_slow):
    excused, seconds = ([TooSlow], _SECONDS_TO_RUN) if may_be_slow else ([], _SECONDS_TO_COMPILE)
    with suppress(*excused), within(seconds), _perhaps_refused():
        yield


def _compare_with_tensor(runners, arguments):
    tensor = runners.pop("tensor")
    for engine, runner in runners.items():
        with within(_SECONDS_TO_COMPILE):
            verdict = Comparison(tensor, runner).on(iter([Trial("drawn", arguments)]))
        assert not isinstance(verdict, Different), "\n".join(verdict.notes("tensor", engine))


def _compare_with_scalar(results):
    for arrays in results.values():
        for actual, expected in zip(arrays, results["scalar"], strict=True):
            assert_same(actual, expected, 1e-4 if expected.itemsize > 2 else 0.25)


def _may_not_end(module):
    return any("while" in op.name.lower() or _is_long_nest(op) for op in module.walk())


def _is_long_nest(op):
    return op.name == "loop.nest" and any(axis.extent > 10_000 for axis in op.axes)
