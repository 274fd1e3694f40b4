"""Around the native engine's kernels: threads, memory, loops, fallbacks and `auto`."""

import itertools
import signal
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from programs import assert_all_same, assert_same, function, one_op, type_of

import xhlo
from xhlo.compiler import engines, tiers
from xhlo.runtime.loops import heat
from xhlo.runtime.loops.native import kernels, nests, segments
from xhlo.runtime.loops.native.buffers import Arena
from xhlo.runtime.profiling import Profile, profiling

random = np.random.default_rng(0)


def integers(*shape):
    return random.integers(-4, 5, shape).astype(np.float32)


def matmul(a, b, engine="native", constants=()):
    module = xhlo.parse(one_op("mhlo.dot", [a, b], [a @ b], constants=constants))
    return xhlo.compile(module, engine=engine)


def engines_used(program, *arguments):
    with profiling(profile := Profile()):
        program(*arguments)
    return [total.engine for total in profile.totals.values()]


def test_any_number_of_threads_gives_the_same_bits(monkeypatch):
    a, b = random.standard_normal((2, 397, 397), np.float32)
    program, results = matmul(a, b), []
    for threads in "1", "2", "7":
        monkeypatch.setenv("XHLO_NUM_THREADS", threads)
        results.append(program(a, b))
        assert_same(results[-1], results[0])
    assert_same(results[0], a @ b, 1e-4)


@pytest.mark.parametrize("setting", ["0", "-1", "many", "1e3", "99999"])
def test_a_bad_number_of_threads_is_refused(monkeypatch, setting):
    monkeypatch.setenv("XHLO_NUM_THREADS", setting)
    with pytest.raises(xhlo.Error, match=f"XHLO_NUM_THREADS must be .* not '{setting}'"):
        matmul(integers(2, 3), integers(3, 4))


def test_a_long_call_gives_the_same_answer_from_its_own_thread(monkeypatch):
    for module in nests, segments:
        monkeypatch.setattr(module, "LONG_WORK", 100)
    a, b = integers(67, 45), integers(45, 131)
    np.testing.assert_array_equal(matmul(a, b)(a, b), a @ b)


def test_one_program_can_be_called_from_several_threads(monkeypatch):
    monkeypatch.setenv("XHLO_NUM_THREADS", "2")
    inputs, b = [integers(300, 200) for _ in range(8)], integers(200, 250)
    program = matmul(inputs[0], b)
    with ThreadPoolExecutor(4) as pool:
        for a, result in zip(inputs, pool.map(lambda a: program(a, b), inputs), strict=True):
            np.testing.assert_array_equal(result, a @ b)


def test_memory_is_reused_only_once_no_view_of_a_result_is_left():
    a, b = integers(300, 20), integers(20, 250)
    program = matmul(a, b)
    first = program(a, b)
    address, view = first.ctypes.data, first[5:, ::2].T
    del first
    others = [program(-a, b) for _ in range(3)]
    np.testing.assert_array_equal(view, (a @ b)[5:, ::2].T)
    assert address not in [x.ctypes.data for x in others]
    del view
    assert program(a, b).ctypes.data == address


def test_buffers_that_are_alive_together_never_overlap_in_the_arena():
    arena, live = Arena(), {}
    for size in random.integers(1, 100_000, 500).tolist():
        if len(live) > 6:
            start = int(random.choice(list(live)))
            arena.release(start, live.pop(start))
        start = arena.place(size)
        assert all(start + size <= other or other + n <= start for other, n in live.items())
        live[start] = size
    assert arena.size < 1_200_000


def test_constant_weights_are_packed_once():
    a, b = integers(24, 40), integers(40, 512)
    packed, unpacked = matmul(a, b, constants=[1]), matmul(a, b)
    assert engines_used(packed, a, b) == ["native"]
    np.testing.assert_array_equal(packed(a, 0 * b), a @ b)
    np.testing.assert_array_equal(unpacked(a, b), a @ b)


