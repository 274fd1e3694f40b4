"""The body of a nest that is being built."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence

from xdsl.dialects.builtin import LocationAttr, i64
from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from ....analysis.indexing.table import has_identity_maps, operand_maps
from ....dialects import loop
from ....dialects.core.affine import Expr
from ....dialects.core.elements import index, integer_type
from ....dialects.core.errors import op_error
from ....dialects.core.ops import body_of, is_terminator, returned_by
from ....dialects.core.tensors import element_of, rank_of
from ....dialects.core.values import splat_of
from .emitter import Emitter, Scalar
from .pieces import pieces_of, source_of
from .plan import MAX_DEPTH
from .tables import ELEMENTS

Index = Sequence[Expr]

UI64 = integer_type(64, unsigned=True)


class Body(Emitter):
    """Asked for an element of a tensor, it loads it, or computes it if there is no buffer.

    That is all there is to fusion.
    """

    def __init__(
        self,
        block: Block,
        location: LocationAttr,
        buffers: Mapping[SSAValue, SSAValue],
        lower_inside: "Callable[[Body, Region, Sequence[Scalar]], list[Scalar]]",
        parallel_axes: int = 0,
    ) -> None:
        super().__init__(block, location)
        self._buffers, self._lower_inside, self.variables = buffers, lower_inside, loop.Variables()
        axes = [self.variables.of(x).expr for x in block.args if x.type == index]
        self.index, self.reduced = tuple(axes[:parallel_axes]), tuple(axes[parallel_axes:])
        self._known: ChainMap[tuple[SSAValue, tuple[Expr, ...]], Scalar] = ChainMap()

    def element(self, tensor: SSAValue, at: Index = ()) -> Scalar:
        key = tensor, tuple(at)
        if key not in self._known:
            self._known[key] = self._new_element(tensor, at)
        return self._known[key]

    def _new_element(self, tensor: SSAValue, at: Index) -> Scalar:
        if (splat := splat_of(tensor)) is not None:
            return self.constant(splat, element_of(tensor))
        if tensor in self._buffers:
            return self.load(self._buffers[tensor], at)
        assert isinstance(tensor, OpResult)
        if pieces_of(tensor.op):
            return self.element(*source_of(tensor.op, at))
        if (compute := ELEMENTS.get(type(tensor.op))) is None:
            raise op_error(tensor.op, "cannot be computed an element at a time")
        return compute(self, tensor.op, at)

    def operand_elements(self, op: Operation, at: Index, ranges: Index = ()) -> list[Scalar]:
        """Those that element `at` of the op's result is made from."""
        if has_identity_maps(op):
            return [self.element(operand, at) for operand in op.operands]
        pairs = zip(op.operands, operand_maps(op), strict=True)
        return [self.element(operand, map.apply(at, ranges)) for operand, map in pairs]

    def inline(self, region: Region, *arguments: Scalar) -> list[Scalar]:
        """What a region on scalars returns."""
        if not _is_arithmetic(region):
            return self._lower_inside(self, region, arguments)
        outer = self._known
        bound = zip(region.block.args, arguments, strict=True)
        self._known = outer.new_child({(argument, ()): x for argument, x in bound})
        for op in body_of(region.block):  # In order, so that a long chain does not recurse.
            if rank_of(result := op.results[0]) == 0 and splat_of(result) is None:
                self.element(result)
        results = [self.element(value) for value in returned_by(region)]
        self._known = outer
        return results

    def load(self, buffer: SSAValue, at: Index = ()) -> Scalar:
        op = self.insert(loop.LoadOp.of(buffer, at, self.variables))
        return Scalar(op.result, element_of(buffer))

    def store(
        self, x: Scalar, buffer: SSAValue, at: Index = (), mask: Scalar | None = None
    ) -> None:
        """In the buffer's element type."""
        value = self.convert(x, element_of(buffer)).value
        self.insert(loop.StoreOp.of(value, buffer, at, self.variables, mask and mask.value))

    def combine(
        self,
        combiner: Region,
        totals: Sequence[SSAValue],
        at: Index,
        terms: Sequence[Scalar],
        mask: Scalar | None = None,
    ) -> None:
        """Combine the terms into the totals. A total that is only overwritten is not read."""
        terms = [self.convert(x, element_of(total)) for x, total in zip(terms, totals, strict=True)]
        olds = [
            term if argument.first_use is None else self.load(total, at)
            for term, total, argument in zip(terms, totals, combiner.block.args, strict=False)
        ]
        for new, total in zip(self.inline(combiner, *olds, *terms), totals, strict=True):
            self.store(new, total, at, mask)

    def add_product(self, total: SSAValue, lhs: Scalar, rhs: Scalar) -> None:
        """`total += lhs * rhs`, at the parallel index. The total must be of a compute type."""
        product = self.convert(lhs, element_of(total)) * self.convert(rhs, element_of(total))
        self.store(self.load(total, self.index) + product, total, self.index)

    def as_scalar(self, subscript: Expr) -> Scalar:
        """A subscript as a value of type `index`."""
        if variable := subscript.as_variable:
            return Scalar(self.variables.value(variable), index)
        return Scalar(self.insert(loop.IndexOp.of(subscript, self.variables)).result, index)

    def as_subscript(self, x: Scalar, low: int, high: int) -> Expr:
        """An integer from the data, which the caller has confined to `[low, high]`."""
        return self.variables.bounded(self.convert(x, index).value, low, high)

    def confined(self, position: Scalar, size: int) -> tuple[Expr, Scalar]:
        """A subscript that is the position if that is in `[0, size)`, and whether it is."""
        position = self.convert(position, i64)
        inside = self.convert(position, UI64) < size
        return self.as_subscript(self.select(inside, position, 0), 0, size - 1), inside


def _is_arithmetic(region: Region) -> bool:
    """Whether all in it, at any depth, can be computed an element at a time without a buffer."""
    ops = [op for op in region.walk() if not is_terminator(op)]
    if not all(map(_computes_by_element, ops)):
        return False
    return sum(rank_of(op.results[0]) > 0 for op in ops) <= MAX_DEPTH


def _computes_by_element(op: Operation) -> bool:
    if ELEMENTS.get(type(op)) is not None:
        return True
    return len(op.results) == 1 and splat_of(op.results[0]) is not None
