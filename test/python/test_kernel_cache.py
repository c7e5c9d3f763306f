"""How many kernels the pooling functions compile, and that the shared ones are right."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import mlir_pool as mp
from mlir_pool import _gradients, _kernels, _module

X = np.random.default_rng(0).standard_normal((1, 2, 1100), np.float32)


@pytest.fixture
def compiled(monkeypatch):
    """The sources that a fresh cache compiles."""
    sources = []

    def spy(source, target):
        sources.append(source)
        return mp.compile(source, target)

    monkeypatch.setattr(_kernels, "cache", _kernels.KernelCache())
    monkeypatch.setattr(_module, "compile", spy)
    return sources


def check(length, kernel):
    expected = sliding_window_view(X[..., :length], kernel, axis=2)[:, :, ::2].max(axis=3)
    np.testing.assert_array_equal(mp.max_pool(X[..., :length], kernel, 2), expected)


def test_ever_new_shapes(compiled):
    for length in range(3, 1003):
        check(length, 3)
    assert len(compiled) == _kernels.SHAPES_PER_LAYER + 1
    assert "tensor<?x2x?xf32>" in compiled[-1]


def test_ever_new_numbers_of_channels(compiled):
    for channels in range(1, 100):
        assert mp.max_pool(np.ones((1, channels, 4), np.float32), 2).shape == (1, channels, 2)
    assert len(compiled) == _kernels.SHAPES_PER_WINDOW + 1


def test_ever_new_sizes_of_a_gradient(compiled):
    for length in range(1, 100):
        found = _gradients.avg_pool_grad(
            X[..., :length], (2 * length,), (2, 2, 0, 1, False), False, None
        )
        np.testing.assert_array_equal(found, X[..., :length].repeat(2, axis=2) / 2)
    assert len(compiled) == _kernels.SHAPES_PER_LAYER + 1


def test_threads_with_the_same_first_call_compile_once(compiled):
    start = threading.Barrier(8)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: (start.wait(), check(100, 3)), range(8)))
    assert len(compiled) == 1


def test_ever_new_windows(compiled):
    for kernel in range(1, 1001):
        check(kernel + kernel % 90, kernel)
    assert len(compiled) == _kernels.SHAPES_PER_FORM + _kernels.WINDOWS_PER_FORM + 1
    with pytest.raises(ValueError, match=r"^max_pool: \[stride\] .* found 0$"):
        mp.max_pool(X, 2, 0)


def test_the_most_general_kernel_takes_every_operand(compiled, monkeypatch):
    x = (X * 40).astype(np.int8)
    calls = [
        lambda size: mp.avg_pool(
            x[..., :size], size // 4, 3, "same_lower", 2, input_zero_point=size
        ),
        lambda size: mp.max_pool_to_size(x, size, return_indices=True),
    ]
    expected = [call(size) for call in calls for size in (9, 50)]
    monkeypatch.setattr(_kernels, "cache", _kernels.KernelCache())
    monkeypatch.setattr(_kernels, "SHAPES_PER_FORM", 0)
    monkeypatch.setattr(_kernels, "WINDOWS_PER_FORM", 0)
    compiled.clear()
    np.testing.assert_equal([call(size) for call in calls for size in (9, 50)], expected)
    assert len(compiled) == len(calls)


def test_a_frequent_call_earns_its_own_kernel(compiled, monkeypatch):
    monkeypatch.setattr(_kernels, "SHAPES_PER_FORM", 0)
    monkeypatch.setattr(_kernels, "ELEMENTS_TO_EARN_A_KERNEL", 500_000)
    for _ in range(20):
        check(100, 3)
    assert ["1x2x100xf32" in source for source in compiled] == [False, True]


def test_the_kernel_used_longest_ago_is_dropped(compiled, monkeypatch):
    monkeypatch.setattr(_kernels, "MAX_KERNELS", 2)
    monkeypatch.setattr(_kernels, "SHAPES_PER_LAYER", 9)
    monkeypatch.setattr(_kernels, "cache", _kernels.KernelCache())
    for length, total in [(5, 1), (6, 2), (5, 2), (7, 3), (5, 3), (6, 4)]:
        check(length, 3)
        assert len(compiled) == total


def test_remembered_arguments_keep_their_types_and_values():
    kernel = [2]
    assert mp.max_pool(X, kernel).shape == mp.max_pool(X, 2).shape == (1, 2, 550)
    kernel[0] = 4
    assert mp.max_pool(X, kernel).shape == mp.max_pool(X, np.int8(4)).shape == (1, 2, 275)
    for wrong in (2.0, [2.0]):
        with pytest.raises(TypeError, match="must hold integers"):
            mp.max_pool(X, wrong)
