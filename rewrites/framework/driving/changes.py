"""What a rewrite did, in a form that outlives the ops that it erased or changed in place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue

from ....dialects.core.ops import captured_by
from ..rules import NamedPattern

_BlockPicture: TypeAlias = tuple[dict[SSAValue, Attribute], list["Picture"]]


@dataclass(frozen=True, eq=False)
class Picture:
    """An op as it was at one moment. Unlike a clone, it adds no use to its operands."""

    op: Operation
    operands: tuple[SSAValue, ...]
    inputs: list[SSAValue]
    """The operands, and the values from outside that the regions use."""
    results: dict[SSAValue, Attribute]
    properties: dict[str, Attribute]
    attributes: dict[str, Attribute]
    regions: list[list[_BlockPicture]]

    @classmethod
    def of(cls, op: Operation) -> Self:
        regions: list[list[_BlockPicture]] = [
            [({x: x.type for x in b.args}, list(map(Picture.of, b.ops))) for b in region.blocks]
            for region in op.regions
        ]
        results: dict[SSAValue, Attribute] = {x: x.type for x in op.results}
        settings = dict(op.properties), dict(op.attributes)
        return cls(op, tuple(op.operands), captured_by(op), results, *settings, regions)

    def is_current(self) -> bool:
        """Whether the op is still like this. What is inside its regions does not count."""
        op = self.op
        now = tuple(op.operands), {x: x.type for x in op.results}, op.properties, op.attributes
        return now == (self.operands, self.results, self.properties, self.attributes)

    def develop(self, copies: dict[SSAValue, SSAValue]) -> Operation:
        """A new op like this one. `copies` stands in for its inputs, and gains its results."""
        made: list[tuple[Operation, Picture]] = []
        op = self._without_operands(copies, made)
        for copy, picture in made:  # Last, since a graph may use a value before it defines it.
            copy.operands = [copies[operand] for operand in picture.operands]
        return op

    def _without_operands(
        self, copies: dict[SSAValue, SSAValue], made: list[tuple[Operation, "Picture"]]
    ) -> Operation:
        def block_of(arguments: dict[SSAValue, Attribute], pictures: list[Picture]) -> Block:
            ops = [picture._without_operands(copies, made) for picture in pictures]
            block = Block(ops, arg_types=arguments.values())
            copies.update(zip(arguments, block.args, strict=True))
            return block

        op = type(self.op).create(
            result_types=list(self.results.values()),
            properties=dict(self.properties),
            attributes=dict(self.attributes),
            regions=[Region([block_of(*block) for block in blocks]) for blocks in self.regions],
            location=self.op.location,
        )
        copies.update(zip(self.results, op.results, strict=True))
        made.append((op, self))
        return op


Definer: TypeAlias = Callable[[SSAValue], Picture | None]
"""The op that defines a value, in the program either before or after a change."""


def as_it_is(value: SSAValue) -> Picture | None:
    return Picture.of(value.op) if isinstance(value, OpResult) else None


@dataclass(frozen=True)
class Change:
    rule: NamedPattern
    op: Operation
    """The op that the rule matched."""
    old: Mapping[Operation, Picture]
    """The ops that it replaced, erased or changed in place, as they were."""
    new: Sequence[Operation]
    """The ops that it inserted or changed in place."""
    pairs: Sequence[tuple[SSAValue, SSAValue]]
    """Values from before and after that the rest of the program takes to be equal."""
    is_inexact: bool
    matched: Sequence[Operation] = ()
    """Other ops that the rule is known to rely on."""

    def as_it_was(self, value: SSAValue) -> Picture | None:
        return self._old_definers.get(value) or as_it_is(value)

    @cached_property
    def _old_definers(self) -> dict[SSAValue, Picture]:
        return {value: picture for picture in self.old.values() for value in picture.results}
