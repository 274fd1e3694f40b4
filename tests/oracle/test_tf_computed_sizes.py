"""Each op is legalized once, with no size known, and then compared with TensorFlow at several."""

import itertools
import re

import numpy as np
import pytest
import tensorflow as tf
from eager import indices, normal, run, written
from programs import assert_same

import xhlo

i32, i64, f32 = np.int32, np.int64, np.float32
FAILS = tf.errors.OpError, ValueError


def unknown(text, whole=()):
    """The program with every size unknown, but for the types that are listed."""

    def forget(match):
        return match[0] if match[0] in whole else f"tensor<{'?x' * match[1].count('x')}{match[2]}>"

    return re.sub(r"tensor<((?:\d+x)*)(\w+)>", forget, text)


def agree(name, trials, whole=(), **attributes):
    """The first trial is valid. Where TensorFlow raises on another, so must the guarded program."""
    text, _ = written(name, trials[0], attributes, run(name, *trials[0], **attributes))
    source = xhlo.parse(unknown(text, whole))
    plain, guarded = (xhlo.apply(source, x) for x in ("xla-legalize-tf", "xhlo-optimize"))
    for module in plain, guarded:
        assert not [op.name for op in module.walk() if op.name.startswith("tf.")]
    ways = (plain, "tensor"), (guarded, "tensor"), (guarded, "vector")
    programs = [xhlo.compile(module, engine=engine) for module, engine in ways]
    for number, operands in enumerate(trials):
        _, arguments = written(name, operands, {}, [])
        try:
            expected = run(name, *operands, **attributes)
        except FAILS:
            with pytest.raises(xhlo.Error):
                programs[1].run(*arguments)
            continue
        for program in programs[: 2 if number or name in DATA_DEPENDENT else 3]:
            for actual, wanted in zip(program.run(*arguments), expected, strict=True):
                assert_same(actual, wanted, 3e-5)


DATA_DEPENDENT = "Where", "SparseSegmentMean", "SegmentMax", "DynamicStitch"
ONE, TWO, THREE, FOUR = ([f"tensor<{n}xi32>", f"tensor<{n}xi64>"] for n in range(1, 5))


def test_reshape():
    asked = (6, 4), (-1, 3), (8, -1), (-1, -1), (5, -1), (-2, -12)
    trials = [(normal(2, 3, 4), i64(x)) for x in asked]
    trials += [(normal(0, 2, 3), i64(x)) for x in [(0, -1), (-1, 6)]]
    agree("Reshape", [*trials, (normal(1, 1, 1), i64([-1, -1]))], TWO)


def test_ops_that_are_given_a_shape():
    shapes = [i32(x) for x in [(2, 4, 3), (1, 0, 3), (2, 4, 5), (2, -1, 3)]]
    agree("BroadcastTo", [(normal(1, 3), x) for x in shapes], THREE)
    agree("Fill", [(x, f32(2.5)) for x in shapes], THREE)
    agree("Tile", [(normal(2, 1, 4), x) for x in shapes] + [(normal(0, 3, 2), shapes[0])], THREE)
    agree("OneHot", [(indices(4, n), i32(d), f32(2), f32(1)) for n, d in [(5, 3), (2, 0), (2, -1)]])


@pytest.mark.parametrize("dtype", [i32, f32])
def test_range(dtype):
    bounds = (1, 10, 3), (10, 1, -4), (2, 2, 1), (0, 9, 3), (3, 1, 1), (0, 3, 0)
    agree("Range", [tuple(map(dtype, x)) for x in bounds])


def test_pad_and_slice():
    amounts = [[1, 2], [0, 3]], [[0, 0], [4, 0]], [[-1, 0], [0, 0]]
    agree("Pad", [(normal(3, 4), i32(x)) for x in amounts], ["tensor<2x2xi32>"])
    parts = ((1, 2), (2, -1)), ((4, 0), (0, 5)), ((3, 0), (2, 1)), ((0, 0), (-2, 1))
    agree("Slice", [(normal(4, 5), *map(i32, x)) for x in parts], TWO)


@pytest.mark.parametrize(
    "masks",
    [{}, {"begin_mask": 1, "end_mask": 2}, {"shrink_axis_mask": 1}, {"new_axis_mask": 1}],
    ids=str,
)
def test_strided_slice(masks):
    bounds = [
        ((1, -4), (3, 2**40), (1, 2)),
        ((2, 9), (-(2**40), 0), (1, -2)),
        ((-1, -1), (-9, -9), (-1, -3)),
        ((0, 3), (0, 1), (1, 1)),
        ((7, 0), (9, 5), (1, 1)),
        ((0, 0), (2, 2), (1, 0)),
    ]
    if "shrink_axis_mask" in masks:
        del bounds[2]  # TensorFlow refuses a negative stride there, which we ignore.
    trials = [(normal(4 + i % 2, 7, 3), *map(i64, x)) for i, x in enumerate(bounds)]
    agree("StridedSlice", trials, TWO, **masks)


def test_parts():
    agree("Split", [(1, normal(4, n)) for n in (6, 0, 7)], num_split=3)
    agree("Unpack", [(normal(n, m),) for n, m in [(3, 2), (0, 2), (3, 4)]], num=2, axis=-1)
    sizes = (1, -1), (0, 5), (2, 2), (-1, -1), (6, -1)
    agree("SplitV", [(normal(5, 3), i32(x), 0) for x in sizes], TWO, num_split=2)


