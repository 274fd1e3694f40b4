"""jaxlib and TensorFlow read what the lit suite prints, and find the same constants in it."""

import re
import shlex

import numpy as np
import pytest
import tensorflow as tf
import xla
from jaxlib.mlir.ir import MLIRError
from pages import ROOT
from xdsl.dialects.builtin import ModuleOp

import xhlo
from xhlo.dialects.core.dense import Dense, to_array
from xhlo.dialects.core.functions import functions_of
from xhlo.dialects.core.ops import name_of, symbols_used_by
from xhlo.tools.chunks import SEPARATOR

LIT = ROOT / "tests/lit"
RUN = re.compile(r"RUN: xhlo-opt %s(.*?)(?: \||\d?>| -o |$)", re.MULTILINE)
MAKES_LOOPS = re.compile(r"-to-loops|loop-")
FOR_TENSORFLOW = {"builtin", "func", "arith", "tf", "tf_executor", "tf_saved_model", "tf_device"}
# What tests write by hand, and xhlo keeps, though neither framework would have printed it.
BEYOND_THE_FRAMEWORKS = re.compile(
    r"but (got|found) 'tensor<\*x"  # Today's HLO needs a rank.
    r"|but got 'tensor<\S*!(quant|tf_type)\."  # Types that jaxlib does not load.
    r"|'mhlo\.(fma|unary_einsum)'"  # Newer and older than jaxlib.
    r"|requires attribute 'is_stateless'|requires N to be at least 2|does not dominate"
    r"|only (have dialect attributes|contain attributes with dialect)|should be private"
)


def by_tensorflow(text):
    return tf.mlir.experimental.run_pass_pipeline(text, "")


def by_jaxlib(text):
    return xla.verify(text, allow_unregistered=True)


def constants_in(module):
    values = (op.properties.get("value") for op in module.walk())
    return [(x.type, x.data.data) for x in values if isinstance(x, Dense)]


def each_function(module):
    """With those that it calls, so that one refusal hides no other."""
    functions = functions_of(module)
    for name in functions:
        needed = [name]
        for caller in needed:
            needed += sorted({*symbols_used_by(functions[caller])} & functions.keys() - {*needed})
        unused = {function for key, function in functions.items() if key not in needed}
        yield ModuleOp([op.clone() for op in module.ops if op not in unused], module.attributes)


def printed_by_lit(call):
    for path in sorted(LIT.rglob("*.mlir")):
        for run in dict.fromkeys(RUN.findall(path.read_text())):
            flags = [flag for flag in shlex.split(run) if flag != "--check-rewrites"]
            if MAKES_LOOPS.search(run):
                continue
            status, printed, errors = call("opt", str(path), *flags)
            assert status == 0 or "--verify-diagnostics" in flags, errors
            for text in printed.split(SEPARATOR):
                for part in each_function(xhlo.parse(text, allow_unregistered=True)):
                    yield path, part, xhlo.to_text(part, "--mlir-print-op-generic" in flags)


def test_what_lit_prints_reads_back(call):
    faults, read, excused = [], set(), set()
    for path, module, text in printed_by_lit(call):
        dialects = {name_of(op).partition(".")[0] for op in module.walk()}
        if text in read or text in excused or dialects & {"loop", "scf", "memref"}:
            continue
        is_tensorflows = dialects <= FOR_TENSORFLOW and re.search(r"\btf[._]", text)
        try:
            theirs = (by_tensorflow if is_tensorflows else by_jaxlib)(text)
        except (MLIRError, tf.errors.OpError) as refusal:
            excused.add(text)
            if not BEYOND_THE_FRAMEWORKS.search(str(refusal)):
                faults.append(f"{path}: {refusal}")
            continue
        read.add(text)
        if constants_in(xhlo.parse(theirs, allow_unregistered=True)) != constants_in(module):
            faults.append(f"{path}: the constants of\n{text}were read as\n{theirs}")
    assert not faults, "\n".join(faults)
    assert len(read) > 500 and len(excused) < len(read) / 10


def program(op, literal, type):
    return f"func.func @main() -> {type} {{\n%0 = {op} {literal} : {type}\nreturn %0 : {type}\n}}"


@pytest.mark.parametrize("size", [8, 100, 101, 121])
def test_a_mask_of_any_size_reads_back(size):
    mask = np.arange(size) % 3 == 0
    literal, type = f"dense<{mask.tolist()}>".lower(), f"tensor<{size}xi1>"
    ours = xhlo.to_text(xhlo.parse(program("stablehlo.constant", literal, type)))
    np.testing.assert_array_equal(xla.run(ours)[0], mask)
    ours = xhlo.to_text(xhlo.parse(program("arith.constant", literal, type)))
    constant = next(iter(functions_of(xhlo.parse(by_tensorflow(ours)))["main"].body.ops))
    np.testing.assert_array_equal(to_array(constant.value), mask)


@pytest.mark.parametrize(
    ("digits", "size"), [("01", 4), ("01", 20), ("FF", 8), ("00", 3), ("02", 1), ("0100FF", 3)]
)
def test_hexadecimal_booleans_mean_what_they_do_to_the_frameworks(digits, size):
    text = program("arith.constant", f'dense<"0x{digits}">', f"tensor<{size}xi1>")
    for read in by_jaxlib, by_tensorflow:
        assert constants_in(xhlo.parse(read(text))) == constants_in(xhlo.parse(text))


@pytest.mark.parametrize("axes", ["array<i64: 0>", "dense<0> : tensor<1xi64>"])
@pytest.mark.parametrize("generic", [False, True])
def test_broadcast_dimensions_read_back(axes, generic):
    text = f"""func.func @main(%x: tensor<2x3xf32>, %y: tensor<2xf32>) -> tensor<2x3xf32> {{
      %0 = chlo.broadcast_add %x, %y {{broadcast_dimensions = {axes}}}
        : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
      return %0 : tensor<2x3xf32>
    }}"""
    assert "array<i64: 0>" in xla.verify(xhlo.to_text(xhlo.parse(text), generic))
