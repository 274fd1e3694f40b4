"""Finds passes by name, and reads the text of pipelines and of their options."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from ..dialects.core.errors import UsageError, suggestion
from ..rewrites import passes
from ..rewrites.rules import first_paragraph
from .pipelines import PIPELINES, pass_names

_ITEM = re.compile(
    r"""\s*(?: (?:builtin\.module|func\.func|any)\s*(?P<open>\() | (?P<close>\)) | ,
           | -{0,2}(?P<name>[\w.-]+)
             (?: \s*\{(?P<braced>[^{}]*)\} | =(?P<bare>[^,(){}]*) )? )\s*""",
    re.VERBOSE,
)
_OPTION = re.compile(r"""([^\s=]+)(?:=("[^"]*"|'[^']*'|\S*))?""")
_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Pass:
    name: str
    function: Callable[..., None]
    options: dict[str, Any]


def summary_of(name: str) -> str:
    if name in PIPELINES:
        return PIPELINES[name].summary
    return first_paragraph(passes.module_for(name).__doc__)


def options_of(name: str) -> dict[str, inspect.Parameter]:
    if name in PIPELINES:
        return {}
    parameters = inspect.signature(passes.module_for(name).run, eval_str=True).parameters.values()
    return {p.name.replace("_", "-"): p for p in parameters if p.kind is p.KEYWORD_ONLY}


def parse_pipeline(text: str) -> list[Pass]:
    """Read `a,b{option=1}`, with or without `builtin.module(func.func(...))` around it."""
    return [found for name, options in _items(text) for found in resolve(name, options)]


def resolve(name: str, options: str = "") -> list[Pass]:
    """The passes that one name stands for. `options` is like `a=1 b=x,y`."""
    if name not in pass_names():
        raise UsageError(f"unknown pass '{name}'{suggestion(name, pass_names())}")
    values = _read_options(name, options) if options else {}
    if name in PIPELINES:
        return parse_pipeline(PIPELINES[name].passes)
    return [Pass(name, passes.module_for(name).run, values)]


def _items(text: str) -> Iterator[tuple[str, str]]:
    """Each name with its options."""
    at = depth = 0
    while at < len(text.rstrip()):
        if (match := _ITEM.match(text, at)) is None or (match["close"] and not depth):
            raise UsageError(f"cannot read the pipeline at '{text[at:]}'")
        at, depth = match.end(), depth + bool(match["open"]) - bool(match["close"])
        if match["name"]:
            yield match["name"], match["braced"] or match["bare"] or ""
    if depth:
        raise UsageError(f"the pipeline '{text}' lacks a closing ')'")


def _read_options(name: str, options: str) -> dict[str, Any]:
    known, values = options_of(name), dict[str, Any]()
    for match in _OPTION.finditer(options):
        key, text = match[1].replace("_", "-"), (match[2] or "").strip("\"'")
        if key not in known:
            raise UsageError(f"pass '{name}' has no option '{key}'{suggestion(key, known)}")
        try:
            values[known[key].name] = _read_value(text, known[key].annotation)
        except (ValueError, KeyError):
            raise UsageError(f"'{text}' is not a value for option '{key}' of '{name}'") from None
    return values


def _read_value(text: str, type: Any) -> Any:
    arguments = [argument for argument in get_args(type) if argument is not NoneType]
    if get_origin(type) in (tuple, Sequence):
        return tuple(_read_value(item, arguments[0]) for item in text.split(",") if item)
    if get_origin(type) is Literal:
        return arguments[arguments.index(text)]
    if arguments:  # An optional value.
        return _read_value(text, arguments[0])
    return _BOOLEANS[text.lower()] if type is bool else type(text)
