"""Runs consecutive kernels in one native call, with their temporary buffers in one block."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue

from ....dialects import loop
from ....dialects.core.affine import ceil_div
from ....dialects.core.elements import Array, dtype_of
from ....dialects.core.errors import Error
from ....dialects.core.tensors import element_of
from ...memory import bytes_of
from ...profiling import is_profiling, timed
from ..executable import Values, out_of_bounds, register_dtype
from ..routines import routine_for
from . import jit
from .buffers import Arena, address_of, aligned, allocate
from .kernels import UNFINISHED, Kernel, Root
from .launches import Address, Launch, Launches
from .support import LONG_WORK
from .threads import thread_count

_WORTH_A_CHUNK = 10_000
"""The least work, in instructions, that another thread should take from a running kernel."""
_WORTH_WAKING = 400_000
_CHUNKS_PER_THREAD = 8

_NO_BASE, _ARENA, _FIRST_ARRAY = range(3)
"""An address is an offset from nothing, from the arena, or from an array of the call."""


class Call(NamedTuple):
    """What one launch in a function stands for."""

    kernel: Kernel
    library: jit.Library
    root: Root | None
    """For errors and profiles. A function that was saved has lost it."""


class Segment:
    def __init__(
        self,
        ops: Sequence[Operation],
        outputs: Sequence[SSAValue],
        known: Mapping[SSAValue, Array],
        calls: Mapping[Operation, Call],
    ) -> None:
        """`ops` are launches with what defines their buffers. One that pauses must be alone.

        `outputs` are needed afterwards. `known` has the contents of the constants.
        """
        self._defined = {result for op in ops for result in op.results}
        self._calls = [calls[op] for op in ops if op in calls]
        self._kernels = [call.kernel for call in self._calls]
        uses = [list(map(self._root, op.operands)) for op in ops if op in calls]
        arguments = [x for used in uses for x in used]
        escaping = dict.fromkeys(map(self._root, outputs))
        roots = list(dict.fromkeys([*arguments, *escaping]))

        self._known = {x: known[x] for x in roots if x in known}
        self._inputs = [x for x in roots if x not in known and x not in self._defined]
        self._input_types = [(x, _dtype_if_scalar(x)) for x in self._inputs]
        sizes = list(map(bytes_of, self._inputs))
        self._largest = sizes.index(max(sizes)) if sizes else 0
        self._fresh = [x for x in escaping if x in self._defined]
        self._fresh_types = [(bytes_of(x), register_dtype(x)) for x in self._fresh]
        positions = {x: i for i, x in enumerate([*self._inputs, *self._fresh, *self._known])}
        self._outputs = [(value, positions[self._root(value)]) for value in outputs]

        places = {x: Address(_NO_BASE, address_of(array)) for x, array in self._known.items()}
        places |= {x: Address(i) for i, x in enumerate(self._inputs + self._fresh, _FIRST_ARRAY)}
        self._arena_bytes = _place_temporaries(uses, places)
        self._addresses = [[places[x] for x in used] for used in uses]

        shared = (kernel.work for kernel in self._kernels if kernel.tasks > 1)
        self._most_threads = 1 + sum(shared) // _WORTH_WAKING
        self._scratch_bytes = aligned(max((k.scratch_bytes for k in self._kernels), default=1))
        self._launches: dict[int, Launches] = {1: self._launches_for(1)}
        """By the number of threads."""

    def _root(self, value: SSAValue) -> SSAValue:
        """What a view that is made in this segment looks at."""
        while value in self._defined and isinstance(value.owner, loop.ViewOp):
            value = value.owner.source
        return value

    def _launches_for(self, threads: int) -> Launches:
        launches: list[Launch] = []
        for (kernel, library, _), addresses in zip(self._calls, self._addresses, strict=True):
            chunks = min(threads * _CHUNKS_PER_THREAD, kernel.work // _WORTH_A_CHUNK)
            grain = ceil_div(kernel.tasks, chunks) if threads > 1 and chunks else kernel.tasks
            launches.append(
                Launch(library.addresses[kernel.symbol], addresses, kernel.tasks, grain)
            )
        return Launches(launches, is_long=sum(x.work for x in self._kernels) > LONG_WORK)

    def _run(self, addresses: Sequence[int], source: int) -> None:
        threads = min(thread_count(), self._most_threads) if self._most_threads > 1 else 1
        if threads not in self._launches:
            self._launches[threads] = self._launches_for(threads)
        launches, scratch_bytes = self._launches[threads], threads * self._scratch_bytes
        block = allocate(self._arena_bytes + scratch_bytes, source)
        bases = [0, address_of(block), *addresses]
        scratch = bases[_ARENA] + self._arena_bytes
        scratches = range(scratch, scratch + scratch_bytes, self._scratch_bytes)

        def run(part: range) -> None:
            while fault := launches.run(part, bases, scratches):
                if fault.check == UNFINISHED:
                    continue
                kernel, _, root = self._calls[part[fault.launch]]
                if root is None:
                    raise Error("a check failed in a saved kernel")
                position, detail = kernel.checks[fault.check - 1]
                op = list(root.walk())[position]
                if isinstance(op, loop.LibraryOp):  # In a `loop.while`, which has one thread.
                    routine_for(op)(op, *_scalars_in(block[self._arena_bytes + detail :], op))
                assert isinstance(op, loop.AccessOp)
                raise out_of_bounds(op, fault.subscript, detail)

        if is_profiling():
            for i, call in enumerate(self._calls):
                assert call.root is not None
                timed(call.root, run, "native")(range(i, i + 1))
        elif self._calls:
            run(range(len(self._calls)))

    def __call__(self, values: Values) -> None:
        inputs = [np.asarray(values[x], dtype) for x, dtype in self._input_types]
        addresses = list(map(address_of, inputs))
        source = addresses[self._largest] if inputs else 0
        fresh = [allocate(size, source).view(dtype) for size, dtype in self._fresh_types]
        self._run([*addresses, *map(address_of, fresh)], source)
        arrays = [*inputs, *fresh, *self._known.values()]
        for value, position in self._outputs:
            values[value] = arrays[position]


def _place_temporaries(uses: list[list[SSAValue]], places: dict[SSAValue, Address]) -> int:
    """Give a place to each buffer of each kernel that has none, and count the arena's bytes."""
    last_use = {x: i for i, used in enumerate(uses) for x in used if x not in places}
    arena = Arena()
    for i, used in enumerate(map(dict.fromkeys, uses)):
        places |= {x: Address(_ARENA, arena.place(bytes_of(x))) for x in used if x not in places}
        for x in used:
            if last_use.get(x) == i:
                arena.release(places[x].offset, bytes_of(x))
    return arena.size


def _scalars_in(memory: Array, guard: loop.LibraryOp) -> Iterator[Array]:
    for buffer in guard.inputs:
        yield memory[: bytes_of(buffer)].view(dtype_of(element_of(buffer))).reshape(())
        memory = memory[bytes_of(buffer) :]


def _dtype_if_scalar(value: SSAValue) -> np.dtype[Any] | None:
    return None if loop.is_buffer(value) else dtype_of(value.type)
