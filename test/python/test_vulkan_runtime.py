"""Bundles from pool-compile, on the runtime alone."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import LIBRARY, pool_compile
from pool_opt import BUILD, ROOT
from pool_vulkan import Array, Buffer, Bundle, Device, VulkanError
from pooling_cases import Case, random_case

SHAPES = {"kernel": [3], "stride": [1], "pad": [1, 1]}
SOURCE = Case("max_pool", "f32", [9], 1, 4, False, SHAPES, run_time={"kernel"}, dynamic_dims={1})
X = np.random.default_rng(0).standard_normal((1, 9, 4), np.float32)
KERNEL = np.array([3])


@pytest.fixture(scope="module")
def device():
    return Device(LIBRARY, "llvmpipe")


@pytest.fixture
def folder(tmp_path):
    pool_compile(SOURCE.source(), tmp_path)
    return tmp_path


def run(bundle, source, sink, shape=X.shape):
    arguments = [Array("f32", X.shape, source), Array("i64", [1], KERNEL.ctypes.data)]
    return bundle.run("f", arguments, [Array("f32", shape, sink)])


def test_data_stays_on_the_device_between_calls(device, folder):
    bundle, y = Bundle(device, folder), np.empty_like(X)
    first, second = Buffer(device, X.nbytes), Buffer(device, X.nbytes)
    first.write(X.ctypes.data)
    assert run(bundle, first, second) > 0
    run(bundle, second, first)
    first.read(y.ctypes.data)
    np.testing.assert_array_equal(y, mp.max_pool(X, 5, 1, 2, channels_last=True))


def test_many_threads_share_a_device(device, folder):
    bundle, results = Bundle(device, folder), np.empty((32, *X.shape), np.float32)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda y: run(bundle, X.ctypes.data, y.ctypes.data), results))
    assert (results == mp.max_pool(X, 3, 1, 1, channels_last=True)).all()


def test_a_result_may_have_the_buffer_of_a_tensor(device, folder):
    buffer, y = Buffer(device, X.nbytes), np.empty_like(X)
    buffer.write(X.ctypes.data)
    run(Bundle(device, folder), buffer, buffer)
    buffer.read(y.ctypes.data)
    assert (y == mp.max_pool(X, 3, 1, 1, channels_last=True)).all()


def test_bad_calls(device, folder):
    bundle, buffer = Bundle(device, folder), Buffer(device, X.nbytes)
    for call, message in [
        (lambda: run(bundle, buffer, Buffer(device, 4)), "larger than its buffer"),
        (lambda: run(bundle, buffer, 1, (1, 8, 4)), "must be 1x9x4xf32, but is 1x8x4xf32"),
        (lambda: run(bundle, Buffer(Device(LIBRARY), X.nbytes), buffer), "on another device"),
        (lambda: bundle.run("g", [], []), "no function 'g'"),
        (lambda: Buffer(device, 2**50), "out of memory"),
        (
            lambda: Device(LIBRARY, "abacus"),
            "no Vulkan 1.1 device matches 'abacus'; the choices are 0:",
        ),
    ]:
        with pytest.raises(VulkanError, match=message):
            call()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("manifest.json", lambda x: x[:99], "the manifest is damaged"),
        ("manifest.json", lambda x: x.replace(b'"version": 1', b'"version": 2'), "has version 2"),
        ("manifest.json", lambda x: x.replace(b'"dim"', b'"size"'), "damaged"),
        ("manifest.json", lambda x: x.replace(b'"launch": 0', b'"launch": 7'), "damaged"),
        ("manifest.json", lambda x: x.replace(b'"kernel0",', b'"main",'), "not the SPIR-V module"),
        ("manifest.json", lambda x: x.replace(b'"bindings": 2', b'"bindings": 1'), "not the SPIR"),
        ("kernel0.spv", lambda x: x[:-9] + b"?" + x[-8:], "not the SPIR-V module"),
        ("kernel0.spv", lambda x: x[:-8], "not the SPIR-V module that the manifest describes"),
    ],
)
def test_a_damaged_bundle(device, folder, name, damage, message):
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(VulkanError, match=message):
        run(Bundle(device, folder), X.ctypes.data, Buffer(device, X.nbytes))


def test_a_bundle_that_needs_more_than_the_device_has(tmp_path):
    source = Case("max_pool", "f64", [9], shapes=SHAPES).source()
    environment = "#spirv.vce<v1.3, [Shader, Int64, Float64], []>, #spirv.resource_limits<>"
    attributes = f"spirv.target_env = #spirv.target_env<{environment}>"
    pool_compile(f"module attributes {{{attributes}}} {{ {source} }}", tmp_path)
    with pytest.raises(VulkanError, match=r"needs \w+64, which SwiftShader"):
        Bundle(Device(LIBRARY, "SwiftShader"), tmp_path)


@pytest.mark.parametrize("seed", range(12))
def test_modules_pass_the_validator(seed, tmp_path):
    element = ["f32", "bf16", "i8"][seed % 3]
    case = random_case(
        seed, ["max_pool", "avg_pool_to_size", "max_pool", "max_unpool"][seed % 4], element
    )
    case.batch, case.channels = 2, 3 + seed % 2
    pool_compile(case.source(), tmp_path)
    kernels = json.loads((tmp_path / "manifest.json").read_bytes())["kernels"]
    assert kernels
    # Debian 12's validator is too old to know the rules for atomics, so the peers' comes first.
    validator = shutil.which("spirv-val", path=f"{ROOT}/.peers/bin:{os.defpath}")
    for kernel in kernels:
        command = [validator, "--target-env", "vulkan1.1", kernel["file"]]
        subprocess.run(command, cwd=tmp_path, check=True)


def test_a_bundle_for_metal_is_refused(device, tmp_path):
    pool_compile(SOURCE.source(), tmp_path, "metal")
    with pytest.raises(VulkanError, match='is for "metal"'):
        Bundle(device, tmp_path)


def pool_in_a_new_process(**environment):
    """Returns the error of a call on Vulkan. The CPU must still work after it."""
    code = """if True:
        import numpy as np, mlir_pool as mp
        x = np.ones((1, 1, 4), np.float32)
        try:
            mp.max_pool(x, 2, target="vulkan")
        except (ValueError, mp.CompileError) as error:
            print(error)
        assert mp.max_pool(x, 2).sum() == 2"""
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_no_driver():
    assert "no Vulkan driver" in pool_in_a_new_process(VK_ICD_FILENAMES="/dev/null")


def test_no_loader(tmp_path):
    for name in ("libvulkan.so", "libvulkan.so.1"):
        (tmp_path / name).write_text("not a library")
    assert "Vulkan is not installed" in pool_in_a_new_process(LD_LIBRARY_PATH=str(tmp_path))


@pytest.mark.parametrize(
    ("function", "result", "message"),
    [
        ("vkQueueSubmit", -4, "the device was lost"),
        ("vkAllocateMemory", -2, "out of memory on the device"),
        ("vkEnumeratePhysicalDevices", -3, "no Vulkan driver finds a device"),
    ],
)
def test_a_failing_driver(function, result, message):
    found = pool_in_a_new_process(
        LD_LIBRARY_PATH=str(BUILD / "test/failing-loader"),
        FAILING_FUNCTION=function,
        FAILING_RESULT=str(result),
    )
    assert message in found


def run_with_the_failing_loader(code, *arguments, **variables):
    environment = os.environ | variables
    environment["LD_LIBRARY_PATH"] = str(BUILD / "test/failing-loader")
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    subprocess.run([sys.executable, "-c", code, *arguments], env=environment, check=True)


def test_memory_is_reused_within_bounds(folder):
    code = """if True:
    import ctypes, pathlib, sys, numpy as np
    from test_vulkan_runtime import LIBRARY, Buffer, Bundle, Device, X, run
    loader = ctypes.CDLL("libvulkan.so")
    allocated, freed, to_refuse = (
        ctypes.c_int.in_dll(loader, name) for name in ("allocated", "freed", "toRefuse")
    )
    live = lambda: allocated.value - freed.value
    device, y = Device(LIBRARY, "llvmpipe"), np.zeros_like(X)
    bundle = Bundle(device, pathlib.Path(sys.argv[1]))

    run(bundle, X.ctypes.data, y.ctypes.data)
    after_one_call, negated = allocated.value, -X
    run(bundle, negated.ctypes.data, y.ctypes.data)
    assert allocated.value == after_one_call > 0 and y.max() == negated.max()

    # Memory that is idle makes room for an allocation that would fail.
    to_refuse.value = 1
    Buffer(device, 1 << 20)
    assert live() == 1

    # At most 64 allocations are kept, and at most 256 MiB.
    [Buffer(device, 16) for _ in range(70)]
    assert live() == 64
    [Buffer(device, 100 << 20) for _ in range(3)]
    assert live() == 2
    """
    run_with_the_failing_loader(code, folder)


def run_with_a_device_that_gets_lost(code, *arguments):
    """Each device that `code` opens fails all work, until it has called `recover`."""
    recover = "import os; recover = lambda: os.environ.pop('FAILING_FUNCTION')\n"
    run_with_the_failing_loader(
        recover + code, *arguments, FAILING_FUNCTION="vkQueueSubmit", FAILING_RESULT="-4"
    )


def test_python_opens_a_lost_device_again():
    run_with_a_device_that_gets_lost("""if True:
    import numpy as np, pytest, mlir_pool as mp
    from pooling_cases import Case
    x = np.array([[[1], [5], [2], [3]]], np.float32)
    case = Case("max_pool", "f32", [4], shapes={"kernel": [2], "stride": [2], "pad": [0, 0]})
    failing, unused = (mp.compile(case.source(), "vulkan").f for _ in range(2))
    cached = lambda x: mp.max_pool(x, 2, channels_last=True, target="vulkan")
    for function in (cached, cached, failing):
        with pytest.raises(ValueError, match="the device was lost"):
            function(x)
    # This opens a device that will be lost too. A retry would hide that loss.
    last = mp.compile(case.source(), "vulkan").f
    recover()
    with pytest.raises(ValueError, match="the device was lost"):
        last(x)
    for function in (last, failing, unused, cached, mp.compile(case.source(), "vulkan").f):
        assert function(x).ravel().tolist() == [5, 3]
    """)


def test_the_runtime_says_that_a_device_is_lost(folder):
    code = """if True:
    import pathlib, sys, numpy as np, pytest
    from test_vulkan_runtime import LIBRARY, Buffer, Bundle, Device, VulkanError, X, run
    folder, y = pathlib.Path(sys.argv[1]), np.zeros_like(X)
    is_lost = lambda device: device.library.poolVulkanIsDeviceLost(device.handle)
    device = Device(LIBRARY)
    bundle = Bundle(device, folder)
    assert not is_lost(device)
    recover()
    for call in (lambda: run(bundle, X.ctypes.data, y.ctypes.data), lambda: Buffer(device, 4)):
        with pytest.raises(VulkanError, match="the device was lost"):
            call()
        assert is_lost(device)
    again = Device(LIBRARY)
    run(Bundle(again, folder), X.ctypes.data, y.ctypes.data)
    assert not is_lost(again) and y.max() == X.max()
    """
    run_with_a_device_that_gets_lost(code, folder)
