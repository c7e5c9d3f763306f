"""Converts the arrays that users pass to the plain row-major arrays that kernels need."""

import functools
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from mlir_pool import _native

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

#: The MLIR element type of each NumPy type.
ELEMENTS = {dtype: name for name, dtype in DTYPES.items()}

#: The float types that NumPy cannot import through DLPack, by their type codes in dlpack.h.
_DLPACK_NARROW_FLOATS = {4: DTYPES["bf16"], 10: DTYPES["f8E4M3FN"], 12: DTYPES["f8E5M2"]}

_CACHE_LINE = 64
#: Below this size, aligning an array costs more time than it saves.
_LEAST_ALIGNED_BYTES = 16 << 10


def is_float(dtype: DType) -> bool:
    """Whether `dtype`, one of `DTYPES`, is a float. NumPy's `kind` is not 'f' for bf16 and fp8."""
    return dtype.kind not in "biu"


class _Exporter:
    """Shows NumPy a DLPack tensor, with unsigned integers in place of narrow floats."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor
        self.narrow_dtype: DType | None = None

    def __dlpack__(self, **options: object) -> object:
        capsule = self._tensor.__dlpack__(**options)
        self.narrow_dtype = _native.relabel_as_unsigned(capsule, _DLPACK_NARROW_FLOATS)
        return capsule


def _from_dlpack(tensor: Any, copy: bool | None) -> Array:
    problem = f"cannot {'read' if copy is None else 'write to'} this {type(tensor).__name__}"
    # PyTorch can negate a view by setting a flag, which DLPack would silently drop.
    if hasattr(tensor, "is_neg") and tensor.is_neg():
        raise TypeError(f"{problem}: it is lazily negated, so call resolve_neg() first")
    exporter = _Exporter(tensor)
    try:
        array = np.from_dlpack(exporter, copy=copy)  # type: ignore[arg-type]
    except (BufferError, RuntimeError, TypeError) as error:
        raise TypeError(f"{problem}: {error}") from error
    return array if exporter.narrow_dtype is None else array.view(exporter.narrow_dtype)


def as_array(value: object, copy: bool | None = None) -> Array:
    """Returns `value` as a NumPy array, which shares its memory where that is possible.

    With `copy=False`, a DLPack tensor that would have to be copied is an error.
    """
    if type(value) is np.ndarray:
        return value
    if np.ma.is_masked(value):
        raise TypeError("cannot pool an array with masked elements; fill them first")
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return np.asarray(value)
    return _from_dlpack(value, copy)


def _may_overlap_itself(array: Array) -> bool:
    """Whether the strides may give two elements the same address, as a broadcast does."""
    reach = array.itemsize
    for step, size in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if size > 1 and step < reach:
            return True
        reach += step * (size - 1)
    return False


def as_destination(value: object, label: str) -> Array:
    """Views `value`, which `label` names in messages, as an array to write to."""
    if not isinstance(value, np.ndarray) and not hasattr(value, "__dlpack__"):
        raise TypeError(
            f"{label} is written in place, so it must be an array, but is a {type(value).__name__}"
        )
    array = as_array(value, copy=False)
    if not array.flags.writeable:
        raise ValueError(f"{label} is written in place, but is read-only")
    if not array.flags.forc and _may_overlap_itself(array):
        raise ValueError(f"{label} is written in place, but its elements share their memory")
    # Autograd must learn of the write, or it would derive from values that are gone.
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        torch.autograd.graph.increment_version(value)
    return array


def in_native_order(dtype: DType) -> DType:
    """Returns `dtype` in this machine's byte order."""
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def is_plain(array: Array, dtype: DType) -> bool:
    """Whether a kernel can use the memory of `array` as it is."""
    flags = array.flags
    return flags.c_contiguous and flags.aligned and array.dtype == dtype


def empty(shape: Sequence[int], dtype: DType) -> Array:
    """Like `np.empty`, but aligns a large array to a cache line, which speeds up vector code."""
    size = math.prod(shape) * dtype.itemsize
    if size < _LEAST_ALIGNED_BYTES:
        return np.empty(shape, dtype)
    if size >= 1 << 62:
        raise ValueError(f"an array of shape {tuple(shape)} is too large")
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % _CACHE_LINE)


def maker(shape: Sequence[int], dtype: DType) -> Callable[[], Array]:
    """Returns a function that does `empty(shape, dtype)` with as little overhead as possible."""
    is_small = math.prod(shape) * dtype.itemsize < _LEAST_ALIGNED_BYTES
    return functools.partial(np.empty if is_small else empty, tuple(shape), dtype)


def plain_copy(array: Array, dtype: DType) -> Array:
    """Returns a copy of `array` for which `is_plain` holds."""
    copy = empty(array.shape, dtype)
    copy[...] = array
    return copy
