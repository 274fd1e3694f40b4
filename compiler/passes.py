"""Makes an xDSL `ModulePass` of each entry in the table of passes."""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, make_dataclass
from functools import cache
from typing import ClassVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from .. import rewrites
from ..rewrites.framework.driving.driver import apply_rules
from ..rewrites.framework.driving.session import Session
from ..rewrites.framework.library import rules_in
from ..rewrites.passes import PASSES, PIPELINES, Rules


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


@cache
def pass_class(name: str) -> type[ModulePass]:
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
    return (PIPELINES.get(name) or PASSES[name]).help
