"""How numbers from Python and from the command line become a program's arguments."""

import math

import numpy as np
import pytest

import xhlo
from xhlo.tools import run


def identity(type):
    return f"func.func @main(%x: tensor<{type}>) -> tensor<{type}> {{ return %x : tensor<{type}> }}"


def called(type, value):
    return xhlo.compile(xhlo.parse(identity(type)), engine="tensor")(value)


@pytest.fixture
def xhlo_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(type, *flags):
        (tmp_path / "in.mlir").write_text(identity(type))
        return run.main(["in.mlir", "--engine", "tensor", "-o", "out.npz", *flags])

    return call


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
def test_values_on_the_command_line(xhlo_run, type, text, expected):
    assert xhlo_run(type, "--input", text) == 0
    np.testing.assert_array_equal(np.load("out.npz")["out0"], expected, strict=True)


def test_a_value_on_the_command_line_must_fit(xhlo_run, capsys):
    assert xhlo_run("2xui64", "--input", "[3, -1]") == 1
    assert "-1 is not a value of type ui64" in capsys.readouterr().err


def test_bits_without_their_type_get_advice(xhlo_run, capsys):
    np.savez("in.npz", in0=np.zeros(2, "V2"))
    assert xhlo_run("2xbf16", "--inputs", "in.npz") == 1
    assert "in0:bfloat16" in capsys.readouterr().err


@pytest.mark.parametrize(
    "call",
    [
        xhlo.compile,
        xhlo.graph,
        lambda path: xhlo.apply(path, "cse"),
        lambda path: xhlo.reduce(path, "cse"),
        lambda path: xhlo.compare(path, path),
    ],
)
def test_a_path_in_place_of_a_module(call):
    with pytest.raises(TypeError, match="expected a module, as xhlo.load and xhlo.parse give"):
        call("model.mlir")
