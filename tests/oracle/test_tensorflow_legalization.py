"""`xhlo-run --compare` between programs and TensorFlow's own `xla-legalize-tf` of them.

XHLO_CASES may name a folder of further cases: NAME.mlir beside NAME.npz, which holds the arguments
in0, in1, ... and TensorFlow's answers out0, out1, ....
"""

import os
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from programs import assert_same
from tf_programs import dump, specs_like, trace

import xhlo
from xhlo.tools.archives import read_archive
from xhlo.tools.run import main as xhlo_run

RNG = np.random.default_rng(2)
FOLDER = os.environ.get("XHLO_CASES")


def normal(*shape):
    return RNG.normal(size=shape).astype(np.float32)


# A function, its arguments, and whether their sizes are left open.
PROGRAMS = {
    "batch_matmul": (
        lambda x, y: tf.matmul(x, y, adjoint_b=True),
        [normal(1, 2, 3), normal(4, 5, 3)],
        True,
    ),
    "broadcast": (lambda x, y: tf.exp(x) * y - x, [normal(3, 1, 2), normal(4, 1)], True),
    "mean_and_softmax": (lambda x: tf.nn.softmax(tf.reduce_mean(x, 1)), [normal(2, 3, 4)], True),
    "positions": (
        lambda x: tf.cast(tf.range(tf.shape(x)[1]), x.dtype) + tf.fill(tf.shape(x), 0.5),
        [normal(2, 5)],
        True,
    ),
    "convolution": (
        lambda x, w=normal(3, 2, 2, 4): tf.nn.conv2d(x, w, 2, "SAME"),  # noqa: B008
        [normal(1, 6, 5, 2)],
        True,
    ),
    "pool": (lambda x: tf.nn.avg_pool2d(x, 3, 2, "SAME"), [normal(2, 6, 5, 3)], False),
    "movement": (
        lambda x: tf.concat([tf.transpose(x, [1, 2, 0])[::-1, 1:], tf.ones([3, 1, 2])], 1),
        [normal(2, 3, 4)],
        False,
    ),
    "gather": (lambda x, i: tf.gather(x, i, axis=1), [normal(2, 5), np.int32([4, 0, 0])], False),
    "cumsum": (lambda x: tf.cumsum(x, 1, exclusive=True, reverse=True), [normal(3, 4)], False),
}

# Where the legalization is not what TensorFlow's kernels compute: a function, its argument, and
# the legalization's answer. docs/tasks/tensorflow.md lists these.
DIFFERENCES = {
    "empty_sum": (tf.reduce_sum, np.float32([]), np.float32(-0.0)),
    "add_zero": (lambda x: x + 0.0, np.float32([-0.0]), np.float32([-0.0])),
    "round": (tf.round, np.float32([-0.25]), np.float32([0.0])),
    "shift": (lambda x: tf.bitwise.right_shift(x, x - 6), np.int32([5]), np.int32([0])),
    "integer_mean": (tf.reduce_mean, np.int32([2**31 - 1] * 2), np.int32(-1)),
    "relu_grad": (
        lambda x: tf.raw_ops.ReluGrad(gradients=x, features=x),
        np.float32([-1.0]),
        np.float32([0.0]),
    ),
}


def unfolded(function, arguments, open_sizes=False):
    shapes = [[*[None] * (x.ndim - 1), x.shape[-1]] if open_sizes else x.shape for x in arguments]
    flatten = "func.func(tf-executor-island-coarsening,tf-executor-to-functional-conversion)"
    return dump(trace(function, *specs_like(arguments, shapes)), f"{flatten},tf-shape-inference")


def legalized(text):
    return tf.mlir.experimental.run_pass_pipeline(text, "xla-legalize-tf")


def agree(folder, ours, theirs, archive):
    (folder / "tf.mlir").write_text(ours)
    (folder / "mhlo.mlir").write_text(theirs)
    files = folder / "tf.mlir", "--compare", folder / "mhlo.mlir", "--inputs", archive
    return xhlo_run(list(map(str, files))) == 0


def save(folder, arguments):
    np.savez(folder / "in.npz", **{f"in{i}": x for i, x in enumerate(arguments)})
    return folder / "in.npz"


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs_agree_with_their_legalization(tmp_path, name):
    function, arguments, open_sizes = PROGRAMS[name]
    theirs = legalized(ours := unfolded(function, arguments, open_sizes))
    assert '"tf.' not in theirs
    assert agree(tmp_path, ours, theirs, save(tmp_path, arguments))
    expected = function(*map(tf.constant, arguments)).numpy()
    for module in xhlo.parse(theirs), xhlo.apply(xhlo.parse(theirs), "shape-legalize-to-hlo"):
        assert_same(xhlo.compile(module, engine="vector")(*arguments), expected, 1e-5)
    assert "shape." not in xhlo.to_text(module).replace("tf_type.shape", "")


@pytest.mark.parametrize("name", DIFFERENCES)
def test_known_differences(tmp_path, capsys, name):
    function, argument, answer = DIFFERENCES[name]
    theirs = legalized(ours := unfolded(function, [argument]))
    for text, expected in (ours, function(tf.constant(argument)).numpy()), (theirs, answer):
        assert_same(xhlo.compile(xhlo.parse(text), engine="tensor")(argument), expected)
    assert not agree(tmp_path, ours, theirs, save(tmp_path, [argument]))
    assert "first differs at" in capsys.readouterr().err


@pytest.mark.parametrize(
    "case", sorted(Path(FOLDER).rglob("*.mlir")) if FOLDER else [], ids=lambda path: path.stem
)
def test_the_cases_in_a_folder(tmp_path, case):
    ours, archive = case.read_text(), case.with_suffix(".npz")
    try:
        theirs = legalized(ours)
    except tf.errors.OpError:
        pytest.skip("TensorFlow's legalization fails")
    if '"tf.' in theirs:
        pytest.skip("TensorFlow's legalization leaves tf ops")
    if agree(tmp_path, ours, theirs, archive):
        return
    # TensorFlow's own answers decide who is right, down to the signs of zeros.
    programs = (xhlo.compile(xhlo.parse(text), engine="tensor") for text in (ours, theirs))
    results = [program.run(*read_archive(str(archive))) for program in programs]
    disputes = 0
    with np.load(archive) as answers:
        for i, (actual, other) in enumerate(zip(*results, strict=True)):
            assert_same(actual, expected := answers[f"out{i}"], 1e-4)
            assert_same(other, expected, 1e-4)
            disputed = (actual == 0) & (other == 0) & (np.signbit(actual) != np.signbit(other))
            assert_same(actual[disputed], expected[disputed])
            disputes += disputed.sum()
    assert disputes, "the programs differ, and not in the sign of a zero"
