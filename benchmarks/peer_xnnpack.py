"""Runs a benchmark case in Debian's build of XNNPACK, through its C operator API."""

import ctypes
import functools
import math
import weakref
from collections.abc import Iterator
from ctypes import c_float, c_int, c_size_t, c_void_p

import numpy as np

from mlir_pool import _arrays
from workloads import Case, Runner

_library = ctypes.CDLL("libXNNPACK.so")
_library.pthreadpool_create.restype = c_void_p
if _library.xnn_initialize(None) != 0:
    raise OSError("it does not support this CPU")

#: For each element type: its suffix in the names of XNNPACK's max pooling and average pooling, and
#: the limits to clamp the output to, which are the type's whole range.
_TYPES: dict[str, tuple[str, str, list[object]]] = {
    "f32": ("f32", "f32", [c_float(-math.inf), c_float(math.inf)]),
    "i8": ("s8", "qs8", [c_int(-128), c_int(127)]),
    "ui8": ("u8", "qu8", [c_int(0), c_int(255)]),
}
#: XNNPACK's kernels may read this many bytes past the end of their input (XNN_EXTRA_BYTES).
_SLACK = 16


@functools.cache
def _get_pool(threads: int) -> c_void_p:
    return c_void_p(_library.pthreadpool_create(c_size_t(threads)) if threads > 1 else None)


def _describe(case: Case) -> tuple[str, list[object], list[int]] | None:
    """Maps `case` to an XNNPACK operator, or returns None if there is none for it.

    Returns the operator's name, the arguments of its `xnn_create_*` function, and the spatial sizes
    for its `xnn_setup_*` function.
    """
    w, window = case.workload, case.window()
    if window is None or w.dtype not in _TYPES or w.has_indices:
        return None
    max_type, average_type, limits = _TYPES[w.dtype]
    scales = [] if w.dtype == "f32" else [c_int(0), c_float(1)] * 2
    channels = [c_size_t(w.shape[1])] * (3 if case.channels_last else 1)
    if w.op == "global_avg":
        name = f"global_average_pooling_{'nwc' if case.channels_last else 'ncw'}_{average_type}"
        return name, [*channels, *scales, *limits], [math.prod(w.spatial)]
    counts_padding = w.count_include_pad and any(w.pad)
    if not case.channels_last or len(w.spatial) > 2 or counts_padding:
        return None
    kernel, stride, steps, sizes = ([1, *x][-2:] for x in (*window[:2], w.steps, w.spatial))
    (top, left), (bottom, right) = ([0, *pads][-2:] for pads in window[2:])
    shape = [top, right, bottom, left, *kernel, *stride]
    if w.is_max:
        return f"max_pooling2d_nhwc_{max_type}", [*shape, *steps, *channels, *limits], sizes
    return f"average_pooling2d_nhwc_{average_type}", [*shape, *channels, *scales, *limits], sizes


def prepare(case: Case, threads: int) -> Iterator[Runner]:
    described = _describe(case)
    if described is None or not hasattr(_library, f"xnn_create_{described[0]}"):
        return
    name, arguments, sizes = described
    operator, pool, output = c_void_p(), _get_pool(threads), case.new_output()
    if _library[f"xnn_create_{name}"](*arguments, 0, ctypes.byref(operator)) != 0:
        return
    padded = _arrays.plain_copy(np.pad(case.input.ravel(), (0, _SLACK)), case.input.dtype)
    arrays = (padded, output)
    pointers = [array.ctypes.data_as(c_void_p) for array in arrays]
    counts = [c_size_t(size) for size in (case.workload.shape[0], *sizes)]
    # XNNPACK holds only raw pointers to the arrays, so the lambda also keeps them alive.
    runner = Runner(functools.partial(_library.xnn_run_operator, operator, pool), lambda: arrays[1])
    weakref.finalize(runner, _library.xnn_delete_operator, operator)
    if _library[f"xnn_setup_{name}"](operator, *counts, *pointers, pool) == 0:
        yield runner
