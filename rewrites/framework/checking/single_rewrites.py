"""Judges one rewrite, by running the ops that it changed and as few others as will do."""

from collections.abc import Hashable

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ....dialects.core.base import ConstantLike
from ....dialects.core.dense import Dense
from ....dialects.core.ops import symbols_used_by
from ....dialects.core.structure import structure_of
from ..driving.changes import Change
from .comparison import Comparison
from .fragments import Fragment, effects_replaced_by
from .runs import Runner
from .verdicts import Different, Same, Unchecked, Verdict

_LARGEST_REMEMBERED_CONSTANT = 4096


class RewriteJudge:
    """It remembers what has passed, so rewrites that differ only in their place run once."""

    def __init__(self) -> None:
        self._known_good: set[Hashable] = set()

    def judge(self, change: Change, module: ModuleOp | None) -> tuple[Verdict, Fragment]:
        """A `Different` comes with the fragment that shows it."""
        fragment = Fragment(change)
        if not (change.pairs or effects_replaced_by(change)):
            reason = "it replaces no value that could be compared"
            return Unchecked(reason, needs_context=True), fragment
        verdict = self._run(fragment, module) if fragment.is_closed else None
        if verdict is None or isinstance(verdict, Different):
            # The rule may rely on what it saw of the ops that come before.
            seen = fragment.as_the_rule_saw_it() or [fragment, *fragment.wider()][-1]
            if verdict is None or seen is not fragment:
                fragment, verdict = seen, self._run(seen, module)
            if isinstance(verdict, Different) and not fragment.is_closed:
                verdict = Unchecked("it draws on values from too far away", needs_context=True)
                return verdict, fragment
        if isinstance(verdict, Unchecked) and verdict.needs_context:
            for wider in fragment.wider():  # Shapes, say, must come from the ops that make them.
                if not isinstance(found := self._run(wider, module), Unchecked):
                    return found, wider
        return verdict, fragment

    def _run(self, fragment: Fragment, module: ModuleOp | None) -> Verdict:
        functions, fast_math = fragment.functions(), fragment.change.is_inexact
        is_light = not any(_is_heavy(op) for function in functions for op in function.walk())
        key = (fast_math, *map(structure_of, functions)) if is_light else None
        if key in self._known_good:
            return Same(0)
        before, after = (Runner(function, module) for function in functions)
        verdict = Comparison(before, after, fast_math=fast_math).on_samples()
        if key and isinstance(verdict, Same):
            self._known_good.add(key)
        return verdict


def _is_heavy(op: Operation) -> bool:
    """Whether remembering the op would hold on to weights, or miss a change in a callee."""
    value = op.value if isinstance(op, ConstantLike) else None
    is_large = isinstance(value, Dense) and len(value.data.data) > _LARGEST_REMEMBERED_CONSTANT
    return is_large or (not op.regions and any(symbols_used_by(op)))
