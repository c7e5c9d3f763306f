"""Runs a function on arrays in the memory of tensors, and on PyTorch's threads."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlir_pool import _arrays, _native
from mlir_pool._arrays import DTYPES, Array

FLOATS = {
    torch.float64: DTYPES["f64"],
    torch.float32: DTYPES["f32"],
    torch.float16: DTYPES["f16"],
    torch.bfloat16: DTYPES["bf16"],
}
ALL_TYPES = FLOATS | {
    torch.uint8: DTYPES["ui8"],
    torch.int8: DTYPES["i8"],
    torch.int16: DTYPES["i16"],
    torch.int32: DTYPES["i32"],
    torch.int64: DTYPES["i64"],
}

_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}
_Memory = ctypes.c_char * sys.maxsize

try:
    # Kernels run on PyTorch's thread pool. Its workers spin between its ops, so they would compete
    # for the cores with a pool of our own.
    _PARALLEL_FOR = ctypes.CDLL(torch._C.__file__).torch_parallel_for
except AttributeError:
    raise ImportError(f"mlir_pool.torch needs PyTorch 2.10, found {torch.__version__}") from None
_PARALLEL_FOR_ADDRESS = ctypes.cast(_PARALLEL_FOR, ctypes.c_void_p).value or 0


def prefers_channels_last(x: Tensor, axes: int) -> bool:
    """Whether PyTorch considers `x`, which has `axes` spatial axes, to be channels last."""
    shape, strides = x.shape, x.stride()
    if len(shape) != axes + 2 or strides[1] == 0:
        return False
    # The strides must grow in the order channels, last spatial axis to first, batch. If the batch
    # comes right after one element, the layout is ambiguous, and counts as channels first.
    least = strides[1]
    for dim in (1, *range(axes + 1, 1, -1), 0):
        if strides[dim] < least or (dim == 0 and least == strides[1]):
            return False
        least = strides[dim] * shape[dim]
    return True


def empty(like: Tensor, shape: Sequence[int], channels_last: bool, dtype: torch.dtype) -> Tensor:
    """Returns an uninitialized tensor on the device of `like`, in the given memory format."""
    if not channels_last:
        return torch.empty(shape, dtype=dtype, device=like.device)
    if not 3 <= len(shape) <= 5:
        raise RuntimeError(f"channels last needs 3 to 5 dimensions, found {len(shape)}")
    if len(shape) == 3:
        return torch.empty_permuted(shape, (0, 2, 1), dtype=dtype, device=like.device)
    return torch.empty(shape, dtype=dtype, device=like.device, memory_format=_LAST[len(shape)])


def _view(tensor: Tensor, channels_last: bool) -> Array:
    """Views a dense tensor as an array whose dimensions are in the order of its memory.

    Unlike `Tensor.numpy`, this takes bf16, and does not mark the tensor as not resizable.
    """
    dtype, shape = ALL_TYPES[tensor.dtype], tuple(tensor.shape)
    if channels_last:
        shape = (shape[0], *shape[2:], shape[1])
    if 0 in shape:
        return _arrays.empty(shape, dtype)
    memory: Any = _Memory.from_address(tensor.data_ptr())
    return np.ndarray(shape, dtype, memory)


def _densify(tensor: Tensor, channels_last: bool) -> Tensor:
    """Makes `tensor` dense in the given memory format, which PyTorch does faster than NumPy."""
    if not channels_last:
        return tensor.contiguous()
    if tensor.dim() == 3:
        return tensor.mT.contiguous().mT
    return tensor.contiguous(memory_format=_LAST[tensor.dim()])


def run(
    compute: Callable[..., object],
    channels_last: bool,
    inputs: Sequence[Tensor],
    outputs: Sequence[Tensor],
) -> None:
    """Calls `compute(*inputs, channels_last=..., out=outputs)`, with arrays for the tensors."""
    dense = [_densify(tensor, channels_last) for tensor in inputs]
    out = tuple([_view(tensor, channels_last) for tensor in outputs])
    _native.use_torch_threads(_PARALLEL_FOR_ADDRESS)
    try:
        compute(*[_view(x, channels_last) for x in dense], channels_last=channels_last, out=out)
    except ValueError as error:
        raise RuntimeError(str(error)) from None
    finally:
        _native.use_torch_threads(0)
