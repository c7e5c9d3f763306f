"""Spectral pooling, which PyTorch lacks."""

from collections.abc import Sequence

from torch import Tensor

from mlir_pool.torch import _ops
from mlir_pool.torch._layouts import choose_layout
from mlir_pool.torch._library import is_transformed
from mlir_pool.torch._tensors import FLOATS


def spectral_pool(input: Tensor, size: int | Sequence[int]) -> Tensor:
    """Resamples the last axes of `input` to `size` by keeping their lowest frequencies.

    One number means all axes but the first two.
    """
    if not (
        isinstance(input, Tensor) and (input.is_cpu or input.is_meta) and input.dtype in FLOATS
    ):
        raise TypeError("spectral_pool takes a tensor of floats on the CPU")
    if is_transformed(input):
        raise NotImplementedError(
            "spectral_pool has no forward-mode derivative, and does not work under torch.func"
        )
    sizes = list(size) if isinstance(size, Sequence) else [size] * (input.dim() - 2)
    if not (
        1 <= len(sizes) <= 3 and 1 <= input.dim() - len(sizes) <= 2 and all(n >= 1 for n in sizes)
    ):
        raise RuntimeError(f"cannot pool a tensor of shape {tuple(input.shape)} to {size}")
    return _ops.spectral_pool(input, sizes, choose_layout(input, len(sizes)))
