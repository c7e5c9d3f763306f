"""The pooling functions, against values worked out by hand."""

import subprocess
import sys
import tracemalloc

import ml_dtypes
import numpy as np
import pytest

import mlir_pool as mp
from test_module import FORMS

NAN, INF = np.nan, np.inf
ROW = np.array([[[1, -4, 3, 6, -2]]], np.float32)
CUBE = np.random.default_rng(0).standard_normal((2, 3, 4, 6), np.float32)


def row(values, dtype=np.float32):
    return np.array([[values]], dtype)


@pytest.mark.parametrize("target", ["cpu", "reference"])
@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize(
    ("function", "x", "arguments", "options", "expected"),
    [
        (mp.max_pool, ROW, [2], {}, [1, 6]),
        (mp.max_pool, ROW, [2, 1], {}, [1, 3, 6, 6]),
        (mp.max_pool, ROW, [[2], [2], [1]], {}, [1, 3, 6]),
        (mp.max_pool, ROW, [2, 2, [(2, 1)]], {}, [-INF, 1, 6, -2]),
        (mp.max_pool, ROW, [2, 1, 0, 3], {}, [6, -2]),
        (mp.max_pool, ROW, [2], {"ceil_mode": True}, [1, 6, -2]),
        (mp.max_pool, ROW, [2, 2, "same_upper"], {}, [1, 6, -2]),
        (mp.max_pool, ROW, [2, 2, "same_lower"], {"ceil_mode": True}, [1, 3, 6]),
        (mp.max_pool, ROW, [2, 1, "same_upper", 3], {}, [3, 6, -2, 3, 6]),
        (mp.max_pool, ROW, [2, 2, "valid"], {"ceil_mode": True}, [1, 6]),
        (mp.max_pool, row([1, NAN, NAN, NAN]), [2], {}, [NAN, NAN]),
        (
            mp.max_pool,
            row([1, NAN, NAN, NAN]),
            [2, 2, 2],
            {"nan_mode": "ignore"},
            [-INF, 1, NAN, -INF],
        ),
        (mp.max_pool, row([200, 3], np.uint8), [2, 2, [(2, 0)]], {}, [0, 200]),
        (mp.max_pool, row([1], ml_dtypes.float8_e4m3fn), [1, 1, [(1, 0)]], {}, [-448, 1]),
        (mp.avg_pool, ROW, [2, 2, 1], {}, [1, -0.5, 2]),
        (mp.avg_pool, ROW, [2, 2, 1], {"count_include_pad": True}, [0.5, -0.5, 2]),
        (mp.avg_pool, ROW, [2], {"ceil_mode": True, "count_include_pad": True}, [-1.5, 4.5, -2]),
        (mp.avg_pool, ROW, [2, 1, 0, 2], {"divisor": -1}, [-4, -2, -1]),
        (mp.avg_pool, row([1, 2]), [2, 1, 1, 3], {}, [0]),
        (mp.avg_pool, row([1, 2, -1, -2], np.int8), [2], {}, [2, -2]),
        (
            mp.avg_pool,
            row([10, 20], np.uint8),
            [2, 2, 2],
            {"input_zero_point": 5, "output_zero_point": 250},
            [250, 255, 250],
        ),
        (mp.lp_pool, ROW, [1, 2], {}, [5, 9]),
        (mp.lp_pool, ROW, [2, 2, 4, 1, 2], {"ceil_mode": True}, [4, 6]),
        (mp.max_pool_to_size, ROW, [2], {}, [3, 6]),
        (mp.max_pool_to_size, row([1, 2]), [[3]], {}, [1, 2, 2]),
        (mp.avg_pool_to_size, ROW, [4], {}, [-1.5, -0.5, 4.5, 2]),
        (mp.global_max_pool, ROW, [], {}, [6]),
        (mp.global_avg_pool, row([1, 2, 3, 6]), [], {}, [3]),
    ],
)
def test_values(function, x, arguments, options, expected, channels_last, target):
    expected = row(expected, x.dtype)
    if channels_last:
        x, expected = x.mT, expected.mT
    options = options | {"channels_last": channels_last, "target": target}
    out = np.empty_like(expected)
    assert function(x, *arguments, out=out, **options) is out
    for found in (out, function(x, *arguments, **options)):
        assert found.dtype == x.dtype
        np.testing.assert_array_equal(found.astype(float), expected.astype(float), strict=True)


