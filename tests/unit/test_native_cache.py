"""The native engine's kernels on disk."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from programs import counting, one_op

import xhlo
from xhlo.runtime.loops.native import cache, jit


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
    (entry,) = tmp_path.iterdir()
    sound = entry.read_bytes()
    for damaged in b"", sound[: len(sound) // 2], sound[:-9] + b"x" + sound[-8:], sound * 2:
        entry.write_bytes(damaged)
        assert [compilations(), compilations()] == [1, 0]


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
    key, codes = "a" * 64, [bytes([i]) * 100_000 for i in range(16)]
    with ThreadPoolExecutor(4) as pool:
        seen = pool.map(lambda code: cache.write(key, code) or cache.read(key), codes)
        assert all(code in codes for code in seen)
    (entry,) = tmp_path.iterdir()
    entry.rename(tmp_path / f"{'b' * 64}.kernel")
    assert cache.read("b" * 64) is None


def test_pruning_deletes_the_oldest_entries_and_nothing_else(tmp_path):
    names = ["notes.txt", *(f"{digit * 64}.kernel" for digit in "123")]
    for age, name in enumerate(names):
        (tmp_path / name).write_bytes(bytes(100))
        os.utime(tmp_path / name, (age, age))
    cache.prune(tmp_path, 250)
    assert {path.name for path in tmp_path.iterdir()} == {names[0], *names[2:]}
