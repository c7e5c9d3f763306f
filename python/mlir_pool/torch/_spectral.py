"""Spectral pooling, which PyTorch lacks."""

from collections.abc import Sequence

from torch import Tensor

from mlir_pool import _arguments
from mlir_pool.torch import _ops
from mlir_pool.torch._tensors import FLOATS, prefers_channels_last


def spectral_pool(input: Tensor, size: int | Sequence[int]) -> Tensor:
    """Resamples the last axes of `input` to `size` by keeping their lowest frequencies.

    One number means all axes but the batch and the channel.
    """
    if not isinstance(input, Tensor) or not input.is_cpu or input.dtype not in FLOATS:
        raise TypeError("spectral_pool takes a tensor of floats on the CPU")
    sizes = list(_arguments.first_per_axis("size", size, input.dim()))
    if not 1 <= input.dim() - len(sizes) <= 2 or min(sizes) < 1:
        raise RuntimeError(f"cannot pool a tensor of shape {tuple(input.shape)} to {sizes}")
    return _ops.spectral_pool(input, sizes, prefers_channels_last(input, len(sizes)))
