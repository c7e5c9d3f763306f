"""The custom ops `torch.ops.mlir_pool.*`, each with a fake kernel and a derivative.

Exported programs name these ops, so their calls must stay valid. The last argument of each,
`channels_last`, is the memory format of its results, to which it also converts its inputs. None
stands for the format of the first tensor.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlir_pool import _functions, _gradients, _positions, _spectral
from mlir_pool._arrays import Array
from mlir_pool.torch import _shapes
from mlir_pool.torch._library import Op
from mlir_pool.torch._tensors import Work

Ints = list[int]


def _resize(x: Tensor, size: Ints) -> tuple[int, ...]:
    return (*x.shape[: -len(size)], *size)


def _plan_max(
    x: Tensor,
    kernel: Ints,
    stride: Ints,
    pad: Ints,
    dilation: Ints,
    ceil: bool,
    indices: bool = False,
) -> Work:
    window = (kernel, stride, pad, dilation)
    return Work(
        _shapes.infer("max_pool", len(kernel), x, *window, ceil, indices),
        lambda x, **rest: _functions.max_pool(
            x, *window, ceil_mode=ceil, return_indices=indices, **rest
        ),
    )


def to_window(
    kernel: Ints, stride: Ints, pad: Ints, dilation: Ints, ceil: bool
) -> _positions.Window:
    return _positions.Window(tuple(kernel), tuple(stride), tuple(pad), tuple(dilation), ceil)


def _plan_max_with_positions(x: Tensor, *window: Any) -> Work:
    return Work(
        _plan_max(x, *window).shape, partial(_positions.max_pool, window=to_window(*window))
    )


def _plan_from_positions(gradient: Tensor, size: Ints, *window: Any) -> Work:
    compute = partial(_positions.max_pool_grad, window=to_window(*window))
    return Work(_resize(gradient, size), compute)


def _plan_average(
    x: Tensor,
    kernel: Ints,
    stride: Ints,
    pad: Ints,
    ceil: bool,
    counts_pad: bool,
    divisor: int | None,
) -> Work:
    # PyTorch's avg_pool1d has no `divisor_override`.
    options = (ceil, counts_pad) if len(kernel) == 1 else (ceil, counts_pad, divisor)
    return Work(
        _shapes.infer("avg_pool", len(kernel), x, kernel, stride, pad, *options),
        lambda x, **rest: _functions.avg_pool(
            x,
            kernel,
            stride,
            pad,
            ceil_mode=ceil,
            count_include_pad=counts_pad,
            divisor=divisor,
            **rest,
        ),
    )


def _plan_average_backward(
    gradient: Tensor,
    size: Ints,
    kernel: Ints,
    stride: Ints,
    pad: Ints,
    ceil: bool,
    counts_pad: bool,
    divisor: int | None,
) -> Work:
    window = (kernel, stride, pad, 1, ceil)
    return Work(
        _resize(gradient, size),
        lambda x, **rest: _gradients.avg_pool_grad(
            x, tuple(size), window, counts_pad, divisor, **rest
        ),
    )


def _plan_sized(function: Callable[..., object], **options: object) -> Callable[..., Work]:
    """Returns the `plan` of an op that takes only its tensors and its result's spatial sizes."""

    def plan(x: Tensor, size: Ints) -> Work:
        return Work(_resize(x, size), partial(function, size=size, **options))

    return plan


def _unpool(x: Array, indices: Array, size: Ints, out: tuple[Array], **rest: Any) -> object:
    """Unpools, but refuses an index of -1 as PyTorch does, where our op would skip it."""
    plane = math.prod(size)
    if indices.size and indices.view(np.uint64).max() >= plane:
        worst = indices[(indices < 0) | (indices >= plane)][0]
        sizes = "x".join(map(str, size))
        raise RuntimeError(
            f"Found an invalid max index: {worst} (output volumes are of size {sizes})"
        )
    # With the array alone as `out`, the next call does not skip this function.
    return _functions.max_unpool(x, indices, size, out=out[0], **rest)


def _derive_sized(transpose: Callable[[], Op]) -> Callable[..., Tensor]:
    """Returns the `derive` of a linear op that takes a size: its derivative is its transpose.

    `transpose` is a function, since two ops that are each other's transpose refer to one another.
    """

    def derive(gradient: Tensor, shape: Ints, *rest: Any) -> Tensor:
        *indices, size, channels_last = rest
        return transpose()(gradient, *indices, shape[-len(size) :], channels_last)

    return derive


def _derive_max(gradient: Tensor, shape: Ints, indices: Tensor, kernel: Ints, *rest: Any) -> Tensor:
    return max_pool_backward(gradient, indices, shape[-len(kernel) :], rest[-1])


