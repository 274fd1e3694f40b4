"""Times a large `tf.MatMul`, run from its loop IR, beside NumPy's BLAS.

With `--threads`, it times `native` on two threads beside one.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from functools import partial

from timing import Row, add_seed_flag, interleaved, machine, over_seeds, print_table, use_cores

IS_THREADED = "--threads" in sys.argv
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


def beside_blas(size: int, transposed: bool) -> list[float]:
    a, b = matrices(size)
    contenders = {"NumPy": partial(np.matmul, *((a.T, b.T) if transposed else (a, b)))}
    for engine in "vector", "native":
        contenders[engine] = partial(compile_matmul(size, transposed, engine), a, b)
        np.testing.assert_allclose(contenders[engine](), contenders["NumPy"](), atol=1e-3)
    blas, vector, native = interleaved(contenders, rounds=15).values()
    return [2 * size**3 / blas / 1e9, vector / blas, native / blas]


def on_two_threads(size: int) -> list[float]:
    program, (a, b) = compile_matmul(size, False, "native"), matrices(size)

    def run(threads: int) -> np.ndarray:
        os.environ["XHLO_NUM_THREADS"] = str(threads)
        return program(a, b)

    np.testing.assert_allclose(run(2), a @ b, atol=1e-3)
    one, two = interleaved({str(n): partial(run, n) for n in (1, 2)}, rounds=15).values()
    return [one * 1000, two / one]


def rows(seed: int) -> Iterator[Row]:
    generator = np.random.default_rng(seed)
    for usual, transposed in (1024, True), (1024, False), (2048, False):
        size = round(usual * generator.uniform(0.75, 1.25))
        title = f"{'a.T @ b.T' if transposed else 'a @ b'}, square, near {usual}"
        if not (IS_THREADED and transposed):
            yield title, on_two_threads(size) if IS_THREADED else beside_blas(size, transposed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--threads", action="store_true")
    add_seed_flag(parser)
    seeds = parser.parse_args().seed
    print(f"{machine()}, NumPy {np.__version__}\n")
    header = ["f32 MatMul", "NumPy, GFLOP/s", "vector / NumPy", "native / NumPy"]
    threaded = ["native", "One thread, ms", "Two / one"]
    print_table(threaded if IS_THREADED else header, over_seeds(rows, seeds))


if __name__ == "__main__":
    main()
