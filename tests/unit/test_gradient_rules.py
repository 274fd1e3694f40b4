"""Every row of the table of gradients, against finite differences in f64, twice over."""

import numpy as np
import pytest
import structured_programs as programs
from differences import check_gradient, like
from programs import ENGINES
from xdsl.dialects.builtin import FloatAttr, f64, i32, i64

import xhlo
from xhlo import ops
from xhlo.dialects import chlo, mhlo, tf
from xhlo.dialects.chlo import RaggedDimensions
from xhlo.dialects.core.base import TensorOp
from xhlo.dialects.core.discovery import Row, collect
from xhlo.dialects.core.elements import Kind, complex128
from xhlo.dialects.core.tensors import tensor_type
from xhlo.rewrites.framework.casts import cast
from xhlo.rewrites.hlo.gradients import rows
from xhlo.rewrites.hlo.gradients.table import GRADIENTS


class Draw(programs.Draw):
    """Its floats are f64 and have no ties."""

    def argument(self, array):
        array = np.asarray(array)
        if array.dtype.kind not in "biu":
            array = array.astype(np.result_type(array.dtype, np.float64))
            array = np.nan_to_num(array, posinf=5, neginf=-5) + 0.01 * like(array, self.rng)
        return super().argument(array)

    def real(self, *shape, low=-2, high=2):
        return self.argument(self.rng.uniform(low, high, shape))

    def complex(self, *shape):
        return self.argument(like(np.zeros(shape, complex), self.rng))

    def exactly(self, array):
        return super().argument(array)

    def open(self, *shape, axes=(0,)):
        """An argument whose type leaves some sizes unknown."""
        self.arguments.append(self.rng.standard_normal(shape))
        dims = [None if axis in axes else size for axis, size in enumerate(shape)]
        return self.block.insert_arg(tensor_type(dims, f64), len(self.block.args))


CASES = {}


def case(count=1, order=2, name=None):
    def register(build):
        CASES[name or build.__name__] = build, count, order
        return build

    return register


def _ops_of(family):
    found = (x for dialect in (mhlo, chlo) for x in vars(dialect).values() if isinstance(x, type))
    return [
        x for x in dict.fromkeys(found) if issubclass(x, family) and "." in vars(x).get("name", "")
    ]


_DOMAINS = {
    "acos asin atanh erf_inv": (-0.9, 0.9),
    "acosh zeta": (1.2, 3),
    "log log_plus_one sqrt rsqrt power polygamma": (0.2, 3),
    "tan": (-1.2, 1.2),
}
_FIRST_IS_FIXED = {chlo.PolygammaOp: 2.0, chlo.ZetaOp: 2.5}


def _elementwise(kind, is_complex):
    word = kind.name.partition(".")[2]
    low, high = next((x for names, x in _DOMAINS.items() if word in names.split()), (-2, 2))

    def build(d):
        count = 2 if issubclass(kind, mhlo.BinaryOp | chlo.BinaryOp) else 1
        xs = [d.complex(6) if is_complex else d.real(6, low=low, high=high) for _ in range(count)]
        if kind in _FIRST_IS_FIXED:
            xs[0] = ops.full_like(xs[0], _FIRST_IS_FIXED[kind])
        if kind is mhlo.ConvertOp:
            return ops.convert(xs[0], f64 if is_complex else complex128)
        if kind is mhlo.ReducePrecisionOp:
            return ops.make(kind, *xs, exponent_bits=11, mantissa_bits=50)
        return ops.make(kind, *xs)

    return build


for _kind in _ops_of((mhlo.UnaryOp, mhlo.BinaryOp, chlo.ElementwiseOp)):
    _gives_truth = ".is_" in _kind.name or _kind is mhlo.CompareOp
    for _accepted in _kind.ACCEPTS & Kind.INEXACT if not _gives_truth else ():
        case(name=f"{_kind.name} of {_accepted}")(_elementwise(_kind, _accepted is Kind.COMPLEX))

for _name in "convolution", "reduce_window", "gather":
    case(16)(getattr(programs, _name))
for _name in "select_and_scatter", "dynamic_slices", "top_k", "index_select":
    case(5)(getattr(programs, _name))
case(2)(programs.argmax)
case(12)(programs.fft)
case(16, order=1)(programs.triangular_solve)
case(2, name="triangular_solve twice")(programs.triangular_solve)


