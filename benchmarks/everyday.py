"""Times whole programs on the default engine beside XLA:CPU, on one core, and checks their answers.

The first answer is timed from the StableHLO to the end of the first call, with no cache.
"""

import argparse
import os
import time
from collections.abc import Iterator

from timing import Row, add_seed_flag, interleaved, machine, over_seeds, print_table, use_cores

use_cores(1)
os.environ["XHLO_CACHE_DIR"] = ""

import jax
import numpy as np
from programs import MAKERS, Made, Sizes

import xhlo

_WARMING_SECONDS = 1.0


def measure(made: Made, engine: str) -> list[float]:
    """XLA's milliseconds for a run, and then the ratios of runs and of first answers."""
    function, *arguments = made
    arrays, on_device = jax.tree.leaves(arguments), jax.device_put(arguments)
    lowered = jax.jit(function, keep_unused=True).lower(*on_device)
    text, start = lowered.as_text(), time.perf_counter()
    compiled = lowered.compile()
    expected = jax.block_until_ready(compiled(*on_device))
    first_of_xla, start = time.perf_counter() - start, time.perf_counter()
    program = xhlo.compile(xhlo.parse(text), engine=engine)
    first_results = program.run(*arrays)
    first = time.perf_counter() - start
    while time.perf_counter() < start + first + _WARMING_SECONDS:
        program.run(*arrays)
    for results in first_results, program.run(*arrays):
        for actual, wanted in zip(results, jax.tree.leaves(expected), strict=True):
            np.testing.assert_allclose(actual, wanted, 1e-3, 1e-3 * wanted.std())
    contenders = {
        "XLA": lambda: jax.block_until_ready(compiled(*on_device)),
        "xhlo": lambda: program.run(*arrays),
    }
    xla, ours = interleaved(contenders).values()
    return [1000 * xla, ours / xla, first / first_of_xla]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the programs that mention one of these")
    parser.add_argument("--engine", default="auto")
    add_seed_flag(parser)
    settings = parser.parse_args()

    def rows(seed: int) -> Iterator[Row]:
        for make in MAKERS:
            if any(word in make.__name__ for word in settings.names or [""]):
                yield make.__name__.replace("_", " "), measure(make(Sizes(seed)), settings.engine)

    print(f"{machine()}, jax {jax.__version__}, NumPy {np.__version__}\n")
    measure((jax.nn.softmax, Sizes(0).floats(9, 9)), settings.engine)  # Both sides load their code.
    header = ["Program", "XLA, ms", "Run / XLA", "First answer / XLA"]
    print_table(header, over_seeds(rows, settings.seed))


if __name__ == "__main__":
    main()
