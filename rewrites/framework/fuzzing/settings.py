"""Guesses the properties of any op from their names and kinds. Its verifier has the last word."""

import math
from typing import Any

from ....dialects.core.base import TensorOp
from ....dialects.core.operators import Tensor
from ....dialects.core.properties import FLOAT, INT, INT32, INT_LIST, Prop
from ....dialects.core.tensors import Shape, reject
from ....dialects.mhlo.attributes import INTS, PERMUTATION
from .drawing import Draw

_WINDOWS = "strides", "ksize", "ksizes", "dilations", "rates"
_LEFT_OUT = "explicit_paddings", "result_accuracy", "data_format"


def settings_for(d: Draw, kind: type[TensorOp], x: Tensor | None) -> dict[str, Any]:
    """`x` is the op's first operand. What is optional is often left out."""
    given = [
        name
        for name, prop in kind.PROPS.items()
        if prop.required or (name not in _LEFT_OUT and _is_simple(prop) and d.flag())
    ]
    return {name: setting(d, kind.PROPS[name], 0 if x is None else x.rank) for name in given}


def _is_simple(prop: Prop) -> bool:
    return bool(prop.codec.cases) or prop.codec in (INT, INT32, FLOAT, INT_LIST, INTS)


def setting(d: Draw, prop: Prop, rank: int) -> Any:
    codec = prop.codec
    if codec.cases:
        return d.pick(prop.key, codec.cases)
    if codec in (INT, INT32):
        return d.pick("int", (0, 1, 2, -1, 3), (5, 7, 8, 10, 23, *d.vocabulary.sizes))
    if codec is FLOAT:
        return d.pick("float", (0.5, 1.0, 0.001, 2.0), (0.0, -1.0, *d.vocabulary.numbers))
    if codec is PERMUTATION:
        return d.order(rank)
    if prop.key in _WINDOWS:
        return [d.between(1, 3) if 0 < axis < rank - 1 else 1 for axis in range(rank)]
    if codec in (INT_LIST, INTS):
        return d.axes(rank)
    reject("cannot draw {}", codec.description)


def regrouped(d: Draw, shape: Shape) -> Shape:
    """Another shape of as many elements."""
    size, rank = math.prod(shape), len(shape)
    options = [(size,), shape[::-1], shape, tuple(n for n in shape if n != 1)]
    options += [(*shape[:i], 1, *shape[i:]) for i in range(rank + 1)]
    options += [(*shape[:i], shape[i] * shape[i + 1], *shape[i + 2 :]) for i in range(rank - 1)]
    for i, n in enumerate(shape):
        options += [(*shape[:i], k, n // k, *shape[i + 1 :]) for k in (2, 3) if n > k and not n % k]
    options.append(d.order(rank).apply(shape))
    options += [x for x in d.sketch.shapes if math.prod(x) == size and x != shape] * 2
    return d.one_of(*options)
