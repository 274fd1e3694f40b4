"""TensorFlow's lists of tensors, which recurrent layers and `tf.TensorArray` use, and optionals.

The elements of a list may differ in shape, so these shape rules promise little. Decomposition
learns the rest, for the lists whose elements are alike.
"""

from typing import ClassVar

from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, SSAValue

from ..core.base import Types, define
from ..core.operators import result_def, var_operand_def, var_result_def
from ..core.properties import BOOL, INT, prop
from ..core.tensors import (
    Dims,
    dims_agree,
    dims_if_ranked,
    element_of,
    require,
    tensor_type,
    with_dims,
)
from ..core.values import constant_of, ints_of
from ..tf_type import is_variant, subtype_of
from .base import DataOp, TfOp
from .roles import DATA, Role, operand, operands

INT_TENSOR, INT_SCALAR, INT_VECTOR = (Role(False, ranks, True) for ranks in ((), (0,), (1,)))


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


def _require_handle(x: SSAValue, what: str) -> None:
    require(is_variant(x) and dims_agree(dims_if_ranked(x), ()), "expects {}, but got {}", what, x)


class ListOp(DataOp):
    """Its lists and elements are found by their names, which all these ops use alike."""

    GIVES_LIST: ClassVar[bool] = False
    """Whether its first result is a list."""

    def infer(self) -> Types:
        source = self._named("source")
        for value in filter(None, [source, self.results[0] if self.GIVES_LIST else None]):
            _require_handle(value, "a list")
        self.data_operands()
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


class _ListMaker(ListOp):
    GIVES_LIST: ClassVar = True

    result = result_def()


@define("tf.EmptyTensorList")
class EmptyTensorListOp(_ListMaker):
    """`count` is the greatest length; -1 for none."""

    element_shape, count = operands(INT_TENSOR, INT_SCALAR)


@define("tf.TensorListReserve")
class TensorListReserveOp(_ListMaker):
    element_shape, count = operands(INT_TENSOR, INT_SCALAR)


@define("tf.TensorListFromTensor")
class TensorListFromTensorOp(_ListMaker):
    items, element_shape = operands(DATA, INT_TENSOR)


@define("tf.TensorListSplit")
class TensorListSplitOp(_ListMaker):
    joined, element_shape, lengths = operands(DATA, INT_TENSOR, INT_VECTOR)


@define("tf.TensorListScatterV2")
class TensorListScatterV2Op(_ListMaker):
    """`count` is the length; -1 for as many as the indices need."""

    items, indices, element_shape, count = operands(DATA, INT_VECTOR, INT_TENSOR, INT_SCALAR)


@define("tf.TensorListSetItem")
class TensorListSetItemOp(_ListMaker):
    source, index, item = operands(DATA, INT_SCALAR, DATA)
    resize_if_index_out_of_bounds = prop(BOOL, False)


@define("tf.TensorListPushBack")
class TensorListPushBackOp(_ListMaker):
    source, item = operands(DATA, DATA)


@define("tf.TensorListPopBack")
class TensorListPopBackOp(_ListMaker):
    source, element_shape = operands(DATA, INT_TENSOR)
    result = result_def()
    item = result_def()


@define("tf.TensorListScatterIntoExistingList")
class TensorListScatterIntoExistingListOp(_ListMaker):
    source, items, indices = operands(DATA, DATA, INT_VECTOR)


@define("tf.TensorListResize")
class TensorListResizeOp(_ListMaker):
    source, count = operands(DATA, INT_SCALAR)


@define("tf.TensorListGetItem")
class TensorListGetItemOp(ListOp):
    source, index, element_shape = operands(DATA, INT_SCALAR, INT_TENSOR)
    item = result_def()


@define("tf.TensorListStack")
class TensorListStackOp(ListOp):
    source, element_shape = operands(DATA, INT_TENSOR)
    items = result_def()
    num_elements = prop(INT, -1)


@define("tf.TensorListGather")
class TensorListGatherOp(ListOp):
    source, indices, element_shape = operands(DATA, INT_VECTOR, INT_TENSOR)
    items = result_def()


@define("tf.TensorListConcatV2")
class TensorListConcatV2Op(ListOp):
    source, element_shape, leading_dims = operands(DATA, INT_TENSOR, INT_TENSOR)
    joined = result_def()
    lengths = result_def()

    def infer(self) -> Types:
        INT_VECTOR.check("lengths", self.lengths)
        return super().infer()


@define("tf.TensorListLength")
class TensorListLengthOp(ListOp):
    source = operand()
    result = result_def()

    def _result_type(self, result: SSAValue) -> Attribute:
        return tensor_type((), i32)


@define("tf.TensorListElementShape")
class TensorListElementShapeOp(ListOp):
    source = operand()
    result = result_def()


class OptionalOp(TfOp):
    """In an optional, a conditional hands what a branch computed to its gradient."""

    def infer(self) -> Types:
        holder = (self.operands if isinstance(self, OptionalGetValueOp) else self.results)[0]
        _require_handle(holder, "an optional")
        return self.result_types


@define("tf.OptionalNone", folds=False)
class OptionalNoneOp(OptionalOp):
    optional = result_def()


@define("tf.OptionalFromValue", folds=False)
class OptionalFromValueOp(OptionalOp):
    components = var_operand_def()
    optional = result_def()


@define("tf.OptionalGetValue")
class OptionalGetValueOp(OptionalOp):
    optional = operand()
    components = var_result_def()
