"""The limits in docs/limits.md. Each compilation has a cap on its memory and its processor time."""

import os
import subprocess

import numpy as np
import pytest

import mlir_pool as mp
from differential import check_case
from gpu_devices import LAVAPIPE
from pool_opt import TOOLS
from pooling_cases import Case, tensor_type
from spectral_cases import SpectralCase

#: Far more than any case needs, and far less than one that grew with its sizes would.
MEGABYTES, SECONDS = 2048, 30


def compile_capped(source, folder, target="cpu"):
    caps, environment = [f"--cpu={SECONDS}"], dict(os.environ)
    # AddressSanitizer reserves terabytes, but has a cap of its own.
    if environment.get("ASAN_OPTIONS"):
        environment["ASAN_OPTIONS"] += f":hard_rss_limit_mb={MEGABYTES}"
    else:
        caps.append(f"--data={MEGABYTES << 20}")
    command = ["prlimit", *caps, TOOLS / "pool-compile", "-", f"--target={target}", "-o", folder]
    return subprocess.run(command, input=source, capture_output=True, text=True, env=environment)


def window(
    size=9, kernel=3, stride=1, pad=0, dilation=1, axes=1, op="max_pool", element="f32", **more
):
    shapes = {"kernel": [kernel], "stride": [stride], "pad": [pad] * 2, "dilation": [dilation]}
    shapes = {name: value * axes for name, value in shapes.items()}
    return Case(op, element, [size] * axes, shapes=shapes, flags=["allow_empty_windows"], **more)


def bins(size, count):
    return Case("max_pool_to_size", "f32", [size], shapes={"size": [count]})


def transform(*shape):
    return SpectralCase("fft", "f32", list(shape), [0], [])


def identity(type_):
    return f"func.func @f(%x: {type_}) -> {type_} {{ return %x : {type_} }}"


def splat(size):
    return f"""func.func @f() -> tensor<{size}xf32> {{
      %y = arith.constant dense<1.5> : tensor<{size}xf32>
      return %y : tensor<{size}xf32>
    }}"""


def nested(depth):
    brackets = "[" * (depth - 1) + r'"\"[[" // [[' + "\n" + "]" * (depth - 1)
    return f"module attributes {{a.b = {brackets}}} {{ {identity('f32')} }}"


def forced(schedule, kernel=3, element="f32", gpu=False):
    setting = {"gpu_schedule" if gpu else "schedule": f"strategy = {schedule}"}
    return window(90000, kernel, element=element, channels_first=True, **setting)


#: One that is allowed, at the limit where that is quick; one that is not; and its message.
CPU = [
    (window(axes=3), window(axes=4), "[spatial-rank]"),
    (identity(tensor_type([1] * 64, "f32")), identity(tensor_type([1] * 65, "f32")), "[rank]"),
    (transform(4, *[1] * 62), transform(4, *["?"] * 5000), "[rank]"),
    (identity("!pool.shape<64>"), identity("!pool.shape<65>"), "[shape-size]"),
    (window(size=2**48), window(size=2**48 + 1), "[overflow]"),
    (window(stride=2**48), window(stride=2**48 + 1), "[overflow]"),
    (window(pad=2**48, stride=2**48), window(pad=2**48 + 1, stride=2**48), "[overflow]"),
    (window(2**48, 2**48), window(2**48, 2**48 + 1, pad=1), "[overflow]"),
    (window(2**48, 2, dilation=2**48 - 1), window(2**48, 2, pad=1, dilation=2**48), "[overflow]"),
    (window(9, 2**31, pad=2**30, axes=2), window(9, 2**31 + 1, pad=2**30, axes=2), "[overflow]"),
    (bins(2**32, 2**30), bins(2**32 + 1, 2**30), "[overflow]"),
    (
        window(2**34, 2**33, op="avg_pool", element="i16"),
        window(2**34, 2**33 + 1, op="avg_pool", element="i16"),
        "[accumulator-overflow]",
    ),
    (transform(2**16), transform(2**24 + 1), "[transform-length]"),
    (nested(256), nested(257), "more than 256 deep"),
    (nested(256), nested(10**6), "more than 256 deep"),
    (forced("direct, lanes = 256"), forced("direct, lanes = 512"), "more than 1024 bytes"),
    (
        forced("reduce, lanes = 16, unroll = 16"),
        forced("reduce, lanes = 512, unroll = 64"),
        "1024 bytes",
    ),
    (
        window(
            2**24, 2**18, channels=4, schedule="strategy = blocked, lanes = 1, tile = [0, 8, 0]"
        ),
        window(2**24, 2**22, axes=2, channels=4, schedule="strategy = blocked, lanes = 4"),
        "16 MiB",
    ),
    (forced("direct, unroll = 64"), forced("direct, unroll = 65"), "1 to 64"),
    (forced("rolling", 64), forced("rolling", 2049), "over 2048"),
    (
        forced("separable, tile = [1, 8, 0]", 20000, "f64"),
        forced("separable, along = channels, tile = [1, 8, 0]", 20000, "f64"),
        "256 KiB",
    ),
]
GPU = [
    (window(2**30), window(2**30 + 1), "[gpu-limit]"),
    (window(stride=2**28), window(stride=2**28 + 1), "[gpu-limit]"),
    (window(stride=2**28, run_time={"pad"}), window(stride=2**33, run_time={"pad"}), "[gpu-limit]"),
    (
        window(2**15, axes=2, dynamic_dims={0}),
        window(2**17, axes=2, dynamic_dims={0}),
        "[gpu-limit]",
    ),
    (bins(2**20, 2**10), bins(2**20 + 1, 2**10), "[gpu-limit]"),
    (transform(2**10), transform(2**18 + 1), "[gpu-limit]"),
    (splat(2**30), splat(2**30 + 1), "[gpu-limit]"),
    (
        forced("direct, block = [1, 64, 1]", 32, gpu=True),
        forced("direct, block = [1, 1024, 1]", 1026, gpu=True),
        "more than 2048 inputs",
    ),
]


