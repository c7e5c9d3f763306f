"""The gradient ops: the reference against calculus, and each back end against the reference."""

import json
import os

import numpy as np
import pytest

import mlir_pool as mp
from differential import host_isas, run_guarded
from gpu_devices import DEVICES, LAVAPIPE, pool_compile
from gradient_cases import GRADIENTS, Gradient
from mlir_pool import _gradients
from pool_opt import pool_opt
from pooling_cases import Case, assert_agrees

SEEDS = range(int(os.environ.get("POOL_GRADIENT_SEEDS", "12")))


def check(gradient, source=None, **options):
    print(gradient.source, gradient.case)
    expected = mp.compile(gradient.source, "reference").f(*gradient.arguments)
    assert expected.shape == gradient.x.shape
    function = mp.compile(source or gradient.source, **options).f
    first, second = (y for (y,) in run_guarded(function, gradient.arguments, [expected]))
    assert_agrees(first, expected, gradient.summed)
    assert first.tobytes() == second.tobytes()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("op", [op for op in GRADIENTS if op != "max_unpool"])
def test_the_reference_gives_the_slope_in_a_random_direction(op, seed):
    gradient = Gradient(seed, op, "f64")
    dx = mp.compile(gradient.source, "reference").f(*gradient.arguments)
    # The step leaves zeros unchanged. A maximum has ties there, and a norm has no derivative.
    step = 1e-7 * np.random.default_rng(0).standard_normal(dx.shape) * gradient.x
    above, below = (gradient.forward(gradient.x + sign * step)[0] for sign in (1, -1))
    is_finite = np.isfinite(above)
    rise = ((above[is_finite] - below[is_finite]) * gradient.dy[is_finite]).sum() / 2
    assert (dx * step).sum() == pytest.approx(rise, rel=1e-5, abs=1e-13)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("op", GRADIENTS)
