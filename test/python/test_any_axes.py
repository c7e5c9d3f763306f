"""`axes=`, booleans and wide integers, against SciPy and NumPy."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, signal

import mlir_pool as mp

RANDOM = np.random.default_rng(0)
COLOUR = RANDOM.integers(0, 256, (37, 50, 3), np.uint8)
IMAGES = {
    "colour": COLOUR,
    "grey": COLOUR[..., 1],
    "deep": COLOUR[..., 0].astype(">u2") * 257,
    "float": np.asfortranarray(COLOUR / np.float32(255)),
    "mask": COLOUR[..., 2] > 20,
    "odd bytes": (COLOUR[..., 2] % 7).view(bool),
}


@pytest.mark.parametrize("name", IMAGES)
def test_erosion_dilation_and_block_sums(name):
    image = IMAGES[name]
    plain, size = (
        image + 0 if image.dtype != bool else image.view(np.uint8) != 0,
        (5, 3, 1)[: image.ndim],
    )
    for ours, theirs in ((mp.min_pool, ndimage.grey_erosion), (mp.max_pool, ndimage.grey_dilation)):
        found = ours(image, (5, 3), 1, "same", axes=(0, 1))
        assert found.dtype == plain.dtype
        assert found.tobytes() == theirs(plain, size, mode="nearest").tobytes()
    blocks = plain[:36, :48].reshape(9, 4, 12, 4, *image.shape[2:]).sum(axis=(1, 3))
    np.testing.assert_allclose(mp.sum_pool(image, 4, axes=(0, 1)), blocks, rtol=1e-6, strict=True)


@pytest.mark.parametrize("axes", [0, -1, (1, 2), (2, 1), (0, 3), (3, 0, 2)])
@pytest.mark.parametrize("order", ["new", "C", "F"])
def test_any_axes_in_any_order(axes, order):
    x = np.random.default_rng(1).standard_normal((5, 6, 7, 8), np.float32)
    kernel = (2, 3, 4)[: np.size(axes)]
    windows = sliding_window_view(x, kernel, axes)
    expected = windows.max(tuple(range(4, windows.ndim)))
    out = None if order == "new" else np.zeros_like(expected, order=order)
    found = mp.max_pool(x, kernel, 1, axes=axes, out=out)
    assert out is None or found is out
    np.testing.assert_array_equal(found, expected, strict=True)
    np.testing.assert_array_equal(mp.global_max_pool(x, axes=axes), x.max(axes, keepdims=True))


def test_a_series_and_its_indices():
    x = np.array([3, 1, 4, 1, 5, 9], np.int16)
    y, indices = mp.min_pool(x, 3, axes=0, return_indices=True)
    assert (y.tolist(), indices.tolist()) == ([1, 1], [1, 3])
    assert mp.max_unpool(y, indices, 6, axes=0).tolist() == [0, 1, 0, 1, 0, 0]
    assert mp.avg_pool_to_size(x, 2, axes=0).tolist() == [3, 5]


def test_spectral_pooling_of_an_image():
    image = COLOUR / 255
    expected = signal.resample(signal.resample(image, 9, axis=0), 20, axis=1)
    np.testing.assert_allclose(mp.spectral_pool(image, (9, 20), axes=(0, 1)), expected)


def test_axes_on_a_device():
    x = np.arange(24, dtype=np.float32).reshape(4, 6)
    y = mp.min_pool(mp.to_device(x), 2, axes=(0, 1))
    np.testing.assert_array_equal(np.asarray(y), x[::2, ::2])
    with pytest.raises(ValueError, match="neighbours in rising order"):
        mp.min_pool(y, 1, axes=(1, 0))


def test_empty_windows_of_booleans():
    out = np.zeros(3, bool)
    assert mp.min_pool(np.array([False]), 1, padding=1, axes=0, out=out) is out
    assert out.view(np.uint8).tolist() == [1, 0, 1]
    assert mp.max_pool(np.array([True]), 1, padding=1, axes=0).tolist() == [False, True, False]


def test_every_maximum_can_ignore_nan():
    x = np.array([[[1, np.nan, 3, 2]]], np.float32)
    assert mp.global_max_pool(x, nan_mode="ignore").item() == 3
    assert mp.max_pool_to_size(x, 2, nan_mode="ignore").tolist() == [[[1, 3]]]
    assert mp.min_pool(x, 2, nan_mode="ignore").tolist() == [[[1, 2]]]
    assert np.isnan(mp.global_max_pool(x).item())


@pytest.mark.parametrize("target", ["cpu", "vulkan", "reference"])
@pytest.mark.parametrize("divisor", [None, 3])
@pytest.mark.parametrize("dtype", ["u2", "i4", "u4", "i8", "u8"])
def test_means_of_wide_integers_are_exact(dtype, divisor, target):
    limits, random = np.iinfo(dtype), np.random.default_rng(2)
    x = random.integers(limits.min, limits.max, (40, 4), dtype, endpoint=True)
    x[:2] = np.array([[limits.min], [limits.max]], dtype)
    x[2:20] = random.integers(-3 * (limits.min < 0), 4, (18, 4))

    def round_away(mean):
        nearest = int(abs(mean) + Fraction(1, 2)) * (1 if mean > 0 else -1)
        return min(max(nearest, limits.min), limits.max)

    expected = [[round_away(Fraction(sum(row), divisor or 4))] for row in x.tolist()]
    assert mp.avg_pool(x, 4, axes=1, divisor=divisor, target=target).tolist() == expected
    sums = mp.sum_pool(x, 4, axes=1, target=target)
    np.testing.assert_array_equal(sums, x.sum(1, keepdims=True), strict=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "unless axes= names them"),
        ({"axes": 2}, "out of bounds"),
        ({"axes": (0, -2)}, "repeated axis"),
        ({"axes": ()}, "1 to 3 axes"),
        ({"axes": 0, "channels_last": True}, "either axes or channels_last"),
        ({"axes": 0, "kernel": (2, 2)}, "one entry for each of 1 spatial axes"),
        ({"axes": (1, 0), "out": np.zeros((2, 3))}, r"have shape \(2, 2\), but has \(2, 3\)"),
        ({"axes": 0, "out": np.zeros((2, 3))}, "sizes on the axes that are not pooled"),
    ],
)
def test_bad_axes(options, message):
    with pytest.raises(ValueError, match=message):
        mp.max_pool(np.ones((4, 4)), **{"kernel": 2, **options})
