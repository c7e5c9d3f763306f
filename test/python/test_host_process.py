"""The process that calls us survives."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mlir_pool as mp


def run_script(script):
    # This makes the C library give large blocks back, so that it has none in reserve.
    environment = os.environ | {"MALLOC_MMAP_THRESHOLD_": "65536"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=120)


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
    run_script(script)


def test_threads_that_cannot_start_leave_the_work_to_the_caller():
    run_script("""if True:
    import resource, numpy as np, mlir_pool as mp
    x = np.random.default_rng(0).random((1, 16, 256, 256), np.float32)
    mp.set_num_threads(1)
    expected = mp.max_pool(x, 2)
    found = np.zeros_like(expected)
    mp.set_num_threads(2)
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    for spare in (2**20, 2**22, 2**23, 9 * 2**20, 2**30):
        resource.setrlimit(resource.RLIMIT_AS, (used + spare, resource.RLIM_INFINITY))
        mp.max_pool(x, 2, out=found)
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
        assert np.array_equal(found, expected)
        found[...] = 0
    """)


def test_results_that_overlap_are_refused():
    x, memory = np.ones((1, 1, 8), np.int64), np.zeros((1, 1, 8), np.int64)
    with pytest.raises(ValueError, match=r"out\[1\] overlaps"):
        mp.max_pool(x, 2, return_indices=True, out=(memory[..., ::2], memory[..., ::2]))
    with pytest.raises(ValueError, match="share their memory"):
        mp.max_pool(
            x.repeat(2, 1), 2, out=np.lib.stride_tricks.as_strided(memory, (1, 2, 4), (8, 8, 8))
        )
    mp.max_pool(x, 2, return_indices=True, out=(memory[..., ::2], memory[..., 1::2]))
    assert memory.ravel().tolist() == [1, 0, 1, 2, 1, 4, 1, 6]


def test_a_dlpack_destination_is_never_a_copy():
    class Copier:
        def __dlpack__(self, copy=None, **options):
            if copy is False:
                raise BufferError("it has no memory of its own")
            return np.ones((1, 1, 2), np.float32).__dlpack__(**options)

    assert mp.max_pool(Copier(), 1).tolist() == [[[1, 1]]]
    with pytest.raises(TypeError, match="cannot write to this Copier: it has no memory"):
        mp.max_pool(Copier(), 1, out=Copier())
