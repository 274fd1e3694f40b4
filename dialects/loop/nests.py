"""Loop nests, and the variables of their axes."""

import math
import struct
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerType, StringAttr, i64
from xdsl.ir import Attribute, Block, BlockArgument, Region, SSAValue
from xdsl.irdl import irdl_op_definition, opt_prop_def, prop_def, region_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import NoTerminator

from ..core.affine import Expr, Var, variables_for
from ..core.base import BufferOp
from ..core.elements import index
from ..core.limits import MAX_ELEMENTS, MAX_RANK
from ..core.tensors import require

PARALLEL = "parallel"
"""The iterations are independent."""
REDUCE = "reduce"
"""The iterations run in order, except that a float sum may be reordered and widened."""
AXIS_KINDS = (PARALLEL, REDUCE)

_MAX_AXES = 2 * MAX_RANK
MAX_LANES = 64
MAX_COPIES = 1024
"""Of one nest's body: the product of its unroll factors."""


class Axis(NamedTuple):
    """`lanes` and `unroll` shape the machine code. They do not change what a nest means."""

    extent: int
    kind: str = PARALLEL
    lanes: int = 1
    """The iterations that share one vector."""
    unroll: int = 1
    """The copies of the body in each trip of the loop."""

    @property
    def step(self) -> int:
        """The iterations in each trip of the loop. The last trip takes those that are left."""
        return self.lanes * self.unroll


@lru_cache(maxsize=4096)
def _axes(kinds: tuple[str, ...], *arrays: bytes | None) -> Sequence[Axis]:
    """From the bytes of the extents, lanes and unrolls, which are i64. Every access asks."""
    extents, lanes, unrolls = (
        [1] * len(kinds) if x is None else struct.unpack(f"<{len(x) // 8}q", x) for x in arrays
    )
    return [Axis(*fields) for fields in zip(extents, kinds, lanes, unrolls, strict=True)]


@lru_cache(maxsize=4096)
def _properties_for(axes: tuple[Axis, ...]) -> Mapping[str, Attribute]:
    properties: dict[str, Attribute] = {
        "extents": DenseArrayBase.from_list(i64, [axis.extent for axis in axes]),
        "kinds": ArrayAttr([StringAttr(axis.kind) for axis in axes]),
    }
    if any(axis.lanes != 1 or axis.unroll != 1 for axis in axes):
        properties["lanes"] = DenseArrayBase.from_list(i64, [axis.lanes for axis in axes])
        properties["unrolls"] = DenseArrayBase.from_list(i64, [axis.unroll for axis in axes])
    return properties


def parse_keyword_attributes(parser: Parser) -> Mapping[str, Attribute]:
    attributes = parser.parse_optional_attr_dict_with_keyword()
    return attributes.data if attributes else {}


def print_body(printer: Printer, body: Region) -> None:
    printer.print_region(body, print_entry_block_args=False, print_empty_block=False)


