"""Times a large `tf.MatMul`, run from its loop IR, beside NumPy's BLAS.

With `--threads`, it times `native` on two threads beside one.
"""

import os
import sys
from functools import partial

from timing import interleaved, machine, print_table, use_cores

IS_THREADED = sys.argv[1:] == ["--threads"]
use_cores(2 if IS_THREADED else 1)

import numpy as np

import xhlo


def compile_matmul(size: int, transposed: bool, engine: str) -> xhlo.Program:
    type, flag = f"tensor<{size}x{size}xf32>", str(transposed).lower()
    module = xhlo.parse(f"""
        func.func @main(%a: {type}, %b: {type}) -> {type} {{
          %0 = "tf.MatMul"(%a, %b) <{{transpose_a = {flag}, transpose_b = {flag}}}>
              : ({type}, {type}) -> {type}
          return %0 : {type}
        }}""")
    loops = xhlo.parse(xhlo.to_text(xhlo.apply(module, "xhlo-to-loops")))
    return xhlo.compile(loops, engine=engine)


def matrices(size: int) -> list[np.ndarray]:
    return list(np.random.default_rng(0).standard_normal((2, size, size), np.float32))


def beside_blas(size: int, transposed: bool) -> list[object]:
    a, b = matrices(size)
    contenders = {"NumPy": partial(np.matmul, *((a.T, b.T) if transposed else (a, b)))}
    for engine in "vector", "native":
        contenders[engine] = partial(compile_matmul(size, transposed, engine), a, b)
        np.testing.assert_allclose(contenders[engine](), contenders["NumPy"](), atol=1e-3)
    blas, vector, native = interleaved(contenders, rounds=15).values()
    name = f"{'a.T @ b.T' if transposed else 'a @ b'}, {size}x{size}x{size}"
    return [name, 2 * size**3 / blas / 1e9, vector / blas, native / blas]


def on_two_threads(size: int) -> list[object]:
    program, (a, b) = compile_matmul(size, False, "native"), matrices(size)

    def run(threads: int) -> np.ndarray:
        os.environ["XHLO_NUM_THREADS"] = str(threads)
        return program(a, b)

    np.testing.assert_allclose(run(2), a @ b, atol=1e-3)
    one, two = interleaved({str(n): partial(run, n) for n in (1, 2)}, rounds=15).values()
    return [f"a @ b, {size}x{size}x{size}", one * 1000, one / two]


if __name__ == "__main__":
    if IS_THREADED:
        header = ["native", "One thread, ms", "Speed-up on two"]
        print_table(header, map(on_two_threads, (1024, 2048)))
    else:
        print(f"{machine()}, NumPy {np.__version__}\n")
        cases = (1024, True), (1024, False), (2047, False)
        header = ["f32 MatMul", "NumPy, GFLOP/s", "vector / NumPy", "native / NumPy"]
        print_table(header, (beside_blas(*case) for case in cases))
