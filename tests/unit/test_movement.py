"""The laws of data movement keep the results that NumPy gives, and never raise the cost."""

import numpy as np
import pytest
from moving_programs import Program

import xhlo
from xhlo.analysis.cost import cost_of


def cost(module):
    return cost_of(module.ops.first.body.ops)


@pytest.mark.parametrize("first_seed", range(0, 120, 30))
def test_random_programs_keep_their_results(first_seed):
    for seed in range(first_seed, first_seed + 30):
        program = Program(seed)
        module = xhlo.parse(str(program))
        before, simplified = cost(module), xhlo.apply(module, "mhlo-simplify")
        assert cost(simplified) <= before, program
        results = xhlo.compile(simplified, engine="tensor")(*(x.array for x in program.arguments))
        results = results if len(program.results) > 1 else [results]
        for got, expected in zip(results, program.results, strict=True):
            np.testing.assert_array_equal(got, expected.array, str(program), strict=True)
