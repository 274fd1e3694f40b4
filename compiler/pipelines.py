"""Reads the text of pipelines and of their options, into xDSL passes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import fields
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from xdsl.passes import ModulePass

from ..dialects.core.errors import UsageError, suggestion
from ..rewrites.passes import NAMES, PIPELINES
from .passes import pass_class

_ITEM = re.compile(
    r"""\s*(?: (?:builtin\.module|func\.func|any)\s*(?P<open>\() | (?P<close>\)) | ,
           | -{0,2}(?P<name>[\w.-]+)
             (?: \s*\{(?P<braced>[^{}]*)\} | =(?P<bare>[^,(){}]*) )? )\s*""",
    re.VERBOSE,
)
_OPTION = re.compile(r"""([^\s=]+)(?:=("[^"]*"|'[^']*'|\S*))?""")
_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}


def options_of(name: str) -> dict[str, Any]:
    """The type of each option, by the name that a pipeline gives it."""
    if name in PIPELINES:
        return {}
    types = get_type_hints(kind := pass_class(name))
    return {x.name.replace("_", "-"): types[x.name] for x in fields(kind) if x.init}


def parse_pipeline(text: str) -> list[ModulePass]:
    """Read `a,b{option=1}`, with or without `builtin.module(func.func(...))` around it."""
    return [found for name, options in _items(text) for found in resolve(name, options)]


def resolve(name: str, options: str = "") -> list[ModulePass]:
    """The passes that one name stands for. `options` is like `a=1 b=x,y`."""
    if name not in NAMES:
        raise UsageError(f"unknown pass '{name}'{suggestion(name, NAMES)}")
    values = _read_options(name, options) if options else {}
    if name in PIPELINES:
        return parse_pipeline(",".join(PIPELINES[name].passes))
    return [pass_class(name)(**values)]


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
            values[key.replace("-", "_")] = _read_value(text, known[key])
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