def test_indices():
    grids = i32([[0, 3], [2, 1], [1, 1]]), i32([[0, 4]] * 3)
    agree("GatherNd", [(normal(3, 4, 5), x) for x in grids], ["tensor<3x2xi32>"])
    agree("UnsortedSegmentMax", [(normal(4, 3), i32([0, 2, -1, 0]), i32(n)) for n in (3, 5, 2)])
    parts = [((i32([4, 0]), i32([n])), (normal(2, 3), normal(1, 3))) for n in (1, 4)]
    agree("DynamicStitch", [((i32([2, 0]), i32([1])), parts[0][1])])
    agree("TopKV2", [(normal(2, 6, dtype=i32).astype(f32), i32(k)) for k in (3, 0, 6, 7)])
    agree("ArgMax", [(normal(2, n), 1) for n in (5, 1, 0)])


@pytest.mark.parametrize("rank", [1, 3])
def test_where(rank):
    shapes = (3, 2, 4), (1, 5, 1), (0, 2, 0)
    agree("Where", [(indices(2, *shape[:rank]).astype(f32),) for shape in shapes])


def test_segments():
    rows = [(4, [3, 0, 0, 2], [0, 0, 3, 3]), (0, [], []), (2, [0, 2], [0, 1]), (2, [0, 1], [1, 0])]
    agree("SparseSegmentMean", [(normal(n, 3), i32(at), i32(ids)) for n, at, ids in rows])
    agree("SegmentMax", [(normal(len(ids), 3), i32(ids)) for _, _, ids in rows])


WINDOWS = [("SAME", 3), ("SAME", 1), ("VALID", 2)]
IMAGES = (2, 7, 6, 3), (1, 3, 10, 3)


@pytest.mark.parametrize(("padding", "stride"), WINDOWS)
def test_convolutions(padding, stride):
    settings = {"strides": [1, stride, stride, 1], "padding": padding}
    pairs = [(normal(*x), normal(*k, 3, 4)) for x, k in zip(IMAGES, [(2, 3), (3, 4)], strict=True)]
    agree("Conv2D", pairs, **settings)
    depthwise = [(x, pairs[0][1]) for x, _ in pairs]
    agree("DepthwiseConv2dNative", depthwise, ["tensor<2x3x3x4xf32>"], **settings)
    triples = [(x, w, run("Conv2D", x, w, **settings)[0]) for x, w in pairs]
    triples.append((*pairs[0], normal(2, 9, 9, 4)))
    agree("Conv2DBackpropInput", [(i32(x.shape), w, y) for x, w, y in triples], FOUR, **settings)
    agree("Conv2DBackpropFilter", [(x, i32(w.shape), y) for x, w, y in triples], FOUR, **settings)


@pytest.mark.parametrize("name", ["MaxPool", "AvgPool"])
def test_pools(name):
    settings = {"ksize": [1, 3, 4, 1], "strides": [1, 2, 3, 1], "padding": "SAME"}
    agree(name, [(normal(*shape),) for shape in IMAGES], **settings)


MODES = [
    {"mode": "MIN_COMBINED"},
    {"mode": "MIN_FIRST"},
    {"mode": "SCALED", "narrow_range": True},
    {"mode": "SCALED", "axis": 1},
    {"mode": "MIN_COMBINED", "axis": 1},
]


@pytest.mark.parametrize(
    ("type", "settings"), list(itertools.product(["qint8", "quint8", "qint16"], MODES)), ids=str
)
def test_quantize_and_dequantize(type, settings):
    rounding = {"round_mode": "HALF_TO_EVEN"} if settings == MODES[3] else {}
    ranges = (3,) if "axis" in settings else ()
    x, q, r = (
        "tensor<?x?x?xf32>",
        f"tensor<?x?x?x!tf_type.{type}>",
        f"tensor<{'?x' * len(ranges)}f32>",
    )

    def spelled(attributes):
        pairs = (f"{key} = {value!r}" for key, value in attributes.items())
        return ", ".join(pairs).replace("'", '"').replace("True", "true")

    source = xhlo.parse(f"""
    func.func @main(%x: {x}, %low: {r}, %high: {r}) -> ({q}, {r}, {r}, {x}) {{
      %q:3 = "tf.QuantizeV2"(%x, %low, %high) {{{spelled(settings | rounding)}}}
        : ({x}, {r}, {r}) -> ({q}, {r}, {r})
      %y = "tf.Dequantize"(%q#0, %q#1, %q#2) {{{spelled(settings)}}} : ({q}, {r}, {r}) -> {x}
      return %q#0, %q#1, %q#2, %y : {q}, {r}, {r}, {x}
    }}""")
    legal = xhlo.apply(source, "xla-legalize-tf")
    assert "tf." not in xhlo.to_text(legal)
    programs = [xhlo.compile(module, engine="tensor") for module in (source, legal)]
    for size, low, high in (40, -3, 5), (7, 1, 2), (3, 0, 0), (200, -64, 63.5):
        values = (np.arange(size * 6, dtype=f32) / 4 - size * 0.75).reshape(2, 3, size)
        spread = f32([1, 2, 0.3]) if ranges else f32(1)
        operands = values, np.asarray(low * spread), np.asarray(high * spread)
        coded = tf.raw_ops.QuantizeV2(
            **dict(zip(["input", "min_range", "max_range"], operands, strict=True)),
            T=getattr(tf, type),
            **settings | rounding,
        )
        decoded = tf.raw_ops.Dequantize(
            input=coded[0], min_range=coded[1], max_range=coded[2], **settings
        )
        for program in programs:
            stored, *floats = program.run(*operands)
            assert stored.tolist() == coded[0].numpy().view(stored.dtype).tolist()
            for actual, wanted in zip(floats, [*coded[1:], decoded], strict=True):
                assert_same(actual, wanted.numpy(), 1e-6)
