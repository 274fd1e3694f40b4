"""TensorFlow's matrix products."""

from xdsl.ir import Attribute
from xdsl.irdl import operand_def, result_def

from ..core.base import Types, define
from ..core.elements import Kind
from ..core.properties import BOOL, prop
from ..core.tensors import (
    Dims,
    broadcast_dims,
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    require,
    tensor_type,
)
from .base import TfOp


def _product_dims(op: TfOp, a: Dims, b: Dims, swap_a: bool, swap_b: bool) -> Dims:
    rows, inner_a = reversed(a[-2:]) if swap_a else a[-2:]
    inner_b, columns = reversed(b[-2:]) if swap_b else b[-2:]
    lhs, rhs = op.operands
    template = "contracting sizes differ: {} in {}, but {} in {}"
    require(dims_agree([inner_a], [inner_b]), template, inner_a, lhs, inner_b, rhs)
    return (*broadcast_dims(a[:-2], b[:-2]), rows, columns)


@define("tf.MatMul")
class MatMulOp(TfOp):
    a = operand_def()
    b = operand_def()
    result = result_def()
    transpose_a = prop(BOOL, False)
    transpose_b = prop(BOOL, False)
    grad_a = prop(BOOL, False)
    grad_b = prop(BOOL, False)

    def infer(self) -> Types:
        a, b = dims_of(self.a, 2), dims_of(self.b, 2)
        dims = _product_dims(self, a, b, self.transpose_a, self.transpose_b)
        return tensor_type(dims, common_element(self.a, self.b, accepts=Kind.NUMBER))


class BatchMatMulLike(TfOp):
    """An adjoint is the conjugate transpose; batch axes broadcast."""

    x = operand_def()
    y = operand_def()
    result = result_def()
    adj_x = prop(BOOL, False)
    adj_y = prop(BOOL, False)
    grad_x = prop(BOOL, False)
    grad_y = prop(BOOL, False)

    def result_element(self) -> Attribute:
        return common_element(self.x, self.y, accepts=Kind.NUMBER)

    def infer(self) -> Types:
        x, y = dims_if_ranked(self.x), dims_if_ranked(self.y)
        for dims, operand in (x, self.x), (y, self.y):
            require(dims is None or len(dims) >= 2, "expects matrices, but got {}", operand)
        dims = x and y and _product_dims(self, x, y, self.adj_x, self.adj_y)
        return tensor_type(dims, self.result_element())


@define("tf.BatchMatMul")
class BatchMatMulOp(BatchMatMulLike):
    """Its batch axes do not broadcast."""

    def infer(self) -> Types:
        x, y = (dims and dims[:-2] for dims in map(dims_if_ranked, self.operands))
        require(dims_agree(x, y), "expects equal batch sizes, but got {}", self.operands)
        return super().infer()


@define("tf.BatchMatMulV2")
class BatchMatMulV2Op(BatchMatMulLike):
    pass


@define("tf.BatchMatMulV3")
class BatchMatMulV3Op(BatchMatMulLike):
    """The operands are converted to the result's element type."""

    def result_element(self) -> Attribute:
        for value in (*self.operands, *self.results):
            common_element(value, accepts=Kind.NUMBER)
        return self.declared_element(common_element(self.x))
