"""How numbers, arrays and archives become a program's arguments."""

import math

import numpy as np
import pytest
from pages import ROOT

import xhlo

MATMUL = (ROOT / "examples/matmul.mlir").read_text()


def identity(type):
    return f"func.func @main(%x: tensor<{type}>) -> tensor<{type}> {{ return %x : tensor<{type}> }}"


def called(type, value):
    return xhlo.compile(xhlo.parse(identity(type)), engine="tensor")(value)


@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("2xui64", [2**64 - 1, 1]),
        ("2xi64", [2**53 + 1, 1.0]),
        ("2xi4", [-8, 7]),
        ("2xi1", [0, True]),
        ("2x0xi8", [[], []]),
        ("2xf64", [2**80, -math.inf]),
        ("2xcomplex<f32>", [1j, 2]),
    ],
)
def test_python_numbers_keep_their_values(type, value):
    assert called(type, value).tolist() == value


@pytest.mark.parametrize(
    ("element", "value"),
    [
        ("ui64", -1),
        ("ui64", 2**64),
        ("i64", 2**63),
        ("i8", 300),
        ("i4", 8),
        ("i1", 2),
        ("i32", 1.5),
        ("i32", math.nan),
        ("f32", 1j),
        ("f32", "3"),
        ("f32", None),
    ],
)
def test_a_number_that_does_not_fit_is_quoted(element, value):
    with pytest.raises(xhlo.Error, match=f"but {value!r} is not a value of type {element}"):
        called(element, value)


@pytest.mark.parametrize(
    ("type", "text", "expected"),
    [
        ("f32", "-1e-3", np.float32(-1e-3)),
        ("f32", "-inf", np.float32(-np.inf)),
        ("2xf32", "-.5", np.float32([-0.5, -0.5])),
        ("?xf32", "[NaN, true, -Infinity]", np.float32([np.nan, 1, -np.inf])),
        ("complex<f32>", "-1+2j", np.complex64(-1 + 2j)),
        ("2xui64", "[0xFFFFFFFFFFFFFFFF, 1]", np.uint64([2**64 - 1, 1])),
    ],
)
def test_values_on_the_command_line(call_on, type, text, expected):
    assert call_on("run", identity(type), "--input", text, "-o", "out.npz") == (0, "", "")
    np.testing.assert_array_equal(np.load("out.npz")["out0"], expected, strict=True)


def test_a_value_on_the_command_line_must_fit(call_on):
    status, _, err = call_on("run", identity("2xui64"), "--input", "[3, -1]")
    assert status == 1 and "-1 is not a value of type ui64" in err


def test_bits_without_their_type_get_advice(call_on):
    np.savez("in.npz", in0=np.zeros(2, "V2"))
    status, _, err = call_on("run", identity("2xbf16"), "--inputs", "in.npz")
    assert status == 1 and "in0:bfloat16" in err


def test_a_wrong_argument_gives_both_types():
    program = xhlo.compile(xhlo.parse(MATMUL))
    with pytest.raises(xhlo.Error, match="must be tensor<4x3xf32>, but is tensor<4x3xf64>"):
        program(np.ones((3, 2), np.float32), np.ones((4, 3)))


def test_archives_hold_arguments_and_results(call_on):
    a, b = np.arange(6, dtype="f").reshape(3, 2), np.arange(12, dtype="f").reshape(4, 3)
    np.savez("in.npz", in0=a, in1=b)
    assert call_on("run", MATMUL, "--inputs", "in.npz", "-o", "out.npz") == (0, "", "")
    np.testing.assert_array_equal(np.load("out.npz")["out0"], a.T @ b.T)


def test_an_archive_holds_narrow_floats_as_their_bits(call_on):
    np.savez("in.npz", **{"in0:bfloat16": np.uint16([0x3F80, 0xC000])})
    text = "func.func @main(%a: T) -> T {\n%0 = mhlo.negate %a : T\nreturn %0 : T\n}"
    text = text.replace("T", "tensor<2xbf16>")
    assert call_on("run", text, "--inputs", "in.npz", "-o", "out.npz") == (0, "", "")
    assert np.load("out.npz")["out0:bfloat16"].tolist() == [0xBF80, 0x4000]


def test_a_pickle_in_an_archive_is_not_loaded(call_on):
    np.savez("in.npz", in0=np.array([{}], object), in1=np.ones(1))
    status, _, err = call_on("run", MATMUL, "--inputs", "in.npz")
    assert status == 1
    assert "not an .npz archive of numbers" in err


def test_a_damaged_archive_is_refused(call_on, tmp_path):
    np.savez("in.npz", in0=np.ones((3, 2), "f"), in1=np.ones((4, 3), "f"))
    whole = (tmp_path / "in.npz").read_bytes()
    for damaged in b"", whole[:200], whole.replace(b"\x80?", b"\x80@", 1):
        (tmp_path / "in.npz").write_bytes(damaged)
        status, _, err = call_on("run", MATMUL, "--inputs", "in.npz")
        assert status == 1 and "is not an .npz archive" in err


def test_a_damaged_array_is_refused(call_on, tmp_path):
    np.save("in.npy", np.ones((3, 2), "f"))
    whole = (tmp_path / "in.npy").read_bytes()
    for damaged in b"", whole[:-1], whole.replace(b"}", b"("):
        (tmp_path / "in.npy").write_bytes(damaged)
        status, _, err = call_on("run", MATMUL, "--input", "in.npy", "1")
        assert status == 1 and "is not a .npy file" in err
