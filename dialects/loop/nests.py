"""Loop nests, and the variables of their axes."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerType, StringAttr, i64
from xdsl.ir import Block, BlockArgument, Region, SSAValue
from xdsl.irdl import IRDLOperation, irdl_op_definition, prop_def, region_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import NoTerminator

from ..affine import Expr, Var
from ..elements import index
from ..limits import MAX_ELEMENTS
from ..tensors import require

PARALLEL = "parallel"
"""The iterations are independent."""
REDUCE = "reduce"
"""The iterations run in order, except that a float sum may be reordered and widened."""
AXIS_KINDS = (PARALLEL, REDUCE)


class Axis(NamedTuple):
    extent: int
    kind: str = PARALLEL


@irdl_op_definition
class NestOp(IRDLOperation):
    """`loop.nest (%i < 5, %j < 11) reduce (%k < 7) { ... }`, outermost axis first."""

    name = "loop.nest"
    extents = prop_def(DenseArrayBase[IntegerType])
    kinds = prop_def(ArrayAttr[StringAttr])
    body = region_def("single_block")
    traits = traits_def(NoTerminator())

    @classmethod
    def over(cls, axes: Sequence[Axis], body: Region | None = None) -> Self:
        return cls.create(
            properties={
                "extents": DenseArrayBase.from_list(i64, [axis.extent for axis in axes]),
                "kinds": ArrayAttr([StringAttr(axis.kind) for axis in axes]),
            },
            regions=[body or Region(Block(arg_types=[index] * len(axes)))],
        )

    @property
    def axes(self) -> list[Axis]:
        extents = self.extents.get_values()
        return [Axis(int(n), kind.data) for n, kind in zip(extents, self.kinds, strict=True)]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        arguments: list[Parser.Argument] = []
        axes: list[Axis] = []

        def parse_axis() -> int:
            arguments.append(parser.parse_argument(expect_type=False).resolve(index))
            parser.parse_punctuation("<")
            return parser.parse_integer(allow_boolean=False, allow_negative=False)

        kind = parser.parse_optional_keyword_in(AXIS_KINDS) or PARALLEL
        while kind:
            extents = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_axis)
            axes += [Axis(extent, kind) for extent in extents]
            kind = parser.parse_optional_keyword_in(AXIS_KINDS)
        attributes = parser.parse_optional_attr_dict_with_keyword()
        op = cls.over(axes, parser.parse_region(arguments))
        op.attributes |= attributes.data if attributes else {}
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
        printer.print_string(")" if kind else " ()")
        printer.print_op_attributes(self.attributes, print_keyword=True)
        printer.print_string(" ")
        printer.print_region(self.body, print_entry_block_args=False, print_empty_block=False)

    def verify_(self) -> None:
        arguments = self.body.block.arg_types
        counts = len(self.extents), len(self.kinds), len(arguments)
        fits = len(set(counts)) == 1 and self.extents.elt_type == i64 and {*arguments} <= {index}
        require(fits, "expects an i64 extent, a kind and an index argument for each axis")
        for axis in self.axes:
            require(0 <= axis.extent <= MAX_ELEMENTS, "has an axis of extent {}", axis.extent)
            require(axis.kind in AXIS_KINDS, "has an axis of unknown kind '{}'", axis.kind)


class Variables:
    """Pairs index values with variables: `d` for the axis of a nest, `rt` for any other."""

    def __init__(self) -> None:
        self._variables: dict[SSAValue, Var] = {}
        self._values: dict[Var, SSAValue] = {}

    def of(self, value: SSAValue) -> Var:
        if value not in self._variables:
            nest = value.block.parent_op() if isinstance(value, BlockArgument) else None
            if isinstance(nest, NestOp) and isinstance(value, BlockArgument):
                extent = int(nest.extents.get_values()[value.index])
                self.bind(value, Var("d", len(self._values), 0, extent - 1))
            else:
                self.bind(value, Var("rt", len(self._values)))
        return self._variables[value]

    def bounded(self, value: SSAValue, low: int, high: int) -> Expr:
        """A computed index that is known to be in `[low, high]`."""
        if value not in self._variables:
            self.bind(value, Var("rt", len(self._values), low, high))
        return self._variables[value].expr

    def bind(self, value: SSAValue, variable: Var) -> None:
        self._variables[value], self._values[variable] = variable, value

    def value(self, variable: Var) -> SSAValue:
        return self._values[variable]
