"""Seeded random programs on lists: each engine gives TensorFlow's answer, or raises."""

import os
import random
import re

import numpy as np
import pytest
import tensorflow as tf
from programs import assert_all_same, is_refusal
from tf_programs import dump, specs_like, trace

import xhlo

OPS = tf.raw_ops
F32 = {"element_dtype": tf.float32}
ARGUMENTS = np.float32([[1, 2], [3, 4], [5, 6]]), np.float32([7, 8, 9]), np.float32([0, 1, 2, 3])


def random_program(seed, rows, longer, numbers):
    """`rows` are elements of one length and `longer` of another. `numbers` hide indices in data."""
    draw = random.Random(seed)
    pick, chance, results = draw.choice, lambda p: draw.random() < p, []
    is_ragged, hides = chance(0.3), chance(0.5)

    def shape():
        return tf.constant(pick([-1, [-1]] + [[2]] * 2 * (not is_ragged)))

    def item():
        return longer if is_ragged and chance(0.4) else rows[draw.randrange(3)] * draw.randrange(9)

    def index():
        n = pick([0, 1, 2] * 6 + [-1, 3, 5])
        return tf.cast(numbers[1] * n, tf.int32) if hides else tf.constant(n)

    def indices(count):
        return tf.stack([index() for _ in range(count)])

    def get(held):
        return OPS.TensorListGetItem(input_handle=held, index=index(), element_shape=shape(), **F32)

    def put(held, value):
        grows = chance(0.1)
        return OPS.TensorListSetItem(
            input_handle=held, index=index(), item=value, resize_if_index_out_of_bounds=grows
        )

    def push(held):
        return OPS.TensorListPushBack(input_handle=held, tensor=item())

    def pop(held):
        held, last = OPS.TensorListPopBack(input_handle=held, element_shape=shape(), **F32)
        results.append(last)
        return held

    def twice(held):
        """The step draws the same, however often it is traced or run."""
        step, state = pick([lambda x: put(x, get(x) + 1), lambda x: put(x, item())]), draw.random()

        def body(i, held):
            draw.seed(state)
            return i + 1, step(held)

        return tf.while_loop(lambda i, _: i < 2, body, (0, held))[1]

    def stack():
        held = OPS.EmptyTensorList(element_shape=shape(), max_num_elements=pick([3, 4]), **F32)
        return push(push(push(held)))

    starts = [
        stack,
        lambda: put(OPS.TensorListReserve(element_shape=shape(), num_elements=3, **F32), item()),
        lambda: OPS.TensorListFromTensor(tensor=rows, element_shape=shape()),
        lambda: OPS.TensorListSplit(
            tensor=tf.reshape(rows, [-1]),
            element_shape=shape(),
            lengths=[1, 0, 5] if is_ragged else [2, 2, 2],
        ),
        lambda: OPS.TensorListScatterV2(
            tensor=rows, indices=indices(3), element_shape=shape(), num_elements=pick([-1, 3, 4])
        ),
    ]
    steps = [
        *(push, pop, twice, lambda held: put(held, item())),
        lambda held: OPS.TensorListResize(input_handle=held, size=pick([2, 3, 4])),
        lambda held: OPS.TensorListScatterIntoExistingList(
            input_handle=held, tensor=rows[:2], indices=indices(2)
        ),
        lambda held: tf.add_n([held, OPS.ZerosLike(x=held), held]),
    ]
    reads = [
        get,
        lambda held: OPS.TensorListLength(input_handle=held),
        lambda held: OPS.TensorListElementShape(input_handle=held, shape_type=tf.int32),
        lambda held: OPS.TensorListStack(
            input_handle=held, element_shape=shape(), num_elements=pick([-1, -1, 3]), **F32
        ),
        lambda held: OPS.TensorListGather(
            input_handle=held, indices=indices(2), element_shape=shape(), **F32
        ),
        lambda held: OPS.TensorListConcatV2(
            input_handle=held,
            element_shape=shape(),
            leading_dims=tf.constant(pick([[], [2, 2, 2], [1, 3]]), tf.int64),
            **F32,
        ),
    ]
    held = pick(starts)()
    for _ in range(draw.randrange(4)):
        held = pick(steps)(held)
    results = tf.nest.flatten([results, pick(reads)(held), pick(reads)(held)])
    return [*results, *map(tf.size, results)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("XHLO_LISTS", "24"))))
def test_random_list_program(seed):
    try:
        expected = random_program(seed, *map(tf.constant, ARGUMENTS))
    except tf.errors.InvalidArgumentError as error:
        expected, lacks_shape = None, re.search("fully.defined|leading_dims has only", str(error))
    specs = specs_like(ARGUMENTS, [[3, None], [None], [4]])
    module = xhlo.parse(dump(trace(lambda *xs: random_program(seed, *xs), *specs), ""))
    for passes, engine in ("dce", "tensor"), ("xhlo-optimize", "tensor"), ("dce", "vector"):
        try:
            results = xhlo.compile(xhlo.apply(module, passes), engine=engine).run(*ARGUMENTS)
        except xhlo.Error as error:
            assert is_refusal(error), error
            is_known_gap = re.search("cannot (be lowered|lower|lengthen)", str(error))
            assert expected is None or (is_known_gap and (passes, engine) != ("dce", "tensor")), (
                error
            )
        else:
            if expected is None:  # A list that is held in one tensor knows its shape.
                assert lacks_shape and (passes, engine) != ("dce", "tensor"), (passes, engine)
                continue
            assert_all_same(results, expected, 0, f"after {passes}, on the {engine} engine")
