"""Cuts the part that a rewrite changed out of its program, as two small functions."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from ....dialects.core.errors import Error
from ....dialects.core.ops import returned_by
from ....dialects.core.structure import structure_of
from ....dialects.core.values import is_constant
from ..driving.changes import Change, Definer, Picture, as_it_is
from ..driving.driver import Driver
from ..driving.session import Session

_DEEPEST_CONTEXT = 12
_LARGEST_CONTEXT = 64


@dataclass(frozen=True)
class _Cone:
    """Some of the ops that lead to the outputs, in order, and the values that they start from."""

    inputs: list[SSAValue]
    pictures: list[Picture]
    outputs: Sequence[SSAValue]

    @classmethod
    def of(
        cls,
        outputs: Sequence[SSAValue],
        definer: Definer,
        ops: Collection[Operation],
        effects: Sequence[Picture] = (),
    ) -> Self:
        """Constants come along with the ops, so that they keep their values."""
        cone, seen = cls([], [], outputs), set[SSAValue]()
        pending: list[SSAValue | Picture] = list(reversed(outputs))
        pending += [x for picture in reversed(effects) for x in (picture, *picture.inputs)]
        while pending:
            if isinstance(item := pending.pop(), Picture):
                cone.pictures.append(item)
            elif item not in seen:
                is_wanted = item.owner in ops or is_constant(item)
                if picture := is_wanted and definer(item):
                    seen.update(picture.results)
                    pending += [picture, *reversed(picture.inputs)]
                else:
                    seen.add(item)
                    cone.inputs.append(item)
        return cone

    def function(self, arguments: Sequence[SSAValue], copies: dict[SSAValue, SSAValue]) -> FuncOp:
        block = Block(arg_types=[x.type for x in arguments])
        copies.update(zip(arguments, block.args, strict=True))
        block.add_ops(picture.develop(copies) for picture in self.pictures)
        block.add_op(end := ReturnOp(*(copies[x] for x in self.outputs)))
        return FuncOp("main", (block.arg_types, end.operand_types), Region(block))


def effects_replaced_by(change: Change) -> list[Picture]:
    """An op without results, such as an assertion, may go only if it can run without failing."""
    is_gone = not (change.pairs or change.new)
    return [old for old in change.old.values() if is_gone and not old.results]


class Fragment:
    """The changed ops and some `context` before them. Any other value is an argument."""

    def __init__(self, change: Change, context: Iterable[Operation] = ()) -> None:
        self.change, self.context = change, list(context)
        was, now = ([pair[side] for pair in change.pairs] for side in (0, 1))
        ops = {*change.old, *change.new, *change.matched, *self.context}
        self._before = _Cone.of(was, change.as_it_was, ops, effects_replaced_by(change))
        self._after = _Cone.of(now, as_it_is, ops)
        self._arguments = list(dict.fromkeys([*self._before.inputs, *self._after.inputs]))

    @property
    def is_closed(self) -> bool:
        """Whether the new ops use only values that the old ones used."""
        return len(self._arguments) == len(self._before.inputs)

    def functions(self) -> tuple[FuncOp, FuncOp]:
        return self._before.function(self._arguments, {}), self._after.function(self._arguments, {})

    def wider(self) -> Iterator["Fragment"]:
        """Fragments that each reach back one op further."""
        fragment = self
        for _ in range(_DEEPEST_CONTEXT):
            more = dict.fromkeys(x.op for x in fragment._arguments if isinstance(x, OpResult))
            if not more or len(fragment.context) > _LARGEST_CONTEXT:
                return
            yield (fragment := Fragment(self.change, [*fragment.context, *more]))

    def as_the_rule_saw_it(self) -> "Fragment | None":
        """With just the context in which the rule does the same again.

        The rule knows nothing about this fragment's arguments, so it must be right for them all.
        """
        if self._is_reproduced():
            return self
        found = next((wider for wider in self.wider() if wider._is_reproduced()), None)
        for op in reversed(found.context if found else []):
            assert found is not None
            narrower = Fragment(self.change, (x for x in found.context if x is not op))
            found = narrower if narrower._is_reproduced() else found
        return found

    def _is_reproduced(self) -> bool:
        change, copies = self.change, dict[SSAValue, SSAValue]()
        if not self.is_closed:
            return False
        function = self._before.function(self._arguments, copies)
        ModuleOp([function])
        results = change.old[change.op].results if change.op in change.old else change.op.results
        matched = next((copies[x].owner for x in results if x in copies), None)
        try:
            driver = Driver([change.rule], Session(fast_math=change.is_inexact))
            if not isinstance(matched, Operation) or not driver.rewrite(matched):
                return False
        except Error:
            return False
        redone = _Cone.of(returned_by(function.body), as_it_is, set(function.body.ops))
        if not set(redone.inputs) <= set(function.args):
            return False
        done = self._after.function(self._arguments, {})
        return structure_of(redone.function(function.args, {})) == structure_of(done)
