"""The native engine's kernels and programs on disk."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from programs import counting, function, one_op

import xhlo
from xhlo.compiler import program, saved
from xhlo.runtime import cache
from xhlo.runtime.loops.native import jit
from xhlo.tools import chunks


@pytest.fixture
def compilations(monkeypatch, tmp_path):
    """A function that compiles and runs a program, and counts what LLVM compiles."""
    monkeypatch.setenv("XHLO_CACHE_DIR", str(tmp_path))
    a, b, compile_object, calls = counting(3, 5), counting(5, 16), jit.compile_object, []
    module = xhlo.parse(one_op("mhlo.dot", [a, b], [a @ b]))
    xhlo.compile(module, engine="native")  # Loads the launcher, which is not counted.
    monkeypatch.setattr(jit, "compile_object", lambda *x: calls.append(x) or compile_object(*x))
    for entry in tmp_path.iterdir():
        entry.unlink()

    def run():
        calls.clear()
        np.testing.assert_array_equal(xhlo.compile(module, engine="native")(a, b), a @ b)
        return len(calls)

    return run


def test_a_damaged_entry_is_rebuilt(compilations, tmp_path):
    assert [compilations(), compilations()] == [1, 0]
    sound = {entry: entry.read_bytes() for entry in tmp_path.iterdir()}
    assert sorted(entry.suffix for entry in sound) == [".kernel", ".program"]
    for damage in (
        lambda x: b"",
        lambda x: x[:99],
        lambda x: x[:-9] + b"x" + x[-8:],
        lambda x: x * 2,
    ):
        for entry, contents in sound.items():
            entry.write_bytes(damage(contents))
        assert [compilations(), compilations()] == [1, 0]


@pytest.fixture
def builds(monkeypatch, tmp_path):
    """Has an element for each program that was built, and not recalled."""
    monkeypatch.setenv("XHLO_CACHE_DIR", str(tmp_path / "cache"))
    built, build = [], program.build
    monkeypatch.setattr(program, "build", lambda *x: built.append(x) or build(*x))
    return built


def native(text):
    return xhlo.compile(xhlo.parse(text, "in.mlir"), engine="native")


def test_a_recalled_program_keeps_its_weights_library_calls_and_rare_nests(builds):
    a, b, z = counting(3, 5), counting(5, 16), "tensor<3x16xcomplex<f32>>"
    body = f"""%w = stablehlo.constant dense<{b.tolist()}> : tensor<5x16xf32>
      %p = stablehlo.dot %a, %w : (tensor<3x5xf32>, tensor<5x16xf32>) -> tensor<3x16xf32>
      %z = stablehlo.complex %p, %p : {z}
      %r = stablehlo.fft %z, type = FFT, length = [16] : ({z}) -> {z}"""
    expected = np.fft.fft(a @ b * (1 + 1j)).astype(np.complex64)
    text = function(body, [a], [expected]).replace("xf32>", "xf32> {jax.name}", 1)
    for _ in range(2):
        np.testing.assert_allclose(native(text)(a), expected, 1e-5, 1e-2)
    assert len(builds) == 1


ADDING = """func.func @main(%a: tensor<?xf32>, %c: tensor<f32>) -> tensor<f32> {
  %k = stablehlo.constant dense<-0.0> : tensor<f32>
  %s = stablehlo.reduce(%a init: %c) applies stablehlo.maximum across dimensions = [0]
      : (tensor<?xf32>, tensor<f32>) -> tensor<f32>
  %r = stablehlo.add %s, %k : tensor<f32>
  return %r : tensor<f32>
}"""


def test_the_key_covers_constants_shapes_and_the_installation(builds, monkeypatch):
    def sign(text, size):
        return np.copysign(1, native(text)([-0.0] * size, -1)), len(builds)

    assert [sign(ADDING, 2), sign(ADDING, 2), sign(ADDING, 3)] == [(-1, 1), (-1, 1), (-1, 2)]
    assert sign(ADDING.replace("<-0.0>", "<0.0>"), 2) == (1, 3)
    monkeypatch.setattr(saved, "_installation", lambda: "another")
    assert sign(ADDING, 2) == (-1, 4)
    monkeypatch.setattr(jit, "identity", lambda: "another")
    assert sign(ADDING, 2) == (-1, 5)


def test_a_program_with_a_loaded_decomposition_is_not_kept(builds):
    call = "%r = stablehlo.custom_call @uncached(%a) : (tensor<f32>) -> tensor<f32>"
    for factor in 2, 3:
        xhlo.decomposition("uncached")(lambda x, factor=factor: x * factor)
        assert native(function(call, [x := np.float32(5)], [x]))(x) == 5 * factor


LOOKING_UP = """func.func @main(%a: memref<3xf32>, %at: memref<index>) -> memref<f32> {
  %r = loop.alloc : memref<f32>
  loop.nest () {
    %i = loop.load %at[] : memref<index>
    %x = loop.load %a[%i] : memref<3xf32>
    loop.store %x, %r[] : memref<f32>
  }
  return %r : memref<f32>
}"""


def test_a_second_run_reads_its_text_only_to_locate_an_error(builds, call_on, monkeypatch):
    def run(*inputs):
        return call_on("run", LOOKING_UP, "--engine", "native", "--input", *inputs)

    first = run("[1, 2, 3]", "2")
    with monkeypatch.context() as patch:
        patch.delattr(chunks, "parse")
        assert run("[1, 2, 3]", "2") == first and "3." in first[1]
    assert "in.mlir:5:10: error: 'loop.load' op has subscript 7" in run("[1, 2, 3]", "7")[2]


def test_the_cache_may_be_off_or_unusable(compilations, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    for setting in "", str(tmp_path / "file"), str(tmp_path / "file" / "below"):
        monkeypatch.setenv("XHLO_CACHE_DIR", setting)
        assert [compilations(), compilations()] == [1, 1]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_directory_that_anyone_can_write_is_not_trusted(compilations, tmp_path):
    assert compilations() == 1
    tmp_path.chmod(0o777)
    assert compilations() == 1


def test_concurrent_writers_leave_one_whole_entry(monkeypatch, tmp_path):
    monkeypatch.setenv("XHLO_CACHE_DIR", str(tmp_path))
    key, codes = "a" * 64 + ".kernel", [bytes([i]) * 100_000 for i in range(16)]
    with ThreadPoolExecutor(4) as pool:
        seen = pool.map(lambda code: cache.write(key, code) or bytes(cache.read(key)), codes)
        assert all(code in codes for code in seen)
    (entry,) = tmp_path.iterdir()
    entry.rename(tmp_path / f"{'b' * 64}.kernel")
    assert cache.read("b" * 64 + ".kernel") is None


def test_pruning_deletes_the_oldest_entries_and_nothing_else(tmp_path):
    names = ["notes.txt", *(f"{digit * 64}.kernel" for digit in "123")]
    for age, name in enumerate(names):
        (tmp_path / name).write_bytes(bytes(100))
        os.utime(tmp_path / name, (age, age))
    cache.prune(tmp_path, 250)
    assert {path.name for path in tmp_path.iterdir()} == {names[0], *names[2:]}
