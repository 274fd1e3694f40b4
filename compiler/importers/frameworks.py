"""Calling a framework that may be missing, and whose failures become our errors."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from ...dialects.core.errors import Error
from ..progress import activity

_PACKAGES = {"tensorflow": "tensorflow-cpu", "jax": "jax"}


@contextmanager
def using(name: str, task: str) -> Iterator[Any]:
    if find_spec(name) is None:
        raise Error(f"cannot {task} without {name}; install it with: pip install {_PACKAGES[name]}")
    with activity(f"waiting for {name} to {task}"):
        try:
            yield importlib.import_module(name)
        except (Error, MemoryError):
            raise
        except Exception as failure:
            lines = str(failure).strip().splitlines() or [type(failure).__name__]
            summary = lines[-1].strip() if lines[0].startswith("in user code") else lines[0]
            raise Error(f"{name} cannot {task}: {summary[:400]}") from failure
