"""What bad input gets: a located message, and no half-written output."""

import errno
import os
import sys

import pytest
from pages import ROOT

import xhlo
from xhlo.dialects.text import files

MATMUL = (ROOT / "examples/matmul.mlir").read_text()


def test_a_diagnostic_has_a_place_the_line_a_caret_and_both_types(call_on):
    status, out, err = call_on("opt", MATMUL.replace("2x4xf32", "4x2xf32"))
    message, line, caret = err.splitlines()
    assert (status, out) == (1, "")
    assert message.startswith("in.mlir:5:8: error: 'tf.MatMul' op")
    assert "tensor<2x4xf32>" in message and "tensor<4x2xf32>" in message
    assert line[caret.index("^") :].startswith('"tf.MatMul"')


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('"' + "a" * 100_000, "1:1: error: the string has no closing quote"),
        ("mhlo.constant dense<300> : tensor<i8>", "'300' is not a value of type i8"),
        ("mhlo.constant dense<[1, 2]> : tensor<3xi8>", "does not have the shape of tensor<3xi8>"),
        ('mhlo.constant dense<"0x000000"> : tensor<2xf32>', "needs 8 bytes"),
        (MATMUL.replace("(%at, %b)", "(%at, %c)"), "use of undefined value %c"),
        (MATMUL.replace("[1, 0]", "[1, 1]"), "[1, 1] is not a permutation"),
        (MATMUL.replace("= true", "= 3.5"), "transpose_b"),
        (MATMUL[:250], "error:"),
        ("%0 = mhlo.transpos", "did you mean 'mhlo.transpose'?"),
        (MATMUL.encode("utf-16"), "this is UTF-16 text"),
        (b"// caf\xe9\n", "1:7: error: the byte 0xE9 is not UTF-8 text"),
        (b"\xef\xbb\xbf// caf\xe9\n", "1:7: error: the byte 0xE9 is not UTF-8 text"),
        ('"a\\1B[2J.b"() : () -> ()', "'a\\x1b[2J.b' is in an unknown dialect"),
        ("{-# dialect_resources: {tf: {}} #-}", "error: the resources of dialect 'tf' are not"),
        ('{-# dialect_resources: {builtin: {w: "0x04"}} #-}', "1:38: error: resource 'w' must"),
        ("{-# options: {} #-}", "error: expected dialect_resources or external_resources"),
    ],
    ids=lambda x: repr(x[:20]),
)
def test_bad_input_gets_a_located_message(call_on, content, message):
    for command, flags in ("opt", []), ("run", ["--random-inputs"]):
        status, _, err = call_on(command, content, *flags)
        assert status == 1
        assert err.startswith("in.mlir:") and message in err


@pytest.mark.parametrize(
    ("content", "what", "package"),
    [
        (b"ML\xefR\x01\x00", "MLIR bytecode", "jax"),
        (b"<\0\0\x008\0d\0b\0", "a serialized jax.export", "jax"),
        ("HloModule jit_f\n\nENTRY main {}", "HLO text", "jax"),
        (b"\n\x05jit_f\x12\x04main\x1a\xbc\x02\n\x01f", "an HloModuleProto", "jax"),
        ('node {\n  name: "x"\n}', "a TensorFlow GraphDef in text form", "tensorflow"),
        (b"\n\x20\n\x01x\x12\x0bPlaceholder", "a binary TensorFlow GraphDef", "tensorflow"),
    ],
)
def test_saved_program_says_what_to_install(call_on, monkeypatch, content, what, package):
    monkeypatch.setitem(sys.modules, package, None)
    status, _, err = call_on("opt", content)
    assert status == 1 and what in err and f"without {package}; install it" in err


@pytest.mark.parametrize("given", ["models/a.mlir", ROOT / "a.mlir", b"module {}"])
def test_parsing_what_is_not_text_points_to_load(given):
    with pytest.raises(xhlo.Error, match="xhlo.load reads a file"):
        xhlo.parse(given)


def test_a_use_before_its_definition_is_refused():
    lines = MATMUL.splitlines()
    lines[3:5] = lines[4], lines[3]
    with pytest.raises(xhlo.Error, match="4:8: error:"):
        xhlo.parse("\n".join(lines))


def test_lowering_with_unknown_sizes_says_how_to_give_them(call_on):
    text = 'func.func @main(%a: T) -> T {\n%0 = "tf.Relu"(%a) : (T) -> T\nreturn %0 : T\n}'
    status, _, err = call_on("opt", text.replace("T", "tensor<?xf32>"), "--xhlo-to-loops")
    assert status == 1
    assert "input-arg-shapes" in err


@pytest.mark.parametrize(
    "function",
    [
        xhlo.compile,
        xhlo.graph,
        lambda path: xhlo.apply(path, "cse"),
        lambda path: xhlo.reduce(path, "cse"),
        lambda path: xhlo.compare(path, path),
    ],
)
def test_a_path_in_place_of_a_module(function):
    with pytest.raises(TypeError, match="expected a module, as xhlo.load and xhlo.parse give"):
        function("model.mlir")


def test_the_output_may_be_the_input(call_on, tmp_path):
    assert call_on("opt", MATMUL, "--xla-legalize-tf", "-o", "in.mlir")[0] == 0
    assert "mhlo.dot" in (tmp_path / "in.mlir").read_text()
    assert os.listdir(tmp_path) == ["in.mlir"]


def test_a_failure_leaves_the_output_as_it_was(call_on, tmp_path):
    (output := tmp_path / "out.mlir").write_text("old")
    assert (
        call_on("opt", MATMUL + "// -----\nnonsense", "-split-input-file", "-o", "out.mlir")[0] == 1
    )
    with pytest.raises(xhlo.Error, match="cannot write"), files.replacing(output) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert output.read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["in.mlir", "out.mlir"]


@pytest.mark.parametrize(
    ("pasted", "message"), [("\xa0", "no-break space"), ("\033[1m", "colour codes")]
)
def test_an_invisible_character_is_named_and_not_echoed(pasted, message):
    with pytest.raises(xhlo.Error, match=message) as raised:
        xhlo.parse(MATMUL.replace("%at =", f"%at{pasted}="))
    assert "\033" not in str(raised.value)


def test_an_initializer_that_freezing_removes_cannot_be_the_entry():
    module = xhlo.parse("""
    "tf_saved_model.session_initializer"() <{initializers = [@start]}> : () -> ()
    func.func @start() { return }""")
    with pytest.raises(xhlo.Error, match="@start cannot be the entry"):
        xhlo.compile(module, entry="start")


@pytest.mark.parametrize(
    "command", ["run --engine=tensor", "run --engine=vector", "run", "opt --mhlo-differentiate"]
)
def test_recursion_is_named_as_the_cause(call_on, command):
    text = "".join(
        f"""func.func @{name}(%x: tensor<f32>) -> tensor<f32> {{
          %0 = call @{callee}(%x) : (tensor<f32>) -> tensor<f32>
          return %0 : tensor<f32>
        }}"""
        for name, callee in [("main", "a"), ("a", "b"), ("b", "a")]
    )
    tool, *flags = command.split()
    status, _, err = call_on(tool, text, *flags, *["--input=1"] * (tool == "run"))
    assert status == 1 and "is recursive" in err and "@a calls @b" in err
