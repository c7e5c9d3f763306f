"""PyTorch's signatures on top of our ops.

Whatever the ops do not take goes to PyTorch's own function: tensors on other devices, of other
types or without elements, and malformed arguments, for which it raises its own error.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from mlir_pool.torch import _ops
from mlir_pool.torch._layouts import choose_layout
from mlir_pool.torch._library import is_transformed
from mlir_pool.torch._shapes import is_known
from mlir_pool.torch._tensors import ALL_TYPES, FLOATS

PerAxis = int | Sequence[int]
Size = int | Sequence[int | None]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _is_leaving_pytorch() -> bool:
    """Whether the call is traced for TorchScript or ONNX, which run where our ops do not exist."""
    is_for_onnx = torch.compiler.is_exporting() and torch.onnx.is_in_onnx_export()
    return bool(is_for_onnx or torch.jit.is_tracing())


def _is_ours(x: object, axes: int, types: dict[torch.dtype, Any] = FLOATS) -> bool:
    """Whether our ops can take `x` as an input with so many spatial `axes`."""
    return (
        isinstance(x, Tensor)
        and not _is_leaving_pytorch()
        and x.is_cpu
        and x.dtype in types
        and x.layout == torch.strided
        and not x.is_nested
        and axes < x.dim() <= axes + 2
        and not is_known(x.numel() == 0)
        and not is_transformed(x)
    )


def _per_axis(value: object, axes: int) -> list[int]:
    """Returns one integer for each axis, or an empty list if `value` is malformed."""
    if type(value) is int:
        return [value] * axes
    items: list[Any] = list(value) if isinstance(value, (list, tuple)) else [value]
    if not all(type(item) is int or isinstance(item, torch.SymInt) for item in items):
        return []
    return items * axes if len(items) == 1 else items if len(items) == axes else []


def _window(axes: int, kernel: object, stride: object, *more: object) -> list[list[int]]:
    has_stride = stride is not None and not (isinstance(stride, (list, tuple)) and not stride)
    return [_per_axis(value, axes) for value in (kernel, stride if has_stride else kernel, *more)]


def _bins(x: Tensor, size: object, axes: int) -> list[int]:
    """Returns the number of bins on each axis, or an empty list if `size` is malformed or has 0."""
    if isinstance(size, (list, tuple)):
        if len(size) != axes:
            return []
        if axes > 1:
            size = [x.size(i - axes) if item is None else item for i, item in enumerate(size)]
    bins = _per_axis(size, axes)
    return bins if all(count > 0 for count in bins) else []


def _autocast(x: Tensor, applies: bool) -> Tensor:
    """Widens `x` to f32 under autocast if that `applies`: to unpooling and most 3-D pooling."""
    is_narrow = applies and x.dtype in (torch.float16, torch.bfloat16)
    return x.float() if is_narrow and torch.is_autocast_enabled("cpu") else x


def _like_pytorch(name: str, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    function.__name__ = function.__qualname__ = name
    function.__module__ = "mlir_pool.torch"
    function.__doc__ = f"Like `torch.nn.functional.{name}`."
    return function


def _max_pool(axes: int, always_indices: bool = False) -> Callable[..., Any]:
    name = f"max_pool{axes}d" + "_with_indices" * always_indices
    theirs = getattr(functional, name)

    def max_pool(
        input: Tensor,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Any:
        window = _window(axes, kernel_size, stride, padding, dilation)
        if not (_is_ours(input, axes, ALL_TYPES) and all(window) and type(ceil_mode) is bool):
            return theirs(input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)
        x = _autocast(input, axes == 3 and not (return_indices or always_indices))
        channels_last = choose_layout(x, axes)
        if return_indices or always_indices:
            return _ops.max_pool_with_indices(x, *window, ceil_mode, channels_last)
        # An exported graph should not depend on whether gradients were on.
        if x.requires_grad and torch.is_grad_enabled() and not torch.compiler.is_exporting():
            kernel, step, pad, spacing = window
            is_constant = all(type(size) is int for sizes in window for size in sizes)
            is_small = (
                is_constant
                and _ops.to_window(kernel, step, pad, spacing, ceil_mode).suits_positions()
            )
            op = _ops.max_pool_with_positions if is_small else _ops.max_pool_with_indices
            return op(x, *window, ceil_mode, channels_last)[0]
        y = _ops.max_pool(
            x,
            *window,
            ceil_mode,
            choose_layout(x, 1, may_follow=False) if axes == 1 else channels_last,
        )
        return y.contiguous() if axes == 1 else y

    return _like_pytorch(name, max_pool)


def _average(
    x: Any, axes: int, kernel: PerAxis, stride: Any, padding: PerAxis, *options: Any
) -> Tensor:
    window = _window(axes, kernel, stride, padding)
    ceil_mode, counts_pad, divisor = (*options, None)[:3]
    are_plain = type(ceil_mode) is bool and type(counts_pad) is bool
    if not (
        _is_ours(x, axes)
        and all(window)
        and are_plain
        and (divisor is None or type(divisor) is int)
    ):
        theirs = getattr(functional, f"avg_pool{axes}d")
        return theirs(x, kernel, [] if stride is None else stride, padding, *options)
    x = _autocast(x, axes == 3)
    y = _ops.avg_pool(x, *window, ceil_mode, counts_pad, divisor, choose_layout(x, axes, axes != 3))
    return y.contiguous() if axes == 3 else y


def avg_pool1d(
    input: Tensor,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """Like `torch.nn.functional.avg_pool1d`."""
    return _average(input, 1, kernel_size, stride, padding, ceil_mode, count_include_pad)


def _avg_pool(axes: int) -> Callable[..., Tensor]:
    def avg_pool(
        input: Tensor,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        options = (ceil_mode, count_include_pad, divisor_override)
        return _average(input, axes, kernel_size, stride, padding, *options)

    return _like_pytorch(f"avg_pool{axes}d", avg_pool)


def _lp_pool(axes: int) -> Callable[..., Tensor]:
    name = f"lp_pool{axes}d"
    theirs, max_pool = getattr(functional, name), _max_pool(axes)

    def lp_pool(
        input: Tensor,
        norm_type: float,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        ceil_mode: bool = False,
    ) -> Tensor:
        kernel = _per_axis(kernel_size, axes)
        if not (_is_ours(input, axes) and kernel and isinstance(norm_type, (int, float))):
            return theirs(input, norm_type, kernel_size, stride, ceil_mode)
        if norm_type == math.inf:
            return max_pool(input.abs(), kernel, stride, ceil_mode=ceil_mode)
        if norm_type == -math.inf:
            return -max_pool(-input.abs(), kernel, stride, ceil_mode=ceil_mode)
        # PyTorch takes no absolute values, and scales a clipped window up to a whole one.
        mean = _average(input.pow(norm_type), axes, kernel, stride, 0, ceil_mode, True)
        # The root has an infinite slope at 0. `where` gives those elements a gradient of 0.
        mean = torch.where(mean == 0, 0, mean)
        return (mean * math.prod(kernel)).pow(1.0 / norm_type)

    return _like_pytorch(name, lp_pool)


def _adaptive_max_pool(axes: int, always_indices: bool = False) -> Callable[..., Any]:
    name = f"adaptive_max_pool{axes}d" + "_with_indices" * always_indices
    theirs = getattr(functional, name)

    def adaptive_max_pool(input: Tensor, output_size: Size, return_indices: bool = False) -> Any:
        bins = _bins(input, output_size, axes) if _is_ours(input, axes) else []
        if not bins:
            return theirs(input, output_size, return_indices)
        x = _autocast(input, axes == 3)
        y, indices = _ops.adaptive_max_pool(x, bins, choose_layout(x, axes, axes != 3))
        if axes == 3:
            y, indices = y.contiguous(), indices.contiguous()
        return (y, indices) if return_indices or always_indices else y

    return _like_pytorch(name, adaptive_max_pool)


def _adaptive_avg_pool(axes: int) -> Callable[..., Tensor]:
    name = f"adaptive_avg_pool{axes}d"
    theirs = getattr(functional, name)

    def adaptive_avg_pool(input: Tensor, output_size: Size) -> Tensor:
        bins = _bins(input, output_size, axes) if _is_ours(input, axes) else []
        if not bins:
            return theirs(input, output_size)
        x = _autocast(input, axes == 3)
        y = _ops.adaptive_avg_pool(x, bins, choose_layout(x, axes, axes != 3))
        return y.contiguous() if axes == 3 else y

    return _like_pytorch(name, adaptive_avg_pool)


def _unpooled_size(x: Tensor, window: list[list[int]], given: Sequence[int] | None) -> list[int]:
    """Returns the spatial size of an unpooling's result, or an empty list if PyTorch refuses it.

    PyTorch refuses a `given` size that is empty, or a stride or more away from the default.
    """
    axes, strides = len(window[0]), window[1]
    usual = [(n - 1) * s + k - 2 * p for n, k, s, p in zip(x.shape[-axes:], *window, strict=True)]
    if given is not None and len(given) not in (axes, axes + 2):
        return []
    size = usual if given is None else list(given[-axes:])
    fits = (n > 0 and m - s < n < m + s for n, m, s in zip(size, usual, strides, strict=True))
    return size if all(fits) else []


def _max_unpool(axes: int) -> Callable[..., Tensor]:
    name = f"max_unpool{axes}d"
    theirs = getattr(functional, name)

    def max_unpool(
        input: Tensor,
        indices: Tensor,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        output_size: Sequence[int] | None = None,
    ) -> Tensor:
        window = _window(axes, kernel_size, stride, padding)
        if _is_ours(input, axes) and _is_ours(indices, axes, {torch.int64: None}) and all(window):
            size = _unpooled_size(input, window, output_size)
            if size and indices.shape == input.shape:
                channels_last = choose_layout(input, axes) if axes == 2 else False
                return _ops.max_unpool(_autocast(input, True), indices, size, channels_last)
        return theirs(input, indices, kernel_size, stride, padding, output_size)

    return _like_pytorch(name, max_unpool)


adaptive_avg_pool1d = _adaptive_avg_pool(1)
adaptive_avg_pool2d = _adaptive_avg_pool(2)
adaptive_avg_pool3d = _adaptive_avg_pool(3)
adaptive_max_pool1d = _adaptive_max_pool(1)
adaptive_max_pool1d_with_indices = _adaptive_max_pool(1, always_indices=True)
adaptive_max_pool2d = _adaptive_max_pool(2)
adaptive_max_pool2d_with_indices = _adaptive_max_pool(2, always_indices=True)
adaptive_max_pool3d = _adaptive_max_pool(3)
adaptive_max_pool3d_with_indices = _adaptive_max_pool(3, always_indices=True)
avg_pool2d = _avg_pool(2)
avg_pool3d = _avg_pool(3)
lp_pool1d = _lp_pool(1)
lp_pool2d = _lp_pool(2)
lp_pool3d = _lp_pool(3)
max_pool1d = _max_pool(1)
max_pool1d_with_indices = _max_pool(1, always_indices=True)
max_pool2d = _max_pool(2)
max_pool2d_with_indices = _max_pool(2, always_indices=True)
max_pool3d = _max_pool(3)
max_pool3d_with_indices = _max_pool(3, always_indices=True)
max_unpool1d = _max_unpool(1)
max_unpool2d = _max_unpool(2)
max_unpool3d = _max_unpool(3)
