"""TensorFlow ops that need the LU factors of square matrices."""

from xdsl.irdl import operand_def, result_def

from ..core.base import Types, define
from ..core.elements import Kind
from ..core.properties import BOOL, prop
from ..core.tensors import (
    Dims,
    dims_agree,
    dims_if_ranked,
    dims_of,
    merge_dims,
    require,
    tensor_type,
)
from .base import ArrayOp, DataOp
from .matrices import square_dims


@define("tf.MatrixInverse", accepts=Kind.INEXACT)
class MatrixInverseOp(ArrayOp):
    matrix = operand_def()
    adjoint = prop(BOOL, False)

    def result_dims(self) -> Dims:
        return square_dims(self.matrix)


@define("tf.MatrixSolve", accepts=Kind.INEXACT)
class MatrixSolveOp(ArrayOp):
    matrix = operand_def()
    rhs = operand_def()
    adjoint = prop(BOOL, False)

    def result_dims(self) -> Dims:
        rows, rhs = square_dims(self.matrix)[:-1], dims_of(self.rhs)
        require(dims_agree(rows, rhs[:-1]), "cannot solve {} for {}", self.matrix, self.rhs)
        return merge_dims(rows, rhs[:-1]) + rhs[-1:]


class DeterminantLike(DataOp):
    matrix = operand_def()

    def infer(self) -> Types:
        element = self.data_element()
        batch = None if dims_if_ranked(self.matrix) is None else square_dims(self.matrix)[:-2]
        return [tensor_type(batch, element)] * len(self.get_irdl_definition().results)


@define("tf.MatrixDeterminant", accepts=Kind.INEXACT)
class MatrixDeterminantOp(DeterminantLike):
    result = result_def()


@define("tf.LogMatrixDeterminant", accepts=Kind.INEXACT)
class LogMatrixDeterminantOp(DeterminantLike):
    sign = result_def()
    log_abs_determinant = result_def()