@pytest.mark.parametrize("target", ["cpu", "reference"])
@pytest.mark.parametrize("channels_last", [False, True])
def test_indices_and_unpool(channels_last, target):
    options = {"channels_last": channels_last, "target": target}
    arrange = (lambda x: np.moveaxis(x, 1, -1)) if channels_last else np.asarray
    maxima = CUBE.reshape(2, 3, 2, 2, 3, 2).max(axis=(3, 5))
    kept = np.where(maxima.repeat(2, axis=2).repeat(2, axis=3) == CUBE, CUBE, 0)
    pair = np.empty_like(arrange(maxima)), np.empty_like(arrange(maxima), np.int64)
    y, indices = mp.max_pool(arrange(CUBE), 2, return_indices=True, out=pair, **options)
    assert y is pair[0]
    assert indices is pair[1]
    by_bins = mp.max_pool_to_size(arrange(CUBE), (2, 3), return_indices=True, **options)
    np.testing.assert_array_equal(by_bins, pair)
    out = np.ones_like(arrange(CUBE))
    assert mp.max_unpool(y, indices.astype(np.int16), (4, 6), out=out, **options) is out
    np.testing.assert_array_equal(out, arrange(kept))


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_unpool_skips_minus_one_and_keeps_the_last_duplicate(target):
    assert mp.max_unpool(ROW, [[[2, -1, 0, 2, 0]]], 3, target=target).tolist() == [[[-2, 0, 6]]]
    for bad in (3, -2, 2**63 - 1, -(2**63)):
        with pytest.raises(ValueError, match=rf"\[index-range\] .* -1 to 2, found {bad}"):
            mp.max_unpool(ROW, [[[0, 0, bad, 0, 0]]], 3, target=target)


def test_ranks():
    np.testing.assert_array_equal(mp.max_pool(CUBE[0], (2, 2)), mp.max_pool(CUBE, 2)[0])
    assert mp.max_pool(CUBE, (1, 2, 3)).shape == (2, 3, 2, 2)
    assert mp.avg_pool(CUBE[:0], 2).shape == (0, 3, 2, 3)
    assert mp.max_pool(np.ones((1, 1, 9, 9)), 2, 2, 2).shape == (1, 1, 6, 6)
    for x in (CUBE[0, 0], CUBE, CUBE.reshape(2, 3, 2, 2, 2, 3)):
        spatial = tuple(range(2, x.ndim))
        np.testing.assert_array_equal(mp.global_max_pool(x), x.max(spatial, keepdims=True))
        mean = x.mean(tuple(range(1, x.ndim - 1)), keepdims=True)
        np.testing.assert_allclose(mp.global_avg_pool(x, channels_last=True), mean, atol=1e-6)


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


@pytest.mark.parametrize("form", [*FORMS.values(), OnlyDLPack], ids=[*FORMS, "dlpack"])
def test_arrays_as_users_have_them(form):
    np.testing.assert_array_equal(mp.avg_pool(form(CUBE), 2), mp.avg_pool(CUBE, 2), strict=True)


def test_a_contiguous_array_is_not_copied():
    x, out = np.ones((1, 4, 512, 512), np.float32), np.zeros((1, 4, 256, 256), np.float32)
    mp.max_pool(x, 2)
    tracemalloc.start()
    mp.max_pool(OnlyDLPack(x), 2, out=OnlyDLPack(out))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < out.nbytes // 8
    assert out.min() == 1


