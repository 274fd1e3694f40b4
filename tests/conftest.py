import gc
import importlib
import os

import pytest
from hypothesis import settings

from xhlo.dialects.core.garbage import RARELY

# TensorFlow's plain kernels define its ops. It reads this once, in whichever test imports it first.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
# The workers fill the cores already.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# As in the commands: programs are many linked objects, which frequent collections only walk.
gc.set_threshold(*RARELY)

settings.register_profile("repeatable", derandomize=True, database=None, deadline=None)
settings.load_profile("repeatable")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _private_kernel_cache(tmp_path_factory):
    os.environ["XHLO_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def call(tmp_path, monkeypatch, capfd):
    """Runs `xhlo-TOOL` in this process and in `tmp_path`. Gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(tool, *arguments):
        try:
            status = importlib.import_module(f"xhlo.tools.{tool}").main(arguments)
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    return call


@pytest.fixture
def call_on(call, tmp_path):
    """The same, on a file `in.mlir` that holds some text or bytes."""

    def call_on(tool, content, *arguments):
        (tmp_path / "in.mlir").write_bytes(content.encode() if type(content) is str else content)
        return call(tool, "in.mlir", *arguments)

    return call_on
