"""TensorFlow's lists of tensors, which recurrent layers, `tf.scan` and `tf.TensorArray` use.

The elements of a list may differ in shape, so these shape rules promise little. Decomposition
learns the rest, for the lists whose elements are alike.
"""

from typing import ClassVar

from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import operand_def, result_def

from ..core.base import Types, define
from ..core.elements import Kind
from ..core.properties import BOOL, INT, prop
from ..core.tensors import (
    Dims,
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    element_of,
    require,
    tensor_type,
    with_dims,
)
from ..core.values import constant_of, ints_of
from ..tf_type import is_variant, subtype_of
from .base import TfOp

_INTEGER_RANKS = {"index": 0, "count": 0, "indices": 1, "lengths": 1, "element_shape": None}


def partial_shape(sizes: list[int] | int) -> Dims | None:
    """An `element_shape` operand: -1 for an unknown size, or alone for an unknown rank."""
    return None if isinstance(sizes, int) else tuple(None if n < 0 else n for n in sizes)


def shape_operand(dims: Dims | None) -> list[int] | int:
    """The inverse of `partial_shape`."""
    return -1 if dims is None else [-1 if n is None else n for n in dims]


def element_dims(shape: SSAValue) -> Dims | None:
    """The same, for one that is a constant."""
    sizes = ints_of(shape)
    return partial_shape(list(sizes) if constant_of(shape).ndim else -1)


class ListOp(TfOp):
    """Its operands and results are checked by their names, which all these ops use alike."""

    GIVES_LIST: ClassVar[bool] = True
    """Whether its first result is a list."""

    def infer(self) -> Types:
        source = self._named("source")
        for value in filter(None, [source, self.results[0] if self.GIVES_LIST else None]):
            is_list = is_variant(value) and dims_agree(dims_if_ranked(value), ())
            require(is_list, "expects a list, but got {}", value)
        for name, rank in _INTEGER_RANKS.items():
            if value := self._named(name):
                common_element(value, accepts=Kind.INTEGER)
                if rank is not None:
                    dims_of(value, rank)
        if (item := self.elements) and not self._named("item"):
            require(dims_if_ranked(item) != (), "expects a tensor of rows, but got {}", item)
        held = subtype_of(source or self.results[0])
        if item and held:
            alike = element_of(item) == element_of(held) or (is_variant(item) and is_variant(held))
            require(alike, "expects {} elements, but got {}", element_of(held), item)
        return [self._result_type(result) for result in self.results]

    @property
    def elements(self) -> SSAValue | None:
        """The operand or result that is an element, or that has several along its first axis."""
        return self._named("item") or self._named("items") or self._named("joined")

    @property
    def made_with(self) -> SSAValue | None:
        """The `element_shape` of an op that makes a new list."""
        return None if self._named("source") else self._named("element_shape")

    def _named(self, name: str) -> SSAValue | None:
        return getattr(self, name, None)

    def _result_type(self, result: SSAValue) -> Attribute:
        return with_dims(result, ()) if is_variant(result) else result.type


@define("tf.EmptyTensorList")
class EmptyTensorListOp(ListOp):
    element_shape = operand_def()
    count = operand_def()
    """The greatest length; -1 for none."""
    result = result_def()


@define("tf.TensorListReserve")
class TensorListReserveOp(ListOp):
    element_shape = operand_def()
    count = operand_def()
    result = result_def()


@define("tf.TensorListFromTensor")
class TensorListFromTensorOp(ListOp):
    items = operand_def()
    element_shape = operand_def()
    result = result_def()


@define("tf.TensorListSplit")
class TensorListSplitOp(ListOp):
    joined = operand_def()
    element_shape = operand_def()
    lengths = operand_def()
    result = result_def()


@define("tf.TensorListScatterV2")
class TensorListScatterV2Op(ListOp):
    items = operand_def()
    indices = operand_def()
    element_shape = operand_def()
    count = operand_def()
    """The length; -1 for as many as the indices need."""
    result = result_def()


@define("tf.TensorListSetItem")
class TensorListSetItemOp(ListOp):
    source = operand_def()
    index = operand_def()
    item = operand_def()
    result = result_def()
    resize_if_index_out_of_bounds = prop(BOOL, False)


@define("tf.TensorListPushBack")
class TensorListPushBackOp(ListOp):
    source = operand_def()
    item = operand_def()
    result = result_def()


@define("tf.TensorListPopBack")
class TensorListPopBackOp(ListOp):
    source = operand_def()
    element_shape = operand_def()
    result = result_def()
    item = result_def()


@define("tf.TensorListScatterIntoExistingList")
class TensorListScatterIntoExistingListOp(ListOp):
    source = operand_def()
    items = operand_def()
    indices = operand_def()
    result = result_def()


@define("tf.TensorListResize")
class TensorListResizeOp(ListOp):
    source = operand_def()
    count = operand_def()
    result = result_def()


@define("tf.TensorListGetItem", gives_list=False)
class TensorListGetItemOp(ListOp):
    source = operand_def()
    index = operand_def()
    element_shape = operand_def()
    item = result_def()


@define("tf.TensorListStack", gives_list=False)
class TensorListStackOp(ListOp):
    source = operand_def()
    element_shape = operand_def()
    items = result_def()
    num_elements = prop(INT, -1)


@define("tf.TensorListGather", gives_list=False)
class TensorListGatherOp(ListOp):
    source = operand_def()
    indices = operand_def()
    element_shape = operand_def()
    items = result_def()


@define("tf.TensorListConcatV2", gives_list=False)
class TensorListConcatV2Op(ListOp):
    source = operand_def()
    element_shape = operand_def()
    leading_dims = operand_def()
    joined = result_def()
    lengths = result_def()


@define("tf.TensorListLength", gives_list=False)
class TensorListLengthOp(ListOp):
    source = operand_def()
    result = result_def()

    def _result_type(self, result: SSAValue) -> Attribute:
        return tensor_type((), i32)


@define("tf.TensorListElementShape", gives_list=False)
class TensorListElementShapeOp(ListOp):
    source = operand_def()
    result = result_def()
