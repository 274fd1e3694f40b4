"""Arithmetic, reductions, searches and linear algebra, against eager TensorFlow."""

from itertools import product

import numpy as np
import pytest
import tensorflow as tf
from eager import Constant, agree, indices, normal, reseed, run
from ml_dtypes import bfloat16

f16, f32, f64, c64, c128 = np.float16, np.float32, np.float64, np.complex64, np.complex128
i8, i32, i64, u8, u32 = np.int8, np.int32, np.int64, np.uint8, np.uint32
SPECIAL = f32([np.nan, np.inf, -np.inf, 0, -0.0, 1, -1, 0.5, -2.5, 6, 100, -100])
FLAGS = list(product([False, True], repeat=2))

setup_function = reseed


def each(table):
    return [(name, dtypes) for names, dtypes in table.items() for name in names.split()]


UNARY = {
    "Acos Acosh Asin Asinh Atan Atanh Cos Cosh Exp Expm1 Log Log1p": [f32, c64],
    "Rsqrt Sigmoid Sin Sinh Sqrt Tan Tanh Inv Reciprocal": [f32, c128],
    "Ceil Floor Elu Selu Softplus Softsign Erf Erfc LeakyRelu": [f32, f64, f16],
    "IsFinite IsInf IsNan": [f32, bfloat16],
    "Rint Erfinv": [f32, f64],
    "Abs Relu Relu6 Round": [f32, bfloat16, i32],
    "Neg Sign Square OnesLike ZerosLike StopGradient": [f32, i64, c64],
    "Angle ComplexAbs Conj Imag Real": [c64],
    "Invert": [i8, u32],
    "LogicalNot OnesLike ZerosLike": [bool],
}


@pytest.mark.parametrize(("name", "dtypes"), each(UNARY))
def test_unary(name, dtypes):
    for dtype in dtypes:
        x = normal(12, dtype=dtype)
        agree(name, np.concatenate([x, SPECIAL]) if dtype is f32 else x)


@pytest.mark.parametrize("name", ["Lgamma", "Digamma"])
def test_gamma(name):
    agree(name, f32([0.1, 0.5, 1, 2.5, 30, -0.5, -2.25]))


BINARY = {
    "Add AddV2 Sub Mul SquaredDifference": [f32, i32, c64],
    "Div": [f32, i32, u8],
    "RealDiv DivNoNan MulNoNan Xdivy Xlogy Xlog1py": [f32, c64],
    "FloorDiv FloorMod": [f32, f16, bfloat16, i8, i64, u32],
    "TruncateDiv TruncateMod Mod": [f32, i32],
    "Maximum Minimum Less LessEqual Greater GreaterEqual": [f32, i64, u8],
    "Equal NotEqual": [f32, bool, c64],
    "Atan2 Complex": [f32],
    "Pow": [f32, c64],
    "BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift": [i8, u8, i64],
    "LogicalAnd LogicalOr": [bool],
}


@pytest.mark.parametrize(("name", "dtypes"), each(BINARY))
def test_binary(name, dtypes):
    for dtype in dtypes:
        x, y = normal(3, 1, 5, dtype=dtype), normal(4, 5, dtype=dtype)
        if np.dtype(dtype).kind in "iu":
            y[y == 0] = 3
        agree(name, *((SPECIAL[:, None], SPECIAL) if dtype is f32 else (x, y)))


DERIVATIVES = {
    "EluGrad LeakyReluGrad Relu6Grad ReluGrad SeluGrad SoftplusGrad SoftsignGrad": [f32, f16],
    "ReciprocalGrad RsqrtGrad SigmoidGrad SqrtGrad TanhGrad": [f32, c64],
}


@pytest.mark.parametrize(("name", "dtypes"), each(DERIVATIVES))
def test_derivative(name, dtypes):
    agree(name, *np.meshgrid(SPECIAL, SPECIAL))
    agree(name, normal(9, dtype=dtypes[1]), normal(9, dtype=dtypes[1]))


@pytest.mark.parametrize("name", ["FloorDiv", "TruncateDiv"])
def test_a_narrow_quotient_is_rounded_first(name):
    for dtype in f16, bfloat16:
        agree(name, (300 * normal(100)).astype(dtype), normal(100, dtype=dtype), exact=True)


def test_integer_powers_and_a_negative_slope():
    agree("Pow", normal(3, 4, dtype=i32), i32([0, 1, 2, 13]))
    agree("LeakyRelu", SPECIAL, alpha=-1.5)


def test_add_n():
    agree("AddN", tuple(normal(2, 3, dtype=f16) for _ in range(4)))
    agree("AddN", (normal(2, dtype=i32),))


