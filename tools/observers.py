"""What `xhlo-opt` can print or check about the passes as they run."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..dialects.core.errors import Error
from ..dialects.core.verify import verify
from ..rewrites.framework.driving.session import Observer


class PrintAfterEachPass(Observer):
    def __init__(self, to_text: Callable[[ModuleOp], str]) -> None:
        self._to_text = to_text

    @contextmanager
    def around_pass(self, step: ModulePass, module: ModuleOp) -> Iterator[None]:
        yield
        print(f"// -----// IR Dump After {step.name} //----- //", file=sys.stderr)
        print(self._to_text(module), file=sys.stderr)


class VerifyAfterEachPass(Observer):
    @contextmanager
    def around_pass(self, step: ModulePass, module: ModuleOp) -> Iterator[None]:
        yield
        try:
            verify(module)
        except Error as error:
            error.notes.append(f"the program is invalid after {step.name}")
            raise


class Timing(Observer):
    def __init__(self) -> None:
        self._seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def around_pass(self, step: ModulePass, module: ModuleOp) -> Iterator[None]:
        with self.measuring(step.name):
            yield

    @contextmanager
    def measuring(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._seconds[name] += time.perf_counter() - start

    def __str__(self) -> str:
        total = sum(self._seconds.values())
        rows = [*self._seconds.items(), ("Total", total)]
        lines = (
            f"  {seconds:8.4f} ({seconds / (total or 1):6.1%})  {name}" for name, seconds in rows
        )
        title = ["... Execution time report ...", f"  Total Execution Time: {total:.4f} seconds"]
        return "\n".join([*title, "", "  ----Wall Time----  ----Name----", *lines])
