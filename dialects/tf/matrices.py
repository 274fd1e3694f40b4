"""TensorFlow ops on stacks of matrices: bands, diagonals, linear systems and factors."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from xdsl.ir import SSAValue

from ..core.base import Types, define, member
from ..core.elements import Kind
from ..core.operators import result_def
from ..core.properties import BOOL, one_of, optional, prop
from ..core.tensors import (
    Dim,
    Dims,
    NotKnown,
    broadcast_dims,
    common_dims,
    dims_agree,
    dims_if_ranked,
    dims_of,
    require,
    tensor_type,
)
from ..core.values import ints_of
from .base import ArrayOp, DataOp, agreed, all_known, dims_of_rank_at_least, int_of, require_shape
from .roles import DATA, INT_OR_VECTOR, INT_SCALAR, SCALAR, operand, operands


@define("tf.MatrixBandPart")
class MatrixBandPartOp(ArrayOp):
    input, num_lower, num_upper = operands(DATA, INT_SCALAR, INT_SCALAR)

    def result_dims(self) -> Dims:
        return dims_of_rank_at_least(self.input, 2)


class Band(NamedTuple):
    """Diagonals `low` to `high` of a matrix, packed as rows with the highest first."""

    low: int
    high: int
    rows: int
    columns: int
    align: str

    @property
    def diagonals(self) -> range:
        return range(self.high, self.low - 1, -1)

    def length(self, diagonal: int) -> int:
        return min(self.rows + min(diagonal, 0), self.columns - max(diagonal, 0))

    @property
    def width(self) -> int:
        return min(self.rows + min(self.high, 0), self.columns - max(self.low, 0))

    @property
    def packed_shape(self) -> tuple[int, ...]:
        return (self.width,) if self.low == self.high else (len(self.diagonals), self.width)

    def offset(self, diagonal: int) -> int:
        """Where a diagonal begins in its row of the packed band."""
        above, below = self.align.split("_")
        is_left = (diagonal >= 0 and above == "LEFT") or (diagonal <= 0 and below == "LEFT")
        return 0 if is_left else self.width - self.length(diagonal)


def _bounds(k: Sequence[int]) -> tuple[int, int]:
    require(len(k) in (1, 2) and k[0] <= k[-1], "k {} must be one diagonal or a range of them", k)
    return k[0], k[-1]


class DiagonalsOp(ArrayOp):
    DEFAULT_ALIGN: ClassVar[str] = "RIGHT_LEFT"
    MAY_OVERHANG: ClassVar[bool] = False
    """Whether the band may have diagonals that miss the matrix."""

    align = optional(one_of("LEFT_LEFT", "LEFT_RIGHT", "RIGHT_LEFT", "RIGHT_RIGHT"))

    def band(self, k: Sequence[int], matrices: Dims) -> Band:
        rows, columns = all_known(matrices[-2:])
        band = Band(*_bounds(k), rows, columns, self.align or self.DEFAULT_ALIGN)
        inside = self.MAY_OVERHANG or all(d == 0 or -rows < d < columns for d in k)
        require(inside, "k {} is outside a matrix of shape {}", k, [rows, columns])
        return band


class MatrixDiagPartLike(DiagonalsOp):
    input, k, padding_value = operands(DATA, INT_OR_VECTOR, SCALAR)

    def result_dims(self) -> Dims:
        dims = dims_of_rank_at_least(self.input, 2)
        return dims[:-2] + self.band(ints_of(self.k), dims).packed_shape


class MatrixSetDiagLike(DiagonalsOp):
    input, diagonal, k = operands(DATA, DATA, INT_OR_VECTOR)

    def result_dims(self) -> Dims:
        dims = dims_of_rank_at_least(self.input, 2)
        try:
            packed = dims[:-2] + self.band(ints_of(self.k), dims).packed_shape
        except NotKnown:
            return dims
        require_shape(self.diagonal, packed, "diagonals")
        return dims


class MatrixDiagLike(DiagonalsOp):
    MAY_OVERHANG: ClassVar = True

    diagonal, k, num_rows, num_cols, padding_value = operands(
        DATA, INT_OR_VECTOR, INT_SCALAR, INT_SCALAR, SCALAR
    )

    def dims_for(self, packed: Dims, k: Sequence[int], rows: int, columns: int) -> Dims:
        """A size of -1 is the least that holds the band; if both are, the matrix is square."""
        low, high = _bounds(k)
        count = high - low + 1
        fits = len(packed) >= 1 if count == 1 else packed[-2:-1] in [(count,), (None,)]
        require(fits, "expects {} diagonals, but got shape {}", count, packed)
        (width,) = all_known(packed[-1:])
        least = width - min(high, 0), width + max(low, 0)
        if rows == columns == -1:
            rows = columns = max(least)
        sizes = least[0] if rows == -1 else rows, least[1] if columns == -1 else columns
        is_tight = min(sizes[0] - least[0], sizes[1] - least[1]) == 0
        require(is_tight, "diagonals {} of length {} do not fit a matrix of {}", k, width, sizes)
        return packed[: -1 if count == 1 else -2] + sizes

    def result_dims(self) -> Dims:
        sizes = int_of(self.num_rows), int_of(self.num_cols)
        return self.dims_for(dims_of(self.diagonal), ints_of(self.k), *sizes)


MatrixDiagPartV2Op = member(MatrixDiagPartLike, "tf.MatrixDiagPartV2", default_align="LEFT_LEFT")
MatrixDiagPartV3Op = member(MatrixDiagPartLike, "tf.MatrixDiagPartV3")
MatrixDiagV2Op = member(MatrixDiagLike, "tf.MatrixDiagV2", default_align="LEFT_LEFT")
MatrixDiagV3Op = member(MatrixDiagLike, "tf.MatrixDiagV3")
MatrixSetDiagV2Op = member(MatrixSetDiagLike, "tf.MatrixSetDiagV2", default_align="LEFT_LEFT")
MatrixSetDiagV3Op = member(MatrixSetDiagLike, "tf.MatrixSetDiagV3")


def _main_diagonal_dims(matrices: SSAValue) -> Dims:
    dims = dims_of_rank_at_least(matrices, 2)
    return (*dims[:-2], None if None in dims[-2:] else min(all_known(dims[-2:])))


@define("tf.MatrixDiag")
class MatrixDiagOp(ArrayOp):
    diagonal = operand()

    def result_dims(self) -> Dims:
        dims = dims_of_rank_at_least(self.diagonal, 1)
        return dims + dims[-1:]


@define("tf.MatrixDiagPart")
class MatrixDiagPartOp(ArrayOp):
    input = operand()

    def result_dims(self) -> Dims:
        return _main_diagonal_dims(self.input)


@define("tf.MatrixSetDiag")
class MatrixSetDiagOp(ArrayOp):
    input, diagonal = operands(DATA, DATA)

    def result_dims(self) -> Dims:
        require_shape(self.diagonal, _main_diagonal_dims(self.input), "diagonals")
        return dims_of(self.input)


@define("tf.Diag", accepts=Kind.NUMBER)
class DiagOp(ArrayOp):
    """The whole operand is one diagonal, so the result has each of its axes twice."""

    diagonal = operand()

    def result_dims(self) -> Dims:
        return dims_of_rank_at_least(self.diagonal, 1) * 2


@define("tf.DiagPart", accepts=Kind.NUMBER)
class DiagPartOp(ArrayOp):
    input = operand()

    def dims_for(self, dims: Dims) -> Dims:
        rows, columns = dims[: len(dims) // 2], dims[len(dims) // 2 :]
        return agreed(rows, columns, "expects a shape of two equal halves, not {}", dims)

    def result_dims(self) -> Dims:
        return self.dims_for(dims_of_rank_at_least(self.input, 2))


@define("tf.Cross", accepts=Kind.REAL)
class CrossOp(ArrayOp):
    a, b = operands(DATA, DATA)

    def result_dims(self) -> Dims | None:
        dims = common_dims(self.a, self.b)
        fits = dims is None or dims_agree(dims[-1:], [3])
        require(fits, "expects a last axis of size 3, but got {}", self.a)
        return dims


def square_dims(x: SSAValue) -> Dims:
    dims = dims_of_rank_at_least(x, 2)
    require(dims_agree(dims[-2:-1], dims[-1:]), "expects square matrices, but got {}", x)
    return dims


@define("tf.Cholesky", accepts=Kind.INEXACT)
class CholeskyOp(ArrayOp):
    input = operand()

    def result_dims(self) -> Dims:
        return square_dims(self.input)


@define("tf.MatrixTriangularSolve", accepts=Kind.INEXACT)
class MatrixTriangularSolveOp(ArrayOp):
    matrix, rhs = operands(DATA, DATA)
    lower = prop(BOOL, True)
    adjoint = prop(BOOL, False)

    def result_dims(self) -> Dims:
        matrix, rhs = square_dims(self.matrix), dims_of_rank_at_least(self.rhs, 2)
        agreed(matrix[-1:], rhs[-2:-1], "cannot solve {} for {}", self.matrix, self.rhs)
        return broadcast_dims(matrix[:-2], rhs[:-2]) + rhs[-2:]


@define("tf.MatrixInverse", accepts=Kind.INEXACT)
class MatrixInverseOp(ArrayOp):
    matrix = operand()
    adjoint = prop(BOOL, False)

    def result_dims(self) -> Dims:
        return square_dims(self.matrix)


@define("tf.MatrixSolve", accepts=Kind.INEXACT)
class MatrixSolveOp(ArrayOp):
    matrix, rhs = operands(DATA, DATA)
    adjoint = prop(BOOL, False)

    def result_dims(self) -> Dims:
        rows, rhs = square_dims(self.matrix)[:-1], dims_of(self.rhs)
        return agreed(rows, rhs[:-1], "cannot solve {} for {}", self.matrix, self.rhs) + rhs[-1:]


class DeterminantLike(DataOp):
    matrix = operand()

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


class DecompositionLike(DataOp):
    """A factor that is not asked for is an empty vector."""

    ACCEPTS: ClassVar = Kind.INEXACT

    matrix = operand()

    def factor_dims(self, batch: Dims, rows: Dim, columns: Dim, least: Dim) -> list[Dims]:
        raise NotImplementedError

    def infer(self) -> Types:
        element = self.data_element()
        if dims_if_ranked(self.matrix) is None:
            return [tensor_type(None, element)] * len(self.get_irdl_definition().results)
        *batch, rows, columns = dims_of_rank_at_least(self.matrix, 2)
        least = _main_diagonal_dims(self.matrix)[-1]
        return [tensor_type(x, element) for x in self.factor_dims((*batch,), rows, columns, least)]


@define("tf.Qr")
class QrOp(DecompositionLike):
    q = result_def()
    r = result_def()
    full_matrices = prop(BOOL, False)

    def factor_dims(self, batch: Dims, rows: Dim, columns: Dim, least: Dim) -> list[Dims]:
        inner = rows if self.full_matrices else least
        return [(*batch, rows, inner), (*batch, inner, columns)]


@define("tf.Svd")
class SvdOp(DecompositionLike):
    s = result_def()
    u = result_def()
    v = result_def()
    compute_uv = prop(BOOL, True)
    full_matrices = prop(BOOL, False)

    def factor_dims(self, batch: Dims, rows: Dim, columns: Dim, least: Dim) -> list[Dims]:
        sides = [(*batch, n, n if self.full_matrices else least) for n in (rows, columns)]
        return [(*batch, least), *(sides if self.compute_uv else [(0,), (0,)])]


@define("tf.SelfAdjointEigV2")
class SelfAdjointEigV2Op(DecompositionLike):
    e = result_def()
    v = result_def()
    compute_v = prop(BOOL, True)

    def factor_dims(self, batch: Dims, rows: Dim, columns: Dim, least: Dim) -> list[Dims]:
        square_dims(self.matrix)
        return [(*batch, rows), (*batch, rows, columns) if self.compute_v else (0,)]
