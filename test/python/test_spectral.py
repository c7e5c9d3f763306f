"""The transforms against NumPy, and spectral pooling against SciPy."""

import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.signal
from PIL import Image

import mlir_pool as mp
from differential import host_isas, run_guarded
from gpu_devices import LAVAPIPE, SWIFTSHADER
from pool_opt import ROOT
from spectral_cases import OPS, TOLERANCES, assert_close, random_spectral_case

SEEDS = int(os.environ.get("POOL_SPECTRAL_SEEDS", "12"))


def check_random_op(op, seed, target, elements, isa="host"):
    case = random_spectral_case(f"{seed} {target}", op, elements)
    print(case.source(), case, isa)
    x = case.input(seed)
    expected, function = case.truth(x), mp.compile(case.source(), target, isa=isa).f
    for (found,) in run_guarded(function, [x], [expected.astype(x.dtype)]):
        assert_close(found, expected, TOLERANCES[case.element])


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("op", OPS)
def test_cpu(op, seed):
    isa = host_isas()[seed % len(host_isas())]
    check_random_op(op, seed, "cpu", ["f32", "f32", "f32", "f64", "f16", "bf16"], isa)


@pytest.mark.parametrize("seed", range(SEEDS // 2))
@pytest.mark.parametrize("op", OPS)
def test_reference(op, seed):
    check_random_op(op, seed, "reference", ["f64", "f64", "f16"])


@pytest.mark.parametrize("seed", range(SEEDS // 2))
@pytest.mark.parametrize("op", OPS)
def test_vulkan(op, seed):
    check_random_op(op, seed, SWIFTSHADER if seed % 6 == 5 else LAVAPIPE, ["f32", "f32", "f16"])


@pytest.mark.parametrize("target", ["cpu", LAVAPIPE])
@pytest.mark.parametrize("length", [1000, 1125, 8192, 10007, 2 * 1009])
def test_one_long_line(length, target):
    x = np.random.default_rng(length).standard_normal(length).astype(np.float32)
    half = mp.fft.rfftn(x, target=target)
    assert_close(half, np.fft.rfft(x.astype(np.float64)))
    assert_close(mp.fft.irfftn(half, [length], target=target), x)


@pytest.mark.parametrize(("length", "size"), [(2048, 1024), (1200, 2500), (1125, 600), (5000, 3)])
def test_pooling_one_long_line(length, size):
    x = np.random.default_rng(length).standard_normal((1, length)).astype(np.float32)
    assert_close(mp.spectral_pool(x, [size]), scipy.signal.resample(x.astype(float), size, axis=1))


@pytest.mark.parametrize(
    ("name", "dtype", "arguments"),
    [
        ("fftn", np.complex64, {}),
        ("fftn", np.float32, {"axes": (-1, 0), "norm": "ortho"}),
        ("fftn", np.complex128, {"s": (3, 9), "axes": (0, 2)}),
        ("fftn", np.complex64, {"axes": (1, 1)}),
        ("ifftn", np.int16, {"s": (-1,), "axes": (1,), "norm": "forward"}),
        ("ifftn", np.float16, {"axes": [2]}),
        ("rfftn", np.float64, {"s": (7, 3), "axes": (2, 1)}),
        ("rfftn", np.bool_, {"axes": (2, 0, 2)}),
        ("irfftn", np.complex64, {}),
        ("irfftn", np.float32, {"s": (2, 15), "axes": (0, 1)}),
    ],
)
def test_numpys_signatures_and_types(name, dtype, arguments):
    x = np.random.default_rng(0).standard_normal((4, 5, 12)).view(np.complex128) * 9
    x = (x if np.dtype(dtype).kind == "c" else x.real).astype(dtype)
    function, expected = getattr(mp.fft, name), getattr(np.fft, name)(x, **arguments)
    swapped = x.astype(x.dtype.newbyteorder())
    for array in (x, np.asfortranarray(x), swapped, np.repeat(x, 2, -1)[..., ::2]):
        before = array.copy()
        found = function(array, **arguments)
        assert found.dtype == expected.dtype
        assert_close(found, expected, 1e-3 if dtype == np.float16 else 1e-5)
        assert np.array_equal(array, before)
    for out in (np.empty_like(found), np.empty(found.shape, np.complex128, "F")):
        assert function(x, **arguments, out=out) is out
        assert np.array_equal(out, found)


def test_no_axes_no_lines_and_a_transform_in_place():
    x = np.arange(6).astype(np.complex64).reshape(2, 3)
    copy = mp.fft.fftn(x, axes=())
    assert np.array_equal(copy, x)
    assert not np.shares_memory(copy, x)
    assert mp.fft.fftn(x[0, 0]) == x[0, 0]
    assert mp.fft.rfftn(np.ones((0, 8)), axes=[1]).shape == (0, 5)
    assert_close(mp.fft.fftn(x, out=x), np.fft.fftn(copy))


def test_a_nan_stays_in_its_line():
    x = np.ones((5, 16), np.float32)
    x[2, 3] = np.nan
    for y in (mp.fft.rfftn(x, axes=[1]), mp.spectral_pool(x, [6])):
        assert np.isnan(y).any(1).tolist() == [False, False, True, False, False]


def test_batch_sizes_share_a_kernel(monkeypatch):
    monkeypatch.setattr(mp._kernels, "SHAPES_PER_FORM", 0)
    monkeypatch.setattr(mp._kernels, "cache", mp._kernels.KernelCache())
    sources, compile = [], mp._module.compile
    monkeypatch.setattr(mp._module, "compile", lambda *a: sources.append(a[0]) or compile(*a))
    for batch in (1, 17, 40):
        x = np.random.default_rng(batch).standard_normal((batch, 6))
        assert_close(mp.fft.rfftn(x, axes=[1]), np.fft.rfft(x), 1e-13)
    assert len(sources) == 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: mp.fft.fftn(x, axes=[3]), ValueError, "axis 3 is out of bounds"),
        (lambda x: mp.fft.fftn(x, [0], [1]), ValueError, "must be at least 1"),
        (lambda x: mp.fft.fftn(x, [2], [0, 1]), ValueError, "must have one length"),
        (lambda x: mp.fft.fftn(x, norm="unit"), ValueError, "norm must be"),
        (lambda x: mp.fft.fftn(x.astype(str)), TypeError, "cannot transform"),
        (lambda x: mp.fft.rfftn(x, out=x * 1j), ValueError, r"must have shape \(1, 1, 3\)"),
        (lambda x: mp.fft.rfftn(x * 1j), TypeError, "takes real numbers"),
        (lambda x: mp.fft.irfftn(x, [2**25], [0]), ValueError, "at most 2\\^24"),
        (lambda x: mp.spectral_pool(x, 0), ValueError, "output-size"),
        (lambda x: mp.spectral_pool(x, 2**30), ValueError, "at most 2\\^24"),
        (lambda x: mp.spectral_pool(x.astype(int), 2), TypeError, "element-type"),
        (lambda x: mp.spectral_pool(x, 2**19, target=LAVAPIPE), ValueError, "at most 2\\^18"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(np.ones((1, 1, 4), np.float32))


@pytest.mark.parametrize("target", ["cpu", LAVAPIPE])
def test_tosa(target):
    full, half = "tensor<?x8x16xf32>", "tensor<?x8x9xf32>"
    source = f"""func.func @f(%a: {full}, %b: {full}) -> ({full}, {full}, {half}, {half}) {{
      %0, %1 = tosa.fft2d %a, %b {{inverse = true}} : ({full}, {full}) -> ({full}, {full})
      %2, %3 = tosa.rfft2d %a : ({full}) -> ({half}, {half})
      return %0, %1, %2, %3 : {full}, {full}, {half}, {half}
    }}"""
    a, b = np.random.default_rng(0).standard_normal((2, 3, 8, 16), np.float32)
    parts = mp.compile(source, target).f(a, b)
    assert_close(parts[0] + 1j * parts[1], np.fft.ifft2(a + 1j * b, norm="forward"))
    assert_close(parts[2] + 1j * parts[3], np.fft.rfft2(a))


def test_the_example_draws_the_picture_of_the_docs(tmp_path):
    path = tmp_path / "picture.png"
    subprocess.run([sys.executable, ROOT / "examples/downsample.py", path], check=True)
    found, shown = (np.asarray(Image.open(p), int) for p in (path, ROOT / "docs/spectral.png"))
    assert np.abs(found - shown).max() <= 1
