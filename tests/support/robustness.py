"""The contract for any text at all: a diagnostic, or a program that works everywhere."""

import re
import signal
import traceback
from contextlib import contextmanager, suppress

from programs import ENGINES, assert_same

import xhlo
from xhlo.compiler.comparing import EngineRunner, runner_for
from xhlo.dialects.core.functions import functions_of
from xhlo.rewrites.checking.comparison import Comparison, Different
from xhlo.rewrites.checking.samples import Trial
from xhlo.tools.values import random_values

MEMORY_LIMIT = "8M"
"""For XHLO_MEMORY_LIMIT, so that a mutant's huge tensor is refused rather than computed."""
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
    signal.setitimer(signal.ITIMER_PROF, seconds)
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
            with _perhaps_refused():
                _check_printing(xhlo.apply(module, pipeline))
    entry = next(iter(functions_of(module)), None)
    return "ran" if entry and _run_everywhere(module, entry) else "read"


@contextmanager
def _perhaps_refused():
    """A pass may refuse a program, but may not build a wrong one or go round in circles."""
    try:
        yield
    except xhlo.Error as error:
        if error.message.startswith("'tf.") and "memory" not in error.message:
            return  # Folding may show that an operand was wrong all along.
        callers = [frame.name for frame in traceback.extract_tb(error.__traceback__)]
        is_built_wrongly = ("apply", "run_passes", "verify") in zip(
            callers, callers[1:], callers[2:], strict=False
        )
        if isinstance(error, xhlo.DoesNotSettle) or (
            is_built_wrongly and "limit" not in error.message
        ):
            raise
        assert "out of memory" not in error.message


def _check_printing(module):
    for generic in False, True:
        text = xhlo.to_text(module, generic=generic)
        try:
            again = xhlo.to_text(xhlo.parse(text), generic=generic)
        except xhlo.Error as error:
            raise AssertionError(f"what was printed cannot be read: {error}") from None
        assert again == text, f"this reads back differently:\n{text}\n{again}"


def _run_everywhere(module, entry):
    runners, arguments = {}, None
    for engine in ENGINES:
        with within(_SECONDS_TO_COMPILE), _perhaps_refused():
            runner = EngineRunner(runner_for(module, entry), engine)
            arguments = arguments or random_values(runner.program.argument_types, 0)
            runners[engine] = runner
    results = {}
    for engine, runner in runners.items():
        if engine == "native" and any(map(_is_long_nest, module.walk())):
            continue  # No signal interrupts a compiled nest.
        # A loop may rightly never end, and `scalar` takes minutes where the others take seconds.
        limit = (
            _SECONDS_TO_RUN if _may_not_end(module) or engine == "scalar" else _SECONDS_TO_COMPILE
        )
        excused = [TooSlow] * (limit == _SECONDS_TO_RUN)
        with suppress(*excused), within(limit), _perhaps_refused():
            results[engine] = runner.run(arguments)
    working = list(results)
    if "tensor" not in working:  # Of the others, only `scalar` sees a read of unwritten memory.
        if "scalar" in working and not any(
            map(_MAY_BE_UNDEFINED, (op.name for op in module.walk()))
        ):
            for engine in working:
                pairs = zip(results[engine], results["scalar"], strict=True)
                for actual, expected in pairs:
                    assert_same(actual, expected, _tolerance(expected))
        return bool(working)
    for engine in working[1:]:
        comparison = Comparison(runners[working[0]], runners[engine])
        with within(_SECONDS_TO_COMPILE):
            verdict = comparison.on(iter([Trial("drawn", arguments)]))
        assert not isinstance(verdict, Different), "\n".join(verdict.notes(working[0], engine))
    return bool(working)


def _tolerance(array):
    return 1e-4 if array.itemsize > 2 else 0.25


def _may_not_end(module):
    return any("while" in op.name.lower() or _is_long_nest(op) for op in module.walk())


def _is_long_nest(op):
    return op.name == "loop.nest" and any(axis.extent > 10_000 for axis in op.axes)
