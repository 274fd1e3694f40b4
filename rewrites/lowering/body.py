"""The body of a nest that is being built."""

from collections import ChainMap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from ...analysis.indexing.table import operand_maps
from ...dialects import loop
from ...dialects.core.affine import Expr
from ...dialects.core.elements import index
from ...dialects.core.errors import op_error
from ...dialects.core.tensors import element_of
from ...dialects.core.values import returned_by, splat_of
from .emitter import Emitter, Scalar
from .tables import ELEMENTS, SCALARS

if TYPE_CHECKING:
    from .lowering import Lowering

Index = Sequence[Expr]


class Body(Emitter):
    """Asked for an element of a tensor, it loads it, or computes it if there is no buffer.

    That is all there is to fusion.
    """

    def __init__(self, lowering: "Lowering", block: Block, parallel_axes: int = 0) -> None:
        super().__init__(block, lowering.location)
        self.lowering, self.variables = lowering, loop.Variables()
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
        if tensor in self.lowering.buffers:
            return self.load(self.lowering.buffers[tensor], at)
        assert isinstance(tensor, OpResult)
        if (compute := ELEMENTS.get(type(tensor.op))) is None:
            raise op_error(tensor.op, "cannot be computed an element at a time")
        return compute(self, tensor.op, at)

    def operand_elements(self, op: Operation, at: Index, ranges: Index = ()) -> list[Scalar]:
        """The elements that the op's indexing maps pair with element `at` of its result."""
        maps = operand_maps(op)
        assert maps is not None
        return [
            self.element(operand, map.apply(at, ranges if map.ranges else ()))
            for operand, map in zip(op.operands, maps, strict=True)
        ]

    def apply(
        self, kind: type[Operation], *operands: Scalar, op: Operation | None = None
    ) -> Scalar:
        """What an elementwise MHLO op computes. `op` is needed if its properties matter."""
        compute = SCALARS.get(kind)
        assert compute is not None, f"{kind.name} has no scalar lowering"
        return compute(self, op, *operands)

    def inline(self, region: Region, *arguments: Scalar) -> list[Scalar]:
        """What a region on scalars returns."""
        if not all(map(_computes_by_element, list(region.block.ops)[:-1])):
            return self._lower_inside(region, arguments)
        outer = self._known
        bound = zip(region.block.args, arguments, strict=True)
        self._known = outer.new_child({(argument, ()): x for argument, x in bound})
        results = [self.element(value) for value in returned_by(region)]
        self._known = outer
        return results

    def _lower_inside(self, region: Region, arguments: Sequence[Scalar]) -> list[Scalar]:
        """Lower a region that holds more than arithmetic, on buffers private to the iteration."""
        own = self.block.parent
        assert own is not None
        with self.lowering.inside(own):
            buffers = [self.lowering.allocate((), x.element) for x in arguments]
            for x, buffer in zip(arguments, buffers, strict=True):
                self.store(x, buffer)
            return [self.load(result) for result in self.lowering.lower_region(region, buffers)]

    def load(self, buffer: SSAValue, at: Index = ()) -> Scalar:
        op = self.insert(loop.LoadOp.of(buffer, at, self.variables))
        return Scalar(op.result, element_of(buffer))

    def store(
        self, x: Scalar, buffer: SSAValue, at: Index = (), mask: Scalar | None = None
    ) -> None:
        self.insert(loop.StoreOp.of(x.value, buffer, at, self.variables, mask and mask.value))

    def as_scalar(self, subscript: Expr) -> Scalar:
        """A subscript as a value of type `index`."""
        if variable := subscript.as_variable:
            return Scalar(self.variables.value(variable), index)
        return Scalar(self.insert(loop.IndexOp.of(subscript, self.variables)).result, index)

    def as_subscript(self, x: Scalar, low: int, high: int) -> Expr:
        """An integer from the data, which the caller has confined to `[low, high]`."""
        return self.variables.bounded(self.convert(x, index).value, low, high)


def _computes_by_element(op: Operation) -> bool:
    """Whether the op's result can be computed an element at a time."""
    return bool(op.results) and (
        ELEMENTS.get(type(op)) is not None or splat_of(op.results[0]) is not None
    )