def test_equal_nests_share_a_kernel_but_zeros_of_two_signs_do_not(monkeypatch):
    written, write = [], kernels.write_kernel
    monkeypatch.setattr(kernels, "write_kernel", lambda *x: written.append(x) or write(*x))
    x = np.array([-0.0] * 40, np.float32)
    nest = """
      %NAME = loop.alloc : memref<40xf32>
      loop.nest (%i < 40) {
        %x = loop.load %a[%i] : memref<40xf32>
        %zero = arith.constant ZERO : f32
        %y = arith.addf %x, %zero : f32
        loop.store %y, %NAME[%i] : memref<40xf32>
      }"""
    zeros = {"p": "0.0", "q": "-0.0", "r": "0.0"}
    body = "".join(nest.replace("NAME", name).replace("ZERO", z) for name, z in zeros.items())
    types = ", ".join(["memref<40xf32>"] * 3)
    body += f"\nreturn %p, %q, %r : {types}"
    module = xhlo.parse(f"func.func @main(%a: memref<40xf32>) -> ({types}) {{{body}}}")
    results = xhlo.compile(module, engine="native")(x)
    assert_all_same(results, [-x, x, -x])
    assert len(written) == 2


def test_the_profile_names_a_nest_that_is_handed_to_vector():
    z = integers(5) + 1j * integers(5)
    body = "%r = mhlo.multiply %a, %a : tensor<5xcomplex<f32>>"
    program = xhlo.compile(xhlo.parse(function(body, [z], [z])), engine="native")
    assert engines_used(program, z) == ["vector (fallback: complex<f32> is rare)"]
    assert_same(program(z), z * z, 1e-6)


@pytest.fixture
def ticking(monkeypatch):
    """Each reading of the clock takes a millisecond, and no program is in the cache."""
    clock = SimpleNamespace(perf_counter=itertools.count(step=0.001).__next__)
    for module in engines, heat, tiers:
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setenv("XHLO_CACHE_DIR", "")


def test_auto_compiles_what_is_called_often_but_only_with_llvmlite(monkeypatch, ticking):
    x = integers(8, 8)
    program = matmul(x, x, "auto")
    used = [engines_used(program, x, x)[0] for _ in range(20)]
    assert used == sorted(used, reverse=True) and (used[1], used[-1]) == ("vector", "native")
    np.testing.assert_array_equal(program(x, x), x @ x)
    monkeypatch.setattr(engines, "find_spec", lambda name: None)
    program = matmul(x, x, "auto")
    assert {engines_used(program, x, x)[0] for _ in range(20)} == {"vector"}
    with pytest.raises(xhlo.Error, match=r"needs llvmlite\nnote: pip install 'llvmlite"):
        matmul(x, x)


COUNTING = """
func.func @main(%limit: memref<i64>) -> (memref<i64>, memref<2xi64>) {
  %count = loop.alloc : memref<i64>
  %sums = loop.alloc : memref<2xi64>
  %zero = arith.constant 0 : i64
  loop.store %zero, %count[] : memref<i64>
  loop.nest (%i < 2) { loop.store %zero, %sums[%i] : memref<2xi64> }
  loop.while {
    %n = loop.load %count[] : memref<i64>
    %end = loop.load %limit[] : memref<i64>
    %go = arith.cmpi ne, %n, %end : i64
    loop.condition %go
    %one = arith.constant 1 : i64
    %next = arith.addi %n, %one : i64
    loop.store %next, %count[] : memref<i64>
    %steps = loop.constant dense<[2, 3]> : tensor<2xi64>
    %at = arith.index_cast %n : i64 to index
    %branch = loop.index [%at mod 3 - 1]
    loop.case %branch {}, {
      loop.nest (%i < 2) {
        %old = loop.load %sums[%i] : memref<2xi64>
        %step = loop.load %steps[%i] : memref<2xi64>
        %new = arith.addi %old, %step : i64
        loop.store %new, %sums[%i] : memref<2xi64>
      }
    }
  }
  return %count, %sums : memref<i64>, memref<2xi64>
}"""


