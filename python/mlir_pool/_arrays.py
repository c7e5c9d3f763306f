"""Arrays as users have them, and as the kernels need them."""

import math
from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
DType = np.dtype[Any]

#: The NumPy type of each MLIR element type.
DTYPES: dict[str, DType] = {
    "f64": np.dtype(np.float64),
    "f32": np.dtype(np.float32),
    "f16": np.dtype(np.float16),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f8E4M3FN": np.dtype(ml_dtypes.float8_e4m3fn),
    "f8E5M2": np.dtype(ml_dtypes.float8_e5m2),
    "i1": np.dtype(np.bool_),
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
}

_CACHE_LINE = 64
#: Below this size, aligning an array costs more time than it saves.
_LEAST_ALIGNED_BYTES = 16 << 10


def is_float(dtype: DType) -> bool:
    """Whether `dtype`, one of `DTYPES`, is a float. NumPy does not know for all."""
    return dtype.kind not in "biu"


def as_array(value: object) -> Array:
    """Views `value` as an array, or converts it if it has no memory to view."""
    return np.asarray(value)


def in_native_order(dtype: DType) -> DType:
    """Returns `dtype` in this machine's byte order."""
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def is_plain(array: Array, dtype: DType) -> bool:
    """Whether a kernel can use the memory of `array` as it is."""
    flags = array.flags
    return flags.c_contiguous and flags.aligned and array.dtype == dtype


def empty(shape: Sequence[int], dtype: DType) -> Array:
    """Like `np.empty`, but no vector that starts the array spans two cache lines."""
    size = math.prod(shape) * dtype.itemsize
    if size < _LEAST_ALIGNED_BYTES:
        return np.empty(shape, dtype)
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % _CACHE_LINE)


def plain_copy(array: Array, dtype: DType) -> Array:
    """Returns a copy of `array` for which `is_plain` holds."""
    copy = empty(array.shape, dtype)
    copy[...] = array
    return copy
