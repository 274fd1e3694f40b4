"""Loads the user's own rules and xDSL patterns, from objects, modules and Python files."""

import importlib.util
import inspect
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

from xdsl.pattern_rewriter import RewritePattern

from ....dialects.core.errors import Error, UsageError
from ....dialects.core.positions import Position, SourceName
from ..rules import NamedPattern, describe, where_raised
from .xdsl_patterns import XdslPattern

RuleSource: TypeAlias = RewritePattern | type[RewritePattern] | ModuleType | str | os.PathLike[str]
"""A rule, an xDSL pattern or its class, or a Python module or file that has some."""


def load_rules(sources: RuleSource | Iterable[RuleSource]) -> list[NamedPattern]:
    if isinstance(sources, str) or not isinstance(sources, Iterable):
        sources = [sources]
    rules: dict[str, NamedPattern] = {}
    for source in sources:
        if isinstance(source, str | os.PathLike):
            source = _import_file(os.fspath(source))
        for rule in _rules_of(source) if isinstance(source, ModuleType) else [_named(source)]:
            if rules.setdefault(rule.name, rule).function != rule.function:
                raise Error(f"two of the given rules are named {rule.name}")
    return list(rules.values())


def _named(pattern: object) -> NamedPattern:
    if isinstance(pattern, type) and issubclass(pattern, RewritePattern):
        try:
            pattern = pattern()
        except Exception as failure:
            message = f"cannot make a {pattern.__name__}: {describe(failure)}"
            raise Error(message, None, ["give an instance in place of the class"]) from failure
    if not isinstance(pattern, RewritePattern):
        raise UsageError(f"{pattern!r} is neither a rule nor a RewritePattern")
    return pattern if isinstance(pattern, NamedPattern) else XdslPattern.of(pattern)


def _rules_of(module: ModuleType) -> list[NamedPattern]:
    """Its rules and patterns, alone or in lists, and its classes that need no arguments."""
    values = [x for v in vars(module).values() for x in (v if isinstance(v, list) else [v])]
    made = {type(x) for x in values}

    def is_wanted(x: object) -> bool:
        if not (isinstance(x, type) and issubclass(x, RewritePattern)):
            return isinstance(x, RewritePattern)
        is_own = not x.__module__.startswith(("xdsl.", "xhlo."))
        return is_own and x not in made and not inspect.isabstract(x) and _takes_nothing(x)

    found = list({id(x): x for x in values if is_wanted(x)}.values())
    if not found:
        hint = "write a function with @xhlo.rule(...), or a subclass of xDSL's RewritePattern"
        raise Error(
            f"{getattr(module, '__file__', None) or module.__name__} defines no rules", None, [hint]
        )
    return list(map(_named, found))


def _takes_nothing(kind: type) -> bool:
    try:
        inspect.signature(kind).bind()
    except TypeError:
        return False
    return True


def _import_file(path: str) -> ModuleType:
    try:
        text = importlib.util.decode_source(Path(path).read_bytes())
    except (OSError, SyntaxError, UnicodeError) as failure:
        raise Error(f"cannot read {path}: {getattr(failure, 'strerror', failure)}") from None
    module = ModuleType(f"_loaded_{Path(path).stem}")
    module.__file__, sys.modules[module.__name__] = path, module  # Dataclasses look there.
    sys.path.insert(0, folder := str(Path(path).resolve().parent))  # As for a script.
    try:
        exec(compile(text, path, "exec"), vars(module))
    except SyntaxError as failure:
        at = Position(SourceName.of(path, text), failure.lineno or 1, failure.offset or 1)
        is_here = failure.filename == path
        raise Error(failure.msg if is_here else str(failure), at if is_here else None) from None
    except Exception as failure:
        message = f"loading {path} raised {describe(failure)}"
        raise Error(message, None, where_raised(failure)) from failure
    finally:
        sys.path.remove(folder)
    return module
