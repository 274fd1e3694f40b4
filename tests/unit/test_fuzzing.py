"""Mutants of the lit files. XHLO_MUTANTS=N tries N new ones in place of the fixed sample."""

import os
import random
from collections import Counter

import pytest
from mutants import mutant
from robustness import MEMORY_LIMIT, fate_of

COUNT = int(os.environ.get("XHLO_MUTANTS", 0))
FIRST_SEED = random.randrange(2**32) if COUNT else 0


@pytest.fixture(autouse=True)
def _little_memory(monkeypatch):
    monkeypatch.setenv("XHLO_MEMORY_LIMIT", MEMORY_LIMIT)


def test_a_mutant_is_refused_or_works_everywhere():
    fates = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + (COUNT or 500)):
        text = mutant(seed)
        try:
            fates[fate_of(text)] += 1
        except BaseException as failure:
            failure.add_note(f"on mutant({seed}):\n{text}")
            raise
    assert COUNT or min(fates["refused"], fates["read"], fates["ran"]) >= 10


def test_a_function_without_a_body_is_carried_along():
    assert fate_of("func.func private @f(tensor<2xf32>) -> tensor<2xf32>") == "read"


def test_strings_are_not_results():
    type = "tensor<100000x100000x!tf_type.string>"
    constant = f'"tf.Const"() {{value = dense<"a"> : {type}}} : () -> {type}'
    assert fate_of(f"func.func @f() -> {type} {{ %c = {constant} return %c : {type} }}") == "read"