def test_cpu(op, seed):
    isas = host_isas()
    check(Gradient(seed, op), isa=isas[seed // 2 % len(isas)])


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
@pytest.mark.parametrize("op", GRADIENTS)
def test_vulkan(op, seed):
    gradient = Gradient(100 + seed, op)
    needs_f64 = gradient.case.element == "f64" or (gradient.case.p or 0) > 2
    check(gradient, target=LAVAPIPE if needs_f64 else DEVICES[seed % 2])


@pytest.mark.parametrize("target", ["cpu", LAVAPIPE])
@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize(
    ("op", "stride", "options"),
    [
        ("avg_pool", 1, {}),
        ("avg_pool", 1, {"flags": ["count_include_pad"]}),
        ("lp_pool", 1, {"p": 1.0}),
        ("lp_pool", 2, {"p": 2.0}),
        ("lp_pool", 2, {"p": 3.0}),
    ],
)
def test_constant_windows_in_one_pass(op, stride, options, channels_first, target):
    shapes = {"kernel": [3, 3], "stride": [stride] * 2, "pad": [2, 0, 1, 1], "dilation": [2, 1]}
    case = Case(op, "f32", [9, 12], 2, 8, channels_first, shapes, **options)
    check(Gradient(0, op, case=case), target=target)


@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
@pytest.mark.parametrize(("channels", "channels_first"), [(2, True), (3, False), (21, False)])
@pytest.mark.parametrize(("kernel", "stride"), [(2, 2), (3, 2), (2, 3), (5, 4)])
def test_the_cpu_gathers_a_gradient_in_one_pass(kernel, stride, channels, channels_first, op):
    shapes = {"kernel": [kernel] * 2, "stride": [stride] * 2, "pad": [1, 0, 1, 1]}
    case = Case(op, "f32", [11, 150], 2, channels, channels_first, shapes, flags=["ceil_mode"])
    gradient = Gradient(0, op, case=case, has_window=op == "max_pool")
    core = pool_opt(gradient.source, "--pool-to-core=gather-gradients=cpu").stdout
    assert "pool.spread_windows" in core
    check(gradient, isa=host_isas()[kernel % len(host_isas())])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("op", GRADIENTS)
def test_linalg(op, seed):
    gradient = Gradient(200 + seed, op)
    lowered = pool_opt(gradient.source, "--pool-to-linalg").stdout
    assert "pool." not in lowered.replace('"pool.', "")
    check(gradient, lowered)


@pytest.mark.parametrize("target", ["cpu", *DEVICES])
@pytest.mark.parametrize("channels_last", [False, True])
def test_any_indices_add_up_in_row_major_order(channels_last, target):
    """The plane exceeds the CPU's cache, and the loop iterations that lavapipe allows a thread."""
    generator = np.random.default_rng(0)
    shape = (1, 200, 200, 2) if channels_last else (1, 2, 200, 200)
    dy = generator.standard_normal(shape).astype(np.float32)
    places = np.arange(40000).reshape((200, 200, 1) if channels_last else (200, 200))
    indices = np.maximum(
        places // 200 * 1600 + places % 200 // 4 + generator.integers(-1, 2, shape), -1
    )
    options = {"op": "max_pool_grad", "size": (600, 600), "channels_last": channels_last}
    found = _gradients.sized_grad(dy, indices, target=target, **options)
    for channel in range(2):
        own = (0, ..., channel) if channels_last else (0, channel)
        expected = np.zeros(360001, np.float32)
        np.add.at(expected, indices[own].ravel(), dy[own].ravel())
        np.testing.assert_array_equal(found[own].ravel(), expected[:-1])


@pytest.mark.parametrize("target", ["cpu", "reference", LAVAPIPE])
@pytest.mark.parametrize("op", ["max_pool_grad", "max_unpool_grad"])
@pytest.mark.parametrize("index", [2, -2])
def test_an_index_out_of_range_is_an_error(index, op, target):
    dy, indices = np.ones((1, 1, 2), np.float32), np.array([[[0, index]]])
    with pytest.raises(ValueError, match=rf"\[index-range\] .* found {index}$"):
        _gradients.sized_grad(dy, indices, op=op, size=(2,), target=target)


@pytest.mark.parametrize("target", ["cpu", LAVAPIPE])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_window_changes_no_gradient_of_a_maximum(seed, target):
    plain, windowed = (Gradient(300 + seed, "max_pool", has_window=has) for has in (False, True))
    reference, told = (mp.compile(x.source, "reference").f(*x.arguments) for x in (plain, windowed))
    np.testing.assert_array_equal(told, reference)
    check(windowed, target=target)


@pytest.mark.parametrize("target", ["cpu", "reference", *DEVICES])
@pytest.mark.parametrize("run_time", [set(), {"stride"}])
def test_an_index_that_is_no_tap_of_its_window_is_skipped(run_time, target):
    """The windows have the taps (0, 2), (1, 3), (2, 4) and so on."""
    shapes = {"kernel": [2], "stride": [1], "pad": [0, 0], "dilation": [2]}
    case = Case("max_pool", "f32", [9], shapes=shapes, run_time=run_time)
    gradient = Gradient(0, "max_pool", case=case, has_window=True)
    dy = np.float32([1, 2, 4, 8, 16, 32, 64]).reshape(1, 7, 1)
    indices = np.array([2, 2, 2, 0, 2**32 + 4, -7, 9]).reshape(dy.shape)
    dx = mp.compile(gradient.source, target).f(dy, indices, *gradient.arguments[2:])
    assert dx.ravel().tolist() == [0, 0, 5, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
@pytest.mark.parametrize(
    ("kernel", "stride", "dilation"),
    [(3, 2, 1), (2, 2, 1), (3, 1, 1), (2, 3, 2), (7, 1, 1), (6, 5, 1)],
)
def test_a_constant_window_is_one_launch(kernel, stride, dilation, op, channels_first, tmp_path):
    shapes = {"kernel": [kernel] * 2, "stride": [stride] * 2, "pad": [1, 0, 1, 1]}
    case = Case(op, "f32", [11, 12], 2, 4, channels_first, shapes | {"dilation": [dilation] * 2})
    gradient = Gradient(kernel, op, case=case, has_window=op == "max_pool")
    check(gradient, target=DEVICES[channels_first])
    pool_compile(gradient.source, tmp_path)
    assert len(json.loads((tmp_path / "manifest.json").read_bytes())["kernels"]) == 1
