"""Runs a command on every program under some folders, without starting a process for each."""

import io
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path

from xhlo.tools import opt, run


def _run_checks(path: Path) -> int:
    return max(
        run.main([str(path), "--split-input-file", "--engine", e]) for e in ("tensor", "auto")
    )


def _check_rewrites(path: Path) -> int:
    """A program of unknown sizes reaches loops only once it is given arguments."""
    pipeline = "xhlo-to-loops" if path.parent.name != "dynamic" else "xhlo-optimize"
    return opt.main([str(path), "-p", pipeline, "--check-rewrites", "-o", "/dev/null"])


def _failure(command: str, path: Path) -> str:
    with redirect_stdout(io.StringIO()), redirect_stderr(errors := io.StringIO()):
        status = {"run": _run_checks, "check": _check_rewrites}[command](path)
    return f"FAIL {path}\n{errors.getvalue()}" if status else ""


if __name__ == "__main__":
    command, *folders = sys.argv[1:]
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*.mlir"))
    with ProcessPoolExecutor() as pool:
        failures = list(filter(None, pool.map(partial(_failure, command), paths, chunksize=4)))
    print(*failures, f"{command}: {len(paths) - len(failures)} of {len(paths)} pass", sep="\n")
    sys.exit(bool(failures) or not paths)
