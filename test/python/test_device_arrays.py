"""Arrays that stay on a Vulkan device from call to call."""

import copy
import gc
import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mlir_pool as mp
from differential import as_tuple
from gpu_devices import DEVICES, LAVAPIPE, SWIFTSHADER
from mlir_pool import _native

X = np.random.default_rng(0).standard_normal((2, 3, 8, 10), np.float32)

CALLS = {
    "max_pool": lambda x: mp.max_pool(x, 3, 2, 1, return_indices=True),
    "avg_pool": lambda x: mp.avg_pool(x, 2, channels_last=True),
    "lp_pool": lambda x: mp.lp_pool(x, 2, 2),
    "max_pool_to_size": lambda x: mp.max_pool_to_size(x, 3),
    "avg_pool_to_size": lambda x: mp.avg_pool_to_size(x, 3),
    "global_max_pool": mp.global_max_pool,
    "global_avg_pool": lambda x: mp.global_avg_pool(x.reshape(2, 3, 2, 4, 2, -1)),
    "max_unpool": lambda x: mp.max_unpool(*mp.max_pool(x, 2, return_indices=True), (8, 10)),
    "spectral_pool": lambda x: mp.spectral_pool(x, 4),
    "fftn": lambda x: mp.fft.ifftn(mp.fft.fftn(x, axes=(2, 3)), axes=(3,)),
    "rfftn": lambda x: mp.fft.irfftn(mp.fft.rfftn(x, axes=(2, 3)), axes=(2, 3)),
}


