"""Finds passes by name, reads their options, and runs pipelines of them."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from types import NoneType
from typing import Any, get_args, get_origin

from xdsl.dialects.builtin import ModuleOp

from ..dialects.core.discovery import module_names
from ..dialects.core.errors import UsageError, suggestion
from ..dialects.core.verify import verify
from ..rewrites import passes
from ..rewrites.driving.session import Session
from ..rewrites.rules import first_paragraph
from .pipelines import PIPELINES
from .progress import activity

_ITEM = re.compile(
    r"""\s*(?: (?:builtin\.module|func\.func|any)\s*(?P<open>\() | (?P<close>\)) | ,
           | -{0,2}(?P<name>[\w.-]+)
             (?: \s*\{(?P<braced>[^{}]*)\} | =(?P<bare>[^,(){}]*) )? )\s*""",
    re.VERBOSE,
)
_OPTION = re.compile(r"""([^\s=]+)(?:=("[^"]*"|'[^']*'|\S*))?""")


@dataclass(frozen=True)
class Pass:
    name: str
    function: Callable[..., None]
    options: dict[str, Any]


@cache
def pass_names() -> list[str]:
    names = [name.replace("_", "-") for name in module_names(passes.__name__)]
    return sorted([*names, *PIPELINES])


def summary_of(name: str) -> str:
    if name in PIPELINES:
        return PIPELINES[name].summary
    return first_paragraph(passes.module_for(name).__doc__)


def options_of(name: str) -> dict[str, inspect.Parameter]:
    if name in PIPELINES:
        return {}
    parameters = inspect.signature(passes.module_for(name).run, eval_str=True).parameters.values()
    return {p.name.replace("_", "-"): p for p in parameters if p.kind is p.KEYWORD_ONLY}


def resolve(name: str, options: str = "") -> list[Pass]:
    """The passes that one name stands for. `options` is like `a=1 b=x,y`."""
    if name not in pass_names():
        raise UsageError(f"unknown pass '{name}'{suggestion(name, pass_names())}")
    known, values = options_of(name) if options else {}, dict[str, Any]()
    for match in _OPTION.finditer(options):
        key, text = match[1].replace("_", "-"), (match[2] or "").strip("\"'")
        if key not in known:
            raise UsageError(f"pass '{name}' has no option '{key}'{suggestion(key, known)}")
        try:
            values[known[key].name] = _read_option(text, known[key].annotation)
        except ValueError:
            raise UsageError(f"'{text}' is not a value for option '{key}' of '{name}'") from None
    if name in PIPELINES:
        return parse_pipeline(PIPELINES[name].passes)
    return [Pass(name, passes.module_for(name).run, values)]


def _read_option(text: str, type: Any) -> Any:
    arguments = [argument for argument in get_args(type) if argument is not NoneType]
    if get_origin(type) in (tuple, Sequence):
        return tuple(_read_option(item, arguments[0]) for item in text.split(",") if item)
    if arguments and all(isinstance(choice, str) for choice in arguments):  # A Literal.
        return arguments[arguments.index(text)]
    if arguments:  # An optional value.
        return _read_option(text, arguments[0])
    if type is bool:
        return ["false", "0", "true", "1", ""].index(text.lower()) >= 2
    return type(text)


def _items(text: str) -> Iterator[tuple[str, str]]:
    at = depth = 0
    while at < len(text.rstrip()):
        if (match := _ITEM.match(text, at)) is None or (match["close"] and not depth):
            raise UsageError(f"cannot read the pipeline at '{text[at:]}'")
        at, depth = match.end(), depth + bool(match["open"]) - bool(match["close"])
        if match["name"]:
            yield match["name"], match["braced"] or match["bare"] or ""
    if depth:
        raise UsageError(f"the pipeline '{text}' lacks a closing ')'")


def parse_pipeline(text: str) -> list[Pass]:
    """Read `a,b{option=1}`, with or without `builtin.module(func.func(...))` around it."""
    return [found for name, options in _items(text) for found in resolve(name, options)]


def run_passes(
    module: ModuleOp, pipeline: str | Sequence[Pass], session: Session | None = None
) -> None:
    """Change the module in place, and verify the outcome."""
    session = session or Session()
    steps = parse_pipeline(pipeline) if isinstance(pipeline, str) else pipeline
    for step in steps:
        with ExitStack() as watching:
            watching.enter_context(activity(f"running {step.name}"))
            for observer in session.observers:
                watching.enter_context(observer.around_pass(step.name, module))
            step.function(module, session, **step.options)
    if steps:
        verify(module)