def test_the_gil_is_released():
    """The kernel spins on a flag that only Python code in another thread can set."""
    source = """
    func.func @wait(%flags: memref<2xi32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %started = memref.atomic_rmw assign %one, %flags[%c0] : (i32, memref<2xi32>) -> i32
      scf.while : () -> () {
        %go = memref.atomic_rmw addi %zero, %flags[%c1] : (i32, memref<2xi32>) -> i32
        %waits = arith.cmpi eq, %go, %zero : i32
        scf.condition(%waits)
      } do {
        scf.yield
      }
      return
    }"""
    script = f"""
import threading, numpy, mlir_pool
flags = numpy.zeros(2, numpy.int32)
threading.Thread(target=mlir_pool.compile({source!r}).wait, args=[flags]).start()
while not flags[0]:
    pass
flags[1] = 1
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: mp.max_pool(ROW, 0), ValueError, r"^max_pool: \[kernel\] .* axis 0, found 0$"),
        (lambda: mp.max_pool(ROW, 2, 0), ValueError, r"\[stride\]"),
        (lambda: mp.max_pool(ROW, 2, 0, "same_upper"), ValueError, r"\[stride\]"),
        (lambda: mp.max_pool(ROW, 2, 1, -1), ValueError, r"\[pad\]"),
        (lambda: mp.max_pool(ROW, 6), ValueError, r"\[output-size\]"),
        (lambda: mp.max_pool(ROW, 2**70), ValueError, "kernel must fit in 64 bits"),
        (lambda: mp.max_pool(ROW, -(2**63)), ValueError, r"\[kernel\]"),
        (lambda: mp.max_pool(ROW, 2.0), TypeError, "kernel must hold integers"),
        (lambda: mp.max_pool(ROW, 2, (1, 1)), ValueError, "stride must have one entry for each"),
        (lambda: mp.max_pool(ROW, (1, 1, 1)), ValueError, "need an input of rank 5, or 4"),
        (lambda: mp.max_pool(ROW[0], 2), ValueError, "expected 1 to 3 spatial axes"),
        (lambda: mp.max_pool(ROW, 2, padding="full"), ValueError, "'same_upper'"),
        (lambda: mp.max_pool(ROW, 2, padding=[(1, 2, 3)]), ValueError, r"\(low, high\) pairs"),
        (lambda: mp.max_pool(ROW, 2, nan_mode="skip"), ValueError, "nan_mode"),
        (lambda: mp.max_pool(ROW, 2, target="tpu"), ValueError, "target"),
        (
            lambda: mp.max_pool(ROW, 2, out=ROW.copy()),
            ValueError,
            "out must be 1x1x2xf32, but is 1x1x5xf32",
        ),
        (lambda: mp.max_pool(ROW.astype(complex), 2), TypeError, "complex128"),
        (lambda: mp.avg_pool(ROW > 0, 2), TypeError, r"\[element-type\]"),
        (lambda: mp.lp_pool(ROW.astype(int), 2, 2), TypeError, r"\[element-type\]"),
        (lambda: mp.avg_pool(ROW, 2, divisor=0), ValueError, r"\[divisor\]"),
        (lambda: mp.avg_pool(ROW, 2, input_zero_point=1), ValueError, r"\[zero-point\]"),
        (lambda: mp.lp_pool(ROW, NAN, 2), ValueError, r"\[exponent\]"),
        (lambda: mp.lp_pool(ROW, "2", 2), TypeError, "p must be a number"),
        (lambda: mp.avg_pool_to_size(ROW, 0), ValueError, r"\[output-size\]"),
        (lambda: mp.global_avg_pool(ROW[..., :0]), ValueError, r"\[input-size\]"),
        (lambda: mp.global_avg_pool(ROW[0, 0]), ValueError, "a batch and a channel axis"),
        (lambda: mp.max_unpool(ROW, ROW, 9), TypeError, "indices must be integers"),
        (lambda: mp.max_unpool(ROW, [1], 9), ValueError, "indices must have shape"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("value", [255, 1e-3])
def test_high_powers_stay_in_range(value):
    found = mp.lp_pool(row([value, value]), 16, 2).item()
    assert found == pytest.approx(value * 2 ** (1 / 16), rel=1e-6)


@pytest.mark.parametrize(("dtype", "ulps"), [(np.float32, 3), (np.float64, 16)])
@pytest.mark.parametrize("p", [0.7, 1.5, 2.5, 3, 7.3])
def test_norms_are_accurate_at_every_magnitude(p, dtype, ulps):
    random = np.random.default_rng(0)
    reach = 30 if p > 2 else 20
    x = random.uniform(-2, 2, (1, 500, 3)) * 10.0 ** random.integers(-reach, reach, (1, 500, 1))
    x[0, :5] = [[0, 0, 0], [0, 0, 2], [np.inf, 1, 1], [np.nan, 1, 1], [1e-41 * (p > 2), 0, 0]]
    x = x.astype(dtype)
    # The exponents are rounded to the type of the sum.
    power, root = np.array([p, 1 / p], np.float64 if p > 2 else dtype).astype(np.longdouble)
    expected = (abs(x).astype(np.longdouble) ** power).sum(2, keepdims=True) ** root
    found = mp.lp_pool(x, p, 3)
    np.testing.assert_allclose(found, expected.astype(dtype), rtol=ulps * np.finfo(dtype).eps)


@pytest.mark.parametrize("channels_last", [False, True])
def test_long_sums_of_inexact_terms(channels_last):
    x = np.full((1, 2**23, 2) if channels_last else (1, 2, 2**23), 0.1, np.float32)
    np.testing.assert_allclose(mp.global_avg_pool(x, channels_last=channels_last), 0.1, 1e-5)
