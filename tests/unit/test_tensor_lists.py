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
FULL = SCALARS + list_op("%list", "TensorListFromTensor", {"a": "tensor<4xf32>"} | SHAPE, LIST)
POPPED = (
    SCALARS
    + list_op("%full", "TensorListFromTensor", {"a": "tensor<4xf32>"} | SHAPE, LIST)
    + list_op("%list, %_", "TensorListPopBack", {"full": LIST} | SHAPE, f"{LIST}, tensor<f32>")
)


SET = "TensorListSetItem"
INDEX = {"b": "tensor<i32>"}
WAYS = [("dce", "tensor"), ("xhlo-optimize", "tensor"), ("dce", "vector"), ("dce", "native")]


def program(body, passes, engine, result="tensor<f32>"):
    arguments = "%a: tensor<4xf32>, %b: tensor<i32>"
    text = f"func.func @main({arguments}) -> {result} {{{body} return %r : {result}}}"
    return xhlo.compile(xhlo.apply(xhlo.parse(text), passes), engine=engine)


@pytest.mark.parametrize(("passes", "engine"), WAYS)
def test_index_is_checked_against_the_length_not_the_capacity(passes, engine):
    body = POPPED + list_op(
        "%r", "TensorListGetItem", {"list": LIST} | INDEX | SHAPE, "tensor<f32>"
    )
    read = program(body, passes, engine)
    assert read(ITEMS, np.int32(2)) == 3
    for index in -1, 3, 9:
        with pytest.raises(xhlo.Error, match=rf":\d+:\d+: error: .*GetItem.* index {index} is"):
            read(ITEMS, np.int32(index))


@pytest.mark.parametrize(("passes", "engine"), WAYS)
def test_pop_of_an_empty_list_raises(passes, engine):
    body = EMPTY + list_op(
        "%_, %r", "TensorListPopBack", {"list": LIST} | SHAPE, f"{LIST}, tensor<f32>"
    )
    with pytest.raises(xhlo.Error, match="cannot pop an empty list"):
        program(body, passes, engine)(ITEMS, np.int32(0))


@pytest.mark.parametrize(("passes", "engine"), [*WAYS[1:], ("xla-legalize-tf", "tensor")])
def test_scatter_at_a_computed_index_is_never_dropped(passes, engine):
    operands = {"list": LIST, "nine": "tensor<1xf32>", "at": "tensor<1xi32>"}
    body = (
        FULL
        + constant("nine", 9.0, "tensor<1xf32>")
        + list_op("%at", "Pack", INDEX, "tensor<1xi32>")
        + list_op("%new", "TensorListScatterIntoExistingList", operands, LIST)
        + list_op("%r", "TensorListGetItem", {"new": LIST} | INDEX | SHAPE, "tensor<f32>")
    )
    scatter = program(body, passes, engine)
    assert scatter(ITEMS, np.int32(1)) == 9
    with pytest.raises(xhlo.Error, match="cannot lengthen"):
        scatter(ITEMS, np.int32(4))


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


@pytest.mark.parametrize(("passes", "engine"), WAYS)
def test_elements_of_unknown_length_do_not_get_that_of_the_others(passes, engine):
    ragged, scalar = "tensor<!tf_type.variant<tensor<*xf32>>>", "tensor<i32>"
    joined = {"both": ragged, "any": scalar, "none": "tensor<0xi64>"}
    body = (
        "".join(constant(name, n) for name, n in {"any": -1, "i": 0, "j": 1, "two": 2}.items())
        + constant("pair", 1.0, "tensor<2xf32>")
        + constant("none", "", "tensor<0xi64>")
        + list_op("%x", "Range", {"i": scalar, "b": scalar, "j": scalar}, "tensor<?xi32>")
        + list_op("%y", "Cast", {"x": "tensor<?xi32>"}, "tensor<?xf32>")
        + list_op("%new", "TensorListReserve", {"any": scalar, "two": scalar}, ragged)
        + list_op("%one", SET, {"new": ragged, "i": scalar, "y": "tensor<?xf32>"}, ragged)
        + list_op("%both", SET, {"one": ragged, "j": scalar, "pair": "tensor<2xf32>"}, ragged)
        + list_op("%all, %_", "TensorListConcatV2", joined, "tensor<*xf32>, tensor<?xi64>")
        + list_op("%r", "Size", {"all": "tensor<*xf32>"}, scalar)
    )
    size = program(body, passes, engine, scalar)
    assert [size(ITEMS, np.int32(n)) for n in (2, 5)] == [4, 7]