@pytest.mark.parametrize(("name", "device"), [*zip(CALLS, itertools.cycle(DEVICES))])
def test_every_function_keeps_its_results_on_the_device(name, device):
    found = as_tuple(CALLS[name](mp.to_device(X, device)))
    for y, expected in zip(found, as_tuple(CALLS[name](X)), strict=True):
        assert (type(y), y.target) == (mp.DeviceArray, device)
        assert (y.shape, y.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(np.asarray(y), expected, atol=1e-5)


@pytest.mark.parametrize(
    "x",
    [
        np.asfortranarray(X),
        X[:, ::2, ::-1],
        X.astype(">f4"),
        X.astype(np.complex64),
        np.float32(3),
        X[:0],
        np.uint8([0, 1, 2]).view(bool),
        [[1, 2]],
    ],
    ids=["Fortran", "strided", "big-endian", "complex", "scalar", "empty", "bool", "list"],
)
def test_an_array_comes_back_as_it_went(x):
    back = np.asarray(mp.to_device(x, LAVAPIPE))
    assert (back.shape, back.tolist()) == (np.shape(x), np.asarray(x).tolist())


@pytest.mark.parametrize("device", DEVICES)
def test_a_repeated_call_neither_allocates_nor_waits(device):
    def step(x):
        y = mp.avg_pool(mp.max_pool(x, 3, 1, 1), 3, 1, 1)
        return mp.fft.irfftn(mp.fft.rfftn(y, axes=(2, 3)), axes=(2, 3))

    x, expected = mp.to_device(X, device), X
    for turn in range(20):
        if turn == 5:
            before = _native.get_device_counts(device)
        x, expected = step(x), step(expected)
    assert _native.get_device_counts(device) == before
    np.testing.assert_allclose(np.asarray(x), expected, atol=1e-4)


def test_memory_that_queued_calls_use_is_not_freed():
    """More arrays are dropped than the device keeps for reuse, and more calls than it queues."""
    x = mp.to_device(X, LAVAPIPE)
    results = [mp.max_pool(x, 3, 1, 1) for _ in range(300)]
    last = mp.max_pool(results[-1], 3, 1, 1)
    del x, results
    gc.collect()
    np.testing.assert_array_equal(last, mp.max_pool(X, 5, 1, 2))


def test_many_threads_queue_calls():
    def pool(number):
        return np.asarray(mp.max_pool(mp.to_device(X + number, LAVAPIPE), 2))

    with ThreadPoolExecutor(4) as threads:
        for number, y in enumerate(threads.map(pool, range(32))):
            np.testing.assert_array_equal(y, mp.max_pool(X + number, 2))


def test_out():
    out = mp.to_device(np.zeros((2, 3, 4, 5), np.float32), LAVAPIPE)
    for x in (mp.to_device(X, LAVAPIPE), -X):
        assert mp.max_pool(x, 2, out=out) is out
        np.testing.assert_array_equal(out, mp.max_pool(np.asarray(x), 2))


def test_a_compiled_function_takes_tensors_memrefs_and_scalars():
    source = """!t = tensor<3xf32>
    func.func @f(%x: !t, %y: !t, %value: f32, %filled: memref<2xf32>) -> (!t, index) {
      linalg.fill ins(%value : f32) outs(%filled : memref<2xf32>)
      %sum = arith.addf %x, %y : !t
      %zero = arith.constant 0 : index
      %size = tensor.dim %sum, %zero : !t
      return %sum, %size : !t, index
    }"""
    x, filled = np.float32([1, 2, 3]), mp.to_device(np.float32([0, 0]), LAVAPIPE)
    total, size = mp.compile(source, LAVAPIPE).f(mp.to_device(x, LAVAPIPE), x, 7, filled)
    assert (np.asarray(total).tolist(), size) == ([2, 4, 6], 3)
    assert np.asarray(filled).tolist() == [7, 7]
    with pytest.raises(ValueError, match="is on 'vulkan:llvmpipe', but the function is for 'cpu'"):
        mp.compile(source).f(x, x, 7, filled)


def test_out_may_be_new_or_the_input():
    x, expected = mp.to_device(X, LAVAPIPE), mp.max_pool(X, 3, 1, 1)
    for out in (mp.DeviceArray(list(X.shape), np.float32, LAVAPIPE), x):
        np.testing.assert_array_equal(mp.max_pool(x, 3, 1, 1, out=out), expected)


def test_a_device_has_several_names():
    by_number = f"vulkan:{_native.get_device_number(LAVAPIPE)}"
    x = mp.to_device(X, LAVAPIPE)
    assert mp.to_device(x, by_number) is x
    out = mp.DeviceArray((2, 3, 4, 5), np.float32, by_number)
    np.testing.assert_array_equal(mp.max_pool(x, 2, out=out), mp.max_pool(X, 2))


def test_uploads_and_calls_in_place_do_not_wait():
    """The host's array changes while earlier copies of it are still in the queue."""
    x = np.zeros((4, 8, 64, 64), np.float32)
    mp.avg_pool(mp.to_device(x, LAVAPIPE), 9, 1, 4)
    _, waits = _native.get_device_counts(LAVAPIPE)
    results = []
    for number in range(20):
        x[...] = number
        y = mp.to_device(x, LAVAPIPE)
        results.append(mp.avg_pool(y, 9, 1, 4, out=y))
    assert _native.get_device_counts(LAVAPIPE)[1] == waits
    for number, y in enumerate(results):
        assert (np.asarray(y) == number).all()


def test_mistakes_are_named():
    x = mp.to_device(X, LAVAPIPE)
    for call, error, message in [
        (lambda: mp.to_device(X, "cpu"), ValueError, "expected a Vulkan device"),
        (lambda: mp.to_device(["a"], LAVAPIPE), TypeError, "cannot put elements of type"),
        (lambda: mp.max_pool(x, 2, target=SWIFTSHADER), ValueError, "but the call is on"),
        (lambda: mp.DeviceArray((2, -1), np.float32, LAVAPIPE), ValueError, "negative size"),
        (lambda: mp.max_pool(x, 2, out=x), ValueError, r"out must have shape \(2, 3, 4, 5\)"),
        (lambda: mp.max_pool(x, 1, out=X.copy()), TypeError, "must be on the device"),
        (lambda: mp.max_pool(x, 11), ValueError, "output-size"),
        (lambda: mp.fft.fftn(x, (4,), (3,)), ValueError, "cannot crop or pad"),
        (lambda: mp.fft.ifftn(x), TypeError, "must have elements of type complex64"),
        (lambda: x.reshape(7, -1), ValueError, "cannot reshape"),
        (lambda: np.asarray(x, copy=False), ValueError, "only as a copy"),
        (lambda: copy.deepcopy(x), TypeError, "cannot pickle or copy"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_a_process_may_fork_and_end_with_calls_in_the_queue():
    """The child skips the exit handlers, since that of the validation layers may hang there."""
    code = """if True:
        import os, numpy as np, mlir_pool as mp
        x = mp.to_device(np.ones((4, 8, 128, 128), np.float32))
        for _ in range(20):
            x = mp.avg_pool(x, 3, 1, 1)
        if os.fork() == 0:
            try:
                np.asarray(x)
            except ValueError as error:
                del x
                os._exit("forked" not in str(error))
            os._exit(1)
        assert os.wait()[1] == 0
        x = mp.avg_pool(x, 3, 1, 1)"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