@case()
def batch_norms(d):
    x, vectors = d.real(2, 3, 2), [d.real(3, low=0.5) for _ in range(4)]
    kinds = {
        mhlo.BatchNormInferenceOp: vectors,
        mhlo.BatchNormTrainingOp: vectors[:2],
        mhlo.BatchNormGradOp: [*vectors[:3], d.real(2, 3, 2)],
    }
    settings = {"epsilon": 0.25, "feature_index": 1}
    return [y for kind, rest in kinds.items() for y in ops.make_all(kind, x, *rest, **settings)]


@case(12)
def dot_general(d):
    original = programs.dot_general(d).owner
    lhs, rhs = original.operands
    is_inexact = d.arguments[0].dtype.kind in "fc"
    return ops.dot_general(lhs, rhs, original.dimensions) if is_inexact else None


@case(8, order=1)
@case(name="cholesky twice")
def cholesky(d):
    root = d.pick([d.real, d.complex])(2, 3, 3)
    square = ops.dot_general(root, ops.conjugate(root), mhlo.DotDimensions((0,), (0,), (2,), (2,)))
    eye = ops.convert(ops.constant(np.eye(3)), square.type.element_type)
    return ops.make(mhlo.CholeskyOp, square + eye, lower=d.flag())


@case(4)
def lu_factors(d):
    a = d.pick([d.real, d.complex])(2, 4, 4)
    letter = "d" if a.type.element_type == f64 else "z"
    types = [a.type, tensor_type([2, 4], i32), tensor_type([2], i32)]
    return ops.make(mhlo.CustomCallOp, a, call_target_name=f"lapack_{letter}getrf_ffi", type=types)


@case(20, order=1)
@case(6, name="scatter twice")
def scatter(d):
    axes, shape, _, indices, updates = programs.slices(d, lambda n, size: range(-2, n + 1))
    combiners = [mhlo.AddOp, mhlo.MaxOp, mhlo.MinOp, mhlo.MulOp, mhlo.SubtractOp, ops.overwrite]
    x, numbers = d.real(*shape), mhlo.ScatterDimensions(*axes)
    return ops.scatter(d.pick(combiners), x, indices, d.real(*updates), numbers)


@case(order=1)
def scatter_product_with_zeros(d):
    indices = d.argument([[0], [0], [1], [1], [1], [2], [7]])
    updates = d.exactly([0.0, 2, 0, 0, 3, 4, 5])
    numbers = mhlo.ScatterDimensions((), (0,), (), (), (0,), 1)
    return ops.scatter(mhlo.MulOp, d.real(4), indices, updates, numbers)


@case(3)
def sort(d):
    inputs = d.real(3, 4, 2), d.real(3, 4, 2), d.tensor([3, 4, 2], np.int32)
    return [*ops.sort(inputs, d.int(-3, 2), "GT"), *ops.make_all(chlo.TopKOp, inputs[0], k=1)]


def _log_add_exp(x, y):
    return ops.log(ops.exp(x) + ops.exp(y))


@case()
def reductions(d):
    x, zeros = d.real(3, 2, 5), d.exactly([[2.0, 0, 3], [0, 0, 5], [1, 2, 3]])
    kinds = mhlo.AddOp, mhlo.MulOp, mhlo.MaxOp, mhlo.MinOp
    body = ops.combining(_log_add_exp, x)
    return [
        *(ops.reduce(kind, x, d.real(), axes) for kind in kinds for axes in ([2, 0], [1], [])),
        ops.reduce(mhlo.MulOp, zeros, 1, [1]),
        ops.reduce(mhlo.MulOp, d.complex(3), 1, [0]),
        ops.reduce(mhlo.MulOp, d.real(0, 2), d.real(), [0]),
        ops.make(mhlo.ReduceOp, x, ops.scalar(-9, x), dimensions=[2], regions=[body]),
    ]


@case()
def pooling_and_scans(d):
    x, scan = d.real(2, 7), {"window": [1, 7], "padding": [(0, 0), (6, 0)]}
    pool = {"window": [2, 3], "strides": [1, 2], "padding": [(0, 1), (1, 1)]}
    return [
        ops.reduce_window(mhlo.AddOp, x, 0, **scan),
        ops.reduce_window(mhlo.MulOp, x, 1, **scan),
        ops.reduce_window(mhlo.MaxOp, x, -np.inf, **scan),
        ops.reduce_window(mhlo.MaxOp, x, -np.inf, **pool),
        ops.reduce_window(mhlo.MinOp, x, np.inf, **pool),
        ops.reduce_window(mhlo.MaxOp, x, 1, **pool),
        ops.reduce_window(mhlo.MaxOp, x, d.real(low=1, high=1.5), **pool),
    ]


