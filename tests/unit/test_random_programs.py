"""Properties of every program, tried on a fixed sample. XHLO_RANDOM_PROGRAMS=N tries N new ones."""

import io
import os
import random

import pytest
from hypothesis import HealthCheck, given, note, settings
from programs import LOOP_ENGINES
from random_programs import GENERATORS, Graph, random_programs

import xhlo
from xhlo.compiler.comparing import EngineRunner, runner_for
from xhlo.rewrites.framework.checking.comparison import Comparison
from xhlo.rewrites.framework.checking.verdicts import Same

COUNT = int(os.environ.get("XHLO_RANDOM_PROGRAMS", 0))
PIPELINES = ["xla-legalize-tf", "canonicalize,cse", "xhlo-optimize", "xhlo-to-loops"]


def sample(count):
    return settings(
        max_examples=COUNT or count,
        derandomize=not COUNT,
        suppress_health_check=list(HealthCheck),
    )


def assert_agree(first, second, what):
    verdict = Comparison(first, second).on_samples(most_trials=4)
    assert isinstance(verdict, Same), what


@sample(25)
@given(random_programs())
def test_pipelines_keep_the_value(module):
    note(xhlo.to_text(module))
    reference = runner_for(module, None)
    for pipeline in PIPELINES:
        assert_agree(reference, runner_for(xhlo.apply(module, pipeline), None), pipeline)


@sample(10)
@given(random_programs())
def test_each_rewrite_keeps_the_value(module):
    note(xhlo.to_text(module))
    xhlo.apply(module, "xhlo-to-loops", check=True, log=(log := io.StringIO()))
    assert "could not" not in log.getvalue()


@sample(15)
@given(random_programs())
def test_engines_agree(module):
    note(xhlo.to_text(module))
    reference = runner_for(module, None)
    for engine in LOOP_ENGINES:
        assert_agree(reference, EngineRunner(reference, engine), engine)


@sample(20)
@given(random_programs())
def test_printing_and_parsing_changes_nothing(module):
    for pipeline in "", "xla-legalize-tf,hlo-legalize-to-stablehlo", "xhlo-to-loops":
        changed = xhlo.apply(module, pipeline)
        text, everything = xhlo.to_text(changed), xhlo.to_text(changed, generic=True)
        note(text)
        assert xhlo.to_text(xhlo.parse(text)) == text
        assert xhlo.to_text(xhlo.parse(everything), generic=True) == everything


@pytest.mark.parametrize("name", GENERATORS)
def test_generator_makes_something(name):
    """One that the verifier always rejected would test nothing, in silence."""
    choices = random.Random(0)
    for _ in range(200):
        (graph := Graph(choices.randint)).step(name)
        if graph.built:
            return
    pytest.fail("no op was made")
