"""Every rule of the library is documented, and fires in some lit test while it is checked."""

import io
import re
import shlex
from collections import Counter

import pytest
from pages import ROOT
from rule_page import PAGE, rule_page

import xhlo
from xhlo.compiler.passes import run_passes
from xhlo.rewrites.checking.checker import Checker, Miscompile
from xhlo.rewrites.library import all_rules, load_rules
from xhlo.rewrites.rules import RuleFailed
from xhlo.rewrites.session import Session
from xhlo.tools.chunks import split
from xhlo.tools.opt import read_arguments

RUN_LINE = re.compile(r"// RUN: xhlo-opt %s (.*?)\s*(?: 2>&1| \d?> |\||$)", re.MULTILINE)
CONTINUATION = re.compile(r"\\\n\s*// RUN:")


def replay(file, checker_for):
    """Does what the file's RUN lines do, and yields the faults that checking finds."""
    text = file.read_text(encoding="utf-8")
    for flags in RUN_LINE.findall(CONTINUATION.sub("", text)):
        settings, passes = read_arguments(shlex.split(flags.replace("%S", str(file.parent))))
        observers = [checker_for[settings.fast_math]]
        session = Session(settings.fast_math, observers, io.StringIO(), load_rules(settings.load))
        for chunk in split(text, str(file), at_separators=settings.split_input_file):
            try:
                module = xhlo.parse(
                    chunk.text,
                    chunk.name,
                    first_line=chunk.first_line,
                    allow_unregistered=settings.allow_unregistered_dialect,
                )
                run_passes(module, passes, session)
            except (Miscompile, RuleFailed) as fault:
                yield str(fault)
            except xhlo.Error:
                if not settings.verify_diagnostics:
                    raise


def test_every_rule_fires_checked_in_a_lit_test():
    checkers = {fast_math: Checker(fast_math=fast_math) for fast_math in (False, True)}
    files = sorted((ROOT / "tests/lit/rewrites").rglob("*.mlir"))
    faults = [x for file in files if "Inputs" not in file.parts for x in replay(file, checkers)]
    checked = {name for checker in checkers.values() for name in checker.checked_rules}
    warnings = [warning for checker in checkers.values() for warning in checker.warnings()]
    for rule in all_rules():
        if rule.name not in checked:
            reasons = [x for x in warnings if re.search(rf"rule {rule.name}\b", x)]
            faults.append(reasons[0] if reasons else f"{rule.name} never fires")
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def test_rules_have_unique_names_and_equations():
    names = Counter(rule.name for rule in all_rules())
    assert [name for name, count in names.items() if count > 1] == []
    assert [rule.name for rule in all_rules() if not rule.equation] == []


def test_the_page_of_rules_is_current():
    is_current = PAGE.read_text(encoding="utf-8") == rule_page()
    assert is_current, "run: python tests/support/rule_page.py"
