"""Holds a list as separate values, where it is known which element each op touches.

The elements may then differ in shape. The ops' own meanings run, on stand-ins for the elements.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ....dialects import tf
from ....dialects.core.dense import dense
from ....dialects.core.elements import element_for
from ....dialects.core.tensors import NotKnown, Shape
from ....dialects.core.values import constant_of
from ....dialects.tf_type import is_variant
from ...framework import Declined, Tensor, ops
from ...framework.builder import building_before
from ...framework.casts import replace_op
from ...hlo.simplify.evaluation import evaluate
from .families import Family, is_copy

_MAX_LENGTH = 1024
"""Each element may cost an op."""


@dataclass(frozen=True)
class _StandIn:
    shape: Shape
    build: Callable[[], Tensor]

    def __getitem__(self, key: tuple[int | slice, Any]) -> "_StandIn":
        rows = key[0] if isinstance(key[0], slice) else slice(key[0], key[0] + 1)
        shape = (rows.stop - rows.start,) * isinstance(key[0], slice) + self.shape[1:]
        return _StandIn(
            shape,
            lambda: ops.reshape(ops.slice_axis(self.build(), 0, rows.start, rows.stop), shape),
        )

    def __add__(self, other: "_StandIn") -> "_StandIn":
        return _StandIn(self.shape, lambda: self.build() + other.build())

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> "_StandIn":
        """`np.zeros_like`, `np.stack` or `np.concatenate`."""
        if function is np.zeros_like:
            return _StandIn(self.shape, lambda: ops.full_like(self.build(), 0))
        items: Sequence[Any] = args[0]
        shapes = [(1,) * (function is np.stack) + item.shape for item in items]

        def build() -> Tensor:
            pairs = zip(items, shapes, strict=True)
            return ops.concatenate([ops.reshape(_built(x), shape) for x, shape in pairs], 0)

        return _StandIn((sum(shape[0] for shape in shapes), *shapes[0][1:]), build)


def _built(x: Any) -> Tensor:
    if isinstance(x, _StandIn):
        return x.build()
    if x.size and not x.any():
        return ops.constant(0, element_for(x.dtype), x.shape)
    return ops.make(tf.ConstOp, value=dense(x, element_for(x.dtype)))


def _operands(op: tf.ListOp, known: dict[SSAValue, Any]) -> Iterator[Any]:
    for (name, _), value in zip(op.get_irdl_definition().operands, op.operands, strict=True):
        given = known.get(value)
        if name in ("item", "items", "joined"):
            yield (
                given if isinstance(given, _StandIn) else _StandIn(value.shape, lambda x=value: x)
            )
        else:
            yield constant_of(value) if given is None or isinstance(given, _StandIn) else given


def _results(family: Family) -> dict[SSAValue, Any]:
    known: dict[SSAValue, Any] = {}
    for op in family.ops:
        results: Any
        if is_copy(op) and all(x in known for x in op.operands):
            results = [known[x] for x in op.operands]
        elif isinstance(op, tf.AddNOp | tf.ZerosLikeOp) and all(x in known for x in op.operands):
            results = evaluate(op, [known[x] for x in op.operands])
        elif isinstance(op, tf.ListOp) and not (op.elements and is_variant(op.elements)):
            results = evaluate(op, list(_operands(op, known)))
        else:
            raise NotKnown("what {} does to a list is unknown", op.name)
        if isinstance(results, Declined) or len(getattr(results[0], "items", ())) > _MAX_LENGTH:
            raise NotKnown("the elements that {} touches are unknown or too many", op.name)
        known.update(zip(op.results, results, strict=True))
    return known


def separate(family: Family) -> bool:
    """Say whether that could be done."""
    try:
        known = _results(family)
    except NotKnown:
        return False
    reads: dict[SSAValue, Tensor] = {}
    for op in family.ops:
        with building_before(op):
            reads |= {x: _built(known[x]) for x in op.results if not is_variant(x)}
    for op in reversed(family.ops):
        replace_op(op, [reads.get(x, x) for x in op.results])
    return True
