"""Mutants of the lit files. XHLO_MUTANTS=N tries N new ones in place of the fixed sample."""

import os
from collections import Counter
from itertools import islice

import mutants
import pytest
from robustness import MEMORY_LIMIT, fate_of

COUNT = int(os.environ.get("XHLO_MUTANTS", 0))


@pytest.fixture(autouse=True)
def _little_memory(monkeypatch):
    monkeypatch.setenv("XHLO_MEMORY_LIMIT", MEMORY_LIMIT)


def test_a_mutant_is_refused_or_works_everywhere():
    fates = Counter()
    for sample, seed in islice(mutants.random_cases(), COUNT) if COUNT else mutants.fixed_cases():
        text = mutants.mutant(sample, seed)
        try:
            fates[fate_of(text)] += 1
        except BaseException as failure:
            failure.add_note(f"on this mutant:\n{text}")
            raise
    assert COUNT or min(fates["refused"], fates["read"], fates["ran"]) >= 10


def test_editing_one_sample_leaves_the_mutants_of_the_others(monkeypatch):
    def fixed_mutants(samples):
        monkeypatch.setattr(mutants, "samples", lambda: samples)
        return {sample: mutants.mutant(sample, seed) for sample, seed in mutants.fixed_cases()}

    first, *others = mutants.samples()[:20]
    before, after = fixed_mutants([first, *others]), fixed_mutants([*others, first + "\n"])
    assert len(before) > 3
    assert [before.get(sample) for sample in others] == [after.get(sample) for sample in others]


def test_a_function_without_a_body_is_carried_along():
    assert fate_of("func.func private @f(tensor<2xf32>) -> tensor<2xf32>") == "read"


def test_strings_are_not_results():
    type = "tensor<100000x100000x!tf_type.string>"
    constant = f'"tf.Const"() {{value = dense<"a"> : {type}}} : () -> {type}'
    assert fate_of(f"func.func @f() -> {type} {{ %c = {constant} return %c : {type} }}") == "read"


def test_a_block_is_held_to_the_rank_even_if_its_crops_are_unknown():
    x, block, crops = "tensor<f32>", "tensor<1xi32>", "tensor<1x2xi32>"
    text = f"""func.func @f(%x: {x}, %block: {block}, %crops: {crops}) {{
      %0 = "tf.BatchToSpaceND"(%x, %block, %crops) : ({x}, {block}, {crops}) -> {x}
      return }}"""
    assert fate_of(text) == "refused"


def test_a_vast_size_beside_an_unknown_one_crashes_no_rule():
    x, row = f"tensor<?x{2**59}xf32>", f"tensor<{2**59}xf32>"
    text = f"""func.func @f(%x: {x}, %row: {row}) -> {x} {{
      %0 = "tf.Mul"(%x, %row) : ({x}, {row}) -> {x}
      return %0 : {x} }}"""
    assert fate_of(text) == "read"
