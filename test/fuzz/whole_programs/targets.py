"""Runs a program on each kind of target.

Each `run_*` function returns the program's results, and its argument buffers after the call.
"""

import ctypes
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import mlir_pool as mp
from guard_pages import guarded, junk_like
from pool_opt import TOOLS

from .generate import Program
from .passes import Refusal, run_passes, run_tool
from .runner_main import read_output
from .values import Type

Outcome = tuple[list[np.ndarray], list[np.ndarray]]


def _guard_buffers(program: Program, side: str) -> list[np.ndarray]:
    """Copies the argument buffers next to guard pages, and makes all but the memrefs read-only.

    Any write to a tensor argument then crashes, even if the code would restore the old value.
    """
    memrefs = {x.buffer for x in program.arguments if x.type.kind == "memref"}
    return [guarded(x, side, writable=i in memrefs) for i, x in enumerate(program.buffers)]


def run_in_python(
    program: Program, source: str, target: str, isa: str, threads: int, side: str
) -> Outcome:
    try:
        function = mp.compile(source, target, isa=isa).f
    except mp.CompileError as error:
        raise Refusal(str(error)[:3000]) from None
    mp.set_num_threads(threads)
    buffers = _guard_buffers(program, side)
    views = [x.view(buffers) for x in program.arguments]
    arguments = [view if view.ndim else view.item() for view in views]
    # Pass `out=` only when the guard pages are at the end, which is half of the time. The other
    # calls test that the function computes the sizes of its results.
    out = [junk_like(result.expected, side) for result in program.results]
    results = function(*arguments, out=tuple(out) if out and side == "end" else None)
    return list(results or ()) if len(out) != 1 else [results], buffers


def _c_arguments(header: str, name: str, type: Type, array: np.ndarray) -> Iterator[object]:
    """Yields the C arguments for one parameter: a scalar, or a pointer and its dynamic sizes.

    Which sizes to pass is read from the generated `header`, because the compiler may have inferred
    some that `type` leaves dynamic.
    """
    if type.kind == "scalar":
        bits = array.view(np.uint16) if type.element == "f16" else array
        yield np.ctypeslib.as_ctypes_type(bits.dtype)(bits.item())
        return
    yield ctypes.c_void_p(array.ctypes.data)
    for axis, size in enumerate(type.shape):
        if f"{name}_size{axis}," in header:
            yield ctypes.c_int64(size)


class _Context(ctypes.Structure):
    _fields_ = (
        ("parallelFor", ctypes.c_void_p),
        ("pool", ctypes.c_void_p),
        ("message", ctypes.c_char * 256),
    )


def run_object_file(program: Program, source: str, side: str) -> Outcome:
    """Compiles `source` to an object file with pool-compile, links it, and calls it.

    The call is made in this process and not through `object_runner`, which copies each array
    separately and so cannot pass memrefs that overlap.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run_tool([TOOLS / "pool-compile", "-", "--target", "cpu", "-o", folder], source)
        run_tool(["cc", "-shared", folder / "kernels.o", "-lm", "-o", folder / "kernels.so"], "")
        function = ctypes.CDLL(folder / "kernels.so").pool_f
        header = re.search(r"int pool_f\([^;]*", (folder / "kernels.h").read_text())[0]
    buffers, context = _guard_buffers(program, side), _Context()
    results = [junk_like(result.expected, side) for result in program.results]
    words: list[object] = []
    for i, argument in enumerate(program.arguments):
        words += _c_arguments(header, f"arg{i}", argument.type, argument.view(buffers))
    for i, result in enumerate(program.results):
        words += _c_arguments(header, f"result{i}", result.type, results[i])
    if function(*words, ctypes.byref(context)) != 0:
        raise ValueError(context.message.decode())
    return results, buffers


def run_mlir_runner(program: Program, source: str, isa: str, threads: int) -> Outcome:
    """Lowers `source` and runs it with mlir-runner. It must have the `@main` from `add_main`."""
    lowered = run_passes(source, [f"--pool-lower-to-cpu=isa={isa} threads={threads > 1}"])
    runner = Path(shutil.which("mlir-runner")).resolve()
    libraries = [
        runner.parents[1] / "lib/libmlir_c_runner_utils.so",
        TOOLS / "libpool_runtime.so",
    ]
    flags = ["-entry-point-result=void", *(f"-shared-libs={library}" for library in libraries)]
    return read_output(program, run_tool([runner, *flags], lowered))
