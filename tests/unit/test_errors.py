"""What bad input and bad usage get from the commands."""

import errno
import json
import os

import numpy as np
import pytest
from pages import ROOT

import xhlo
from xhlo.dialects.text import files
from xhlo.tools import opt, run

MATMUL = (ROOT / "examples/matmul.mlir").read_text()


@pytest.fixture
def tool(tmp_path, monkeypatch, capfd):
    """Runs a command on a file `in.mlir`, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(command, content, *arguments):
        (tmp_path / "in.mlir").write_bytes(content.encode() if type(content) is str else content)
        try:
            status = command.main(["in.mlir", *arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    return call


def test_a_diagnostic_has_a_place_the_line_a_caret_and_both_types(tool):
    status, out, err = tool(opt, MATMUL.replace("2x4xf32", "4x2xf32"))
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
        (b"ML\xefR\x01\x00", "this is MLIR bytecode, not MLIR text; convert it with"),
        ("HloModule jit_f\n\nENTRY main {}", "this is HLO text"),
        ('node {\n  name: "x"\n}', "this is a TensorFlow GraphDef in text form"),
        (b"\n\x20\n\x01x\x12\x0bPlaceholder", "this is a binary TensorFlow GraphDef"),
        (MATMUL.encode("utf-16"), "this is UTF-16 text"),
        (b"// caf\xe9\n", "1:7: error: the byte 0xE9 is not UTF-8 text"),
        (b"\xef\xbb\xbf// caf\xe9\n", "1:7: error: the byte 0xE9 is not UTF-8 text"),
        ('"a\\1B[2J.b"() : () -> ()', "'a\\x1b[2J.b' is in an unknown dialect"),
        ("module {}\n{-# dialect_resources: {} #-}", "2:1: error: resources in a '{-# ... #-}'"),
    ],
    ids=lambda x: repr(x[:20]),
)
def test_bad_input_gets_a_located_message(tool, content, message):
    for command, flags in (opt, []), (run, ["--random-inputs"]):
        status, _, err = tool(command, content, *flags)
        assert status == 1
        assert err.startswith("in.mlir:") and message in err


@pytest.mark.parametrize("given", ["models/a.mlir", ROOT / "a.mlir", b"module {}"])
def test_parsing_what_is_not_text_points_to_load(given):
    with pytest.raises(xhlo.Error, match="xhlo.load reads a file"):
        xhlo.parse(given)


def test_a_use_before_its_definition_is_refused():
    lines = MATMUL.splitlines()
    lines[3:5] = lines[4], lines[3]
    with pytest.raises(xhlo.Error, match="4:8: error:"):
        xhlo.parse("\n".join(lines))


@pytest.mark.parametrize(
    ("command", "arguments", "message"),
    [
        (opt, ["--canonicalise"], "did you mean '--canonicalize'?"),
        (opt, ["-p", "xla-legalise-tf"], "did you mean 'xla-legalize-tf'?"),
        (opt, ["-p", "cse{deep=1}"], "has no option 'deep'"),
        (opt, ["-p", "builtin.module(cse"], "lacks a closing ')'"),
        (run, ["--engine", "vectr"], "did you mean 'vector'?"),
        (run, [], "takes 2 arguments, but got 0"),
        (run, ["--random-inputs", "--input", "1"], "not allowed with"),
    ],
)
def test_bad_usage_exits_with_2(tool, command, arguments, message):
    status, _, err = tool(command, MATMUL, *arguments)
    assert status == 2
    assert message in err


def test_lowering_with_unknown_sizes_says_how_to_give_them(tool):
    text = 'func.func @main(%a: T) -> T {\n%0 = "tf.Relu"(%a) : (T) -> T\nreturn %0 : T\n}'
    status, _, err = tool(opt, text.replace("T", "tensor<?xf32>"), "--xhlo-to-loops")
    assert status == 1
    assert "input-arg-shapes" in err


def test_a_wrong_argument_gives_both_types():
    program = xhlo.compile(xhlo.parse(MATMUL))
    with pytest.raises(xhlo.Error, match="must be tensor<4x3xf32>, but is tensor<4x3xf64>"):
        program(np.ones((3, 2), np.float32), np.ones((4, 3)))


def test_the_output_may_be_the_input(tool, tmp_path):
    assert tool(opt, MATMUL, "--xla-legalize-tf", "-o", "in.mlir")[0] == 0
    assert "mhlo.dot" in (tmp_path / "in.mlir").read_text()
    assert os.listdir(tmp_path) == ["in.mlir"]


def test_a_failure_leaves_the_output_as_it_was(tool, tmp_path):
    (output := tmp_path / "out.mlir").write_text("old")
    assert tool(opt, MATMUL + "// -----\nnonsense", "-split-input-file", "-o", "out.mlir")[0] == 1
    with pytest.raises(xhlo.Error, match="cannot write"), files.replacing(output) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert output.read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["in.mlir", "out.mlir"]


def test_archives_hold_arguments_and_results(tool):
    a, b = np.arange(6, dtype="f").reshape(3, 2), np.arange(12, dtype="f").reshape(4, 3)
    np.savez("in.npz", in0=a, in1=b)
    assert tool(run, MATMUL, "--inputs", "in.npz", "-o", "out.npz") == (0, "", "")
    np.testing.assert_array_equal(np.load("out.npz")["out0"], a.T @ b.T)


def test_an_archive_holds_narrow_floats_as_their_bits(tool):
    np.savez("in.npz", **{"in0:bfloat16": np.uint16([0x3F80, 0xC000])})
    text = "func.func @main(%a: T) -> T {\n%0 = mhlo.negate %a : T\nreturn %0 : T\n}"
    text = text.replace("T", "tensor<2xbf16>")
    assert tool(run, text, "--inputs", "in.npz", "-o", "out.npz") == (0, "", "")
    assert np.load("out.npz")["out0:bfloat16"].tolist() == [0xBF80, 0x4000]


def test_a_pickle_in_an_archive_is_not_loaded(tool):
    np.savez("in.npz", in0=np.array([{}], object), in1=np.ones(1))
    status, _, err = tool(run, MATMUL, "--inputs", "in.npz")
    assert status == 1
    assert "not an .npz archive of numbers" in err


def test_a_profile_names_each_nest_and_its_trace_is_json(tool):
    flags = "--random-inputs", "--engine", "vector", "--profile-trace", "trace.json"
    status, _, err = tool(run, MATMUL, *flags)
    assert status == 0
    assert "GFLOP/s" in err and "nest 2x4 reduce 3  vector  in.mlir:5:8" in err
    with open("trace.json") as file:
        (event,) = json.load(file)["traceEvents"]
    assert (event["ph"], event["args"]) == ("X", {"source": "in.mlir:5:8"})
