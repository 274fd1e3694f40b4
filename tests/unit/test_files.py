"""No command loses a file, and a file that cannot be read gets a message that names the cause."""

import gzip
import io
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import xhlo

PROGRAM = """module {
  func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
    %0 = stablehlo.negate %x : tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}
"""
DUMP = "// -----// IR Dump After CSE (cse) //----- //\n" + PROGRAM
X = np.float32([1, 2])


def identity(type, results=1):
    types = ", ".join([f"tensor<{type}>"] * results)
    values = ", ".join(["%x"] * results)
    return f"func.func @main(%x: tensor<{type}>) -> ({types}) {{ return {values} : {types} }}"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def _files(call):
    Path("m.mlir").write_text(PROGRAM)
    Path("rules.py").write_text("from xhlo.rewrites.hlo.merging import *")
    Path("link.dot").symlink_to("m.mlir")
    Path("hard").hardlink_to("m.mlir")
    Path("model/variables").mkdir(parents=True)
    for name in "frozen.pb", "model/saved_model.pb", "model/variables/variables.index":
        Path(name).write_text("weights")
    np.save("x.npy", X)
    np.savez("io.npz", in0=X)


@pytest.mark.parametrize(
    "command",
    [
        "run m.mlir --input 1 -o m.mlir",
        "run m.mlir --input 1 -o model/../link.dot",
        "run link.dot --input 1 -o hard",
        "run m.mlir --inputs io.npz -o ./io.npz",
        "run m.mlir --input x.npy -o x.npy",
        "run m.mlir --input x.npy --profile-trace x.npy",
        "run m.mlir --input 1 --profile-trace m.mlir",
        "opt m.mlir --load rules.py -o rules.py",
        "opt m.mlir --list-rules -o m.mlir",
        "opt frozen.pb -o frozen.pb",
        "opt model -o model/saved_model.pb",
        "opt model/saved_model.pb -o model/variables/variables.index",
        "graph m.mlir -o link.dot",
        "reduce m.mlir -p cse --load rules.py -o rules.py",
        "reduce m.mlir --test ./rules.py -o rules.py",
    ],
)
def test_an_output_does_not_replace_an_input_of_another_kind(call, command):
    before = contents()
    status, _, err = call(*command.split())
    assert status == 2 and "would overwrite the input" in err
    assert contents() == before


def test_two_outputs_do_not_share_a_file(call):
    status, _, err = call("run", "m.mlir", "--input", "1", "-o", "a", "--profile-trace", "./a")
    assert status == 2 and "the same file" in err


def test_a_drawing_does_not_replace_its_program():
    with pytest.raises(xhlo.Error, match="would overwrite the input"):
        xhlo.graph(xhlo.load("m.mlir")).save("link.dot")


@pytest.mark.parametrize("command", ["opt", "graph", "run --input 1", "reduce --test false"])
def test_a_read_only_file_is_kept(call, command):
    (output := Path("out.dot")).write_text("old")
    output.chmod(0o444)
    status, _, err = call(*command.split(), "-o", "out.dot", "m.mlir")
    assert status == 1 and "read-only" in err and output.read_text() == "old"


def test_npy_files_are_read_and_written_in_either_case(call):
    Path("x.npy").rename("X.NPY")
    assert call("run", "m.mlir", "--engine=tensor", "--input", "X.NPY", "-o", "Y.NPY")[0] == 0
    np.testing.assert_array_equal(np.load("Y.NPY"), -X, strict=True)


@pytest.mark.parametrize(
    ("text", "cause"), [(identity("f32", 2), "2 results"), (identity("bf16"), "bfloat16")]
)
def test_what_no_npy_file_holds_is_refused(call_on, text, cause):
    status, _, err = call_on("run", text, "--engine=tensor", "--input", "1", "-o", "out.npy")
    assert status == 1 and cause in err and not Path("out.npy").exists()


@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("f32", "1e50"),
        ("2xf16", "[1, -65520]"),
        ("f64", "1e999"),
        ("f32", "1" + "0" * 50),
        ("complex<f32>", "1e50j"),
        ("f8E4M3FN", "inf"),
        ("f4E2M1FN", "7"),
        ("f4E2M1FN", "nan"),
        ("f32", "dense<1.0e50> : tensor<f32>"),
        ("f64", "dense<1.0e999> : tensor<f64>"),
        ("i8", "dense<255> : tensor<i8>"),
    ],
)
def test_a_number_that_overflows_is_refused(call_on, type, value):
    status, _, err = call_on("run", identity(type), "--engine=tensor", "--input", value)
    assert status == 1 and any(x in err for x in ("out of range", "too large", "not a value"))


