"""Random attribute combinations of the windowed, indexed, sorting and matrix ops, against XLA."""

from functools import partial

import pytest
import structured_programs as programs
import xla
from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo
from programs import ANY_ZERO, FAST_ENGINES, check, dense_of

import xhlo


def interpret(text, *arguments):
    """What StableHLO's reference interpreter computes.

    jaxlib cannot turn a bf16 attribute into numbers, so xhlo decodes the literals.
    """
    with make_ir_context():
        inputs = [ir.Attribute.parse(dense_of(x)) for x in arguments]
        texts = [
            f"func.func @main() -> {x.type} {{ %0 = mhlo.constant {x}\n return %0 : {x.type} }}"
            for x in stablehlo.eval_module(ir.Module.parse(text), inputs)
        ]
    return [xhlo.compile(xhlo.parse(text), engine="tensor")() for text in texts]


@pytest.mark.parametrize("build", programs.EXACT + programs.ROUNDED, ids=lambda f: f.__name__)
def test_ops_compute_what_xla_does(build):
    text, arguments = programs.program(build, 14, stablehlo=build is not programs.top_k)
    tolerance = 1e-4 if build in programs.ROUNDED else ANY_ZERO
    check(text, arguments, xla.run(text, *arguments), tolerance, FAST_ENGINES)


def test_ties_of_select_and_scatter_follow_the_specification():
    text, arguments = programs.program(partial(programs.select_and_scatter, ties=True), 25)
    check(text, arguments, interpret(text, *arguments), ANY_ZERO, FAST_ENGINES)


@pytest.mark.parametrize("name", ["gather", "scatter", "triangular_solve"])
def test_xla_gets_the_same_answers_from_expanded_ops(name):
    text, arguments = programs.program(getattr(programs, name), 10, seed=1)
    expanded = xhlo.to_text(xhlo.apply(xhlo.parse(text), f"mhlo-expand-{name.replace('_', '-')}"))
    assert f'"stablehlo.{name}"' not in expanded
    check(text, arguments, xla.run(expanded, *arguments), 1e-4, ["tensor"])


@pytest.mark.parametrize("is_stablehlo", [True, False], ids=["stablehlo", "mhlo"])
@pytest.mark.parametrize("build", programs.EXACT + programs.ROUNDED, ids=lambda f: f.__name__)
def test_jaxlib_prints_our_text_back(build, is_stablehlo):
    text, _ = programs.program(build, 6, seed=2, stablehlo=is_stablehlo)
    generic = xhlo.to_text(xhlo.parse(text), generic=True)
    assert xla.verify(text) == xla.verify(generic)
    assert xhlo.to_text(xhlo.parse(xla.verify(text))) == text
    assert xla.verify(text).replace(", , ", ", ") == text
