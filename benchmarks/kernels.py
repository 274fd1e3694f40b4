"""Times the `vector` and `native` engines beside XLA:CPU, on one core, and checks their answers."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

from timing import (
    Row,
    add_cpu_time_flag,
    add_seed_flag,
    clock_for,
    interleaved,
    machine,
    over_seeds,
    print_table,
    use_cores,
)

use_cores(1)

import jax
import numpy as np
from workloads import Workload, workloads

import xhlo


def contenders_for(workload: Workload, engines: list[str]) -> dict[str, Callable[[], object]]:
    arguments = workload.arguments()
    on_device = jax.device_put(arguments)
    lowered = jax.jit(workload.function).lower(*on_device)
    compiled, module = lowered.compile(), xhlo.parse(lowered.as_text())
    expected = np.asarray(compiled(*on_device))
    contenders: dict[str, Callable[[], object]] = {
        "XLA": lambda: compiled(*on_device).block_until_ready()
    }
    for engine in engines:
        program = xhlo.compile(module, engine=engine)
        np.testing.assert_allclose(program(*arguments), expected, 1e-4, 1e-4 * expected.std())
        contenders[engine] = partial(program, *arguments)
    return contenders


def rows(settings: argparse.Namespace, seed: int) -> Iterator[Row]:
    engines, clock = settings.engines.split(","), clock_for(settings.cpu_time)
    for i, workload in enumerate(workloads(seed)):
        if any(word in workload.kind for word in settings.names or [""]):
            xla, *ours = interleaved(
                contenders_for(workload, engines), settings.rounds, clock
            ).values()
            title = f"{workload.kind}, {'any sizes' if i % 2 else 'multiples of 8'}"
            yield (
                title if settings.seed[1:] else workload.name,
                [xla * 1000, *(x / xla for x in ours)],
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the workloads that mention one of these")
    parser.add_argument("--engines", default="vector,native")
    parser.add_argument("--rounds", type=int, default=9)
    add_seed_flag(parser)
    add_cpu_time_flag(parser)
    settings = parser.parse_args()
    print(f"{machine()}, jax {jax.__version__}, NumPy {np.__version__}\n")
    titles = [f"{engine} / XLA" for engine in settings.engines.split(",")]
    print_table(
        ["Workload", "XLA, ms", *titles], over_seeds(partial(rows, settings), settings.seed)
    )


if __name__ == "__main__":
    main()