@case()
def movement(d):
    x, y = d.real(2, 3, 4), d.real(3, 1, 3)
    return [
        ops.transpose(x, [1, 2, 0]),
        ops.transpose(d.real(3, 3, 3), [2, 0, 1]),
        ops.reshape(x, [6, 4]),
        ops.reverse(x, [0, 2]),
        ops.broadcast(y, [3, 2, 3, 3], [3, 1, 0]),
        ops.broadcast(x, [4, 2, 5, 3], [1, 3, 0]),
        ops.slice(x, [range(1, 2), range(0, 3, 2), range(1, 4, 2)]),
        ops.concatenate([x, d.real(2, 0, 4), d.real(2, 1, 4), x], 1),
        ops.pad(x, d.real(), [1, -1, -2], [0, 2, -1], [0, 1, 2]),
        ops.make(mhlo.CopyOp, x),
        *ops.make_all(mhlo.OptimizationBarrierOp, x, y),
        ops.make(chlo.ConstantLikeOp, x, value=FloatAttr(2.0, f64), type=x.type),
    ]


@case()
def choices(d):
    x, y = d.real(12), d.real(12)
    return [
        ops.select(x > 0, x, y),
        ops.make(mhlo.SelectOp, d.real() > 0, x, y),
        ops.clamp(d.real(12), x, y),
        ops.clamp(d.real(high=-1), x, d.real(low=1)),
        ops.make(chlo.BroadcastMulOp, d.real(2, 1), x),
    ]


@case()
def products(d):
    x, z = d.real(3, 3), d.complex(3, 3)
    cube = mhlo.DotDimensions((1,), (2,), (0, 3, 2), (1, 0, 3))
    numbers, padding = mhlo.ConvDimensions.of("b0f", "0io", "b0f"), ops.constant([[1, 2]], i64)
    return [
        ops.dot(x, x),
        ops.dot(d.real(3), x),
        ops.dot(z, d.complex(3)),
        ops.dot_general(x, z, mhlo.DotDimensions((), (), (0,), (1,)), complex128),
        ops.dot_general(d.real(2, 2, 2, 2, 2), d.real(2, 2, 2, 2, 2), cube),
        ops.make(mhlo.EinsumOp, x, d.real(3, 2, 4), einsum_config="ii,ijk->ki"),
        ops.make(mhlo.UnaryEinsumOp, d.real(3, 2, 3), einsum_config="iji->j"),
        ops.make(mhlo.FmaOp, x, d.real(3, 3), d.real(3, 3)),
        ops.make(
            chlo.RaggedDotOp,
            *(x, d.real(2, 3, 4), ops.constant([1, 2], i64)),
            ragged_dot_dimension_numbers=RaggedDimensions((), (), (1,), (1,), (0,), (0,)),
        ),
        ops.convolution(d.real(1, 4, 2), d.real(2, 2, 3), numbers, padding=padding),
    ]


@case()
def unknown_sizes(d):
    x, row, image = d.open(3, 4), d.open(1, 4), d.open(2, 5, 2)
    numbers = mhlo.ConvDimensions.of("b0f", "0io", "b0f")
    starts, limits, steps = (ops.constant(x, i32) for x in ([1, 0], [3, 4], [1, 2]))
    return [
        x * row * d.real(4),
        ops.dot(ops.tanh(x), d.real(4, 2)),
        ops.reduce(mhlo.MaxOp, x, -np.inf, [0]),
        ops.reshape(x, [ops.sizes(x)[0] * 2, 2]),
        ops.concatenate([row, x, d.real(2, 4)], 0),
        ops.slice(x, [range(1, 3), range(4)]),
        ops.make(mhlo.RealDynamicSliceOp, x, starts, limits, steps),
        ops.make(mhlo.DynamicPadOp, x, d.real(), starts, limits, ops.constant([0, 0], i32)),
        ops.take(x, d.argument([3, 0, 9, 0]), 1),
        ops.dynamic_update_slice(x, d.open(2, 3), [5, 1]),
        ops.convolution(image, d.real(2, 2, 3), numbers, strides=[2]),
        ops.reduce_window(mhlo.AddOp, image, 0, [1, 2, 1], strides=[1, 2, 1]),
        ops.reduce_window(mhlo.MaxOp, image, -np.inf, [1, 2, 1], strides=[1, 2, 1]),
        cast(d.real(2), tensor_type([None], f64)),
    ]


