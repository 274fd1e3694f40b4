"""Each engine raises exactly where TensorFlow's eager kernels do."""

import numpy as np
import pytest
import tensorflow as tf
from eager import Constant, run, written
from programs import assert_same, is_refusal

import xhlo

f32, i32, i64 = np.float32, np.int32, np.int64
X, M = f32([10, 20, 30]), f32([[1, 2, 3], [4, 5, 6]])
NONE = f32([])
ENGINES = "tensor", "scalar", "vector", "native"


class Vary:
    """An operand that takes these values in turn. TensorFlow accepts the first, but not all."""

    def __init__(self, dtype, *values):
        self.arrays = [np.asarray(value, dtype) for value in values]


CASES = [
    ("Gather", X, Vary(i32, [0, 2], [1, 3], [-1, 0]), {"validate_indices": False}),
    ("GatherV2", M, Vary(i64, [[2], [0]], [[0], [1 << 32]]), 1, {"batch_dims": 1}),
    ("GatherV2", X, Vary(np.int16, [2], [-1]), 0, {}),
    ("GatherNd", M, Vary(i32, [[1, 2]], [[2, 1]], [[0, 3]], [[0, -1]]), {}),
    ("ScatterNd", Vary(i32, [[2]], [[3]], [[-1]]), f32([1]), [3], {}),
    ("TensorScatterUpdate", M, Vary(i64, [[1]], [[2]]), f32([[7, 8, 9]]), {}),
    ("UnsortedSegmentMax", X, Vary(i32, [1, -5, 0], [0, 2, 1]), 2, {}),
    (
        "SparseSegmentSumWithNumSegments",
        *(X, i32([0, 2]), Vary(i32, [1, 1], [1, 0], [0, 2], [-1, 0]), 2, {}),
    ),
    ("SparseSegmentMean", X, Vary(i32, [2, 0], [0, 3]), [0, 1], {}),
    (
        "SparseToDense",
        Vary(i32, [[0, 2], [1, 0]], [[1, 0], [0, 2]], [[1, 1], [1, 1]], [[0, 0], [0, 3]]),
        *([2, 3], f32([1, 2]), f32(0), {}),
    ),
    ("SparseToDense", Vary(i32, [2, 0], [0, 3]), [3], f32(1), f32(0), {"validate_indices": False}),
    ("Slice", M, Vary(i32, [1, 1], [0, 2], [-1, 0], [2**31 - 1, 0]), [1, 2], {}),
    ("Slice", X, Vary(i32, [3], [4]), [0], {}),
    (
        "StridedSlice",
        *(M, Vary(i32, [9, -3], [9, -4], [9, 3]), [0, 0], [1, 1]),
        {"ellipsis_mask": 1, "shrink_axis_mask": 2},
    ),
    ("StridedSliceGrad", [3], Vary(i32, [-1], [3]), [0], [1], f32(1), {"shrink_axis_mask": 1}),
    ("ReverseSequence", M, Vary(i32, [3, 0], [4, 0], [0, -1]), {"seq_dim": 1}),
    ("InvertPermutation", Vary(i32, [1, 2, 0], [1, 1, 0], [1, 3, 0]), {}),
    ("DenseBincount", Vary(i32, [9, 1], [-1, 1]), 3, NONE, {}),
    ("SparseSoftmaxCrossEntropyWithLogits", M, Vary(i32, [0, 2], [0, 3], [-1, 0]), {}),
    ("Div", i32([7, -7]), Vary(i32, 2, 0), {}),
    ("FloorDiv", np.uint8([7, 9]), Vary(np.uint8, [2, 3], [2, 0]), {}),
    ("FloorMod", i64([7, -7]), Vary(i64, [2, 3], [0, 3]), {}),
    ("TruncateMod", i32(7), Vary(i32, [2], [0]), {}),
    ("Pow", i32([1, 2]), Vary(i32, [0, 3], [-1, 3]), {}),
    ("MatrixBandPart", M, Vary(i64, 2, 3), i64(0), {}),
    ("MatrixBandPart", M, i32(-1), Vary(i32, 3, 4), {}),
    ("MatrixInverse", Vary(f32, [[1, 2], [3, 4]], [[1, 2], [2, 4]], [[np.nan, 2], [2, 4]]), {}),
    ("MatrixSolve", Vary(f32, [[0, 1], [1, 0]], [[0, 1], [0, 1]]), M, {"adjoint": True}),
    ("CheckNumerics", Vary(f32, [1, 2], [1, -np.inf], [np.nan, 1]), {"message": "m"}),
    ("CheckNumericsV2", Vary(np.float16, 1, np.inf), {"message": "m"}),
]


def outcome(function, *arguments, **attributes):
    """The results, or the error."""
    try:
        return function(*arguments, **attributes)
    except (tf.errors.OpError, xhlo.Error) as error:
        return error


def assert_same_outcome(actual, expected):
    if isinstance(expected, Exception):
        assert is_refusal(actual), actual
    else:
        assert not isinstance(actual, Exception), actual
        for ours, theirs in zip(actual, expected, strict=True):
            assert_same(ours, np.asarray(theirs), 3e-5)


