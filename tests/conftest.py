import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def _private_kernel_cache(tmp_path_factory):
    os.environ["XHLO_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