def _derive_with_positions(
    gradient: Tensor, shape: Ints, positions: Tensor, kernel: Ints, *rest: Any
) -> Tensor:
    return max_pool_from_positions(gradient, positions, shape[-len(kernel) :], kernel, *rest)


def _derive_from_positions(
    gradient: Tensor, shape: Ints, positions: Tensor, size: Ints, *rest: Any
) -> Tensor:
    """Second derivatives are rare, so this turns the positions into indices with PyTorch's ops."""
    kernel, stride, pad, dilation, _, channels_last = rest
    rest_of_position, indices, step = positions.long(), torch.zeros((), dtype=torch.int64), 1
    for axis in range(-1, -len(size) - 1, -1):
        extent = (kernel[axis] - 1) * dilation[axis] + 1
        starts = torch.arange(shape[axis]) * stride[axis] - pad[axis]
        places = starts.view(-1, *[1] * (-axis - 1)) + rest_of_position % extent
        indices = indices + places * step
        rest_of_position, step = rest_of_position // extent, step * size[axis]
    indices = torch.where(positions < 0, -1, indices)
    return max_unpool_backward(gradient, indices, shape[-len(size) :], channels_last)


def _derive_plain_max(gradient: Tensor, shape: Ints, x: Tensor, *rest: Any) -> Tensor:
    return _derive_max(gradient, shape, max_pool_with_indices(x, *rest)[1], *rest)


def _derive_average(gradient: Tensor, shape: Ints, kernel: Ints, *rest: Any) -> Tensor:
    return avg_pool_backward(gradient, shape[-len(kernel) :], kernel, *rest)


def _derive_average_backward(gradient: Tensor, _: Ints, size: Ints, *rest: Any) -> Tensor:
    return avg_pool(gradient, *rest)


_WINDOW = "int[] kernel, int[] stride, int[] padding"
_MAX = f"{_WINDOW}, int[] dilation, bool ceil_mode"
_AVERAGE = f"{_WINDOW}, bool ceil_mode, bool count_include_pad, int? divisor"
_SIZE = "SymInt[] size"

max_pool = Op("max_pool", _MAX, _plan_max, _derive_plain_max, saves_input=True)
max_pool_with_indices = Op(
    "max_pool_with_indices", _MAX, partial(_plan_max, indices=True), _derive_max, gives_indices=True
)
max_pool_with_positions = Op(
    "max_pool_with_positions",
    _MAX,
    _plan_max_with_positions,
    _derive_with_positions,
    gives_indices=True,
    index_type=torch.int8,
)
max_pool_from_positions = Op(
    "max_pool_from_positions",
    f"{_SIZE}, {_MAX}",
    _plan_from_positions,
    _derive_from_positions,
    takes_indices=True,
)
avg_pool = Op("avg_pool", _AVERAGE, _plan_average, _derive_average)
avg_pool_backward = Op(
    "avg_pool_backward", f"{_SIZE}, {_AVERAGE}", _plan_average_backward, _derive_average_backward
)
adaptive_max_pool: Op = Op(
    "adaptive_max_pool",
    _SIZE,
    _plan_sized(_functions.max_pool_to_size, return_indices=True),
    _derive_sized(lambda: max_pool_backward),
    gives_indices=True,
)
adaptive_avg_pool: Op = Op(
    "adaptive_avg_pool",
    _SIZE,
    _plan_sized(_functions.avg_pool_to_size),
    _derive_sized(lambda: adaptive_avg_pool_backward),
)
adaptive_avg_pool_backward: Op = Op(
    "adaptive_avg_pool_backward",
    _SIZE,
    _plan_sized(_gradients.sized_grad, op="avg_pool_to_size_grad"),
    _derive_sized(lambda: adaptive_avg_pool),
)
max_pool_backward: Op = Op(
    "max_pool_backward",
    _SIZE,
    _plan_sized(_gradients.sized_grad, op="max_pool_grad"),
    _derive_sized(lambda: max_unpool_backward),
    takes_indices=True,
)
max_unpool: Op = Op(
    "max_unpool",
    _SIZE,
    _plan_sized(_unpool),
    _derive_sized(lambda: max_unpool_backward),
    takes_indices=True,
)
max_unpool_backward: Op = Op(
    "max_unpool_backward",
    _SIZE,
    _plan_sized(_gradients.sized_grad, op="max_unpool_grad"),
    _derive_sized(lambda: max_pool_backward),
    takes_indices=True,
)
spectral_pool: Op = Op(
    "spectral_pool",
    _SIZE,
    _plan_sized(_spectral.spectral_pool),
    _derive_sized(lambda: spectral_pool_backward),
)
spectral_pool_backward: Op = Op(
    "spectral_pool_backward",
    _SIZE,
    _plan_sized(_spectral.spectral_pool_grad),
    _derive_sized(lambda: spectral_pool),
)