@case()
def tensorflow_ops_on_unknown_sizes(d):
    def ints(*values):
        return ops.constant(values, i32)

    def parts(*dims):
        return [tensor_type(dims, f64)] * 2

    x, axis = d.open(3, 4), ops.constant(1, i32)
    shape = ops.shape_vector([2, *ops.sizes(x)])
    return [
        ops.make(tf.ReshapeOp, x, ints(-1, 2)),
        ops.make(tf.BroadcastToOp, d.real(1, 4), shape, type=tensor_type([2, None, 4], f64)),
        ops.make(tf.FillOp, shape, d.real(), type=tensor_type([2, None, 4], f64)),
        ops.make(tf.TileOp, x, ints(2, 3)),
        ops.make(tf.SliceOp, x, ints(1, 1), ints(-1, 2)),
        ops.make(tf.StridedSliceOp, x, ints(-1, 2), ints(0, 3), ints(-1, 1), shrink_axis_mask=2),
        ops.make(tf.StridedSliceGradOp, ints(5), ints(1), ints(5), ints(2), d.real(2)),
        ops.make_all(tf.SplitOp, axis, x, type=parts(None, 2))[1],
        ops.make_all(tf.UnpackOp, d.open(3, 2), axis=-1, type=parts(None))[0],
    ]


@case(4)
def branches(d):
    x, y = d.real(3), d.real(3)
    return [
        *ops.if_else(d.argument(d.flag()), lambda: (x * y, y), lambda: (ops.sin(x), x)),
        *ops.case(d.argument(np.int32(d.int(0, 2))), [lambda: ops.exp(y), lambda: x]),
    ]


@case()
def loops(d):
    x, y, w, rows = d.real(3), d.real(3), d.real(3), d.real(4, 3)

    def step(i, x, y, z):
        row = ops.reshape(ops.dynamic_slice(rows, [i, 0], [1, 3]), [3])
        return y, ops.tanh(x * w + row), z

    def nested(i, x):
        return ops.for_loop(i, [x], lambda _, x: ops.sin(x * w))

    def below_both(i, _):
        return (i < 2**63 - 1) & (ops.convert(i, f64) < 3)

    counts = ops.constant(4, i32), ops.constant(0, i32), d.argument(np.int32(3))
    return [
        *(ops.for_loop(count, [x, y, x], step)[0] for count in counts),
        *ops.for_loop(ops.constant(3, i32), [x], nested),
        *ops.while_loop([ops.constant(0, i64), x], below_both, lambda i, x: [i + 1, x + x]),
        *ops.while_loop([d.real(low=1.2, high=1.4)], lambda x: x < 5, lambda x: x * x),
    ]


@case()
def regions(d):
    x, y, scale = d.real(3), d.real(3), d.real()
    one = d.real(1, 1)
    reshaping = ops.region([scale.type], lambda x: x * ops.reshape(one, []))
    fused = ops.region([x.type] * 2, lambda x, y: ops.sin(x) * y)
    scalar = ops.region([scale.type] * 2, lambda x, y: ops.atan2(x, y) * scale)
    return [
        ops.make(mhlo.FusionOp, x, x, regions=[fused]),
        ops.make(mhlo.MapOp, x, y, dimensions=[0], regions=[scalar]),
        ops.make(mhlo.MapOp, x, dimensions=[0], regions=[reshaping]),
    ]