@irdl_op_definition
class NestOp(BufferOp):
    """`loop.nest (%i < 5 unroll 2, %j < 11 vector 8) reduce (%k < 7) { ... }`, outermost first."""

    name = "loop.nest"
    extents = prop_def(DenseArrayBase[IntegerType])
    kinds = prop_def(ArrayAttr[StringAttr])
    lanes = opt_prop_def(DenseArrayBase[IntegerType])
    unrolls = opt_prop_def(DenseArrayBase[IntegerType])
    body = region_def("single_block")
    traits = traits_def(NoTerminator())

    @classmethod
    def over(cls, axes: Sequence[Axis], body: Region | None = None) -> Self:
        body = body or Region(Block(arg_types=[index] * len(axes)))
        return cls.create(properties=_properties_for(tuple(axes)), regions=[body])

    @property
    def axes(self) -> list[Axis]:
        kinds = tuple([kind.data for kind in self.kinds.data])
        arrays = self.extents, self.lanes, self.unrolls
        return list(_axes(kinds, *(None if x is None else x.data.data for x in arrays)))

    def run_in_order(self, positions: Sequence[int]) -> None:
        """Withdraw the promise of these axes."""
        kinds = [StringAttr(REDUCE) if i in positions else x for i, x in enumerate(self.kinds)]
        self.kinds = ArrayAttr(kinds)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        arguments: list[Parser.Argument] = []
        axes: list[Axis] = []

        def parse_count() -> int:
            start, count = parser.pos, parser.parse_integer(False, allow_negative=False)
            if count > MAX_ELEMENTS:
                parser.raise_error(f"{count} is too large for an axis", start)
            return count

        def parse_axis() -> Axis:
            arguments.append(parser.parse_argument(expect_type=False).resolve(index))
            parser.parse_punctuation("<")
            extent = parse_count()
            lanes = parse_count() if parser.parse_optional_keyword("vector") else 1
            unroll = parse_count() if parser.parse_optional_keyword("unroll") else 1
            return Axis(extent, kind or PARALLEL, lanes, unroll)

        kind = parser.parse_optional_keyword_in(AXIS_KINDS) or PARALLEL
        while kind:
            axes += parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_axis)
            kind = parser.parse_optional_keyword_in(AXIS_KINDS)
        attributes = parse_keyword_attributes(parser)
        op = cls.over(axes, parser.parse_region(arguments))
        op.attributes |= attributes
        return op

    def print(self, printer: Printer) -> None:
        kind = None
        for argument, axis in zip(self.body.block.args, self.axes, strict=True):
            if axis.kind == kind:
                printer.print_string(", ")
            elif kind is None and axis.kind == PARALLEL:
                printer.print_string(" (")
            else:
                printer.print_string(f"{')' if kind else ''} {axis.kind} (")
            kind = axis.kind
            printer.print_ssa_value(argument)
            printer.print_string(f" < {axis.extent}")
            for keyword, factor in ("vector", axis.lanes), ("unroll", axis.unroll):
                printer.print_string(f" {keyword} {factor}" if factor != 1 else "")
        printer.print_string(")" if kind else " ()")
        printer.print_op_attributes(self.attributes, print_keyword=True)
        printer.print_string(" ")
        print_body(printer, self.body)

    def verify_(self) -> None:
        arguments = self.body.block.arg_types
        counts = len(self.extents), len(self.kinds), len(arguments)
        fits = len(set(counts)) == 1 and self.extents.elt_type == i64 and {*arguments} <= {index}
        require(fits, "expects an i64 extent, a kind and an index argument for each axis")
        for factors in self.lanes, self.unrolls:
            fits = factors is None or (factors.elt_type == i64 and len(factors) == len(arguments))
            require(fits, "expects an i64 factor for each axis, but has {}", factors)
        axes = self.axes
        require(len(axes) <= _MAX_AXES, "has {} axes, over the limit of {}", len(axes), _MAX_AXES)
        for axis in axes:
            require(0 <= axis.extent <= MAX_ELEMENTS, "has an axis of extent {}", axis.extent)
            require(axis.kind in AXIS_KINDS, "has an axis of unknown kind '{}'", axis.kind)
            fits = 0 < axis.lanes <= MAX_LANES and axis.lanes.bit_count() == 1
            require(fits, "expects 1, 2, 4, ... or {} lanes, but has {}", MAX_LANES, axis.lanes)
            require(axis.unroll > 0, "has an axis unrolled {} times", axis.unroll)
        vectors = sum(axis.lanes > 1 for axis in axes)
        require(vectors <= 1, "expects at most one vector axis, but has {}", vectors)
        copies = math.prod(axis.unroll for axis in axes)
        template = "unrolls into {} copies of its body, over the limit of {}"
        require(copies <= MAX_COPIES, template, copies, MAX_COPIES)


class Variables:
    """Pairs index values with variables: `d` for the axis of a nest, `rt` for any other."""

    def __init__(self) -> None:
        self._variables: dict[SSAValue, Var] = {}
        self._values: dict[Var, SSAValue] = {}

    def of(self, value: SSAValue) -> Var:
        if value not in self._variables:
            self.bind(value, self._new_variable(value))
        return self._variables[value]

    def _new_variable(self, value: SSAValue) -> Var:
        position = len(self._values)
        if isinstance(value, BlockArgument) and isinstance(nest := value.block.parent_op(), NestOp):
            return variables_for([nest.axes[value.index].extent], first=position)[0]
        return Var("rt", position)

    def bounded(self, value: SSAValue, low: int, high: int) -> Expr:
        """A computed index that is known to be in `[low, high]`."""
        if value not in self._variables:
            self.bind(value, Var("rt", len(self._values), low, high))
        return self._variables[value].expr

    def bind(self, value: SSAValue, variable: Var) -> None:
        self._variables[value], self._values[variable] = variable, value

    def value(self, variable: Var) -> SSAValue:
        return self._values[variable]
