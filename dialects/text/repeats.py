"""Remembers how lines were read. A model repeats a few hundred, with other names for the values."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xdsl.ir import Attribute, Operation, SSAValue

from ..core.base import TensorOp

_NAME = re.compile(r"%([\w$.-]++)")
_LINE = re.compile(
    r"%([\w$.-]++) = ([^\n]{1,500}?)( loc\(#\w++\))?(?=\n *+(?:%|(?:\w+\.)?return\b))", re.ASCII
)
"""An op that has one result and takes one line, which the next cannot be a part of."""
_MOST_REMEMBERED = 10_000


class Line(NamedTuple):
    result: str
    operands: Sequence[str]
    form: tuple[object, ...]
    """The text around the operands, and which of them are the same."""
    op_start: int
    op_end: int
    """Before any location."""
    end: int


def line_at(text: str, start: int) -> Line | None:
    if (match := _LINE.match(text, start)) is None:
        return None
    parts = _NAME.split(match[2])
    names = parts[1::2]
    return Line(
        match[1], names, (*parts[::2], *map(names.index, names)), *match.span(2), match.end()
    )


class _Model(NamedTuple):
    op: Operation
    operand_types: Sequence[Attribute]


class Repeats:
    def __init__(self, scope: Mapping[str, Sequence[SSAValue]]) -> None:
        self._scope, self._models = scope, dict[object, _Model]()

    def _operands(self, line: Line) -> list[SSAValue] | None:
        try:
            return [self._scope[name][0] for name in line.operands]
        except (KeyError, IndexError):
            return None

    def remember(self, line: Line, op: Operation) -> None:
        """Only if the op takes just the values that the line names, in that order."""
        picks_results = any(str(part).startswith("#") for part in line.form)
        is_plain = isinstance(op, TensorOp) and len(op.results) == 1 and not picks_results
        is_spelled_out = op.regions and any("{" in str(part) for part in line.form)
        fits = is_plain and not is_spelled_out and len(self._models) < _MOST_REMEMBERED
        if fits and self._operands(line) == list(op.operands):
            self._models[line.form] = _Model(op, op.operand_types)

    def repeat(self, line: Line) -> Operation | None:
        """Whatever might be wrong with the line is left to the parser to report."""
        model, operands = self._models.get(line.form), self._operands(line)
        if model is None or operands is None:
            return None
        for operand, type in zip(operands, model.operand_types, strict=True):
            if operand.type is not type and operand.type != type:
                return None
        op = model.op
        return op.create(
            operands=operands,
            result_types=op.result_types,
            properties=dict(op.properties),
            attributes=dict(op.attributes),
            regions=[region.clone() for region in op.regions],
        )