def test_clip():
    agree("ClipByValue", normal(3, 4), f32(-0.5), f32(0.25))
    agree("ClipByValue", *(normal(3, 4, dtype=i32) for _ in range(3)))


def test_equality_of_shapes_that_do_not_broadcast():
    for name in "Equal", "NotEqual":
        agree(name, normal(2), normal(3), incompatible_shape_error=False)
        agree(name, Constant([1, 1], i32), Constant([1, 1, 1], i32), incompatible_shape_error=False)
        agree(name, i32([[1], [2]]), i32([1, 2, 3]), incompatible_shape_error=False)


def test_select():
    for shape in (), (3,), (3, 3):
        agree("Select", normal(*shape, dtype=bool), normal(3, 3), normal(3, 3))
        agree("SelectV2", normal(*shape, dtype=bool), normal(2, 1, 3), normal())


@pytest.mark.parametrize("source", [bool, u8, i64, bfloat16, f64, c64])
def test_cast(source):
    x = normal(8, dtype=source)
    x = np.append(x, c64([1j, 0])) if source is c64 else x
    for target in tf.bool, tf.int8, tf.float16, tf.float32, tf.complex128:
        agree("Cast", x, DstT=target)


@pytest.mark.parametrize(
    ("source", "target"),
    [(f32, tf.bfloat16), (f32, tf.half), (f64, tf.float32), (c128, tf.complex64)],
)
def test_truncating_cast(source, target):
    x = normal(16, dtype=source) + 8
    agree("Cast", x, DstT=target, Truncate=True, exact=True)


REDUCTIONS = {"Sum Prod Mean": [f32, i32, c64, f16], "Max Min": [f32, u8], "All Any": [bool]}


@pytest.mark.parametrize(("name", "dtypes"), each(REDUCTIONS))
def test_reduction(name, dtypes):
    for dtype in dtypes:
        agree(name, normal(2, 3, 2, dtype=dtype), [-1, 0], keep_dims=dtype is dtypes[0])
    for shape, axes in ((2, 3), []), ((2, 3), 1), ((0, 3), [0]), ((0, 3), [1]), ((), []):
        agree(name, normal(*shape, dtype=dtypes[0]), axes)


@pytest.mark.parametrize("name", ["ArgMax", "ArgMin"])
def test_arg_extremum(name):
    for dtype, axis, output in (f32, -1, tf.int64), (i8, 0, tf.int32), (bool, 1, tf.int64):
        agree(name, normal(4, 5, 6, dtype=dtype), axis, output_type=output)
    agree(name, f32([[0, -0.0], [-0.0, 0], [np.inf, np.inf], [-np.inf, -np.inf]]), 1)
    agree(name, normal(0, 3), 1)


@pytest.mark.parametrize(("exclusive", "reverse"), FLAGS)
@pytest.mark.parametrize("name", ["Cumsum", "Cumprod"])
def test_scan(name, exclusive, reverse):
    for x, axis in (normal(2, 9, 3), -2), (normal(4, 1, dtype=c64), 1), (normal(8, dtype=i32), 0):
        agree(name, x, axis, exclusive=exclusive, reverse=reverse)


def test_a_scan_starts_from_positive_zero():
    for length, reverse in product([1, 2, 3, 4], [False, True]):
        agree("Cumsum", np.full(length, -0.0, f32), 0, reverse=reverse, exact=True)


def test_top_k():
    for dtype, k in (f32, 3), (i32, 7), (u8, 1), (f16, 0), (bfloat16, 2):
        agree("TopKV2", normal(2, 3, 7, dtype=dtype), k)
    agree("TopKV2", normal(9), 4, index_type=tf.int64)


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("ab,bc->ca", [(2, 3), (3, 4)]),
        ("abc,cad->dab", [(3, 3, 3), (3, 3, 3)]),
        ("aib,ajb->bjai", [(2, 3, 4), (2, 5, 4)]),
        ("a,a->", [(5,), (5,)]),
        (",ab->ba", [(), (2, 3)]),
        ("ab,cd->ca", [(2, 3), (4, 5)]),
        ("aab,bcc->ac", [(2, 2, 3), (3, 4, 4)]),
        ("aba,ab->b", [(3, 2, 3), (3, 2)]),
        ("...ab,...bc->...ac", [(2, 1, 3, 4), (5, 4, 2)]),
        ("a...b,b...->...a", [(2, 3, 1, 4), (4, 1, 5)]),
        ("...a,ab->b...", [(2, 3, 4), (4, 5)]),
        ("...a,...a->...", [(1, 3), (0, 3)]),
        ("ab,bc->ac", [(2, 0), (0, 3)]),
        ("ibk,jbk->ibj", [(0, 3, 4), (5, 3, 4)]),
        ("ab,b->aba", [(2, 3), (3,)]),
        ("abc->cab", [(2, 3, 4)]),
        ("aaa->", [(3, 3, 3)]),
        ("a...a->...a", [(2, 3, 4, 2)]),
        ("ab->baab", [(2, 3)]),
        ("AB->", [(2, 0)]),
    ],
)
def test_einsum(equation, shapes):
    for dtype in f32, c64 if len(shapes) == 1 else f16:
        agree("Einsum", tuple(normal(*shape, dtype=dtype) for shape in shapes), equation=equation)


