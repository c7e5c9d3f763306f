"""The process that calls us survives."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import mlir_pool as mp


def test_many_threads_compile_and_call_at_once():
    x = np.random.default_rng(0).standard_normal((2, 3, 40, 41), np.float32)

    def pool(number):
        size = 2 + number % 4
        windows = np.lib.stride_tricks.sliding_window_view(x, (size, size), (2, 3))
        return np.array_equal(mp.max_pool(x, size, 1), windows.max((4, 5)))

    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(pool, range(24)))


def test_an_allocation_that_fails_is_an_error():
    script = """if True:
    import resource, numpy as np, pytest, mlir_pool as mp
    mp.set_num_threads(1)
    x = np.ones((1, 2**20, 16), np.float32)
    y = np.empty((1, 2**19 + 1, 16), np.complex64)
    z = np.empty((1, 512, 512, 16), np.float32)
    calls = [
        lambda: mp.fft.rfftn(x, axes=[1], out=y),
        lambda: mp.spectral_pool(x.reshape(1, 1024, 1024, 16), 512, channels_last=True, out=z),
    ]
    for call in calls:
        call()
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 2**20, resource.RLIM_INFINITY))
    for call in calls:
        with pytest.raises(ValueError, match="out of memory"):
            call()
    """
    # This makes the C library give large blocks back, so that it has none in reserve.
    environment = os.environ | {"MALLOC_MMAP_THRESHOLD_": "65536"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
