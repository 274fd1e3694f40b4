"""Finds each pass as an xDSL `ModulePass`: an entry in the table of passes, or a user's own."""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, make_dataclass
from functools import cache
from typing import ClassVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from .. import rewrites
from ..dialects.registry import installed
from ..rewrites.framework.driving.driver import apply_rules
from ..rewrites.framework.driving.session import Session
from ..rewrites.framework.library import rules_in
from ..rewrites.framework.loading import LOADED_PASSES
from ..rewrites.framework.rules import NamedPattern, first_paragraph
from ..rewrites.passes import NAMES, PASSES, PIPELINES, Rules


@dataclass(frozen=True)
class _TablePass(ModulePass):
    changes_meaning: ClassVar[str | None]

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        session = ctx if isinstance(ctx, Session) else Session()
        for step in PASSES[self.name].steps:
            if isinstance(step, Rules):
                apply_rules(op, rules_in(*step), session)
            else:
                function, parameters = _function(step)
                given = {"session": session, **vars(self)}
                function(op, **{x.name: given[x.name] for x in parameters if x.name in given})


@cache
def _function(step: str) -> tuple[Callable[..., object], list[inspect.Parameter]]:
    function = pkgutil.resolve_name(f"{rewrites.__name__}.{step}")
    return function, list(inspect.signature(function).parameters.values())


@dataclass(frozen=True)
class GivenRules(ModulePass):
    """Rules that stand among the passes of a list."""

    name = "apply-rules"
    rules: Sequence[NamedPattern]

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_rules(op, self.rules, ctx if isinstance(ctx, Session) else None)


def pass_names() -> list[str]:
    """Ours, and then those of loaded files and installed packages."""
    others = (name for universe, _ in installed() for name in universe.all_passes)
    return list(dict.fromkeys([*NAMES, *LOADED_PASSES, *others]))


def is_pass(name: str) -> bool:
    return name in NAMES or name in LOADED_PASSES or name in pass_names()


def pass_class(name: str) -> type[ModulePass]:
    if name in PASSES:
        return _from_table(name)
    offers = (x.all_passes[name] for x, _ in installed() if name in x.all_passes)
    return LOADED_PASSES.get(name) or next(offers)()


@cache
def _from_table(name: str) -> type[ModulePass]:
    entry = PASSES[name]
    parameters = (x for step in entry.steps if isinstance(step, str) for x in _function(step)[1])
    return make_dataclass(
        name.title().replace("-", ""),
        [(x.name, x.annotation, x.default) for x in parameters if x.kind is x.KEYWORD_ONLY],
        bases=(_TablePass,),
        namespace={"name": name, "__doc__": entry.help, "changes_meaning": entry.changes_meaning},
        frozen=True,
    )


def help_of(name: str) -> str:
    if entry := PIPELINES.get(name) or PASSES.get(name):
        return entry.help
    kind = pass_class(name)
    is_generated = (kind.__doc__ or "").startswith(f"{kind.__name__}(")  # By `dataclass`.
    return "" if is_generated else first_paragraph(kind.__doc__)