def test_a_light_while_loop_is_one_kernel():
    program = xhlo.compile(xhlo.parse(COUNTING), engine="native")
    assert engines_used(program, 30) == ["native", "native"]
    for trips in 0, 3, 9_000_000:
        count, sums = program(trips)
        assert (count, *sums) == (trips, 4 * trips // 3, 2 * trips)


SQUARING = """
func.func @main(%start: memref<i64>) -> memref<64xi64> {
  %r = loop.alloc : memref<64xi64>
  loop.nest (%i < 64) {
    %c = loop.load %start[] : memref<i64>
    loop.store %c, %r[%i] : memref<64xi64>
  }
  loop.nest (%i < 64) reduce (%k < 1000000000000) {
    %x = loop.load %r[%i] : memref<64xi64>
    %c = loop.load %start[] : memref<i64>
    %square = arith.muli %x, %x : i64
    %y = arith.addi %square, %c : i64
    loop.store %y, %r[%i] : memref<64xi64>
  }
  return %r : memref<64xi64>
}"""


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
@pytest.mark.parametrize("threads", ["1", "2"])
@pytest.mark.parametrize("text", [COUNTING, SQUARING], ids=["while", "nest"])
def test_an_endless_loop_can_be_interrupted(monkeypatch, text, threads):
    monkeypatch.setenv("XHLO_NUM_THREADS", threads)
    program = xhlo.compile(xhlo.parse(text), engine="native")
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
            program(-1)
    finally:
        signal.signal(signal.SIGVTALRM, previous)


@pytest.mark.parametrize(("trips", "engine"), [(0, "vector"), (9_000_000, "native")])
def test_auto_compiles_a_long_loop_during_its_first_call(ticking, trips, engine):
    program = xhlo.compile(xhlo.parse(COUNTING))
    with profiling(profile := Profile()):
        count, sums = program(trips)
    assert (count, *sums) == (trips, 4 * trips // 3, 2 * trips)
    assert [*profile.totals.values()][-1].engine == engine


def test_auto_never_repeats_an_effect(ticking, capsys):
    printing = 'loop.library "interpreter.print" ins(%limit : memref<i64>)\n  loop.while {'
    assert xhlo.compile(xhlo.parse(COUNTING.replace("loop.while {", printing)))(3000)[0] == 3000
    assert capsys.readouterr().out == "tensor<i64> 3000\n"


@pytest.mark.parametrize(
    ("kind", "rows", "length"),
    [("FFT", 19, 1120), ("IFFT", 5, 4290), ("RFFT", 900, 36), ("IRFFT", 17, 2048)],
)
def test_rows_are_transformed_side_by_side_but_apart(kind, rows, length):
    width = length // 2 + 1 if kind == "IRFFT" else length
    x = random.standard_normal((rows, 2 * width), np.float32)
    x = x[:, :width].copy() if kind == "RFFT" else x.view(np.complex64)
    x[1, 3] = np.nan
    expected = getattr(np.fft, kind.lower())(x.astype(np.result_type(x, float)))
    expected = expected.astype(np.float32 if kind == "IRFFT" else np.complex64)
    types = f"({type_of(x)}) -> {type_of(expected)}"
    body = f"%r = stablehlo.fft %a, type = {kind}, length = [{length}] : {types}"
    program = xhlo.compile(xhlo.parse(function(body, [x], [expected])), engine="native")
    assert engines_used(program, x) == ["native"]
    actual, sound = program(x), np.arange(rows) != 1
    assert np.isnan(actual[1]).any()
    np.testing.assert_allclose(actual[sound], expected[sound], 0, 1e-6 * np.nanmax(abs(expected)))
