"""Loads the user's own rules, passes and dialects, from objects, modules and Python files."""

import importlib.util
import inspect
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

from xdsl.ir import Dialect
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import RewritePattern

from ...dialects.core.errors import Error, UsageError
from ...dialects.core.positions import Position, SourceName
from ...dialects.registry import is_built_in, register
from ..passes import NAMES
from .driving.xdsl_patterns import XdslPattern
from .meanings import Meaning
from .rules import NamedPattern, describe, where_raised

RuleSource: TypeAlias = RewritePattern | type[RewritePattern] | ModuleType | str | os.PathLike[str]
"""A rule, an xDSL pattern or its class, or a Python module or file that has some."""

LOADED_PASSES: dict[str, type[ModulePass]] = {}


def load_rules(sources: RuleSource | Iterable[RuleSource]) -> list[NamedPattern]:
    """The passes and dialects of a module or file become known to the whole process."""
    if isinstance(sources, str) or not isinstance(sources, Iterable):
        sources = [sources]
    rules: dict[str, NamedPattern] = {}
    for source in sources:
        if isinstance(source, str | os.PathLike):
            source = _import_file(os.fspath(source))
        for rule in _take_all_of(source) if isinstance(source, ModuleType) else [_named(source)]:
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


def _take_all_of(module: ModuleType) -> list[NamedPattern]:
    values, rules = list(vars(module).values()), rules_of(module)
    dialects = [
        x for x in values if isinstance(x, Dialect) and _is_own(*x.operations, *x.attributes)
    ]
    classes = [
        x for x in values if isinstance(x, type) and _is_own(x) and not inspect.isabstract(x)
    ]
    passes = [x for x in classes if issubclass(x, ModulePass) and hasattr(x, "name")]
    if not (rules or dialects or passes or any(isinstance(x, Meaning) for x in values)):
        name = getattr(module, "__file__", None) or module.__name__
        hint = "use @xhlo.rule or @xhlo.meaning, or define a RewritePattern, ModulePass or Dialect"
        raise Error(f"{name} defines no rules, passes, dialects or meanings", None, [hint])
    for dialect in dialects:
        if is_built_in(dialect.name):
            raise Error(f"xhlo has a dialect named '{dialect.name}' already")
        register(dialect)
    for kind in passes:
        if kind.name in NAMES:
            raise Error(f"xhlo has a pass named '{kind.name}' already")
        LOADED_PASSES[kind.name] = kind
    return rules


def _is_own(*classes: type) -> bool:
    return not any(x.__module__.startswith(("xdsl.", "xhlo.")) for x in classes)


def rules_of(module: ModuleType) -> list[NamedPattern]:
    """Its rules and patterns, alone or in lists, and its classes that need no arguments."""
    values = [x for v in vars(module).values() for x in (v if isinstance(v, list) else [v])]
    made = {type(x) for x in values}

    def is_wanted(x: object) -> bool:
        if not (isinstance(x, type) and issubclass(x, RewritePattern)):
            return isinstance(x, RewritePattern)
        return _is_own(x) and x not in made and not inspect.isabstract(x) and _takes_nothing(x)

    return list(map(_named, {id(x): x for x in values if is_wanted(x)}.values()))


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
    return _run_file(path, Path(path).resolve(), text)


@cache
def _run_file(path: str, whole_path: Path, text: str) -> ModuleType:
    """Once, or its op classes would differ from those of the programs that were read with it."""
    module = ModuleType(f"_loaded_{Path(path).stem}")
    module.__file__, sys.modules[module.__name__] = path, module  # Dataclasses look there.
    sys.path.insert(0, folder := str(whole_path.parent))  # As for a script.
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
