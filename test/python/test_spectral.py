"""The transforms against NumPy, and spectral pooling against SciPy."""

import math
import os
import random
import subprocess
import sys

import numpy as np
import pytest
import scipy.signal
from PIL import Image

import mlir_pool as mp
from differential import host_isas, run_guarded
from gpu_devices import LAVAPIPE, SWIFTSHADER
from mlir_pool._arrays import DTYPES
from pool_opt import ROOT

SEEDS = int(os.environ.get("POOL_SPECTRAL_SEEDS", "12"))
LENGTHS = [1, 2, 3, 4, 5, 6, 7, 8, 12, 15, 16, 22, 31, 32, 37, 56, 64, 74, 101, 256, 300, 512, 1024]
TOLERANCES = {"f64": 1e-13, "f32": 1e-5, "f16": 1e-3, "bf16": 8e-3}
NORMS = {"none": "backward", "length": "forward", "root": "ortho"}
INVERSE_NORMS = {"none": "forward", "length": "backward", "root": "ortho"}
OPS = ["fft", "rfft", "irfft", "spectral_pool", "spectral_pool_grad"]


def assert_close(found, expected, tolerance=1e-5):
    assert found.shape == expected.shape
    error = np.linalg.norm((found.astype(expected.dtype) - expected).ravel())
    assert error <= tolerance * np.linalg.norm(expected.ravel())


def to_parts(x):
    return np.stack([x.real, x.imag], -1)


def resample(x, sizes, transposed=False):
    for axis, size in sizes.items():
        if transposed:
            matrix = scipy.signal.resample(np.eye(size), x.shape[axis], axis=0)
            x = np.moveaxis(np.moveaxis(x, axis, -1) @ matrix, -1, axis)
        else:
            x = scipy.signal.resample(x, size, axis=axis)
    return x


def draw_shape(draw, rank):
    while math.prod(shape := draw.choices(LENGTHS[: draw.choice([9, 17, 99])], k=rank)) > 30000:
        pass
    return shape


def draw_transform(draw, op):
    """The input's shape, its static dimensions, the size operand, the options, and the truth."""
    shape = draw_shape(draw, draw.choice([1, 2, 2, 3, 4]))
    axes = draw.sample(range(len(shape)), min(draw.choice([0, *[1, 1, 2, 3] * 3]), len(shape)))
    scaling, has_flag = draw.choice(list(NORMS)), draw.random() < 0.4
    size, flag = [], {"fft": "inverse", "rfft": "full", "irfft": ""}[op] * has_flag
    if op == "irfft":
        size = [shape[axes[-1]] if axes else 1]
        if axes and not has_flag:
            shape[axes[-1]] = size[0] // 2 + 1
        elif axes:
            shape[axes[-1]] = draw.randint(1, size[0])

    def truth(x):
        x = x if op == "rfft" else x[..., 0] + 1j * x[..., 1]
        if not axes:
            return x.real if op == "irfft" else to_parts(x)
        if op == "irfft":
            s = [x.shape[axis] for axis in axes[:-1]] + size
            return np.fft.irfftn(x, s, axes, INVERSE_NORMS[scaling])
        if flag == "inverse":
            return to_parts(np.fft.ifftn(x, axes=axes, norm=INVERSE_NORMS[scaling]))
        function = np.fft.rfftn if op == "rfft" and not flag else np.fft.fftn
        return to_parts(function(x, axes=axes, norm=NORMS[scaling]))

    options = f"axes {axes} {flag} scaling {scaling}"
    return shape + [2] * (op != "rfft"), [*axes, len(shape)], size, options, truth


def draw_pooling(draw, op):
    count, is_first = draw.choice([1, 1, 2, 2, 3]), draw.random() < 0.5
    shape = draw_shape(draw, count + draw.choice([1, 2]))
    dims = list(range(len(shape) - count - (not is_first), len(shape) - (not is_first)))
    size = [draw.choice([n for n in LENGTHS if n <= 3 * shape[dim]][-8:]) for dim in dims]

    def truth(x):
        return resample(x, dict(zip(dims, size, strict=True)), op.endswith("grad"))

    return shape, dims, size, "channels_first" * is_first, truth


def make_source(op, element, sizes, size, options, rank):
    x, y = (f"tensor<{''.join(f'{n}x' for n in s)}{element}>" for s in (sizes, "?" * rank))
    kind = f"!pool.shape<{len(size)}>"
    return f"""func.func @f(%x: {x}) -> {y} {{
      {f"%size = pool.const_shape {size} : {kind}" * bool(size)}
      %y = pool.{op} %x{", %size" * bool(size)} {options} : ({x}{f", {kind}" * bool(size)}) -> {y}
      return %y : {y}
    }}"""


def check_random_op(op, seed, target, elements):
    draw = random.Random(f"{op} {seed} {target}")
    element = draw.choice(elements)
    shape, static, size, options, truth = (draw_pooling if "pool" in op else draw_transform)(
        draw, op
    )
    x = np.random.default_rng(seed).standard_normal(shape).astype(DTYPES[element])
    expected = truth(x.astype(np.float64))
    sizes = [n if dim in static or draw.random() < 0.7 else "?" for dim, n in enumerate(shape)]
    source = make_source(op, element, sizes, size, options, expected.ndim)
    isa = draw.choice(host_isas()) if target == "cpu" else "host"
    print(source, shape, isa)
    function = mp.compile(source, target, isa=isa).f
    for (found,) in run_guarded(function, [x], [expected.astype(x.dtype)]):
        assert_close(found, expected, TOLERANCES[element])


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("op", OPS)
def test_cpu(op, seed):
    check_random_op(op, seed, "cpu", ["f32", "f32", "f32", "f64", "f16", "bf16"])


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