_WRITTEN = """
sdy.mesh @mesh = <["x"=1]>
func.func private @twice(%x: tensor<3xf64>, %y: tensor<3xf64>) -> tuple<tensor<3xf64>> {
  %0 = mhlo.multiply %x, %y : tensor<3xf64>
  %1 = mhlo.tuple %0 : tuple<tensor<3xf64>>
  return %1 : tuple<tensor<3xf64>>
}
func.func @main(%x: tensor<3xf64>) -> tensor<3xf64> {
  %0 = call @twice(%x, %x) : (tensor<3xf64>, tensor<3xf64>) -> tuple<tensor<3xf64>>
  %1 = mhlo.get_tuple_element %0[0] : (tuple<tensor<3xf64>>) -> tensor<3xf64>
  %2 = mhlo.custom_call @mhlo.erf(%1) {mhlo.attributes = {}} : (tensor<3xf64>) -> tensor<3xf64>
  %3 = sdy.manual_computation(%2) in_shardings=[<@mesh, [{}]>] out_shardings=[<@mesh, [{}]>]
      manual_axes={} (%y: tensor<3xf64>) {
    %4 = mhlo.sine %y : tensor<3xf64>
    sdy.return %4 : tensor<3xf64>
  } : (tensor<3xf64>) -> tensor<3xf64>
  %one = mhlo.constant dense<1.0> : tensor<f64>
  %5:2 = chlo.scan(%3) inits(%one) dimension=0 {
  ^bb0(%y: tensor<f64>, %carry: tensor<f64>):
    %6 = mhlo.multiply %y, %carry : tensor<f64>
    mhlo.return %6, %y : tensor<f64>, tensor<f64>
  } : (tensor<3xf64>, tensor<f64>) -> (tensor<3xf64>, tensor<f64>)
  return %5#0 : tensor<3xf64>
}
"""


def _programs(name):
    """As many programs as the case asks for, each with a float argument."""
    build, count, *_ = CASES[name]
    for seed in range(99):
        d = Draw(seed)
        with d.b:
            made = build(d)
        if made is not None and any(x.dtype.kind in "fc" for x in d.arguments):
            yield xhlo.parse(d.text(made, stablehlo=False)), d.arguments
            if not (count := count - 1):
                return
    raise AssertionError(f"{name} gives too few programs")


@pytest.mark.parametrize("name", CASES)
def test_against_finite_differences(name):
    for module, arguments in _programs(name):
        check_gradient(module, arguments, order=CASES[name][2])


@pytest.mark.parametrize("word", ["erfc", "erf_inv", "lgamma", "digamma", "zeta", "polygamma"])
def test_the_formula_of_a_special_function_has_its_gradient(word):
    """At whole numbers, where the branches of a formula meet or have poles."""
    [(module, arguments)] = _programs(f"chlo.{word} of float")
    arguments[-1] = np.float64([1, 2, 3, 8, 9, 0.5]) - (word == "erfc")
    if word == "erf_inv":
        arguments[-1] = np.float64([0, 0.5, -0.7, 0.7, 0.9, -0.99])
    check_gradient(xhlo.apply(module, "chlo-legalize-to-hlo"), arguments)


def test_calls_tuples_and_custom_calls():
    check_gradient(xhlo.parse(_WRITTEN), [[0.3, -0.8, 1.1]], order=3)


@pytest.mark.parametrize(
    "name", ["pooling_and_scans", "unknown_sizes", "tensorflow_ops_on_unknown_sizes", "loops"]
)
def test_the_loop_engines_run_gradients(name):
    check_gradient(*next(_programs(name)), engines=ENGINES)


def test_every_row_is_exercised(monkeypatch):
    reached, get = set(), GRADIENTS.get
    monkeypatch.setattr(GRADIENTS, "get", lambda kind: reached.update(kind.__mro__) or get(kind))
    for module in [xhlo.parse(_WRITTEN), *(x for name in CASES for x, _ in _programs(name))]:
        xhlo.apply(module, "mhlo-differentiate")
    listed = {kind for row in collect(rows.__name__, Row) for kind in row.kinds}
    assert [kind.__name__ for kind in listed - reached] == []


def test_the_ops_without_a_row_are_known():
    """A new op must get a row, or a place here."""
    without = {kind.name for kind in _ops_of(TensorOp) if GRADIENTS.get(kind) is None}
    exact = """and or xor not popcnt count_leading_zeros shift_left shift_right_arithmetic
        shift_right_logical mulhi compare is_finite is_inf is_neg_inf is_pos_inf get_dimension_size
        """
    no_operand = "constant iota dynamic_iota partition_id replica_id create_token after_all return"
    taken_apart = "composite tuple get_tuple_element"
    refused = """bitcast_convert uniform_quantize uniform_dequantize rng rng_bit_generator
        set_dimension_size all_gather all_reduce all_to_all reduce_scatter cross-replica-sum
        collective_broadcast collective_permute collective_reduce infeed outfeed send recv
        async_start async_update async_done add_dependency bitcast domain trace
        minimum_broadcast_shapes stochastic_convert xla.rng_get_and_update_state"""
    known = f"{exact} {no_operand} {taken_apart} {refused}".split()
    assert {name.partition(".")[2] for name in without} == set(known)
