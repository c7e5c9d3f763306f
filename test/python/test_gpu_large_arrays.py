"""Arrays that are larger than one binding, which on lavapipe has 128 MiB."""

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import LAVAPIPE


def draw(shape, dtype):
    return np.random.default_rng(0).integers(-128, 128, shape, np.int8).astype(dtype)


@pytest.mark.parametrize("shape", [(3, 5, 1501, 1499), (1, 1, 5801, 5803)])
def test_a_batch_or_one_plane_with_indices(shape):
    x = draw(shape, np.float32)
    found, expected = (
        mp.max_pool(x, 3, 7, 1, return_indices=True, target=target) for target in (LAVAPIPE, "cpu")
    )
    assert all(map(np.array_equal, found, expected))


def test_tiles_of_bytes_share_words():
    x = draw((1, 1, 2**27 + 3), np.int8)
    found = mp.max_pool(x, 2, 13, target=LAVAPIPE)
    assert np.array_equal(found, np.maximum(x[..., :-1:13], x[..., 1::13]))


def test_an_unpooling_has_scratch_memory_to_split():
    x = draw((3, 1, 1000), np.float32)
    indices = np.broadcast_to(np.arange(1000) * 12_000, x.shape)
    found = mp.max_unpool(x, indices, (12_000_000,), target=LAVAPIPE)
    assert np.array_equal(found[..., ::12_000], x)
    assert np.count_nonzero(found) == np.count_nonzero(x)


def test_dynamic_sizes_and_a_run_time_window():
    source = """!s = !pool.shape<1>
    func.func @f(%x: tensor<?x?x2xi32>, %window: !s) -> tensor<?x?x2xi32> {
      %pad = pool.const_shape [0, 0] : !pool.shape<2>
      %y = pool.max_pool %x, %window, %window, %pad
          : (tensor<?x?x2xi32>, !s, !s, !pool.shape<2>) -> tensor<?x?x2xi32>
      return %y : tensor<?x?x2xi32>
    }"""
    pool = mp.compile(source, LAVAPIPE).f
    x = draw((3, 6_000_000, 2), np.int32)
    for part, window in [(x, 5), (x[:1, :10], 5), (x, 4)]:
        expected = part.reshape(len(part), -1, window, 2).max(axis=2)
        assert np.array_equal(pool(part, (window,)), expected)
    with pytest.raises(ValueError, match="kernel"):
        pool(x, (0,))


def test_only_an_intermediate_is_large():
    source = """!s = !pool.shape<1>
    func.func @f(%x: tensor<?x100x1xi32>) -> tensor<?x100x1xi32> {
      %many = pool.const_shape [120000] : !s
      %few = pool.const_shape [100] : !s
      %large = pool.max_pool_to_size %x, %many
          : (tensor<?x100x1xi32>, !s) -> tensor<?x120000x1xi32>
      %y = pool.max_pool_to_size %large, %few
          : (tensor<?x120000x1xi32>, !s) -> tensor<?x100x1xi32>
      return %y : tensor<?x100x1xi32>
    }"""
    x = draw((300, 100, 1), np.int32)
    assert np.array_equal(mp.compile(source, LAVAPIPE).f(x), x)
