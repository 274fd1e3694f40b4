"""The lit tests check each rewrite. In them every rule fires, can be checked, and declines."""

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
from xhlo.rewrites.framework.checking.comparison import Comparison
from xhlo.rewrites.framework.checking.verdicts import Unchecked
from xhlo.rewrites.framework.driving.session import Session
from xhlo.rewrites.framework.library import all_rules
from xhlo.rewrites.framework.loading import load_rules
from xhlo.rewrites.framework.rules import RuleFailed
from xhlo.tools.chunks import split
from xhlo.tools.opt import read_arguments

FILES = sorted(x for x in (ROOT / "tests/lit/rewrites").rglob("*.mlir") if "Inputs" not in x.parts)
RUN_LINE = re.compile(r"(?:RUN:|\|) (?:not )?xhlo-opt( .*?)??\s*(?= \d?>| <| \||$)", re.MULTILINE)
ONLY_REPORT = {"loop-detect-contractions", "print-indexing-maps"}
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


def runs_of(file):
    """The settings of each `xhlo-opt` in the file's RUN lines."""
    for flags in RUN_LINE.findall(CONTINUATION.sub("", file.read_text(encoding="utf-8"))):
        yield read_arguments(shlex.split(flags.replace("%S", file.parent.as_posix())))


def test_every_lit_test_of_a_rewrite_checks_values():
    def can_be_checked(step):
        return not step.changes_meaning and step.name not in ONLY_REPORT

    unchecked = [
        str(file.relative_to(ROOT))
        for file in FILES
        for settings in runs_of(file)
        if not settings.check_rewrites and any(map(can_be_checked, settings.passes))
    ]
    assert unchecked == [], "add --check-rewrites to their RUN lines"


def test_the_lit_tests_mirror_the_rewrites():
    folders = {file.parent.relative_to(ROOT / "tests/lit") for file in FILES}
    assert [folder for folder in folders if not (ROOT / folder).is_dir()] == []


class Census(Checker):
    """Notes the rules that decline, and checks each rule only until that has worked once."""

    def __init__(self):
        super().__init__()
        self.declining = set()

    def declined(self, rule, op, outcome):
        self.declining.add(rule)

    def rewriting(self, change):
        if change.rule.name not in self.checked_rules:
            super().rewriting(change)

    def _check_pass(self, name, before, after, state):
        if state.deferred:
            super()._check_pass(name, before, after, state)


def replay(file, census):
    """Does what the file's RUN lines do, and yields the faults of rules."""
    text = file.read_text(encoding="utf-8")
    for settings in filter(lambda x: x.file == "%s", runs_of(file)):
        session = Session(settings.fast_math, [census], io.StringIO(), load_rules(settings.load))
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


def until_one_runs(comparison, trials, on=Comparison.on):
    """lit tries every set of inputs. One is enough to show that the checker can run a rewrite."""
    verdict = on(comparison, [])
    for trial in trials:
        verdict = on(comparison, [trial])
        if not (isinstance(verdict, Unchecked) and verdict.needs_context):
            break
    return verdict


def test_every_rule_fires_checked_and_declines_in_the_lit_tests(monkeypatch):
    monkeypatch.setattr(Comparison, "on", until_one_runs)
    census = Census()
    faults = [fault for file in FILES for fault in replay(file, census)]
    checked, warnings = census.checked_rules, census.warnings()
    for rule in all_rules():
        if rule.name not in checked:
            reasons = [x for x in warnings if re.search(rf"rule {rule.name}\b", x)]
            faults.append(reasons[0] if reasons else f"{rule.name} never fires")
        reason = NEVER_DECLINE.get(rule.name)
        if rule in census.declining and reason:
            faults.append(f"{rule.name} declines, but is in NEVER_DECLINE because {reason}")
        if rule not in census.declining and not reason:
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
