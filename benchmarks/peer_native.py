"""Runs a benchmark case in oneDNN, or as the memory floor, through the C++ in Peers.cpp.

The floor is a loop that only reads the input and writes the output. Both use OpenMP, and ignore
`threads`: `torch.set_num_threads` in peer_pytorch.py has already set OpenMP's thread count.
"""

import ctypes
import functools
import weakref
from collections.abc import Iterator
from ctypes import c_bool, c_int, c_int64, c_void_p
from pathlib import Path

import numpy as np

from mlir_pool import _arrays
from workloads import Case, Runner

_library = ctypes.CDLL(str(Path(__file__).parents[1] / "build/lib/libpeers.so"))
_library.createPooling.argtypes = [c_int, c_int, c_bool, c_bool, c_int, *[c_void_p] * 3]
_library.createPooling.restype = c_void_p

# The values of oneDNN's enums for pooling algorithms and data types, from dnnl_types.h.
_MAX, _AVG_INCLUDE_PADDING, _AVG_EXCLUDE_PADDING = 0x1FF, 0x2FF, 0x3FF
_TYPES = {"f16": 1, "bf16": 2, "f32": 3, "i8": 5, "ui8": 6}


def prepare_onednn(case: Case, threads: int) -> Iterator[Runner]:
    w, window, output = case.workload, case.window(), case.new_output()
    if window is None:
        return
    average = _AVG_INCLUDE_PADDING if w.count_include_pad else _AVG_EXCLUDE_PADDING
    gaps = [step - 1 for step in w.steps]
    sizes = np.concatenate([w.shape, case.to_logical(output).shape, *window, gaps], dtype=np.int64)
    handle = _library.createPooling(
        _MAX if w.is_max else average,
        _TYPES[w.dtype],
        case.channels_last,
        w.has_indices,
        len(w.spatial),
        *(array.ctypes.data for array in (sizes, case.input, output)),
    )
    if handle:
        runner = Runner(functools.partial(_library.runPooling, c_void_p(handle)), output.copy)
        weakref.finalize(runner, _library.destroyPooling, c_void_p(handle))
        yield runner


def prepare_floor(case: Case, threads: int) -> Iterator[Runner]:
    output = _arrays.empty([sum(y.nbytes for y in case.expected)], np.dtype(np.uint8))
    arguments = [
        argument
        for array in (case.input, output)
        for argument in (array.ctypes.data_as(c_void_p), c_int64(array.nbytes // 8))
    ]
    yield Runner(functools.partial(_library.moveData, *arguments), None)


def get_onednn_version() -> str:
    _library.dnnl_version.restype = ctypes.POINTER(c_int)
    return ".".join(map(str, _library.dnnl_version()[:3]))
