"""TensorFlow's lists at the edges of their lengths."""

import numpy as np
import pytest
from programs import assert_same

import xhlo

LIST = "tensor<!tf_type.variant<tensor<f32>>>"
ITEMS = np.float32([1, 2, 3, 4])


def constant(name, value, type="tensor<i32>"):
    return f'%{name} = "tf.Const"() {{value = dense<{value}> : {type}}} : () -> {type}\n'


def list_op(results, name, operands, result_types):
    names, types = ", ".join(f"%{x}" for x in operands), ", ".join(operands.values())
    return f'{results} = "tf.{name}"({names}) : ({types}) -> ({result_types})\n'


SHAPE = {"shape": "tensor<0xi32>"}
SCALARS = constant("shape", "", SHAPE["shape"])
EMPTY = (
    SCALARS
    + constant("bound", 4)
    + list_op("%list", "EmptyTensorList", SHAPE | {"bound": "tensor<i32>"}, LIST)
)
POPPED = (
    SCALARS
    + list_op("%full", "TensorListFromTensor", {"a": "tensor<4xf32>"} | SHAPE, LIST)
    + list_op("%list, %_", "TensorListPopBack", {"full": LIST} | SHAPE, f"{LIST}, tensor<f32>")
)


@pytest.mark.parametrize(("start", "expected"), [(EMPTY, [9]), (POPPED, [1, 2, 3, 9])])
def test_scatter_makes_a_short_list_longer(start, expected):
    stacked = f"tensor<{len(expected)}xf32>"
    operands = {"list": LIST, "nine": "tensor<1xf32>", "at": "tensor<1xi32>"}
    body = (
        start
        + constant("nine", 9.0, "tensor<1xf32>")
        + constant("at", len(expected) - 1, "tensor<1xi32>")
        + list_op("%longer", "TensorListScatterIntoExistingList", operands, LIST)
        + list_op("%r", "TensorListStack", {"longer": LIST} | SHAPE, stacked)
        + list_op("%n", "TensorListLength", {"longer": LIST}, "tensor<i32>")
    )
    types = f"{stacked}, tensor<i32>"
    text = f"func.func @main(%a: tensor<4xf32>) -> ({types}) {{{body} return %r, %n : {types}}}"
    legalized = xhlo.apply(xhlo.parse(text), "xla-legalize-tf")
    items, length = xhlo.compile(legalized, engine="tensor")(ITEMS)
    assert_same(items, np.float32(expected))
    assert length == len(expected)
