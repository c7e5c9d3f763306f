"""Runs a function on arrays in the memory of tensors, and on PyTorch's threads."""

import ctypes
import operator
import sys
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlir_pool import _arrays, _errors, _native
from mlir_pool._arrays import DTYPES, Array
from mlir_pool._calls import Outputs
from mlir_pool._module import CompileError, Function
from mlir_pool.torch._internals import PARALLEL_FOR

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
    """Makes `tensor` aligned, and dense in that memory format. NumPy would be slower."""
    if tensor.data_ptr() % tensor.element_size():
        tensor = tensor.clone()
    if not channels_last:
        return tensor.contiguous()
    if tensor.dim() == 3:
        return tensor.mT.contiguous().mT
    return tensor.contiguous(memory_format=_LAST[tensor.dim()])


class Work:
    """The plan for the calls of an op that have one input shape, type and set of options."""

    def __init__(self, shape: tuple[int, ...], compute: Callable[..., object]) -> None:
        #: The shape of the results.
        self.shape = shape
        #: Does the work, given the op's tensors as arrays, and `channels_last` and `out`.
        self._compute = compute
        #: For each memory format, the kernel that takes the tensors as they are. Calling that
        #: saves more time than a small pooling takes. The cache of kernels keeps it alive.
        self._kernels: dict[bool, weakref.ref[Function]] = {}

    def run(self, channels_last: bool, inputs: Sequence[Tensor], outputs: list[Tensor]) -> None:
        """Fills `outputs`, on PyTorch's threads."""
        dense = [_densify(tensor, channels_last) for tensor in inputs]
        known = self._kernels.get(channels_last)
        _native.use_torch_threads(PARALLEL_FOR)
        try:
            if known and (kernel := known()):
                kernel._native.run_at([tensor.data_ptr() for tensor in dense + outputs])
                return
            arrays = [_view(tensor, channels_last) for tensor in dense]
            out = Outputs(_view(tensor, channels_last) for tensor in outputs)
            self._compute(*arrays, channels_last=channels_last, out=out)
            if kernel := _find_repeatable_kernel(arrays, out):
                self._kernels[channels_last] = weakref.ref(kernel)
        except (ValueError, CompileError) as error:
            raise RuntimeError(_describe(error)) from None
        finally:
            _native.use_torch_threads(0)


def _describe(error: Exception) -> str:
    """A kernel's own message names its line of IR, which the user never saw."""
    fields = _errors.get_fields(error)
    return fields.constraint if fields.label else str(error)


def _find_repeatable_kernel(inputs: list[Array], out: Outputs) -> Function | None:
    """Returns the kernel that has filled `out`, if it is for exactly these arrays."""
    if not out.served_by:
        return None
    kernel, taken = out.served_by
    wanted = [(p.shape, p.dtype) for p in kernel._arguments + kernel._results]
    found = [(array.shape, array.dtype) for array in (*inputs, *out)]
    return kernel if wanted == found and all(map(operator.is_, taken, inputs)) else None
