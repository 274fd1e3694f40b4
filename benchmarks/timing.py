"""What the benchmarks share: a fixed number of cores, interleaved timing, and tables."""

import argparse
import os
import platform
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_THREAD_SETTINGS = "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "XHLO_NUM_THREADS"
_SHORTEST_SAMPLE = 0.02

Row = tuple[str, list[float]]
"""A title, and then the peer's time and the ratios to it."""


def use_cores(count: int) -> None:
    """Call it before NumPy or JAX is imported: they size their thread pools once."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-count:])
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, str(count)))
    if count == 1:
        flags = os.environ.get("XLA_FLAGS", "")
        os.environ["XLA_FLAGS"] = f"--xla_cpu_multi_thread_eigen=false {flags}"


def add_cpu_time_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine")


def add_seed_flag(parser: argparse.ArgumentParser) -> None:
    help = "draws the sizes; with several, each figure is their median"
    parser.add_argument("--seed", type=int, nargs="+", default=[0], help=help)


def over_seeds(rows: Callable[[int], Iterable[Row]], seeds: list[int]) -> Iterator[list[object]]:
    """The median of each figure, and then of each seed's mean and worst ratios."""
    seen: list[Sequence[Row]] = []
    for alike in zip(*map(rows, seeds), strict=True):
        seen.append(alike)
        yield [alike[0][0], *_medians(figures for _, figures in alike)]
    tables = [[figures[1:] for _, figures in table] for table in zip(*seen, strict=True)]
    for title, summary in ("Geometric mean", statistics.geometric_mean), ("Worst", max):
        yield [title, "", *_medians(map(summary, zip(*x, strict=True)) for x in tables)]


def _medians(rows: Iterable[Iterable[float]]) -> list[float]:
    return list(map(statistics.median, zip(*rows, strict=True)))


def clock_for(cpu_time: bool) -> Callable[[], float]:
    return time.process_time if cpu_time else time.perf_counter


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float


def cost_of_process(command: Sequence[object], cpu_time: bool) -> Cost:
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {process.args}")
    seconds = usage.ru_utime + usage.ru_stime if cpu_time else time.perf_counter() - start
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def interleaved(
    contenders: Mapping[str, Callable[[], object]],
    rounds: int = 7,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Each contender's median seconds a call. They take turns, so that drift favours none."""

    def sample(run: Callable[[], object], calls: int) -> float:
        start = clock()
        for _ in range(calls):
            run()
        return (clock() - start) / calls

    calls = {
        name: max(1, round(_SHORTEST_SAMPLE / max(sample(run, 1), 1e-5)))
        for name, run in contenders.items()
    }
    samples = [
        {name: sample(run, calls[name]) for name, run in contenders.items()} for _ in range(rounds)
    ]
    return {name: statistics.median(times[name] for times in samples) for name in contenders}


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.processor()
    return f"{processor} ({platform.machine()}), Python {platform.python_version()}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, a row at a time. Floats get two decimals."""

    def print_row(cells: Sequence[object]) -> None:
        first, *rest = (f"{x:.2f}" if isinstance(x, float) else str(x) for x in cells)
        aligned = (x.rjust(len(title)) for x, title in zip(rest, header[1:], strict=True))
        print(f"| {first:<44} | {' | '.join(aligned)} |", flush=True)

    print_row(header)
    print_row(["-" * 44, *("-" * (len(title) - 1) + ":" for title in header[1:])])
    for row in rows:
        print_row(row)
    print()
