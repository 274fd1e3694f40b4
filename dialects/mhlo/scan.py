"""A loop along one axis that carries values from slice to slice."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute
from xdsl.irdl import AttrSizedOperandSegments, AttrSizedResultSegments, region_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..core.base import Syntax, TensorOp, Types, define
from ..core.operators import var_operand_def, var_result_def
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
from ..text.syntax import (
    ATTRIBUTES,
    FUNCTIONAL,
    Attributes,
    Body,
    Draft,
    Form,
    Operands,
    Piece,
    Tolerated,
)
from .base import MhloOp, require_signature


class _Scan(Piece):
    """The operands and results come in two groups, whose sizes follow from that of `inits`."""

    _INPUTS = Form("(", Operands(group="inputs"), ") inits (")
    _BODY = Form(Attributes(has_keyword=True), " ", Body(is_plain=True), Tolerated(ATTRIBUTES))
    _REST = Form(Operands(group="inits"), ") dimension=$dimension", _BODY, FUNCTIONAL)
    _SEGMENTS = AttrSizedOperandSegments.attribute_name, AttrSizedResultSegments.attribute_name
    shows = *_REST.shows, *_SEGMENTS

    def read(self, parser: Parser, draft: Draft) -> None:
        self._INPUTS.read(parser, draft)
        inputs = len(draft.names)
        self._REST.read(parser, draft)
        for key, group in zip(self._SEGMENTS, (draft.names, draft.result_types), strict=True):
            carried = min(len(draft.names) - inputs, len(group))
            draft.properties[key] = DenseArrayBase.from_list(i32, [len(group) - carried, carried])

    def print(self, printer: Printer, op: "ScanLike") -> None:
        self._INPUTS.print(printer, op)
        self._REST.print(printer, op)


class ScanLike(TensorOp):
    """The body takes a slice of each input and the carries, and gives output slices and carries."""

    SYNTAX: ClassVar[Syntax | None] = Form(_Scan())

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
        require_signature(self.body, slices + carries, None, "the body")
        returned, length = returned_by(self.body), self.length
        require_compatible(carries, returned[count:], "the body to carry")
        is_valid = (length or 0) >= 0 and (self.inputs or length is not None)
        require(is_valid, "expects an input, or a scan_dim_size of 0 or more")
        outputs: list[Attribute] = []
        for x in returned[:count]:
            require_axes([axis], rank_of(x) + 1, "dimension")
            outputs.append(with_dims(x, (*dims_of(x)[:axis], length, *dims_of(x)[axis:])))
        return outputs + carries


@define("mhlo.scan", mhlo_only=True)
class ScanOp(MhloOp, ScanLike):
    pass
