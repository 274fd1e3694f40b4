"""Finds the buffers that hold the same thing in every call, such as packed weights."""

from collections import defaultdict
from collections.abc import Callable

from xdsl.ir import Block, Operation, SSAValue

from ..dialects import loop
from ..dialects.core.ops import captured_by
from ..dialects.core.tensors import size_of

_MOST_GROWTH = 4
"""A buffer much larger than its sources, like a broadcast, is cheaper to compute than to keep."""


def _is_constant(value: SSAValue) -> bool:
    return isinstance(value.owner, loop.ConstantOp)


def fixed_during(op: loop.WhileOp) -> Callable[[SSAValue], bool]:
    """A test of whether a storage is the same in every trip."""
    written = set(written_by(op))
    return lambda x: _is_constant(x) or not (x in written or op.is_ancestor(x.owner))


def invariant_buffers(
    block: Block, is_fixed: Callable[[SSAValue], bool] = _is_constant
) -> dict[SSAValue, list[loop.NestOp]]:
    """Each allocation that is written from fixed buffers before any other use, with its nests.

    A buffer comes after those that it is computed from.
    """
    users: dict[SSAValue, list[Operation]] = defaultdict(list)
    writers: dict[SSAValue, list[Operation]] = defaultdict(list)
    sources: dict[Operation, list[SSAValue]] = {}
    for op in block.ops:
        if not isinstance(op, loop.ViewOp):
            sources[op] = list(dict.fromkeys(map(loop.storage_of, captured_by(op))))
            for storage in sources[op]:
                users[storage].append(op)
            for storage in written_by(op):
                writers[storage].append(op)
    found: dict[SSAValue, list[loop.NestOp]] = {}
    for buffer, ops in writers.items():
        nests = [op for op in ops if isinstance(op, loop.NestOp)]
        if users[buffer][: len(ops)] != nests or users[buffer][-1] is block.last_op:
            continue
        inputs = {x for op in nests for x in sources[op] if x is not buffer}
        is_own = isinstance(buffer.owner, loop.AllocOp) and buffer.owner.parent is block
        is_constant = is_own and all(x in found or is_fixed(x) for x in inputs)
        if is_constant and size_of(buffer) <= _MOST_GROWTH * sum(map(size_of, inputs)):
            found[buffer] = nests
    return found


def written_by(op: Operation) -> list[SSAValue]:
    """The storage from outside the op that it, or anything inside it, writes."""
    written: list[SSAValue] = []
    for inner in op.walk():
        if isinstance(inner, loop.StoreOp | loop.LibraryOp):
            written += [inner.buffer] if isinstance(inner, loop.StoreOp) else inner.outputs
    storages = dict.fromkeys(map(loop.storage_of, written))
    return [x for x in storages if not op.is_ancestor(x.owner)]