def get_source(case):
    return case if isinstance(case, str) else case.source()


@pytest.mark.parametrize(
    ("target", "within", "beyond", "message"),
    [("cpu", *limit) for limit in CPU] + [("spirv", *limit) for limit in GPU],
    ids=range(len(CPU + GPU)),
)
def test_each_limit(target, within, beyond, message, tmp_path):
    refused = compile_capped(get_source(beyond), tmp_path, target)
    assert refused.returncode == 1
    assert message in refused.stderr
    accepted = compile_capped(get_source(within), tmp_path, target)
    assert accepted.returncode == 0, accepted.stderr


@pytest.mark.parametrize("target", ["cpu", "spirv"])
@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
def test_code_does_not_grow_with_the_window_or_the_tensor(op, channels_first, target, tmp_path):
    for size, kernel in [(500, 9), (8000, 9), (8000, 1000), (8000, 8192)]:
        case = window(
            size, kernel, pad=kernel // 2, axes=2, op=op, channels=8, channels_first=channels_first
        )
        assert compile_capped(case.source(), tmp_path, target).returncode == 0
        # A GPU's thread unrolls a block of small windows, up to a fixed number of inputs.
        most = 192 << 10 if target == "spirv" and kernel == 9 else 64 << 10
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) < most


@pytest.mark.parametrize("target", ["cpu", LAVAPIPE])
def test_a_large_splat_is_filled_at_run_time(target, tmp_path):
    assert (mp.compile(splat(5000), target).f() == 1.5).all()
    assert compile_capped(splat(2**40), tmp_path).returncode == 0


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_buffers_that_would_overflow_the_stack(target):
    source = """func.func @f(%size: index, %turns: index) -> i8 {
      %0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      %seven = arith.constant 7 : i8
      %last = scf.for %i = %0 to %turns step %1 iter_args(%old = %seven) -> i8 {
        %buffer = memref.alloca(%size) : memref<?xi8>
        linalg.fill ins(%old : i8) outs(%buffer : memref<?xi8>)
        %new = memref.load %buffer[%i] : memref<?xi8>
        scf.yield %new : i8
      }
      return %last : i8
    }"""
    function = mp.compile(source, target).f
    assert function(2**25, 1) == function(2**13, 2**13) == 7
    with pytest.raises(ValueError, match="out of memory"):
        function(2**47, 1)


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
def test_the_largest_windows_give_the_reference_values(op, channels_first):
    options = {"op": op, "channels": 3, "channels_first": channels_first}
    check_case(window(9, 2**48, pad=2**47, **options), 0)
    check_case(window(9, 3, pad=2**46, dilation=2**46, **options), 0)


def test_the_reference_takes_no_memory_for_windows():
    x = np.ones((0, 1, 2**40), np.float32)
    assert mp.max_pool(x, 2**20, 1, target="reference").shape == (0, 1, 2**40 - 2**20 + 1)
