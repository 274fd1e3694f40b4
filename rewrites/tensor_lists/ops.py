"""What each list op does to the tensor that holds its list, and to the length."""

from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Attribute, Operation, SSAValue

from ...dialects import mhlo, tf
from ...dialects.core.tensors import dims_of, element_of, require, shape_of, with_dims
from ...dialects.core.values import ints_of
from ..building import structured_ops as s
from ..building.builder import Builder, Size
from ..building.casts import cast
from .layouts import Layout


def as_scalar(b: Builder, size: Size) -> SSAValue:
    return b.constant(size, i32) if isinstance(size, int) else size


def expand(op: Operation, b: Builder, layout: Layout, length: Size) -> tuple[list[SSAValue], Size]:
    """What replaces the op's results, and the length of the list afterwards."""
    buffer, shape, element = op.operands[0], shape_of(layout.item), element_of(layout.item)
    origin = [0] * len(shape)

    def zeros() -> SSAValue:
        return b.constant(0, element, layout.shape)

    def read(index: SSAValue) -> SSAValue:
        if not layout.capacity:
            return b.constant(0, element, shape)
        start = cast(b, index, with_dims(index, ()))
        return b.reshape(s.dynamic_slice(b, buffer, [start, *origin], [1, *shape]), shape)

    def write(index: SSAValue, item: SSAValue) -> SSAValue:
        if not layout.capacity:
            return buffer
        start, row = cast(b, index, with_dims(index, ())), cast(b, item, layout.item)
        return s.dynamic_update_slice(b, buffer, b.reshape(row, [1, *shape]), [start, *origin])

    def first(count: Size) -> SSAValue:
        if isinstance(count, int):
            return buffer if count == layout.capacity else b.slice_axis(buffer, 0, 0, count)
        starts, steps = (b.shape_vector([n] * len(layout.shape)) for n in (0, 1))
        return b.make(
            mhlo.RealDynamicSliceOp, buffer, starts, b.shape_vector([count, *shape]), steps
        )

    match op:
        case tf.EmptyTensorListOp():
            return [zeros()], 0
        case tf.TensorListReserveOp():
            return [zeros()], ints_of(op.count)[0]
        case tf.TensorListFromTensorOp():
            count = shape_of(op.items)[0]
            if count < layout.capacity:
                buffer = b.pad(buffer, 0, [0, *origin], [layout.capacity - count, *origin])
            return [buffer], count
        case tf.TensorListGetItemOp():
            return [read(op.index)], length
        case tf.TensorListSetItemOp():
            return [write(op.index, op.item)], length
        case tf.TensorListPushBackOp():
            return [write(as_scalar(b, length), op.item)], b.add(as_scalar(b, length), 1)
        case tf.TensorListPopBackOp():
            length = b.subtract(as_scalar(b, length), 1)
            return [buffer, read(length)], length
        case tf.TensorListResizeOp():
            is_old = b.compare("LT", b.iota(layout.shape, 0), length)
            return [b.select(is_old, buffer, zeros())], ints_of(op.count)[0]
        case tf.TensorListStackOp():
            return [first(op.num_elements if op.num_elements >= 0 else length)], length
        case tf.TensorListGatherOp():
            return [s.take(b, buffer, cast(b, op.indices, _as_vector(op.indices)), 0)], length
        case tf.TensorListScatterIntoExistingListOp():
            indices = cast(b, op.indices, _as_vector(op.indices))
            items = cast(b, op.items, with_dims(op.items, [*dims_of(indices), *shape]))
            axes = mhlo.ScatterDimensions(
                update_window_dims=tuple(range(1, len(layout.shape))),
                inserted_window_dims=(0,),
                scatter_dims_to_operand_dims=(0,),
                index_vector_dim=1,
            )
            return [s.scatter(b, s.overwrite, buffer, indices, items, axes)], length
        case tf.TensorListConcatV2Op():
            require(shape, "cannot concatenate scalars")
            each, *rest = shape
            rows = length * each if isinstance(length, int) else b.multiply(length, each)
            return [b.reshape(first(length), [rows, *rest]), b.full([length], each, i64)], length
        case tf.TensorListLengthOp():
            return [as_scalar(b, length)], length
        case tf.TensorListElementShapeOp():
            return [b.constant(shape, element_of(op.result), [len(shape)])], length
        case _ if op.name == "tf.ZerosLike":
            return [zeros()], length
    for other in op.operands[1:]:  # AddN
        buffer = b.add(buffer, other)
    return [buffer], length


def _as_vector(x: SSAValue) -> Attribute:
    return with_dims(x, dims_of(x, 1))
