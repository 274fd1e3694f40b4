"""Applies a rule at one site, and says what is wrong with the outcome, if anything is."""

import math
import textwrap
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ....dialects.core.dense import stored_elements
from ....dialects.core.elements import Array, bits_of, dtype_of
from ....dialects.core.errors import Error
from ....dialects.core.ops import enclosing, erase, name_of
from ....dialects.core.spelling import set_spelling
from ....dialects.core.tensors import element_of, is_static, shape_of, size_of
from ....dialects.core.values import dense_of, is_dead
from ....dialects.core.verify import verify
from ....dialects.text.writer import to_text
from ..checking.checker import Miscompile
from ..checking.comparison import Comparison
from ..checking.numbers import is_moderate
from ..checking.runs import Runner
from ..checking.samples import Trial
from ..checking.verdicts import Different, Same, Unchecked, Verdict
from ..driving.driver import Driver
from ..driving.session import LARGEST_SHOWN_CONSTANT, Session
from ..rules import NamedPattern, Rewrite, RuleFailed
from .drawing import MOST_ELEMENTS
from .sites import Site


class Inputs(NamedTuple):
    seed: int
    trials: int


class Fired(NamedTuple):
    function: FuncOp
    is_inexact: bool
    failure: Error | None = None
    """If the rule raised, or left a program that is not valid."""


@dataclass(frozen=True)
class Fault:
    rule: NamedPattern
    before: Site
    after: Fired
    found: Different | Error

    @property
    def is_wrong_value(self) -> bool:
        return isinstance(self.found, Different)

    def error(self) -> Miscompile:
        rule, found = self.rule, self.found
        notes = [str(rule)] * bool(rule.equation) + [_listing("before", function_of(self.before))]
        if isinstance(found, Different):
            message = f"rule {rule.name} changes the result of '{name_of(self.before.op)}'"
            notes += [_listing("after", self.after.function), *found.notes()]
        elif isinstance(found, RuleFailed):
            message, notes = found.message, notes + found.notes
        else:
            message = f"rule {rule.name} fails on a valid program: {found.message}"
        return Miscompile(rule.name, message, None, notes)


def function_of(site: Site) -> FuncOp:
    function = enclosing(site.op, FuncOp)
    assert function is not None
    return function


class Judge:
    def __init__(self, rule: NamedPattern) -> None:
        self._rule, self._driver = rule, Driver([rule], Session(fast_math=True))

    def apply(self, site: Site) -> Fired | None:
        """It changes the site's program. `None` if the rule declines."""
        function = function_of(site)
        try:
            outcome = self._driver.rewrite(site.op)
        except Error as failure:
            return Fired(function, False, failure)
        is_inexact = outcome.is_inexact if isinstance(outcome, Rewrite) else self._rule.fast_math
        return outcome and Fired(function, is_inexact)

    def verdict(self, before: Site, after: Fired, inputs: Inputs) -> Verdict | Fault:
        original = Runner(function_of(before), before.module)
        if failure := after.failure or _why_invalid(after.function):
            # TensorFlow's ops are valid with operands on which they can only raise.
            runs = Comparison(original, original).on_samples(inputs.seed, 2)
            return Fault(self._rule, before, after, failure) if isinstance(runs, Same) else runs
        if after.is_inexact and _has_extreme_constants(original.function):
            return Unchecked("an inexact rule may assume moderate values")
        rewritten = Runner(after.function, enclosing(after.function, ModuleOp))
        comparison = Comparison(original, rewritten, fast_math=after.is_inexact)
        verdict = comparison.on_samples(*inputs)  # First, as ordinary values show which ops round.
        arrays = not after.is_inexact and _every_value(original.function)
        if arrays and isinstance(verdict, Same):
            verdict = comparison.on([Trial("every value", arrays)])
        is_wrong = isinstance(verdict, Different)
        return Fault(self._rule, before, after, verdict) if is_wrong else verdict


def _why_invalid(function: FuncOp) -> Error | None:
    _erase_dead_ops(function)
    try:
        verify(function.parent_op() or function)
    except Error as failure:
        return failure
    return None


def _erase_dead_ops(function: Operation) -> None:
    for op in list(function.walk(reverse=True))[1:]:
        if op.parent and op.results and is_dead(op):
            erase(op)


def _has_extreme_constants(function: FuncOp) -> bool:
    found = (dense_of(x) for op in function.walk() for x in op.results)
    sizes = (abs(stored_elements(x).astype(complex)) for x in found if x is not None)
    return not all(is_moderate(size) for each in sizes for size in np.unique(each))


def count_of_inputs(function: FuncOp) -> int | None:
    """How many values the arguments can take at one index, if few enough to try them all."""
    if not function.args or not all(map(is_static, function.args)):
        return None
    count = math.prod(2 ** bits_of(element_of(x)) for x in function.args)
    return count if count <= MOST_ELEMENTS and len(set(map(shape_of, function.args))) == 1 else None


def _every_value(function: FuncOp) -> list[Array] | None:
    count = count_of_inputs(function)
    if count is None or size_of(function.args[0]) < count:
        return None
    rest, arrays = np.arange(size_of(function.args[0])), list[Array]()
    for x in function.args:
        dtype, (rest, bits) = dtype_of(element_of(x)), np.divmod(rest, 2 ** bits_of(element_of(x)))
        arrays.append(bits.astype(f"u{dtype.itemsize}").view(dtype).reshape(shape_of(x)))
    return arrays


def _listing(title: str, function: FuncOp) -> str:
    if module := enclosing(function, ModuleOp):
        set_spelling(module, stablehlo=True)
    text = to_text(function, elide_larger_than=LARGEST_SHOWN_CONSTANT).rstrip()
    return f"{title}:\n{textwrap.indent(text, '  ')}"
