"""Full-size networks on xhlo's engines, beside TensorFlow's own legalization and XLA:CPU.

The first table times fresh processes from the dump's text to the answer. The second times
compiling, with and without the native engine's cache, and running.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from timing import clock_for, cost_of_process, interleaved, machine, print_table, use_cores

HERE = Path(__file__).resolve().parent
MODELS = "resnet50", "mobilenet_v2", "transformer"
_PEER_PASSES = "func.func(canonicalize),xla-legalize-tf,func.func(canonicalize)"


def legalized_by_tensorflow(dump: Path) -> str:
    import tensorflow as tf

    text = tf.mlir.experimental.run_pass_pipeline(dump.read_text(), _PEER_PASSES)
    return re.sub(r"func\.func @[^(]+", "func.func @main", text, count=1)


def compiled_by_xla(text: str) -> Callable[[Any], Any]:
    import jax
    import numpy as np
    from jax.extend.backend import get_backend, get_compile_options

    backend = get_backend("cpu")
    program = backend.compile_and_load(text, backend.devices()[:1], get_compile_options(1, 1))
    return lambda x: np.asarray(program.execute([jax.device_put(x)])[0])


def answer_through_xla(dump: Path, output: Path) -> None:
    import numpy as np

    program = compiled_by_xla(legalized_by_tensorflow(dump))
    np.savez(output, out0=program(np.load(dump.with_suffix(".npz"))["in0"]))


def require_right(answer: Any, dump: Path) -> None:
    import numpy as np

    np.testing.assert_allclose(answer, np.load(dump.with_suffix(".npz"))["out0"], 1e-3, 1e-3)


def text_to_answer(dump: Path, scratch: Path, cores: int) -> Iterator[Sequence[object]]:
    import numpy as np

    output = scratch / "answer.npz"
    run = ["-m", "xhlo.tools.run", dump, "--inputs", dump.with_suffix(".npz"), "-o", output]
    commands = {
        "TensorFlow + XLA": [__file__, "--through-xla", dump, output, "--cores", cores],
        "vector": [*run, "--engine", "vector"],
        "native": [*run, "--engine", "native"],
        "native, cached": [*run, "--engine", "native"],
    }
    os.environ["XHLO_CACHE_DIR"], peer = tempfile.mkdtemp(dir=scratch), 0.0
    for name, command in commands.items():
        seconds, megabytes = cost_of_process([sys.executable, *command], cpu_time=cores == 1)
        require_right(np.load(output)["out0"], dump)
        peer = peer or seconds
        yield f"{dump.stem}, {name}", seconds, seconds / peer, round(megabytes)


def compile_and_run(dump: Path, scratch: Path, cores: int) -> Iterator[Sequence[object]]:
    import numpy as np

    import xhlo

    clock = clock_for(cpu_time=cores == 1)
    module, x = xhlo.load(dump), np.load(dump.with_suffix(".npz"))["in0"]
    compilers = {
        "XLA": partial(compiled_by_xla, legalized_by_tensorflow(dump)),
        **{e: partial(xhlo.compile, module, engine=e) for e in ("tensor", "vector", "native")},
    }
    os.environ["XHLO_CACHE_DIR"] = tempfile.mkdtemp(dir=scratch)
    programs, compile_times = {}, {name: list[float]() for name in compilers}
    for name, compile in compilers.items():
        for _ in range(2 if name == "native" else 1):
            start = clock()
            programs[name] = compile()
            compile_times[name].append(clock() - start)
        require_right(programs[name](x), dump)
    times = interleaved({name: partial(run, x) for name, run in programs.items()}, 5, clock)
    for name, seconds in times.items():
        cold, cached = [*compile_times[name], ""][:2]
        yield f"{dump.stem}, {name}", 1000 * seconds, seconds / times["XLA"], cold, cached


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"of {', '.join(MODELS)}")
    parser.add_argument("--folder", type=Path, default=HERE.parent / "build" / "models")
    parser.add_argument("--cores", type=int, default=1, help="on one, the clock is CPU time")
    parser.add_argument("--through-xla", nargs=2, type=Path, help=argparse.SUPPRESS)
    settings = parser.parse_args()
    use_cores(settings.cores)
    if settings.through_xla:
        answer_through_xla(*settings.through_xla)
        return
    dumps = [settings.folder / f"{name}.mlir" for name in settings.models or MODELS]
    if missing := [dump.stem for dump in dumps if not dump.with_suffix(".npz").exists()]:
        subprocess.check_call(
            [sys.executable, HERE / "export_models.py", settings.folder, *missing]
        )
    print(f"{machine()}, {settings.cores} core(s)\n")
    tables = {
        text_to_answer: ["From text to answer", "Seconds", "Ratio", "Peak MB"],
        compile_and_run: ["Once read", "Run, ms", "Ratio", "Compile, s", "Cached, s"],
    }
    with tempfile.TemporaryDirectory() as scratch:
        for rows, header in tables.items():
            each = (rows(dump, Path(scratch), settings.cores) for dump in dumps)
            print_table(header, (row for model in each for row in model))


if __name__ == "__main__":
    main()
