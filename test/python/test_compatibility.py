"""What each release has stored still opens, and gives the results that it gave."""

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import LIBRARY
from pool_opt import ROOT
from pool_vulkan import Array, Bundle, Device

RELEASES = sorted((ROOT / "test/Inputs/releases").iterdir())
X = np.sin(np.arange(2 * 9 * 8 * 3, dtype=np.float64) ** 2).astype(np.float32).reshape(2, 9, 8, 3)


def read_results(release):
    with np.load(release / "results.npz") as stored:
        return list(stored.values())


def assert_as_stored(results, release):
    for found, stored in zip(results, read_results(release), strict=True):
        np.testing.assert_allclose(found, stored, rtol=1e-5, atol=1e-5, strict=True)


@pytest.mark.parametrize("name", ["ops.mlir", "ops.mlirbc"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_ir(release, name):
    assert_as_stored(mp.compile(release / name).all_ops(X), release)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_core_ops_and_schedules(release):
    assert_as_stored(mp.compile(release / "core.mlirbc").all_ops(X), release)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_bundle(release, monkeypatch):
    # The atomics in the oldest bundle have an ordering that drivers ignore, and that recent
    # validation layers report. Every other rule is still checked.
    monkeypatch.setenv("VK_LAYER_MESSAGE_ID_FILTER", "VUID-StandaloneSpirv-MemorySemantics-10870")

    def describe(x):
        return Array("i64" if x.dtype == np.int64 else "f32", x.shape, x.ctypes.data)

    results = list(map(np.zeros_like, read_results(release)))
    bundle = Bundle(Device(LIBRARY, "llvmpipe"), release / "bundle")
    bundle.run("all_ops", [describe(X)], list(map(describe, results)))
    assert_as_stored(results, release)


def test_bytecode_of_a_later_version_is_refused():
    data = (RELEASES[0] / "ops.mlirbc").read_bytes()
    # The section of the dialect's version: its number, and as varints a length of 1 and version 1.
    section = b"\x07\x03\x03"
    assert section in data
    with pytest.raises(mp.CompileError, match="version 63 of the pool dialect"):
        mp.compile(data.replace(section, b"\x07\x03\x7f", 1))
