"""`--verify-diagnostics` passes only if the diagnostics are those that the comments expect."""

import pytest

FUNCTION = """func.func @f(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = mhlo.reshape %x : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}
"""
RULES = """
from xhlo import Declined, rule
from xhlo.dialects import mhlo

@rule(mhlo.ReshapeOp)
def shy(op, b):
    return Declined("not today")

@rule(mhlo.AddOp, fast_math=True)
def rough(op, b):
    return Declined("never")
"""
REMARK = "--load", "rules.py", "-p", "apply-rules{names=shy}", "--explain", "shy"
WARNING = "--load", "rules.py", "-p", "apply-rules{names=rough}"


@pytest.fixture
def verify(call_on, tmp_path):
    (tmp_path / "rules.py").write_text(RULES)
    return lambda text, *flags: call_on("opt", text, "--verify-diagnostics", *flags)[::2]


@pytest.mark.parametrize("kind", ["error", "warning", "remark", "note"])
@pytest.mark.parametrize("where", ["@+1", " @below", "@unknown", "-re@+1"])
def test_an_unmet_expectation_fails(verify, kind, where):
    status, err = verify(f"// expected-{kind}{where} {{{{never}}}}\n{FUNCTION}")
    assert status == 1 and f'expected {kind} "never" was not produced' in err


@pytest.mark.parametrize(
    ("flags", "kind", "comment"),
    [(REMARK, "remark", "@+2 {{not today}}"), (WARNING, "warning", "@unknown {{--fast-math}}")],
)
def test_a_warning_or_remark_must_be_expected(verify, flags, kind, comment):
    expecting = f"// expected-{kind}{comment}\n{FUNCTION}"
    assert verify(expecting, *flags) == (0, "")
    for text in FUNCTION, expecting.replace(kind, "note"), f"{expecting}// -----\n{FUNCTION}":
        status, err = verify(text, "--split-input-file", *flags)
        assert status == 1 and err.count(f"unexpected {kind}") == 1


def test_a_note_may_be_expected_but_need_not_be(verify):
    text = "// expected-error@below {{operation}}\nfunc.func @f() { ,"
    assert verify(text) == (0, "")
    assert verify("// expected-note@below {{cut off}}\n" + text) == (0, "")
    assert verify(text.replace("@below", "@unknown"))[0] == 1
