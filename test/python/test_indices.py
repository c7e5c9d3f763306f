"""Indices of 32 bits, and indices from the strategies that combine taps out of order."""

import numpy as np
import pytest

import mlir_pool as mp
from differential import check_case, host_isas
from gpu_devices import LAVAPIPE
from mlir_pool import _calls, _positions
from pooling_cases import Case


@pytest.mark.parametrize("target", ["cpu", "reference", LAVAPIPE])
def test_narrow_indices_from_python(target):
    x = np.array([[[1, 4, 3, 2], [0, 0, 7, 7]]], np.float32)
    options = {"return_indices": True, "index_dtype": "int32", "target": target}
    for y, indices in (mp.max_pool(x, 2, **options), mp.max_pool_to_size(x, 2, **options)):
        assert (indices.dtype, indices.tolist()) == (np.int32, [[[1, 2], [0, 2]]])
        assert mp.max_unpool(y, indices, 4, target=target).tolist() == [
            [[0, 4, 3, 0], [0, 0, 7, 0]]
        ]


def test_other_types_of_indices_are_refused():
    with pytest.raises(TypeError, match="index_dtype must be int32 or int64, but is uint8"):
        mp.max_pool(np.ones((1, 1, 4)), 2, return_indices=True, index_dtype=np.uint8)


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_a_plane_too_large_for_narrow_indices(target):
    """There are no planes, so the input takes no memory."""
    case = Case("max_pool_to_size", "i8", [1, 1], 0, 1, True, {"size": [1, 1]}, indices=True)
    case.index_type, case.dynamic_dims = "i32", {2, 3}
    function = mp.compile(case.source(), target).f
    assert function(np.empty((0, 1, 2**16, 2**15), np.int8))[1].shape == (0, 1, 1, 1)
    with pytest.raises(ValueError, match=r"\[index-type\] .* at most 2147483648 elements"):
        function(np.empty((0, 1, 2**16, 2**15 + 1), np.int8))


@pytest.mark.parametrize("element", ["f32", "bf16", "ui8", "i32"])
@pytest.mark.parametrize(
    ("op", "flags"), [("max_pool", []), ("max_pool", ["ignore_nan"]), ("min_pool", [])]
)
@pytest.mark.parametrize(
    ("strategy", "along", "channels"),
    [("rolling", "columns", 3), ("separable", "columns", 1), ("blocked", "channels", 11)],
)
def test_shared_work_keeps_the_rules_for_ties_and_nans(
    strategy, along, channels, op, flags, element
):
    shapes = {"kernel": [7, 5], "stride": [1, 2], "pad": [3, 6, 0, 4]}
    case = Case(op, element, [15, 37], 2, channels, False, shapes, flags=flags, indices=True)
    case.schedule = f"strategy = {strategy}, along = {along}"
    # These seeds draw ties, zeros of both signs, NaNs and arbitrary bits.
    for seed, isa in zip((1, 11), host_isas() * 2, strict=False):
        check_case(case, seed, isa)


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("channels", [1, 3, 21])
@pytest.mark.parametrize(
    "window",
    [
        _positions.Window((3, 3), (2, 2), (1, 1), (1, 1), True),
        _positions.Window((2, 3), (1, 3), (0, 1), (3, 1), False),
        _positions.Window((8, 16), (3, 8), (4, 2), (1, 1), False),
    ],
)
def test_positions_in_the_window_give_the_gradient_that_indices_give(
    window, channels, channels_last
):
    generator = np.random.default_rng(0)
    planes = generator.integers(0, 40, (2, channels, 20, 41)).astype(np.float32)
    expected, indices = mp.max_pool(
        planes, *window[:4], ceil_mode=window.ceil_mode, return_indices=True, target="reference"
    )
    dy = generator.integers(1, 9, expected.shape).astype(np.float32)
    expected_dx = np.zeros_like(planes)
    for plane in np.ndindex(planes.shape[:2]):
        np.add.at(expected_dx[plane].ravel(), indices[plane].ravel(), dy[plane].ravel())

    def arrange(array):
        return np.moveaxis(array, 1, -1).copy() if channels_last else array

    x, dy = arrange(planes), arrange(dy)
    y, positions, dx = np.empty_like(dy), np.empty(dy.shape, np.int8), np.empty_like(x)
    options = {"window": window, "channels_last": channels_last}
    _positions.max_pool(x, **options, out=_calls.Outputs((y, positions)))
    _positions.max_pool_grad(dy, positions, **options, out=_calls.Outputs((dx,)))
    np.testing.assert_array_equal(y, arrange(expected))
    np.testing.assert_array_equal(dx, arrange(expected_dx))
