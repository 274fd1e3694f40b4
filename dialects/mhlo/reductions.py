"""`mhlo.reduce`, and what other ops that combine elements with a region share with it."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import SameVariadicOperandSize, region_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..core.base import TensorOp, Types, define
from ..core.elements import Kind, bits_of, involves_quantized, kind_of
from ..core.operators import var_operand_def, var_result_def
from ..core.ops import returned_by
from ..core.properties import prop
from ..core.tensors import (
    Dim,
    Dims,
    common_dims,
    common_element,
    dims_agree,
    dims_if_ranked,
    element_of,
    is_tensor,
    other_axes,
    require,
    require_axes,
    require_runnable,
    tensor_type,
)
from ..quant import UniformType
from ..text.syntax import ATTRIBUTES, FUNCTIONAL, Draft, Form, Piece, parse_argument
from ..text.writer import Writer
from .attributes import INTS
from .base import MhloOp, ReturnOp, require_signature


def combiner_region(kind: type[Operation], element: Attribute) -> Region:
    """The region `(a, b) -> kind(a, b)` on scalars."""
    scalar = tensor_type((), element)
    block = Block(arg_types=[scalar, scalar])
    combined = kind.create(operands=block.args, result_types=[scalar])
    block.add_ops([combined, ReturnOp.create(operands=combined.results)])
    return Region(block)


def combiners_of(region: Region) -> list[type[TensorOp]] | None:
    """The commutative op that gives each result from its own two arguments, if that is all."""
    results, arguments = returned_by(region), region.block.args
    if len(region.block.ops) != len(results) + 1 or len(arguments) != 2 * len(results):
        return None
    kinds: list[type[TensorOp]] = []
    for i, op in enumerate(result.owner for result in results):
        if not (isinstance(op, TensorOp) and op.COMMUTES):
            return None
        if {*op.operands} != {*arguments[i :: len(results)]}:
            return None
        if involves_quantized(op):  # It is then no function of the stored integers alone.
            return None
        kinds.append(type(op))
    return kinds


def combiner_of(region: Region) -> type[TensorOp] | None:
    """The commutative op that a region applies to its two arguments, if that is all it does."""
    kinds = combiners_of(region) or []
    return kinds[0] if len(kinds) == 1 else None


def accumulator_elements(
    body: Region, inputs: Sequence[SSAValue], inits: Sequence[SSAValue] = ()
) -> list[Attribute]:
    """Check a reducer, on scalars or on the shapes of `inits`. Its types may be wider."""
    count = len(inputs)
    require(len(body.blocks) == 1, "expects a body")
    arguments = body.block.args
    require(len(arguments) == 2 * count, "expects a body of {} arguments", 2 * count)
    elements = [element_of(argument) for argument in arguments[:count]]
    shapes = [dims_if_ranked(x) or () for x in inits] or [()] * count
    types = list(map(tensor_type, shapes, elements))
    require_signature(body, types * 2, types, "the body")
    for value, wide in zip(inputs, elements, strict=True):
        narrow = element_of(value)
        kinds = kind_of(narrow) | kind_of(wide)
        is_wider = (len(kinds) == 1 or kinds is Kind.INTEGER) and bits_of(narrow) <= bits_of(wide)
        if isinstance(narrow, UniformType) and isinstance(wide, UniformType):
            is_wider &= narrow.data.expressed == wide.data.expressed
        require(narrow == wide or is_wider, "cannot accumulate {} in {}", value, wide)
    return elements


_ACROSS = Form(" across dimensions = $dimensions", ATTRIBUTES, FUNCTIONAL)


class _Reduction(Piece):
    """`(%x init: %y)`, and then either `applies OP` before the dimensions or a region after."""

    shows = _ACROSS.shows

    def read(self, parser: Parser, draft: Draft) -> None:
        inputs, inits = [], []
        while parser.parse_optional_punctuation("("):
            inputs.append(parser.parse_unresolved_operand())
            parser.parse_keyword("init")
            parser.parse_punctuation(":")
            inits.append(parser.parse_unresolved_operand())
            parser.parse_punctuation(")")
            parser.parse_optional_punctuation(",")
        combiner = None
        if parser.parse_optional_keyword("applies"):
            start, combiner = parser.pos, parser._get_op_by_name(parser.parse_identifier())
            if not getattr(combiner, "COMMUTES", False):
                parser.raise_error("'applies' needs a commutative op of two operands", start)
        draft.names = inputs + inits
        _ACROSS.read(parser, draft)
        if combiner is None:
            draft.regions.append(self._parse_reducer(parser))
        elif len(inputs) == 1 and is_tensor(draft.operands[0]):
            draft.regions.append(combiner_region(combiner, element_of(draft.operands[0])))
        else:
            parser.raise_error("'applies' needs exactly one tensor to reduce")

    def _parse_reducer(self, parser: Parser) -> Region:
        parser.parse_keyword("reducer")
        accumulators, elements = [], []
        while parser.parse_optional_punctuation("("):
            accumulators.append(parse_argument(parser))
            parser.parse_punctuation(",")
            elements.append(parse_argument(parser))
            parser.parse_punctuation(")")
        return parser.parse_region(accumulators + elements)

    def print(self, printer: Printer, op: "ReduceOp") -> None:
        def print_pair(pair: tuple[SSAValue, SSAValue]) -> None:
            with printer.in_parens():
                printer.print_list(pair, printer.print_ssa_value, " init: ")

        printer.print_list(zip(op.inputs, op.init_values, strict=True), print_pair)
        arguments, inner = op.body.block.args, op.body.block.first_op
        assert inner is not None
        is_short = (
            combiner_of(op.body) is not None
            and tuple(inner.operands) == tuple(arguments)
            and not inner.attributes
            and element_of(arguments[0]) == element_of(op.inputs[0])
        )
        if is_short:
            name = printer.op_name(inner) if isinstance(printer, Writer) else inner.name
            printer.print_string(f" applies {name}")
        _ACROSS.print(printer, op)
        if not is_short:
            printer.print_string("\n reducer")
            for i in range(len(op.inputs)):
                with printer.delimited("(", ") "):
                    printer.print_list(arguments[i :: len(op.inputs)], printer.print_block_argument)
            printer.print_string(" ")
            printer.print_region(op.body, print_entry_block_args=False)


class ReductionOp(MhloOp):
    """Combines elements of equally shaped inputs, starting from a scalar for each."""

    inputs = var_operand_def()
    init_values = var_operand_def()
    outputs = var_result_def()
    body = region_def("single_block")
    irdl_options = (SameVariadicOperandSize(),)

    def result_dims(self, dims: Dims | None) -> Sequence[Dim] | None:
        raise NotImplementedError

    def infer(self) -> Types:
        require(self.inputs, "expects at least one input")
        for value, init in zip(self.inputs, self.init_values, strict=True):
            common_element(value, init)
        elements = accumulator_elements(self.body, self.inputs, self.init_values)
        dims = self.result_dims(common_dims(*self.inputs))
        for init in self.init_values:
            room = iter(self.accumulator_room(dims) or ())
            sizes = dims_if_ranked(init) or ()
            fits = all(any(dims_agree([size], [other]) for other in room) for size in sizes)
            require(fits, "expects a tensor of rank 0, but got {}", init)
        return [tensor_type(dims, element) for element in elements]

    def accumulator_room(self, result: Sequence[Dim] | None) -> Sequence[Dim] | None:
        """Upstream lets the shape of an initial value be any subsequence of this one."""
        return result

    def check_runnable(self) -> None:
        for init in self.init_values:
            is_scalar = not dims_if_ranked(init)
            require_runnable(is_scalar, "expects a tensor of rank 0, but got {}", init)


@define("mhlo.reduce", syntax=Form(_Reduction()))
class ReduceOp(ReductionOp):
    dimensions = prop(INTS)

    def result_dims(self, dims: Dims | None) -> Sequence[Dim] | None:
        if dims is None:
            return None
        require_axes(self.dimensions, len(dims), "dimensions")
        return [dims[axis] for axis in other_axes(len(dims), self.dimensions)]
