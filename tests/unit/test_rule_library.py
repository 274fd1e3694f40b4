"""Every rule of the library is documented, and in the lit tests fires, checked, and declines."""

import io
import re
import shlex
from collections import Counter

import pytest
from pages import ROOT
from rule_page import PAGE, rule_page

import xhlo
from xhlo.compiler.running import run_passes
from xhlo.rewrites.framework.checking.checker import Checker, Miscompile
from xhlo.rewrites.framework.driving.loading import load_rules
from xhlo.rewrites.framework.driving.session import Observer, Session
from xhlo.rewrites.framework.library import all_rules
from xhlo.rewrites.framework.rules import RuleFailed
from xhlo.tools.chunks import split
from xhlo.tools.opt import read_arguments

RUN_LINE = re.compile(r"// RUN: xhlo-opt %s (.*?)\s*(?: 2>&1| \d?> |\||$)", re.MULTILINE)
CONTINUATION = re.compile(r"\\\n\s*// RUN:")

# The rules that accept every valid op of their kind, and why.
NEVER_DECLINE = {
    "assume_constraint": "it reads nothing of the op",
    "be_the_only_process": "the op has no operands, and one result type",
    "inline_fusion": "it copies the body, whatever that holds",
    "legalize_matmul": "the op takes only numbers, and an operand of unknown rank is a matrix",
    **dict.fromkeys(
        [
            "legalize_chlo_acos",
            "legalize_chlo_acosh",
            "legalize_chlo_asin",
            "legalize_chlo_asinh",
            "legalize_chlo_atanh",
            "legalize_chlo_cosh",
            "legalize_chlo_erf",
            "legalize_chlo_sinh",
            "legalize_chlo_tan",
        ],
        "MHLO has the same op, for the same types",
    ),
    **dict.fromkeys(
        [
            "legalize_abs",
            "legalize_chlo_conj",
            "legalize_chlo_square",
            "legalize_conj",
            "legalize_is_nan",
            "legalize_population_count",
            "legalize_round",
            "legalize_square",
        ],
        "the op takes only numbers, and its formula broadcasts nothing, so needs no rank",
    ),
}


class Refusals(Observer):
    def __init__(self):
        self.rules = set()

    def declined(self, rule, op, outcome):
        self.rules.add(rule)


def replay(file, checker_for, refusals):
    """Does what the file's RUN lines do, and yields the faults that checking finds."""
    text = file.read_text(encoding="utf-8")
    for flags in RUN_LINE.findall(CONTINUATION.sub("", text)):
        settings = read_arguments(shlex.split(flags.replace("%S", str(file.parent))))
        observers = [checker_for[settings.fast_math], refusals]
        session = Session(settings.fast_math, observers, io.StringIO(), load_rules(settings.load))
        for chunk in split(text, str(file), at_separators=settings.split_input_file):
            try:
                module = xhlo.parse(
                    chunk.text,
                    chunk.name,
                    first_line=chunk.first_line,
                    allow_unregistered=settings.allow_unregistered_dialect,
                )
                run_passes(module, settings.passes, session)
            except (Miscompile, RuleFailed) as fault:
                yield str(fault)
            except xhlo.Error:
                if not settings.verify_diagnostics:
                    raise


def test_every_rule_fires_checked_and_declines_in_the_lit_tests():
    checkers = {fast_math: Checker(fast_math=fast_math) for fast_math in (False, True)}
    refusals = Refusals()
    files = [x for x in (ROOT / "tests/lit/rewrites").rglob("*.mlir") if "Inputs" not in x.parts]
    faults = [x for file in sorted(files) for x in replay(file, checkers, refusals)]
    checked = {name for checker in checkers.values() for name in checker.checked_rules}
    warnings = [warning for checker in checkers.values() for warning in checker.warnings()]
    for rule in all_rules():
        if rule.name not in checked:
            reasons = [x for x in warnings if re.search(rf"rule {rule.name}\b", x)]
            faults.append(reasons[0] if reasons else f"{rule.name} never fires")
        reason = NEVER_DECLINE.get(rule.name)
        if rule in refusals.rules and reason:
            faults.append(f"{rule.name} declines, but is in NEVER_DECLINE because {reason}")
        if rule not in refusals.rules and not reason:
            faults.append(f"{rule.name} never declines: add a case where it must not fire")
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def test_rules_have_unique_names_and_equations():
    names = Counter(rule.name for rule in all_rules())
    assert [name for name, count in names.items() if count > 1] == []
    assert [rule.name for rule in all_rules() if not rule.equation] == []


def test_the_rules_that_never_decline_exist():
    assert NEVER_DECLINE.keys() - {rule.name for rule in all_rules()} == set()


def test_the_page_of_rules_is_current():
    is_current = PAGE.read_text(encoding="utf-8") == rule_page()
    assert is_current, "run `make docs`"
