import os

import pytest

import mlir_pool as mp
from gpu_devices import use_software_drivers

use_software_drivers()
os.environ["POOL_CACHE_DIR"] = ""


@pytest.fixture(autouse=True)
def _restore_threads():
    before = mp.get_num_threads()
    yield
    mp.set_num_threads(before)
