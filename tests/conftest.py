import os

import pytest

# TensorFlow's plain kernels define its ops. It reads this once, in whichever test imports it first.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"


@pytest.fixture(scope="session", autouse=True)
def _private_kernel_cache(tmp_path_factory):
    os.environ["XHLO_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
