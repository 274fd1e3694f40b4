"""Each op has its row in each layer's table, and the pages that say so are current."""

import re
from collections import Counter

import pytest
from op_page import DIALECTS, PAGE, is_refused, is_structure, op_page, way_to_loops
from pages import ROOT

from xhlo.dialects import chlo, mhlo
from xhlo.dialects.core.base import Elementwise
from xhlo.dialects.core.discovery import Row, collect
from xhlo.dialects.registry import ops_of
from xhlo.rewrites.framework.library import rules_in
from xhlo.rewrites.loops.lowering.tables import ELEMENTS
from xhlo.rewrites.passes import PASSES
from xhlo.runtime.tensor.table import MEANINGS

OPS = {name: kind for dialect in DIALECTS for name, kind in ops_of(dialect).items()}
OPS = {name: kind for name, kind in OPS.items() if not (is_refused(kind) or is_structure(kind))}


def test_every_op_has_a_meaning():
    missing = [name for name, kind in OPS.items() if not MEANINGS.get(kind)]
    assert all(name.startswith("tf_executor.") for name in missing), missing  # Flattened first.


def test_every_op_has_a_way_to_loops():
    assert not [name for name, kind in OPS.items() if not way_to_loops(kind)]


@pytest.mark.parametrize(
    "package",
    ["analysis.indexing", "runtime.tensor", "rewrites.loops.lowering", "rewrites.hlo.gradients"],
)
def test_no_op_has_two_rows_in_a_table(package):
    rows = collect(f"xhlo.{package}", Row)
    counts = Counter((row.table, kind) for row in rows for kind in set(row.kinds))
    assert counts
    assert not [kind.__name__ for (_, kind), count in counts.items() if count > 1]


def test_the_page_of_ops_is_current():
    assert PAGE.read_text(encoding="utf-8") == op_page(), "run `make docs`"


def _code_quoted_in_the_guides():
    guides = "".join(x.read_text("utf-8") for x in sorted(ROOT.glob("docs/internals/adding-*.md")))
    rows = re.findall(r"(?m)^\| `([\w/]+\.py)` \| `(.*)` \|$", guides)
    return rows + [("", code) for code in re.findall(r"(?s)```text\n(.*?)```", guides)]


@pytest.mark.parametrize(("file", "code"), _code_quoted_in_the_guides(), ids=lambda x: x[:30])
def test_the_guides_quote_real_code(file, code):
    layers = "dialects", "analysis", "runtime", "rewrites"
    paths = [ROOT / file] if file else [x for at in layers for x in (ROOT / at).rglob("*.py")]
    assert any(code in path.read_text(encoding="utf-8") for path in paths)


def test_every_elementwise_op_has_a_meaning_and_a_lowering():
    rewritten = tuple(
        root
        for rule in rules_in(*PASSES["mhlo-expand-for-loops"].steps[1], "hlo.chlo")
        for root in rule.roots
    )
    for kind in (*mhlo.DIALECT.operations, *chlo.DIALECT.operations):
        if issubclass(kind, Elementwise):
            assert MEANINGS.get(kind), kind.name
            assert ELEMENTS.get(kind) or kind in rewritten, kind.name