def test_a_number_may_round_to_the_largest(call_on):
    run = xhlo.compile(xhlo.parse(identity("4xf16")), engine="tensor")
    np.testing.assert_array_equal(run([65519, 1e-9, -np.inf, np.nan]), [65504, 0, -np.inf, np.nan])
    with pytest.raises(xhlo.Error, match="65520.0 is out of range for f16"):
        run([65520, 0, 0, 0])
    run = xhlo.compile(xhlo.parse(identity("f4E2M1FN")), engine="tensor")
    assert run(6.9) == ml_dtypes.float4_e2m1fn(6)
    bits = "dense<[0xFF800000, 01.5]> : tensor<2xf32>"
    assert (
        "[-inf,  1.5]" in call_on("run", identity("2xf32"), "--engine=tensor", "--input", bits)[1]
    )


@pytest.mark.parametrize("method", ["STORED", "DEFLATED", "BZIP2", "LZMA"])
def test_a_damaged_archive_is_refused_or_still_right(call, method):
    with zipfile.ZipFile(data := io.BytesIO(), "w", getattr(zipfile, f"ZIP_{method}")) as archive:
        archive.writestr("in0.npy", Path("x.npy").read_bytes())
    for at in range(0, len(whole := data.getvalue()), 9):
        Path("bad.npz").write_bytes(whole[:at] + b"\xff\x63" + whole[at + 2 :])
        status, out, err = call("run", "m.mlir", "--engine=tensor", "--inputs", "bad.npz")
        assert "[-1., -2.]" in out if status == 0 else "error: " in err


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data + data,
        lambda data: data.replace(b"(2,), }" + b" " * 22, b"(%d,0), }" % 2**70),
        lambda data: data.replace(b"'<f4'", b"[1,2]"),
    ],
)
def test_a_damaged_array_is_refused(call, damage):
    Path("x.npy").write_bytes(damage(Path("x.npy").read_bytes()))
    status, _, err = call("run", "m.mlir", "--input", "x.npy")
    assert status == 1 and "x.npy is not a .npy file" in err


@pytest.mark.parametrize(
    ("captured", "cause"),
    [
        ("", "an empty file"),
        ("\ufeff\r\n", "an empty file"),
        ("WARNING: All log messages go to STDERR\n" + PROGRAM, "1:1: error: this line is not"),
        ("2026-01-02 03:04:05.6: I tensorflow/core/util/port.cc:153] On\n" + PROGRAM, "log lines"),
        ("train.py:3: UserWarning: don't\n" + PROGRAM, "log lines"),
        ("$ python dump.py\n" + PROGRAM, "log lines"),
        (PROGRAM + "Process finished with exit code 0\n", "7:1: error: this line is not"),
        (PROGRAM.replace("    return", "I0000 00:00:17.1 1 a.cc:2] b\n    return"), "log lines"),
        (PROGRAM.replace("module", "\x1b[1mmodule\x1b[0m"), "colour codes"),
        (f"```mlir\n{PROGRAM}```\n", "Markdown fence"),
        (repr(PROGRAM), "repr of a Python string"),
        (repr(PROGRAM.encode()), "repr of a Python string"),
        (PROGRAM.encode("utf-16"), "UTF-16"),
        (PROGRAM.encode("utf-16-le"), "UTF-16"),
        (gzip.compress(PROGRAM.encode(), mtime=0), "gzip"),
        (PROGRAM[:90], "cut off at its end"),
        (PROGRAM[65:], "cut off at its start"),
        (PROGRAM.rstrip() + " loc(#loc3)", "cut off"),
        (DUMP + DUMP, "2 modules, one for each 'IR Dump'"),
    ],
)
def test_a_badly_captured_dump_gets_its_cause(call_on, captured, cause):
    status, _, err = call_on("opt", captured)
    assert status == 1 and cause in err


def test_a_dump_reads_like_the_clean_file(call_on):
    clean = call_on("opt", PROGRAM)
    assert call_on("opt", DUMP) == call_on("opt", DUMP.replace("\n", "\r") + "\n") == clean
    for dump in DUMP, DUMP.replace("\n", "\r"):
        assert call_on("opt", dump + dump, "--split-input-file")[1].count(clean[1]) == 2
