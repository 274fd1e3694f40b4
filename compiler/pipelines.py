"""Reads the text of pipelines and of their options, into xDSL passes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import groupby
from types import NoneType
from typing import Any, Literal, TypeAlias, get_args, get_origin, get_type_hints

from xdsl.passes import ModulePass

from ..dialects.core.errors import UsageError, suggestion
from ..rewrites.framework.loading import RuleSource, load_rules
from ..rewrites.passes import PIPELINES
from .passes import GivenRules, is_pass, pass_class, pass_names

_Step: TypeAlias = str | ModulePass | type[ModulePass] | RuleSource
Steps: TypeAlias = _Step | Iterable[_Step]

_ITEM = re.compile(
    r"""\s*(?: (?:builtin\.module|func\.func|any)\s*(?P<open>\() | (?P<close>\)) | ,
           | -{0,2}(?P<name>[\w.-]+)
             (?: \s*\{(?P<braced>[^{}]*)\} | =(?P<bare>[^,(){}]*) )? )\s*""",
    re.VERBOSE,
)
_OPTION = re.compile(r"""([^\s=]+)(?:=("[^"]*"|'[^']*'|\S*))?""")
_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}


def option_name(parameter: str) -> str:
    """`except_` stands for a name that Python has taken."""
    return parameter.removesuffix("_").replace("_", "-")


def options_of(name: str) -> dict[str, Any]:
    """The type of each option, by the name that a pipeline gives it."""
    if name in PIPELINES:
        return {}
    types = get_type_hints(kind := pass_class(name))
    return {option_name(x.name): types[x.name] for x in fields(kind) if x.init}


def parse_pipeline(text: str) -> list[ModulePass]:
    """Read `a,b{option=1}`, with or without `builtin.module(func.func(...))` around it."""
    return [found for name, options in _items(text) for found in resolve(name, options)]


def resolve(name: str, options: str = "") -> list[ModulePass]:
    """The passes that one name stands for. `options` is like `a=1 b=x,y`."""
    if not is_pass(name):
        raise UsageError(f"unknown pass '{name}'{suggestion(name, pass_names())}")
    values = _read_options(name, options) if options else {}
    if name in PIPELINES:
        return parse_pipeline(",".join(PIPELINES[name].passes))
    return [_made(pass_class(name), values)]


def _made(kind: type[ModulePass], options: dict[str, Any]) -> ModulePass:
    if missing := sorted(kind.required_fields() - options.keys()):
        raise UsageError(f"pass '{kind.name}' needs the option '{missing[0].replace('_', '-')}'")
    return kind(**options)


def passes_in(steps: Steps) -> list[ModulePass]:
    """Rules that stand together in a list are applied together."""
    listed = [steps] if isinstance(steps, str) or not isinstance(steps, Iterable) else steps
    passes: list[ModulePass] = []
    for are_passes, group in groupby(listed, _is_pass_or_text):
        if not are_passes:
            passes.append(GivenRules(load_rules(group)))  # pyright: ignore[reportArgumentType]
            continue
        for step in group:
            if isinstance(step, str):
                passes += parse_pipeline(step)
            else:
                passes.append(_made(step, {}) if isinstance(step, type) else step)  # pyright: ignore[reportArgumentType]
    return passes


def _is_pass_or_text(step: object) -> bool:
    return issubclass(step if isinstance(step, type) else type(step), str | ModulePass)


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
    parameters = {option_name(x.name): x.name for x in fields(pass_class(name))} if known else {}
    for match in _OPTION.finditer(options):
        key, text = match[1].replace("_", "-"), (match[2] or "").strip("\"'")
        if key not in known:
            raise UsageError(f"pass '{name}' has no option '{key}'{suggestion(key, known)}")
        try:
            values[parameters[key]] = _read_value(text, known[key])
        except (ValueError, KeyError, TypeError):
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
