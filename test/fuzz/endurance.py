"""Checks that are too slow or too large for CI: huge tensors, huge windows and memory leaks."""

import itertools
import os
import time
from pathlib import Path

import numpy as np

import mlir_pool as mp
from pooling_cases import Case

MIB = 1 << 20


def get_resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def check_more_than_2_to_the_31_elements():
    """Pools a single huge plane, so that both addresses and indices need more than 32 bits."""
    side = 2**16 + 2**10
    x = np.zeros((1, 1, side, side), np.int8)
    generator = np.random.default_rng(0)
    rows, columns = np.mgrid[:side:1024, :side:1024] + generator.integers(0, 1024, (2, 65, 65))
    x[0, 0, rows, columns] = values = generator.integers(1, 128, rows.shape)
    for array, channels_last in ((x, False), (x.reshape(1, side, side, 1), True)):
        y, indices = mp.max_pool(array, 1024, return_indices=True, channels_last=channels_last)
        assert np.array_equal(y.reshape(65, 65), values)
        assert np.array_equal(indices.reshape(65, 65), rows * side + columns)
    assert np.array_equal(
        mp.max_unpool(y.reshape(1, 1, 65, 65), indices.reshape(1, 1, 65, 65), side), x
    )
    # The output has more than 2^32 elements too.
    y = mp.max_pool(x, 3, 1, 1)[0, 0]
    assert (y[rows, columns] >= values).all()
    assert np.array_equal(y[-2048:], mp.max_pool(x[:, :, -2049:].copy(), 3, 1, 1)[0, 0, 1:])
    print(f"{x.size} elements: right")


def time_a_huge_window():
    for op, channels_first in itertools.product(("max_pool", "avg_pool"), (False, True)):
        shapes = {"kernel": [8192] * 2, "stride": [1, 1], "pad": [4096] * 4}
        source = Case(op, "f32", [9000, 9000], 1, 16, channels_first, shapes).source()
        start = time.perf_counter()
        mp.compile(source)
        print(f"{op} of 8192x8192: {time.perf_counter() - start:.2f} s to compile")


def measure_growth(what, call, count, warm_up):
    for i in range(warm_up):
        call(i)
    before = get_resident_bytes()
    for i in range(warm_up, warm_up + count):
        call(i)
    growth = (get_resident_bytes() - before) / MIB
    print(f"{count} {what}: {growth:+.1f} MiB")
    assert growth < 8


def main():
    time_a_huge_window()
    check_more_than_2_to_the_31_elements()
    x = np.ones((1, 4, 64, 64), np.float32)
    measure_growth("calls", lambda _: mp.max_pool(x, 3, return_indices=True), 100_000, 1000)
    # Each divisor compiles a new kernel. The warm-up fills the kernel cache, so any growth after it
    # is a leak.
    measure_growth("kernels", lambda i: mp.avg_pool(x[0], [2], divisor=i + 1), 2000, 400)


if __name__ == "__main__":
    main()
