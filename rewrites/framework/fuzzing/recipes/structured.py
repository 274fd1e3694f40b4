"""Products, reductions, windows and sorts."""

from typing import Any, NamedTuple

from xdsl.dialects.builtin import bf16, f16, f32, i8, i32
from xdsl.ir import Attribute

from .....dialects import mhlo, tf
from .....dialects.core.base import TensorOp
from .....dialects.core.elements import Kind, kind_of
from .....dialects.core.operators import Tensor
from .....dialects.core.tensors import Shape, require
from ... import ops
from ..drawing import RECIPES, Draw

_IDENTITIES = {
    mhlo.AddOp: "0",
    mhlo.MaxOp: "least",
    mhlo.MinOp: "greatest",
    mhlo.MulOp: "1",
    mhlo.AndOp: "-1",
    mhlo.OrOp: "0",
    mhlo.XorOp: "0",
}


def _factor_element(d: Draw, element: Attribute) -> Attribute:
    """A product may be wider than its operands."""
    narrower = [bf16, f16] if element == f32 else [i8] if element == i32 else []
    return d.one_of(*narrower) if narrower and d.seldom() else element


@RECIPES.row(mhlo.DotOp)
def dot(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    shape, inner, factor = shape[:2], d.size(), _factor_element(d, element)
    cut = d.between(0, 1) if len(shape) == 1 else len(shape) // 2
    lhs = d.operand([*shape[:cut], inner], factor)
    return ops.make_giving(element, kind, lhs, d.operand([inner, *shape[cut:]], lhs.element))


@RECIPES.row(mhlo.DotGeneralOp)
def dot_general(d: Draw, _: Any, shape: Shape, element: Attribute) -> Tensor:
    """The plainest is `lhs @ rhs`."""
    rank, factor = len(shape), _factor_element(d, element)
    batch = min(d.pick("count", (0, 0, 1), [2]), rank)
    cut = max(rank - d.pick("free", (1, 1, 1, 0, 2)), batch)
    inner = [d.size() for _ in range(d.pick("summed", (1, 1, 1, 2, 0)))]
    left, right = [*shape[:cut], *inner], [*shape[:batch], *inner, *shape[cut:]]
    p, q = (d.order(len(x)) if d.flag() else tuple(range(len(x))) for x in (left, right))
    lhs = d.operand([left[p.index(i)] for i in range(len(p))], factor)
    rhs = d.operand([right[q.index(i)] for i in range(len(q))], lhs.element)
    dimensions = mhlo.DotDimensions(p[:batch], q[:batch], p[cut:], q[batch : batch + len(inner)])
    return ops.dot_general(lhs, rhs, dimensions, element, None)


def _combining(d: Draw, x: Tensor) -> tuple[type[TensorOp], Tensor]:
    """An op that reduces, and the value that it starts from."""
    kinds: list[Any] = [mhlo.AddOp, *(kind for kind in _IDENTITIES if x.kind in kind.ACCEPTS)]
    kind = d.pick("combiner", [mhlo.AddOp, mhlo.MulOp] if x.kind is Kind.COMPLEX else kinds)
    return kind, d.operand((), x.element, usual=_IDENTITIES[kind])


@RECIPES.row(mhlo.ReduceOp)
def reduce(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    sizes = [*shape, *(d.size() for _ in range(d.pick("summed", (1, 1, 1, 2, 0))))]
    axes = d.order(len(sizes))[len(shape) :]
    kept, summed = iter(shape), iter(sizes[len(shape) :])
    x = d.operand([next(summed if i in axes else kept) for i in range(len(sizes))], element)
    inputs = [x, d.operand(x.shape, d.element())] if d.seldom() else [x]
    combiners, inits = zip(*(_combining(d, y) for y in inputs), strict=True)

    def body(*pairs: Tensor) -> list[Tensor]:
        return [ops.make(each, *pairs[i :: len(inputs)]) for i, each in enumerate(combiners)]

    regions, axes = [ops.combining(body, *inputs)], axes if d.seldom() else sorted(axes)
    return ops.make(kind, *inputs, *inits, dimensions=axes, regions=regions)


class _Window(NamedTuple):
    length: int
    """Of the operand's axis."""
    size: int
    stride: int
    padding: tuple[int, int]
    base_dilation: int
    dilation: int


def _window(d: Draw, count: int) -> _Window:
    """One that takes this many places."""
    size, stride = d.pick("window", (1, 2, 3), d.vocabulary.sizes), d.pick("step", (1, 1, 2, 3))
    base, dilation = (d.pick("dilation", [1], [2, 3]) for _ in range(2))
    low, high = (d.pick("int", (0, 0, 1, 2), [-1]) for _ in range(2))
    span = (count - 1) * stride + (size - 1) * dilation + 1
    length = max((span - low - high - 1) // base + 1, 1)
    high = span - low - (length - 1) * base - 1
    return _Window(length, size, stride, (low, high), base, dilation)


def _windows(d: Draw, shape: Shape) -> list[Any]:
    """A list for each field."""
    windows = [_window(d, count) for count in shape]
    return [[window[i] for window in windows] for i in range(len(_Window._fields))]


@RECIPES.row(mhlo.ReduceWindowOp)
def reduce_window(d: Draw, _: Any, shape: Shape, element: Attribute) -> Tensor:
    lengths, sizes, strides, padding, bases, dilations = _windows(d, shape)
    x = d.operand(lengths, element)
    combiner, init = _combining(d, x)
    dilated = {"base_dilations": bases, "window_dilations": dilations}
    return ops.reduce_window(combiner, x, init, sizes, strides=strides, padding=padding, **dilated)


@RECIPES.row(mhlo.SelectAndScatterOp)
def select_and_scatter(d: Draw, _: Any, shape: Shape, element: Attribute) -> Tensor:
    lengths, sizes, strides, padding, *_ = _windows(d, shape)
    x = d.operand(lengths, d.element(Kind.REAL, element))
    source = d.operand(shape, x.element)
    return ops.select_and_scatter(x, source, sizes, strides=strides, padding=padding)


@RECIPES.row(mhlo.ConvolutionOp, mhlo.DynamicConvOp)
def convolution(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    rank = len(shape)
    require(rank >= 2, "it needs a batch and features")
    orders = [d.order(rank) for _ in range(3)]
    batch, outputs, *counts = orders[2].apply(shape)
    lengths, sizes, strides, padding, bases, dilations = _windows(d, tuple(counts))
    groups = d.one_of(1, 1, *(n for n in (2, 3) if outputs % n == 0))
    feature_groups, batch_groups = (1, groups) if d.seldom() else (groups, 1)
    inputs, factor = d.size(), _factor_element(d, element)
    lhs = [batch * batch_groups, inputs * feature_groups, *lengths]
    x = d.operand(orders[0].inverse.apply(lhs), factor)
    return ops.convolution(
        x,
        d.operand(orders[1].inverse.apply([inputs, outputs, *sizes]), x.element),
        mhlo.ConvDimensions.of_orders(*orders),
        strides=strides,
        padding=d.integers(padding) if kind is mhlo.DynamicConvOp else padding,
        lhs_dilation=bases,
        rhs_dilation=dilations,
        reversal=[d.seldom() for _ in counts],
        feature_groups=feature_groups,
        batch_groups=batch_groups,
        element=element,
    )


@RECIPES.row(mhlo.SortOp)
def sort(d: Draw, _: Any, shape: Shape, element: Attribute) -> Tensor:
    """Floats are in total order, as with NaN no other comparison says what the result is."""
    x = d.operand(shape, d.element(Kind.REAL, element))
    settings = {
        "comparison_direction": d.pick("comparison_direction", ("LT", "GT")),
        "compare_type": "TOTALORDER" if kind_of(x.element) is Kind.FLOAT else None,
    }

    def goes_first(*pairs: Tensor) -> Tensor:
        return ops.make(mhlo.CompareOp, *pairs[:2], **settings)

    return ops.sort([x, d.like(x)] if d.flag() else [x], d.axis(x.rank), goes_first)[0]


@RECIPES.row(mhlo.EinsumOp, mhlo.UnaryEinsumOp, tf.EinsumOp)
def einsum(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    kept, summed = "abcde"[: len(shape)], "xy"[: d.pick("summed", (1, 1, 0, 2))]
    sizes = dict(zip(kept + summed, [*shape, *(d.size() for _ in summed)], strict=True))
    is_unary = kind is mhlo.UnaryEinsumOp or (kind is tf.EinsumOp and d.seldom())
    sides = {label: {0} if is_unary else d.one_of({0, 1}, {0}, {1}) for label in sizes}
    terms = [[x for x in sizes if i in sides[x]] for i in range(2 - is_unary)]
    terms = [d.order(len(x)).apply(x) + tuple(x[:1]) * d.seldom() for x in terms]
    element = d.element(Kind.NUMBER, element)
    operands = [d.operand([sizes[x] for x in term], element) for term in terms]
    name = "equation" if kind is tf.EinsumOp else "einsum_config"
    return ops.make(kind, *operands, **{name: f"{','.join(map(''.join, terms))}->{kept}"})
