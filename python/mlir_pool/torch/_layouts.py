"""Chooses the memory format of an op's results."""

import torch
from torch import Tensor

from mlir_pool.torch._shapes import is_known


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


def choose_layout(x: Tensor, axes: int, may_follow: bool = True) -> bool | None:
    """The argument `channels_last` of an op on `x`.

    A graph may later get `x` in another layout, so there it is left open if the result
    `may_follow` that. Otherwise PyTorch's result is contiguous, and a graph would drop the call
    that makes ours so.
    """
    if not torch.compiler.is_compiling():
        return prefers_channels_last(x, axes)
    if not may_follow:
        return False
    # The stride of a unit dimension may decide for PyTorch, but cannot once the layout is open.
    if any(is_known(size == 1) for size in x.shape) and arrives_channels_last(x, axes):
        return None if prefers_channels_last(x, axes) else False
    return None


def arrives_channels_last(x: Tensor, axes: int) -> bool:
    """Settles an open `channels_last`.

    Unlike `prefers_channels_last`, it ignores the strides of unit dimensions, in which a real
    tensor may differ from its fake.
    """
    shape, strides = x.shape, x.stride()
    if len(shape) != axes + 2 or shape[1] == 1 or all(size == 1 for size in shape[2:]):
        return False
    least = 1
    for dim in (1, *range(axes + 1, 1, -1)):
        if shape[dim] != 1:
            if strides[dim] < least:
                return False
            least = strides[dim] * shape[dim]
    # The size of the batch comes last, since it may depend on data that a trace does not have.
    return bool(strides[0] >= least or shape[0] == 1)
