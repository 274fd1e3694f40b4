"""A loop along one axis that carries values from slice to slice."""

from collections.abc import Sequence

from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute
from xdsl.irdl import (
    AttrSizedOperandSegments,
    AttrSizedResultSegments,
    region_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer

from .. import mhlo
from ..core.base import TensorOp, Types, define
from ..core.ops import returned_by
from ..core.properties import BOOL, INT, optional, prop
from ..core.tensors import (
    Dim,
    dims_of,
    rank_of,
    require,
    require_axes,
    require_compatible,
    with_dims,
)
from ..mhlo.syntax import FUNCTIONAL, finish_op, parse_operands
from .base import ChloOp

_SEGMENTS = AttrSizedOperandSegments.attribute_name, AttrSizedResultSegments.attribute_name


class _ScanSyntax:
    """`(%x) inits (%c) dimension=0 attributes {...} {body} : types`"""

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        with parser.in_parens():
            inputs = parse_operands(parser)
        parser.parse_keyword("inits")
        with parser.in_parens():
            inits = parse_operands(parser)
        parser.parse_keyword("dimension")
        parser.parse_punctuation("=")
        values = {"dimension": parser.parse_integer(allow_boolean=False)}
        attributes = parser.parse_optional_attr_dict_with_keyword()
        op = finish_op(parser, kind, inputs + inits, values, regions=[parser.parse_region()])
        for key, attr in attributes.data.items() if attributes else ():
            (op.properties if key in kind.PROPS else op.attributes)[key] = attr
        for key, total in zip(_SEGMENTS, (len(op.operands), len(op.results)), strict=True):
            carried = min(len(inits), total)
            op.properties[key] = DenseArrayBase.from_list(i32, [total - carried, carried])
        return op

    def print(self, printer: Printer, op: "ScanOp") -> None:
        for opening, values in ("(", op.inputs), (" inits (", op.inits):
            with printer.delimited(opening, ")"):
                printer.print_list(values, printer.print_ssa_value)
        printer.print_string(f" dimension={op.dimension}")
        printer.print_op_attributes(
            op.properties | op.attributes,
            reserved_attr_names=["dimension", *_SEGMENTS],
            print_keyword=True,
        )
        printer.print_string(" ")
        printer.print_region(op.body)
        FUNCTIONAL.print(printer, op)


@define("chlo.scan", syntax=_ScanSyntax())
class ScanOp(ChloOp):
    """The body takes a slice of each input and the carries, and gives output slices and carries."""

    inputs = var_operand_def()
    inits = var_operand_def()
    outputs = var_result_def()
    carries = var_result_def()
    body = region_def("single_block")
    dimension = prop(INT)
    scan_dim_size = optional(INT)
    is_reverse = prop(BOOL, False)
    is_associative = optional(BOOL)
    irdl_options = (
        AttrSizedOperandSegments(as_property=True),
        AttrSizedResultSegments(as_property=True),
    )

    @property
    def length(self) -> Dim:
        return self.common_length([dims_of(x)[self.dimension] for x in self.inputs])

    def common_length(self, lengths: Sequence[Dim]) -> Dim:
        """The number of steps, given each input's size along the axis."""
        known = [size for size in (*lengths, self.scan_dim_size) if size is not None]
        require(len(set(known)) <= 1, "expects one length along the axis, but got {}", known)
        return known[0] if known else None

    def infer(self) -> Types:
        axis, count = self.dimension, len(self.outputs)
        slices: list[Attribute] = []
        for x in self.inputs:
            require_axes([axis], rank_of(x), "dimension")
            slices.append(with_dims(x, dims_of(x)[:axis] + dims_of(x)[axis + 1 :]))
        carries = [x.type for x in self.inits]
        mhlo.require_signature(self.body, slices + carries, None, "the body")
        returned, length = returned_by(self.body), self.length
        require_compatible(carries, returned[count:], "the body to carry")
        is_valid = (length or 0) >= 0 and (self.inputs or length is not None)
        require(is_valid, "expects an input, or a scan_dim_size of 0 or more")
        outputs: list[Attribute] = []
        for x in returned[:count]:
            require_axes([axis], rank_of(x) + 1, "dimension")
            outputs.append(with_dims(x, (*dims_of(x)[:axis], length, *dims_of(x)[axis:])))
        return outputs + carries
