"""A schedule that suits an op on tensors still runs after later passes have changed the op."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import mlir_pool as mp
from cpu_schedules import chosen_schedules
from pool_opt import pool_opt, tile

X = np.random.default_rng(0).standard_normal((1, 4, 16, 48), np.float32)
CHOOSE = ("--pool-to-core", "--pool-choose-cpu-schedule")
ROLLING = "{pool.schedule = #pool.cpu_schedule<strategy = rolling, along = columns>}"


def strided(attributes=""):
    """Pools every other column into every other column."""
    return f"""!x = tensor<1x4x16x48xf32>
    !in = tensor<1x4x16x24xf32>
    !out = tensor<1x4x14x22xf32>
    func.func @f(%x: !x) -> !x {{
      %k = pool.const_shape [3, 3] : !pool.shape<2>
      %s = pool.const_shape [1, 1] : !pool.shape<2>
      %p = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
      %in = tensor.extract_slice %x[0, 0, 0, 0] [1, 4, 16, 24] [1, 1, 1, 2] : !x to !in
      %out = pool.max_pool %in, %k, %s, %p channels_first {attributes}
          : (!in, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> !out
      %zeros = arith.constant dense<0.0> : !x
      %y = tensor.insert_slice %out into %zeros[0, 0, 0, 0] [1, 4, 14, 22] [1, 1, 1, 2]
          : !out into !x
      return %y : !x
    }}"""


@pytest.mark.parametrize(("attributes", "passes"), [("", CHOOSE), (ROLLING, ()), (ROLLING, CHOOSE)])
def test_slices_with_a_stride(attributes, passes):
    source = pool_opt(strided(attributes), *passes).stdout
    expected = np.zeros_like(X)
    expected[..., :14, :44:2] = sliding_window_view(X[..., ::2], (3, 3), (2, 3)).max((-2, -1))
    assert np.array_equal(mp.compile(source).f(X), expected)
    # The user's schedule stays, and runs on copies. The pass's own choice gives way to another.
    (schedule,) = chosen_schedules(source)
    assert ("along = columns" in schedule) == bool(attributes)


def test_tiles_of_some_of_the_channels():
    source = """func.func @f(%x: tensor<1x32x32x3xf32>) -> tensor<1x30x30x3xf32> {
      %k = pool.const_shape [3, 3] : !pool.shape<2>
      %s = pool.const_shape [1, 1] : !pool.shape<2>
      %p = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
      %y = pool.max_pool %x, %k, %s, %p : (tensor<1x32x32x3xf32>, !pool.shape<2>, !pool.shape<2>,
          !pool.shape<4>) -> tensor<1x30x30x3xf32>
      return %y : tensor<1x30x30x3xf32>
    }"""
    tiled = tile(pool_opt(source, *CHOOSE).stdout, "pool.reduce_window", [0, 7, 0, 2])
    x = X.reshape(1, 32, 32, 3)
    expected = sliding_window_view(x, (3, 3), (1, 2)).max((-2, -1))
    assert np.array_equal(mp.compile(tiled).f(x), expected)


@pytest.mark.parametrize("passes", [(), CHOOSE], ids=len)
def test_lanes_that_suit_a_sum_in_i32(passes):
    source = """!x = tensor<1x?x256xi16>
    func.func @f(%x: !x) -> tensor<1x1x256xi16> {
      %one = pool.const_shape [1] : !pool.shape<1>
      %y = pool.avg_pool_to_size %x, %one
          {pool.schedule = #pool.cpu_schedule<strategy = direct, lanes = 256>}
          : (!x, !pool.shape<1>) -> tensor<1x1x256xi16>
      return %y : tensor<1x1x256xi16>
    }"""
    source = pool_opt(source, *passes).stdout
    assert sorted("lanes = 256" in fields for fields in chosen_schedules(source)) == [False, True]
    function = mp.compile(source).f
    for length in (3, 70_000):
        assert (function(np.full((1, length, 256), 32767, np.int16)) == 32767).all()
