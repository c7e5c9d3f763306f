"""Kernels that are kept on disk."""

import os
import random
import subprocess
import sys

import numpy as np
import pytest

import mlir_pool as mp
from mlir_pool import _kernels, _module

SOURCE = """func.func @f(%x: tensor<1x{0}x1xf32>) -> tensor<1x1x1xf32> {{
  %size = pool.const_shape [1] : !pool.shape<1>
  %y = pool.max_pool_to_size %x, %size : (tensor<1x{0}x1xf32>, !pool.shape<1>) -> tensor<1x1x1xf32>
  return %y : tensor<1x1x1xf32>
}}"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("POOL_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def run(size, target="cpu", **options):
    x = np.arange(size, dtype=np.float32).reshape(1, size, 1)
    assert mp.compile(SOURCE.format(size), target, **options).f(x).item() == size - 1


def is_cached(size, target="cpu"):
    return _module.load_cached(SOURCE.format(size), target) is not None


def entries(folder):
    return sorted(folder.glob("*/*.kernel"))


def python(script, *arguments):
    return subprocess.Popen([sys.executable, "-c", script, *arguments], stdout=subprocess.PIPE)


@pytest.mark.parametrize("target", ["cpu", "vulkan"])
def test_a_second_compilation_only_loads(cache, target):
    assert not is_cached(5, target)
    run(5, target)
    (entry,) = entries(cache)
    before = entry.stat().st_ino
    run(5, target)
    assert is_cached(5, target)
    assert entry.stat().st_ino == before


def test_the_key_has_the_source_and_the_machine(cache):
    run(5), run(6), run(5, "vulkan:llvmpipe"), run(5, "vulkan:SwiftShader"), run(5, "reference")
    run(5, isa="neon" if os.uname().machine == "aarch64" else "sse4.2")
    assert len(entries(cache)) == 5


def test_the_default_folder_and_turning_it_off(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    run(5)
    assert not list(tmp_path.iterdir())
    monkeypatch.delenv("POOL_CACHE_DIR")
    run(5)
    assert len(entries(tmp_path / "mlir-pool")) == 1
    assert (tmp_path / "mlir-pool").stat().st_mode & 0o777 == 0o700


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGES = {
    "another body": lambda entry, other: entry.write_bytes(
        entry.read_bytes()[:64] + other.read_bytes()[64:]
    ),
    "empty": lambda path, _: path.write_bytes(b""),
    "cut": lambda path, _: path.write_bytes(path.read_bytes()[:-9]),
    "flipped": lambda path, _: flip_a_bit(path),
    "swapped": lambda path, other: other.replace(path),
    "writable": lambda path, _: path.chmod(0o666),
    "pipe": lambda path, _: (path.unlink(), os.mkfifo(path)),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_entry_is_replaced(cache, damage):
    run(5)
    (entry,) = entries(cache)
    run(6)
    (other,) = set(entries(cache)) - {entry}
    DAMAGES[damage](entry, other)
    assert not is_cached(5)
    run(5)
    assert is_cached(5)


@pytest.mark.parametrize("mode", [0o777, 0o770])
def test_a_folder_that_others_may_write_is_not_used(cache, mode):
    run(5)
    cache.chmod(mode)
    assert not is_cached(5)
    run(6)
    assert len(entries(cache)) == 1


def test_a_folder_that_cannot_be_made(cache):
    cache.write_text("a file")
    run(5)
    assert cache.read_text() == "a file"


def test_a_limit_on_file_sizes_raises_no_signal(cache):
    script = """if True:
    import resource, signal, numpy, mlir_pool
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    print(mlir_pool.max_pool(numpy.arange(4.0), 4, axes=0))
    """
    assert python(script).communicate()[0] == b"[3.]\n"
    assert not list(cache.glob("*/*"))


def test_the_oldest_entries_make_room_and_other_files_stay(cache):
    run(5)
    (entry,) = entries(cache)
    entry.unlink()
    names = ["notes.txt", "old.kernel", "killed.draft", "new.kernel"]
    for age, name in enumerate(names):
        with entry.with_name(name).open("wb") as file:
            file.truncate(9 << 20)
        os.utime(file.name, (age, age))
    run(5)
    assert {path.name for path in entry.parent.iterdir()} == {"notes.txt", "new.kernel", entry.name}


def test_a_later_process_compiles_nothing_for_a_stream_in_another_order(cache, monkeypatch):
    x = np.random.default_rng(0).standard_normal((1, 2, 99), np.float32)
    for epoch in range(2):
        monkeypatch.setattr(_kernels, "cache", _kernels.KernelCache())
        for length in random.Random(epoch).sample(range(2, 99), 30):
            expected = np.maximum(x[..., : length - 1], x[..., 1:length])
            np.testing.assert_array_equal(mp.max_pool(x[..., :length], 2, 1), expected)
        monkeypatch.setattr(_module, "compile", None)


def test_twenty_processes_fill_one_cache_and_some_are_killed(cache):
    script = """if True:
    import os, signal, sys, time, mlir_pool
    children = []
    for number in range(20):
        children.append(os.fork())
        if not children[-1]:
            for size in range(5):
                mlir_pool.compile(sys.argv[1].format(2 + (size + number) % 5))
            os._exit(0)
    for child in children[::3]:
        time.sleep(0.05)
        os.kill(child, signal.SIGKILL)
    print(sorted({os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children}))
    """
    assert python(script, SOURCE).communicate()[0] in (b"[-9, 0]\n", b"[0]\n")
    for size in range(2, 7):
        assert is_cached(size)
        run(size)
