"""An average is rounded once, and its sum of integers has all the bits that it needs."""

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import DEVICES, LAVAPIPE

TARGETS = ["cpu", "reference", *DEVICES]


def global_mean(element, sizes="?x?x?", flags=""):
    return f"""func.func @f(%x: tensor<{sizes}x{element}>) -> tensor<?x?x1x{element}> {{
      %one = pool.const_shape [1] : !pool.shape<1>
      %y = pool.avg_pool_to_size %x, %one channels_first {flags}
          : (tensor<{sizes}x{element}>, !pool.shape<1>) -> tensor<?x?x1x{element}>
      return %y : tensor<?x?x1x{element}>
    }}"""


@pytest.mark.parametrize("target", TARGETS)
def test_the_mean_of_equal_integers_is_that_integer(target):
    integers = np.arange(-255, 256, dtype=np.float32).reshape(1, -1, 1)
    any_length = mp.compile(global_mean("f32"), target).f
    for length in range(1, 130):
        assert np.array_equal(any_length(integers.repeat(length, 2)), integers), length
    for length in (7, 41):
        x = integers.repeat(length + 2, 2)
        found = mp.avg_pool(x, (length,), 1, length // 2, target=target)
        assert np.array_equal(found, x)


@pytest.mark.parametrize("target", DEVICES)
def test_a_gpu_rounds_each_quotient_correctly(target):
    source = """!t = tensor<?xf32>
    func.func @f(%a: !t, %b: !t) -> !t {
      %y = arith.divf %a, %b : !t
      return %y : !t
    }"""
    generator = np.random.default_rng(0)
    a, b = generator.integers(0, 2**32, (2, 100_000), np.uint32).view(np.float32)
    edges = np.float32([0, -0.0, 1, 2 - 2**-23, 1 + 2**-23, 3, 2**-126, 3e38, np.inf, np.nan])
    a, b = np.append(a, edges.repeat(len(edges))), np.append(b, np.tile(edges, len(edges)))
    with np.errstate(all="ignore"):
        expected = a / b
        # A driver may flush subnormals.
        normal = ~np.any([(x != 0) & (abs(x) < 2**-126) for x in (a, b, expected)], 0)
    found = mp.compile(source, target).f(a, b)
    np.testing.assert_array_equal(found[normal], expected[normal])


def tosa_mean(total, count):
    """TOSA's `apply_scale_32` by its `reciprocal_scale`, in unbounded integers."""
    log2 = (count - 1).bit_length()
    multiplier = (((1 << 30) + 1) << log2) // count
    return (total * multiplier + (1 << (29 + log2))) >> (30 + log2)


@pytest.mark.parametrize("kernel", [128, 129])
@pytest.mark.parametrize("zero_point", [-128, 127])
def test_every_sum_of_bytes_over_every_count(zero_point, kernel):
    """The windows at the border hold from 1 to `kernel` taps, and each row has other sums."""
    excess = np.arange(255 * kernel + 1).reshape(-1, 1) - 255 * np.arange(kernel)
    steps = np.clip(excess, 0, 255) * (1 if zero_point < 0 else -1)
    options = {"input_zero_point": zero_point, "output_zero_point": zero_point}
    x = (steps + zero_point).astype(np.int8).T
    found = mp.avg_pool(x, (kernel,), 1, [(kernel - 1, 0)], channels_last=True, **options)
    for count, sums in enumerate(steps.cumsum(1).T, 1):
        assert np.array_equal(found[count - 1], tosa_mean(sums, count) + zero_point), count


@pytest.mark.parametrize("target", ["cpu", "reference", LAVAPIPE])
@pytest.mark.parametrize("is_static", [True, False])
def test_a_sum_of_i16_that_leaves_i32(is_static, target):
    generator = np.random.default_rng(0)
    for length in (2**16 + 1, 512 * 512, *(() if is_static else (5, 2**16))):
        x = np.int16([[np.full(length, value) for value in (-32768, 32767, 0, 0, 0)]])
        x[0, 2:] = generator.integers(
            [[-32768], [20000], [-32768]], [[0], [32768], [32768]], (3, length)
        )
        function = mp.compile(global_mean("i16", f"?x?x{length if is_static else '?'}"), target).f
        expected = [tosa_mean(int(row.sum(dtype=np.int64)), length) for row in x[0]]
        assert expected[:2] == [-32768, 32767]
        assert function(x).ravel().tolist() == expected


@pytest.mark.parametrize("channels_last", [False, True])
def test_the_mean_of_a_photo_of_12_megapixels(channels_last):
    photo = np.full((1, 3, 3000, 4000), np.uint8([255, 200, 0]).reshape(3, 1, 1))
    photo[:, 2, :1000] = 255
    x = np.moveaxis(photo, 1, -1) if channels_last else photo
    assert mp.global_avg_pool(x, channels_last=channels_last).ravel().tolist() == [255, 200, 85]


def test_long_windows_with_zero_points_padding_and_a_divisor():
    x = np.full((1, 1, 70_000), 32767, np.int16)
    options = {"input_zero_point": -32768, "output_zero_point": -32768}
    assert mp.avg_pool(x, (70_000,), **options).item() == 32767
    assert mp.avg_pool(x, (70_000,), divisor=5 * 65535, **options).item() == 14_000 - 32768
    padded = mp.avg_pool(x, (140_000,), padding=35_000, count_include_pad=True, **options)
    assert padded.item() == 0


def test_an_accumulator_that_is_given_must_hold_the_sum():
    function = mp.compile(global_mean("i16", flags="acc_type i32")).f
    assert function(np.full((1, 1, 2**16), -32768, np.int16)).item() == -32768
    with pytest.raises(ValueError, match=r"\[accumulator-overflow\]"):
        function(np.zeros((1, 1, 2**16 + 1), np.int16))
