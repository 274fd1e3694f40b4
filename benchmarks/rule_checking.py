"""Measures `check_rule` on the library: the rules that it reaches, and the planted faults it finds.

A fault is one token changed in a rule's function. It is known to change a result if `check_rule`
refutes it, if a search with another seed does, or if `--check-rewrites` does on a lit test.
"""

import argparse
import ast
import inspect
import io
import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from timing import print_table
from xdsl.dialects.builtin import ModuleOp

import xhlo
from xhlo.rewrites.framework.library import all_rules

LIT = Path(__file__).resolve().parents[1] / "tests/lit/rewrites"
OPERATORS = [
    *((ast.Add, ast.Sub), (ast.Mult, ast.Add), (ast.FloorDiv, ast.Mult), (ast.Div, ast.Mult)),
    *((ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.And, ast.Or)),
    *((ast.Is, ast.IsNot), (ast.In, ast.NotIn), (ast.BitAnd, ast.BitOr), (ast.USub, ast.UAdd)),
]
WORDS = [
    *(("lhs", "rhs"), ("low", "high"), ("lows", "highs"), ("start", "stop"), ("x", "y")),
    *(("min", "max"), ("minimum", "maximum"), ("any", "all"), ("on_true", "on_false")),
    *(("op", "inner"), ("edge_padding_low", "edge_padding_high"), ("LT", "LE"), ("GT", "GE")),
    *(("BITS", "REAL"), ("INTEGER", "NUMBER"), ("real", "imag"), ("floor", "ceil")),
]
SWAPS: dict[Any, Any] = {a: b for pair in OPERATORS + WORDS for a, b in (pair[::-1], pair)}


def changes_to(function: ast.FunctionDef) -> Iterator[tuple[ast.AST, str, Any]]:
    """A node, one of its fields, and a wrong value for that."""
    names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    names |= {"min", "max", "any", "all"}
    for node in (node for statement in function.body for node in ast.walk(statement)):
        match node:
            case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.UnaryOp(op=op) if type(op) in SWAPS:
                yield node, "op", SWAPS[type(op)]()
            case ast.Compare(ops=[op, *rest]) if type(op) in SWAPS:
                yield node, "ops", [SWAPS[type(op)](), *rest]
            case ast.Constant(value=bool(value)):
                yield node, "value", not value
            case ast.Constant(value=int(value) | float(value)):
                yield node, "value", value + 1
            case ast.Constant(value=str(word)) if word in SWAPS:
                yield node, "value", SWAPS[word]
            case ast.Attribute(attr=word) if word in SWAPS:
                yield node, "attr", SWAPS[word]
            case ast.Name(id=word, ctx=ast.Load()) if SWAPS.get(word) in names:
                yield node, "id", SWAPS[word]


class Fault(NamedTuple):
    function: FunctionType
    definition: ast.FunctionDef
    node: Any
    field: str
    wrong: Any

    def planted(self) -> tuple[xhlo.Rule, str]:
        """The rule, defined anew with the fault, and what the fault is."""
        node, file = self.node, inspect.getfile(self.function)
        right, was = getattr(node, self.field), ast.unparse(node)
        setattr(node, self.field, self.wrong)
        try:
            names = dict(self.function.__globals__)
            exec(compile(ast.Module([self.definition], []), file, "exec"), names)
            place = f"{Path(file).name}:{node.lineno}:{node.col_offset + 1}"
            return names[self.definition.name], f"{place}: `{was}` to `{ast.unparse(node)}`"
        finally:
            setattr(node, self.field, right)


def faults_in(rule: xhlo.Rule) -> Iterator[Fault]:
    function = inspect.unwrap(rule.function)
    for node in ast.parse(Path(inspect.getfile(function)).read_bytes()).body:
        if isinstance(node, ast.FunctionDef) and node.name == function.__qualname__ == rule.name:
            yield from (Fault(function, node, *change) for change in changes_to(node))


@cache
def lit_programs() -> list[ModuleOp]:
    modules: list[ModuleOp] = []
    for file in sorted(LIT.rglob("*.mlir")):
        for text in file.read_text(encoding="utf-8").split("// -----"):
            with suppress(xhlo.Error):
                modules.append(xhlo.parse(text))
    return modules


def outcome_of(rule: xhlo.Rule, **settings: int) -> str:
    try:
        xhlo.check_rule(rule, **settings)
    except xhlo.Miscompile as fault:
        return "wrong value" if "changes the result" in fault.message else "fails"
    except xhlo.Error:
        return "never fires"
    return "passes"


def is_wrong_in_a_lit_test(rule: xhlo.Rule) -> bool:
    for module in lit_programs():
        if any(isinstance(op, rule.roots) for op in module.walk()):
            try:
                settings: Any = {"fast_math": True, "check": True, "log": io.StringIO()}
                xhlo.apply(module, "apply-rules", rules=[rule], **settings)
            except xhlo.Error as fault:
                if "changes the result" in fault.message:
                    return True
    return False


def reach(programs: int) -> None:
    tally = {part: Counter[str]() for part in ("hlo", "tf")}
    start = time.process_time()
    for rule in all_rules():
        outcome = outcome_of(rule, programs=programs)
        tally["tf" if ".rewrites.tf." in rule.function.__module__ else "hlo"][outcome] += 1
        if outcome != "passes":
            print(f"{rule.name}: {outcome}", flush=True)
    rows = [(part, x.total(), x.total() - x["never fires"]) for part, x in tally.items()]
    print_table(["Folder", "Rules", "Reached"], rows)
    print(f"{time.process_time() - start:.0f} s")


def detection(count: int, seed: int, programs: int) -> None:
    faults = [fault for rule in all_rules() for fault in faults_in(rule)]
    tally = Counter[str]()
    for fault in random.Random(seed).sample(faults, count):
        try:
            rule, change = fault.planted()
        except TypeError:
            tally["refused as it is defined"] += 1
            continue
        outcome = outcome_of(rule, programs=programs)
        if outcome in ("passes", "never fires") and (
            is_wrong_in_a_lit_test(rule)
            or outcome_of(rule, programs=programs, seed=1) == "wrong value"
        ):
            outcome += ", but is wrong"
        tally[outcome] += 1
        print(f"{rule.name}: {change}: {outcome}", flush=True)
    print_table([f"Outcome, of {len(faults):,} faults", "Sampled"], tally.most_common())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, help="plant this many, in place of measuring reach")
    parser.add_argument("--programs", type=int, default=300, help="for each rule")
    parser.add_argument("--seed", type=int, default=0, help="of the sample of faults")
    settings = parser.parse_args()
    if settings.faults:
        detection(settings.faults, settings.seed, settings.programs)
    else:
        reach(settings.programs)
