"""The shapes and syntax of the CHLO ops that work along an axis: `scan` and `ragged_dot`."""

import string
from dataclasses import dataclass

from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute, Data
from xdsl.irdl import (
    AttrSizedOperandSegments,
    AttrSizedResultSegments,
    irdl_attr_definition,
    operand_def,
    region_def,
    result_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import AttrParser, Parser
from xdsl.printer import Printer

from . import mhlo
from .core.base import TensorOp, Types
from .core.elements import Kind
from .core.properties import BOOL, INT, Codec, optional, prop
from .core.tensors import (
    Dim,
    common_element,
    dims_agree,
    dims_of,
    element_of,
    other_axes,
    rank_of,
    require,
    require_axes,
    require_compatible,
    tensor_type,
    with_dims,
)
from .core.values import returned_by
from .mhlo.attributes import parse_fields, spell_fields
from .mhlo.syntax import FUNCTIONAL, finish_op, parse_operands


class Scan(TensorOp):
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
        sizes = {self.scan_dim_size, *(dims_of(x)[self.dimension] for x in self.inputs)} - {None}
        require(len(sizes) <= 1, "expects one length along the axis, but got {}", self.inputs)
        return next(iter(sizes), None)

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


_SEGMENTS = AttrSizedOperandSegments.attribute_name, AttrSizedResultSegments.attribute_name


class ScanSyntax:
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

    def print(self, printer: Printer, op: Scan) -> None:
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


@dataclass(frozen=True)
class RaggedDimensions(mhlo.DotDimensions):
    lhs_ragged_dimensions: tuple[int, ...] = ()
    rhs_group_dimensions: tuple[int, ...] = ()


@irdl_attr_definition
class RaggedDimensionsAttr(Data[RaggedDimensions]):
    name = "chlo.ragged_dot"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> RaggedDimensions:
        with parser.in_angle_brackets():
            return parse_fields(parser, RaggedDimensions)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{spell_fields(self.data)}>")


_RAGGED_DIMENSIONS = Codec[RaggedDimensions](
    "#chlo.ragged_dot<...>",
    lambda attr: attr.data if isinstance(attr, RaggedDimensionsAttr) else None,
    RaggedDimensionsAttr,
)
_GROUP, _LHS_LABELS, _RHS_LABELS = "z", string.ascii_lowercase[:-1], string.ascii_uppercase


class RaggedDot(TensorOp):
    """A product in which one axis of `lhs` is cut into groups.

    Along a free axis each group has a slice of `rhs` to itself, and along a contracting axis a
    slice of the result. Along a batch axis the groups make no difference. In the first two cases it
    is an einsum on a stack of copies of `lhs`, each of which is zero outside its group.
    """

    lhs = operand_def()
    rhs = operand_def()
    group_sizes = operand_def()
    result = result_def()
    ragged_dot_dimension_numbers = prop(_RAGGED_DIMENSIONS)

    @property
    def ragged_axis(self) -> int:
        return self.ragged_dot_dimension_numbers.lhs_ragged_dimensions[0]

    @property
    def group_size_axes(self) -> tuple[int, ...]:
        """The axis of the stack that each axis of `group_sizes` is. Empty if there is no stack."""
        d, ragged = self.ragged_dot_dimension_numbers, self.ragged_axis
        batch, summed = d.lhs_batching_dimensions, d.lhs_contracting_dimensions
        if ragged in batch:
            return ()
        peers = summed if ragged in summed else other_axes(rank_of(self.lhs), batch + summed)
        outer = batch + peers[: peers.index(ragged)] if rank_of(self.group_sizes) > 1 else ()
        return (*(axis + 1 for axis in outer), 0)

    @property
    def equation(self) -> str:
        d = self.ragged_dot_dimension_numbers
        left, right = _LHS_LABELS[: rank_of(self.lhs)], list(_RHS_LABELS[: rank_of(self.rhs)])
        own = d.lhs_batching_dimensions + d.lhs_contracting_dimensions
        paired = d.rhs_batching_dimensions + d.rhs_contracting_dimensions + d.rhs_group_dimensions
        for axis, label in zip(paired, [*(left[i] for i in own), _GROUP], strict=False):
            right[axis] = label
        result = [_GROUP] * (self.ragged_axis in d.lhs_contracting_dimensions)
        result += (left[i] for i in d.lhs_batching_dimensions + other_axes(len(left), own))
        result += (right[i] for i in other_axes(len(right), paired))
        return f"{_GROUP * bool(self.group_size_axes)}{left},{''.join(right)}->{''.join(result)}"

    def _require_axes(self) -> None:
        d, ranks = self.ragged_dot_dimension_numbers, (rank_of(self.lhs), rank_of(self.rhs))
        require(max(ranks) <= len(_LHS_LABELS), "takes at most {} axes", len(_LHS_LABELS))
        left = d.lhs_batching_dimensions, d.lhs_contracting_dimensions
        right = d.rhs_batching_dimensions, d.rhs_contracting_dimensions
        require([*map(len, left)] == [*map(len, right)], "cannot pair axes {} with {}", left, right)
        require_axes(sum(left, ()), ranks[0], "lhs dimensions")
        require_axes(sum(right, ()) + d.rhs_group_dimensions, ranks[1], "rhs dimensions")
        ragged, grouped = d.lhs_ragged_dimensions, d.rhs_group_dimensions
        require(len(ragged) == 1, "expects one ragged dimension, but got {}", ragged)
        require_axes(ragged, ranks[0], "lhs_ragged_dimensions")
        count = int(self.ragged_axis not in sum(left, ()))
        require(len(grouped) == count, "expects {} group dimensions, but got {}", count, grouped)

    def infer(self) -> Types:
        for value in self.lhs, self.rhs, *self.results:
            common_element(value, accepts=Kind.ANY)
        common_element(self.group_sizes, accepts=Kind.INTEGER)
        self._require_axes()
        left, right, result = self.equation.replace("->", ",").split(",")
        stack = (None,) * left.count(_GROUP) + dims_of(self.lhs)
        labelled = [(left, stack), (right, dims_of(self.rhs))]
        if axes := self.group_size_axes:
            labelled.append(("".join(left[i] for i in axes), dims_of(self.group_sizes, len(axes))))
        sizes: dict[str, Dim] = {}
        for term, dims in labelled:
            for label, size in zip(term, dims, strict=True):
                fits = dims_agree([sizes.get(label)], [size])
                require(fits, "has sizes that do not match: {}", self.operands)
                sizes[label] = sizes.get(label) if size is None else size
        return tensor_type(map(sizes.get, result), self.declared_element(element_of(self.lhs)))
