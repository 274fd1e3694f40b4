"""What a loop nest reads, writes and accumulates."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from xdsl.dialects import arith
from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue, Use

from ..dialects import loop
from ..dialects.core.affine import Expr, Var, linearize
from ..dialects.core.tensors import Shape, element_of, shape_of, size_of
from ..dialects.core.values import defined_by
from .sums import total_type

_COMBINING_OPS = {
    "add": ("arith.addf", "arith.addi", "complex.add"),
    "multiply": ("arith.mulf", "arith.muli", "complex.mul"),
    "maximum": ("arith.maximumf", "arith.maxsi", "arith.maxui"),
    "minimum": ("arith.minimumf", "arith.minsi", "arith.minui"),
    "and": ("arith.andi",),
    "or": ("arith.ori",),
    "xor": ("arith.xori",),
}
"""The scalar ops that may be applied in any order."""
_COMBINERS = {name: combiner for combiner, names in _COMBINING_OPS.items() for name in names}
_COMBINERS_OF_BITS = _COMBINERS | {
    "arith.addi": "xor",
    "arith.muli": "and",
    "arith.maxsi": "and",  # A set bit is -1.
    "arith.maxui": "or",
    "arith.minsi": "or",
    "arith.minui": "and",
}


def _combiner_of(op: Operation) -> str | None:
    return (_COMBINERS_OF_BITS if op.result_types == (i1,) else _COMBINERS).get(op.name)


@dataclass(frozen=True)
class Place:
    """An element of a row-major buffer, which is viewed under `shape`."""

    buffer: SSAValue
    shape: Shape
    subscripts: tuple[Expr, ...]

    @classmethod
    def of(cls, op: loop.AccessOp, variables: loop.Variables) -> Self:
        return cls(op.target, shape_of(op.target), op.subscripts(variables))

    @property
    def storage(self) -> SSAValue:
        return loop.storage_of(self.buffer)

    @property
    def element(self) -> Attribute:
        return element_of(self.buffer)

    @cached_property
    def address(self) -> Expr:
        """The element's position in the flat buffer."""
        return linearize(self.subscripts, self.shape)

    @cached_property
    def variables(self) -> set[Var]:
        return {variable for expr in self.subscripts for variable in expr.variables()}

    @cached_property
    def unproven(self) -> list[tuple[Expr, int]]:
        """The subscripts whose bounds do not show them to be in range, each with its size."""
        pairs = zip(self.subscripts, self.shape, strict=True)
        return [(expr, size) for expr, size in pairs if not expr.is_within(size)]

    @cached_property
    def is_static(self) -> bool:
        """Whether the axes alone decide the element, which is certainly in the buffer."""
        return not self.unproven and all(expr.is_static for expr in self.subscripts)

    def stride(self, variable: Var) -> int | None:
        return self.address.stride(variable)

    def flattened(self) -> Self:
        return type(self)(self.buffer, (math.prod(self.shape),), (self.address,))

    def substitute(self, replacements: Mapping[Var, Expr]) -> Self:
        subscripts = tuple(expr.substitute(replacements) for expr in self.subscripts)
        return type(self)(self.buffer, self.shape, subscripts)


@dataclass(frozen=True)
class Accumulation:
    """`buffer[i] = combine(buffer[i], term)`, with no other access to that buffer in the nest."""

    store: loop.StoreOp
    load: loop.LoadOp
    combine: Operation
    term: SSAValue
    combiner: str

    @property
    def is_unsigned(self) -> bool:
        """Whether the combiner compares unsigned integers."""
        return isinstance(self.combine, arith.MaxUIOp | arith.MinUIOp) and self.term.type != i1

    @property
    def is_float_sum(self) -> bool:
        return self.combiner == "add" and not isinstance(self.combine, arith.AddiOp)

    def total_type(self, terms: float, *, is_fused: bool = False) -> Attribute:
        """Of a total that takes this many terms. Only a float sum may be widened."""
        own = self.term.type
        return total_type(own, terms, is_fused=is_fused) if self.is_float_sum else own

    def type_of_copy(self, terms: float) -> Attribute | None:
        """If so many terms meet in memory that they should go into a wider copy of the buffer."""
        wide = self.total_type(terms)
        return wide if wide != self.term.type and self.load.buffer is self.store.buffer else None

    @property
    def product(self) -> Operation | None:
        """The multiplication whose results are summed, if this is a sum of products."""
        op = self.term.owner
        if not isinstance(op, Operation) or op.parent is not self.store.parent:
            return None
        is_product = self.combiner == "add" and _combiner_of(op) == "multiply"
        return op if is_product and self.term.has_one_use() else None