def test_a_diagonal_keeps_negative_zero():
    agree("Einsum", (f32([[-0.0, 1], [2, -0.0]]),), equation="ii->i", exact=True)
    agree("Einsum", (normal(3, 3, dtype=i32),), equation="ii->i")


@pytest.mark.parametrize(("first", "second"), FLAGS)
def test_matrix_ops_with_flags(first, second):
    x, y = normal(2, 3, 3, dtype=c64), normal(2, 3, 3, dtype=c64)
    agree("BatchMatMul", x, y, adj_x=first, adj_y=second)
    for dtype in f32, c128:
        a = normal(2, 1, 4, 4, dtype=dtype) + 4 * np.eye(4, dtype=dtype)
        agree("MatrixTriangularSolve", a, normal(3, 4, 2, dtype=dtype), lower=first, adjoint=second)


def test_cholesky():
    for dtype in f64, c64:
        root = normal(2, 4, 6, dtype=dtype)
        agree("Cholesky", np.tril(root @ root.conj().swapaxes(1, 2)) + np.triu(root[..., :4], 1))
    agree("Cholesky", normal(2, 0, 0))


@pytest.mark.parametrize(("suffix", "lengths"), [("", [5]), ("2D", [3, 4]), ("3D", [2, 4, 3])])
def test_fourier(suffix, lengths):
    for name in "FFT", "IFFT":
        agree(name + suffix, normal(2, 3, 4, 5, dtype=c64 if name == "FFT" else c128))
    signal = normal(2, 3, 4, 6)
    agree("RFFT" + suffix, signal, lengths)
    agree("RFFT" + suffix, signal.astype(f64), lengths, Tcomplex=tf.complex128)
    agree("IRFFT" + suffix, *run("RFFT" + suffix, signal, lengths), lengths)
    agree("IRFFT" + suffix, normal(2, 3, 4, 6, dtype=c64), lengths)


def test_special_functions():
    x = np.float64([0.25, 1, 2.5, 40])
    agree("Zeta", np.float64([[1.5], [2], [7]]), x)
    agree("Polygamma", np.float64([[0], [1], [4]]), x)
    agree("NextAfter", x[:, None], x, exact=True)


def test_population_count():
    for dtype in np.int8, np.uint16, np.int64:
        agree("PopulationCount", normal(9, dtype=dtype))


def test_cross():
    for dtype in np.float32, np.int32:
        agree("Cross", normal(3, 2, 3, dtype=dtype), normal(3, 2, 3, dtype=dtype))


@pytest.mark.parametrize("length", [0, 1, 4, 7])
def test_searches(length):
    rows = np.sort(normal(2, length, dtype=np.int32)).astype(np.float32)
    values = np.float32([[np.nan, np.inf, -np.inf, *range(-9, 10)]] * 2)
    agree("LowerBound", rows, values)
    agree("UpperBound", rows, values, out_type=tf.int64)
    agree("Bucketize", values, boundaries=rows[0].tolist())
    agree("Bucketize", normal(9, dtype=np.int64), boundaries=(rows[0] + 0.5).tolist())
    rows[0, 1::3], rows[1, length // 2 :] = np.nan, np.nan
    agree("LowerBound", rows, values)
    agree("UpperBound", rows, values)


def test_in_top_k():
    x = np.float32([[1, 3, 3, 2]] * 6 + [[9, 0, 0, np.nan], [9, 0, 0, -np.inf]])
    for k in range(4):
        agree("InTopKV2", x, np.int32([0, 1, 2, 3, 4, -1, 0, 0]), k)


@pytest.mark.parametrize("shape", [(9,), (3, 6)])
def test_bincount(shape):
    bins = indices(6, *shape)
    agree("DenseBincount", bins, 4, normal(*shape))
    for binary in False, True:
        agree("DenseBincount", bins, 4, Constant([], np.int32), binary_output=binary)
