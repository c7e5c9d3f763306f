"""Compiles a function @f to an object file, and runs it in a process of its own."""

import platform
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import mlir_pool as mp
from gpu_devices import pool_compile
from pool_opt import ROOT

#: This prefix keeps a preloaded AddressSanitizer out of QEMU, which cannot keep track of the
#: terabytes of address space that the sanitizer maps.
_UNSANITIZED = ["env", "-u", "LD_PRELOAD"]
EMULATORS = {
    "x86_64": [*_UNSANITIZED, "qemu-x86_64"],
    "aarch64": [*_UNSANITIZED, "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"],
}
#: The command prefix that runs a program of each architecture. The host is taken to be x86-64.
MACHINES = {"x86_64": [], "aarch64": EMULATORS["aarch64"]}


def _link(machine, *arguments):
    command = ["clang", f"--target={machine}-linux-gnu", "-fuse-ld=lld", *arguments]
    subprocess.run(command, check=True)


def build_caller(machine, folder):
    _link(machine, ROOT / "test/Inputs/CallKernel.c", "-o", folder / "call")
    return [*MACHINES[machine], folder / "call"]


def flatten(values, parameters):
    """Yields the arguments of an object file's C function: each array, then its dynamic sizes.

    Sizes and scalar arguments are yielded as NumPy scalars, which tells them apart from arrays.
    """
    for value, parameter in zip(values, parameters, strict=True):
        array = np.asarray(value, parameter.dtype, order="C")
        yield array[()] if parameter.kind == "scalar" else array
        sizes = zip(array.shape, parameter.shape, strict=True)
        yield from (np.int64(size) for size, known in sizes if known < 0)


def run_object(machine, caller, source, arguments, like, flags=()):
    """Compiles `source` for the architecture `machine`, runs it, and returns its results.

    `caller` is the command from `build_caller`. The arrays in `like` give the shapes and types of
    the results. `flags` are passed to pool-compile.
    """
    reference = mp.compile(source, "reference").f
    values = [*arguments, *map(np.ones_like, like)]
    values = list(flatten(values, reference._arguments + reference._results))
    arrays = [x for x in values if isinstance(x, np.ndarray)]
    words = [
        struct.pack("<qq", 1, x.nbytes) + x.tobytes()
        if isinstance(x, np.ndarray)
        else struct.pack("<qq", 0, x)
        for x in values
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        triple = [f"--triple={machine}-linux-gnu"] * (machine != platform.machine())
        result = pool_compile(source, folder, "cpu", *triple, *flags, check=False)
        if result.returncode != 0:
            raise mp.CompileError(result.stderr)
        _link(machine, "-shared", folder / "kernels.o", "-lm", "-o", folder / "kernels.so")
        result = subprocess.run(
            [*caller, folder / "kernels.so"],
            input=struct.pack("<q", len(words)) + b"".join(words),
            capture_output=True,
        )
    if result.returncode != 0:
        raise ValueError(f"status {result.returncode}: {result.stderr.decode()}")
    data = result.stdout
    offsets = np.cumsum([0] + [array.nbytes for array in arrays])
    after = [np.ndarray(x.shape, x.dtype, data, at) for x, at in zip(arrays, offsets, strict=False)]
    assert data.startswith(b"".join(x.tobytes() for x in arrays[: -len(like)]))
    return after[-len(like) :]