@pytest.mark.parametrize("case", CASES, ids=[case[0] for case in CASES])
def test_op(case):
    name, *operands, attributes = case
    (varied,) = (x for x in operands if isinstance(x, Vary))

    def given(value):
        return [value if x is varied else x for x in operands]

    expected = [outcome(run, name, *given(x), **attributes) for x in varied.arrays]
    assert any(isinstance(x, Exception) for x in expected)
    text, _ = written(name, given(varied.arrays[0]), attributes, expected[0])
    compiled = [xhlo.compile(xhlo.parse(text), engine=engine) for engine in ENGINES]
    for value, wanted in zip(varied.arrays, expected, strict=True):
        _, arguments = written(name, given(value), attributes, expected[0])
        found = [outcome(function.run, *arguments) for function in compiled]
        for actual in found:
            assert_same_outcome(actual, wanted)
        assert len({getattr(x, "message", None) for x in found}) == 1

        text, arguments = written(name, given(Constant(value)), attributes, expected[0])
        module = outcome(xhlo.parse, text)
        if isinstance(module, Exception):
            assert isinstance(wanted, Exception)
            continue
        assert_same_outcome(outcome(xhlo.compile(module, engine="vector").run, *arguments), wanted)


@pytest.mark.parametrize(
    "case",
    [
        ("Div", i32([]), i32([0]), {}),
        ("Pow", i32([]), i32([-1]), {}),
        ("GatherV2", np.zeros((3, 0), f32), i32([7]), 0, {}),
        ("UnsortedSegmentSum", f32([[]]), i32([5]), 2, {}),
        ("MatrixSolve", f32([[0]]), f32([[]]), {}),
        ("TensorScatterAdd", X, i32([[3], [1]]), f32([1, 2]), {"bad_indices_policy": "IGNORE"}),
    ],
    ids=lambda case: case[0],
)
def test_what_tensorflow_lets_pass(case):
    name, *operands, attributes = case
    expected = run(name, *operands, **attributes)
    text, arguments = written(name, operands, attributes, expected)
    for engine in "tensor", "vector":
        assert_same_outcome(xhlo.compile(xhlo.parse(text), engine=engine).run(*arguments), expected)


@pytest.mark.parametrize(
    "read",
    [
        lambda x, n: x[5],
        lambda x, n: x[n],
        lambda x, n: tf.reduce_sum(tf.slice(x, [2], [4])),
        lambda x, n: tf.reduce_sum(tf.gather_nd(x, [[n], [n]])),
        lambda x, n: tf.cast(tf.constant(1) // 0, tf.float32),
    ],
)
def test_a_branch_that_must_fail_does_so_only_when_taken(read):
    function = tf.function(
        lambda x, n: tf.cond(n > 0, lambda: read(x, n), lambda: 7.0), autograph=False
    )
    module = xhlo.from_tensorflow(function, tf.TensorSpec([None]), i32(0))
    for engine in "tensor", "vector":
        compiled = xhlo.compile(module, engine=engine)
        assert compiled(NONE, 0) == 7
        assert_same_outcome(outcome(compiled.run, NONE, 1), outcome(function, NONE, i32(1)))


def asserts(x, n):
    with tf.control_dependencies([tf.debugging.assert_less(n, 3, message='{} {0} is "large"')]):
        return x + 1


def waits_for_a_gather(x, n):
    with tf.control_dependencies([tf.gather(x, n)]):
        return x + 1


def branches(x, n):
    return tf.cond(n < 3, lambda: x * x, lambda: tf.gather(x, [0, 1, 7]))


def loops(x, n):
    def step(i, total):
        return i + 1, total * tf.debugging.check_numerics(x[i], "a factor")

    return tf.while_loop(lambda i, _: i <= n, step, [0, x])[1]


def calls(x, n):
    return x * tf.cast(tf.function(lambda n: 6 // (3 - n), autograph=False)(n), tf.float32)


@pytest.mark.parametrize("function", [asserts, waits_for_a_gather, branches, loops, calls])
def test_program(function):
    module = xhlo.from_tensorflow(tf.function(function, autograph=False), X, i32(0))
    printed = (
        xhlo.parse(xhlo.to_text(xhlo.apply(module, x))) for x in ("xhlo-optimize", "xhlo-to-loops")
    )
    tidied = xhlo.apply(module, "xhlo-prepare,canonicalize,cse,dce")
    compiled = [xhlo.compile(module, engine=engine) for engine in ENGINES]
    compiled += [xhlo.compile(tidied, engine="tensor"), *map(xhlo.compile, printed)]
    gradient = xhlo.compile(xhlo.grad(module))

    def true_gradient(x, n):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(x, n)
        return [tf.convert_to_tensor(tape.gradient(y, x))]

    for n in i32([2, 3]):
        eager = tf.constant(X), tf.constant(n)
        expected = outcome(lambda x, n: [function(x, n)], *eager)
        assert isinstance(expected, Exception) == (n == 3)
        for each in compiled:
            assert_same_outcome(outcome(each.run, X, n), expected)
        found = outcome(gradient.run, X, n, np.ones_like(X))
        assert_same_outcome(found, outcome(true_gradient, *eager))
