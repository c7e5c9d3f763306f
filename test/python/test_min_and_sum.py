"""`pool.min_pool` and `pool.sum_pool` against NumPy, and the limits of a sum of integers.

The differential tests compare every strategy with the reference, which is checked here.
"""

import itertools
import math

import ml_dtypes
import numpy as np
import pytest

import mlir_pool as mp
from differential import as_tuple
from gpu_devices import DEVICES
from mlir_pool._arrays import DTYPES, is_float
from pooling_cases import TYPES, Case, assert_agrees, random_case

TARGETS = ["reference", "cpu", *DEVICES]


def list_windows(case, axis):
    """For each output on a spatial axis, the positions of its taps that lie in the input."""
    size, kernel, stride = (
        x[axis] for x in (case.spatial, case.shapes["kernel"], case.shapes["stride"])
    )
    dilation = case.shapes.get("dilation", [1] * 3)[axis]
    low, high = case.shapes["pad"][2 * axis : 2 * axis + 2]
    steps = (size + low + high - dilation * (kernel - 1) - 1) / stride
    starts = (
        np.arange(1 + (math.ceil if "ceil_mode" in case.flags else math.floor)(steps)) * stride
        - low
    )
    if "ceil_mode" in case.flags and starts[-1] >= size:
        starts = starts[:-1]
    windows = starts[:, None] + dilation * np.arange(kernel)
    return [taps[(taps >= 0) & (taps < size)] for taps in windows]


def take_sum(case, taps, _):
    dtype = DTYPES[case.widened or case.element]
    if is_float(dtype):
        return [taps.astype(np.float64).sum(-1).astype(dtype)]
    exact = (taps.astype(object) - case.zero_points.get("input_zp", 0)).sum(-1)
    exact += case.zero_points.get("output_zp", 0)
    # Only a sum of 64-bit integers may wrap around. NumPy raises if another does not fit.
    if taps.itemsize == 8:
        return [(exact % 2**64).astype(np.uint64).view(dtype)]
    return [exact.astype(dtype)]


def take_minimum(case, taps, places):
    if not places.size:
        greatest = np.inf if is_float(taps.dtype) else np.iinfo(taps.dtype).max
        if case.element == "f8E4M3FN":
            greatest = ml_dtypes.finfo(taps.dtype).max
        return [
            np.full(len(taps), greatest, taps.dtype),
            np.full(len(taps), -1, DTYPES[case.index_type]),
        ]
    is_nan = np.isnan(taps.astype(np.float64))
    numbers = np.where(is_nan, np.inf, taps.astype(np.float64)) if is_float(taps.dtype) else taps
    first_least = ((numbers == numbers.min(-1, keepdims=True)) & ~is_nan).argmax(-1)
    last_nan = places.size - 1 - is_nan[:, ::-1].argmax(-1)
    gives_nan = is_nan.all(-1) if "ignore_nan" in case.flags else is_nan.any(-1)
    winners = np.where(gives_nan, last_nan, first_least)
    return [taps[np.arange(len(taps)), winners], places[winners].astype(DTYPES[case.index_type])]


def pool_with_numpy(case, x):
    """The results of `case`, which must have a batch axis."""
    planes = x if case.channels_first else np.moveaxis(x, -1, 1)
    planes = planes.reshape(-1, math.prod(case.spatial))
    places = np.arange(planes.shape[1]).reshape(case.spatial)
    axes = [list_windows(case, axis) for axis in range(len(case.spatial))]
    reduce = take_sum if case.op == "sum_pool" else take_minimum
    windows = (places[np.ix_(*taps)].ravel() for taps in itertools.product(*axes))
    with np.errstate(invalid="ignore", over="ignore"):
        outputs = [reduce(case, planes[:, window], window) for window in windows]
    for number in range(1 + case.indices):
        y = np.stack([output[number] for output in outputs], -1)
        y = y.reshape(case.batch, case.channels, *map(len, axes))
        yield y if case.channels_first else np.moveaxis(y, 1, -1)


def check(case, arguments, target):
    print(case.source())
    results = as_tuple(mp.compile(case.source(), target).f(*arguments))
    for found, wanted in zip(results, pool_with_numpy(case, arguments[0]), strict=True):
        assert_agrees(found, wanted, case.summed)


@pytest.mark.parametrize(
    ("op", "element"), [(op, element) for op in ("min_pool", "sum_pool") for element in TYPES[op]]
)
def test_the_reference(op, element):
    for seed in range(8):
        case = random_case(seed, op, element)
        case.batch, case.channels = case.batch or 1, case.channels or 1
        case.dynamic_dims = set()
        check(case, case.arguments(seed), "reference")


def sum_of_rows(element, widened, taps, **settings):
    shapes = {"kernel": [taps], "stride": [1], "pad": [0, 0]}
    return Case("sum_pool", element, [taps], 1, 2, shapes=shapes, widened=widened, **settings)


def least_and_greatest(case):
    limits = np.iinfo(DTYPES[case.element])
    return np.resize(np.array([limits.min, limits.max], limits.dtype), case.shape)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("element", "widened", "zero_points", "most_taps"),
    [
        ("i8", "i16", {}, 256),
        ("ui8", "ui16", {}, 257),
        ("ui8", "i16", {"input_zp": 200, "output_zp": -30000}, 13),
        ("i16", "i32", {"input_zp": -32768, "output_zp": 2**31 - 2**20}, 16),
    ],
)
def test_a_window_that_could_overflow_fails_the_call(
    element, widened, zero_points, most_taps, target
):
    case = sum_of_rows(element, widened, most_taps, zero_points=zero_points)
    case.run_time, case.dynamic_dims = {"kernel", *zero_points}, {1}
    f, x = mp.compile(case.source(), target).f, least_and_greatest(case)
    assert_agrees(f(x, [most_taps], *zero_points.values()), *pool_with_numpy(case, x))
    with pytest.raises(ValueError, match=rf"\[accumulator-overflow\].* at most {most_taps} taps"):
        f(np.resize(x, (1, most_taps + 1, 2)), [most_taps + 1], *zero_points.values())


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("element", "widened", "taps"),
    [
        ("ui16", "i64", 2**15),  # The most taps that are added up in i32.
        ("ui16", "i64", 2**15 + 1),
        ("i32", "i64", 5),
        ("ui32", "ui64", 5),
        ("i64", "i64", 3),
        ("ui64", "ui64", 3),
    ],
)
def test_sums_of_the_extremes_of_a_type(element, widened, taps, target):
    case = sum_of_rows(element, widened, taps)
    check(case, [least_and_greatest(case)], target)


@pytest.mark.parametrize("target", TARGETS)
def test_run_time_zero_points_of_a_64_bit_sum(target):
    zero_points = {"input_zp": -(2**31), "output_zp": -7}
    case = sum_of_rows("i32", "i64", 4, zero_points=zero_points, run_time=set(zero_points))
    check(case, [least_and_greatest(case), *zero_points.values()], target)
