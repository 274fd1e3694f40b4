"""The checks that xDSL's `affine` dialect lacks."""

from typing import Any

from xdsl.dialects import affine

from .core.tensors import require

_ACCESSES = affine.LoadOp, affine.StoreOp, affine.VectorLoadOp, affine.VectorStoreOp


def verify_further(op: Any) -> None:
    if isinstance(op, affine.ForOp):
        step = op.step.value.data
        require(step > 0, "expects a positive step, but has {}", step)
    elif type(op) in _ACCESSES:
        map, rank = op.map.data, op.memref.type.get_num_dims()
        inputs, given = map.num_dims + map.num_symbols, len(op.indices)
        require(inputs == given, "expects {} index operands, but has {}", inputs, given)
        given = len(map.results)
        require(given == rank, "expects {} subscripts, but has {}", rank, given)