class Nest:
    """The facts about the ops directly inside one nest."""

    def __init__(self, op: loop.NestOp) -> None:
        self.op, self.variables = op, loop.Variables()
        self.axes: list[Var] = [self.variables.of(argument) for argument in op.body.block.args]
        kinds = [axis.kind for axis in op.axes]
        self.reduced = [v for v, kind in zip(self.axes, kinds, strict=True) if kind == loop.REDUCE]
        self.parallel = [axis for axis in self.axes if axis not in self.reduced]
        self.accesses: dict[loop.AccessOp, Place] = {
            inner: Place.of(inner, self.variables)
            for inner in op.body.ops
            if isinstance(inner, loop.AccessOp)
        }
        self.stores = [inner for inner in self.accesses if isinstance(inner, loop.StoreOp)]

    @property
    def iterations(self) -> int:
        return math.prod(axis.extent for axis in self.axes)

    @property
    def is_perfect(self) -> bool:
        """Whether the body is only loads, stores and arithmetic."""
        structural = loop.AllocOp | loop.ConstantOp | loop.ViewOp | loop.LibraryOp
        return not any(op.regions or isinstance(op, structural) for op in self.op.body.ops)

    @cached_property
    def written(self) -> set[SSAValue]:
        """The storage that it stores to."""
        return {self.accesses[store].storage for store in self.stores}

    @cached_property
    def axes_used_as_values(self) -> list[BlockArgument]:
        """Those that are more than subscripts of loads and stores."""

        def is_subscript(use: Use) -> bool:
            return isinstance(use.operation, loop.AccessOp) and use.index > 0

        return [axis for axis in self.op.body.block.args if not all(map(is_subscript, axis.uses))]

    @cached_property
    def access_counts(self) -> Counter[SSAValue]:
        return Counter(access.storage for access in self.accesses.values())

    @cached_property
    def accumulations(self) -> dict[loop.StoreOp, Accumulation]:
        found = ((x, self.update_by(x)) for x in self.stores if x.value.has_one_use())
        return {store: accumulation for store, accumulation in found if accumulation}

    def update_by(self, store: loop.StoreOp) -> Accumulation | None:
        """Unlike one of `accumulations`, its steps may have other uses, and so an order."""
        combine, written = store.value.owner, self.accesses[store]
        if not isinstance(combine, Operation) or not (combiner := _combiner_of(combine)):
            return None
        if self.access_counts[written.storage] != 2:
            return None
        for old, term in combine.operands, reversed(combine.operands):
            load = defined_by(old, loop.LoadOp)
            if load is not None and load in self.accesses and old.has_one_use():
                read = self.accesses[load]
                if (read.storage, read.address) == (written.storage, written.address):
                    return Accumulation(store, load, combine, term, combiner)
        return None

    def covers(self, store: loop.StoreOp) -> bool:
        """Whether the parallel axes visit each element of the stored buffer exactly once."""
        address = self.accesses[store].address
        moving = [axis for axis in self.parallel if axis.extent > 1]
        stride = 1
        for axis in sorted(moving, key=address.coefficient):
            if address.coefficient(axis) != stride:
                return False
            stride *= axis.extent
        is_plain = all(atom in moving or atom.low == atom.high == 0 for atom, _ in address.terms)
        is_whole = stride == size_of(store.buffer) and address.constant == 0
        return is_plain and is_whole and self.iterations > 0 and not store.is_masked


def filled_before(nest: Nest) -> tuple[loop.NestOp, arith.ConstantOp] | None:
    """The nest just before, if all that it does is to give this one's accumulator a constant."""
    previous = nest.op.prev_op
    if not isinstance(previous, loop.NestOp) or len(previous.body.block.ops) != 2:
        return None
    constant, store = previous.body.ops
    if not isinstance(constant, arith.ConstantOp) or not isinstance(store, loop.StoreOp):
        return None
    if len(nest.stores) != 1 or not nest.accumulations or not nest.is_perfect:
        return None
    (own,) = nest.stores
    same_buffer = own.buffer is store.buffer and store.value is constant.result
    is_whole = same_buffer and nest.covers(own) and Nest(previous).covers(store)
    return (previous, constant) if is_whole else None
