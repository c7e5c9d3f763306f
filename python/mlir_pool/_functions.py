"""Pooling on arrays. Each function adapts its arguments to one op of the dialect."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mlir_pool import _arguments, _arrays, _forms, _ir
from mlir_pool._arguments import Padding, PerAxis
from mlir_pool._arrays import DType
from mlir_pool._calls import Op, Out, run
from mlir_pool._device import DeviceArray, Operand, as_destination, as_operand

#: The kernel, the stride, the padding, the dilation and `ceil_mode`.
Window = tuple[PerAxis, PerAxis | None, Padding, PerAxis, bool]


def _describe_window(name: str, rank: int, window: Window) -> Op:
    kernel, stride, padding, dilation, ceil_mode = window
    sizes = _arguments.first_per_axis("kernel", kernel, rank)
    axes = len(sizes)
    operands: list[_forms.Operand] = [
        ("kernel", sizes),
        ("stride", sizes if stride is None else _arguments.per_axis("stride", stride, axes)),
        ("dilation", _arguments.per_axis("dilation", dilation, axes)),
    ]
    options = _ir.options(allow_empty_windows=True)
    if not isinstance(padding, str):
        pads = _arguments.pads(padding, axes)
        return Op(
            name, [*operands, ("pad", pads)], options + _ir.options(ceil_mode=bool(ceil_mode))
        )
    if padding == "valid":
        return Op(name, [*operands, ("pad", (0, 0) * axes)], options)
    if padding in ("same_upper", "same_lower"):
        return Op(name, operands, options, padding.removeprefix("same_"))
    raise ValueError(
        f"padding must be numbers, 'same_upper', 'same_lower' or 'valid', but is {padding!r}"
    )


def _name_indices(return_indices: bool, index_dtype: DTypeLike) -> str:
    """Returns MLIR's name for the type of the indices, or an empty string if there are none."""
    if index_dtype is np.int64:
        return "i64" if return_indices else ""
    dtype = np.dtype(index_dtype)
    if dtype not in (np.dtype(np.int32), np.dtype(np.int64)):
        raise TypeError(f"index_dtype must be int32 or int64, but is {dtype}")
    return _arrays.ELEMENTS[dtype] if return_indices else ""


def _describe_max(rank: int, _: DType, window: Window, indices: str, nan_mode: str) -> Op:
    if nan_mode not in ("propagate", "ignore"):
        raise ValueError(f"nan_mode must be 'propagate' or 'ignore', but is {nan_mode!r}")
    op = _describe_window("max_pool", rank, window)
    options = op.options + _ir.options(ignore_nan=nan_mode == "ignore")
    return op._replace(options=options, indices=indices)


def describe_average(
    rank: int,
    dtype: DType,
    window: Window,
    counts_pad: bool,
    divisor: int | None,
    input_zero_point: int,
    output_zero_point: int,
) -> Op:
    """Returns the op `avg_pool` for these arguments."""
    op = _describe_window("avg_pool", rank, window)
    if divisor is not None:
        divisor = _arguments.integer("divisor", divisor)
    options = op.options + _ir.options(count_include_pad=bool(counts_pad), divisor=divisor)
    zero_points: list[_forms.Operand] = [
        ("input_zp", _arguments.integer("input_zero_point", input_zero_point, 32)),
        ("output_zp", _arguments.integer("output_zero_point", output_zero_point, 32)),
    ]
    if input_zero_point or output_zero_point or not _arrays.is_float(dtype):
        op.operands.extend(zero_points)
    return op._replace(options=options)


def _describe_lp(rank: int, _: DType, window: Window, exponent: str) -> Op:
    op = _describe_window("lp_pool", rank, window)
    return op._replace(options=_ir.options(p=exponent) + op.options)


def describe_size(rank: int, _: DType, name: str, size: PerAxis, indices: str = "") -> Op:
    """Returns the op `name`, whose one shape operand is the spatial size of its result."""
    operand = ("size", _arguments.first_per_axis("size", size, rank))
    return Op(name, [operand], indices=indices)


def max_pool(
    x: object,
    kernel: PerAxis,
    stride: PerAxis | None = None,
    padding: Padding = 0,
    dilation: PerAxis = 1,
    *,
    ceil_mode: bool = False,
    return_indices: bool = False,
    index_dtype: DTypeLike = np.int64,
    nan_mode: str = "propagate",
    channels_last: bool = False,
    out: Out = None,
    target: str = "cpu",
) -> Any:
    """Returns the greatest element of each window, and with `return_indices` also its index.

    `nan_mode` is "propagate", or "ignore" to skip NaNs.
    """
    window = (kernel, stride, padding, dilation, ceil_mode)
    arguments = (
        target,
        channels_last,
        window,
        _name_indices(return_indices, index_dtype),
        nan_mode,
    )
    return run(_describe_max, arguments, out, as_operand(x))


def avg_pool(
    x: object,
    kernel: PerAxis,
    stride: PerAxis | None = None,
    padding: Padding = 0,
    dilation: PerAxis = 1,
    *,
    ceil_mode: bool = False,
    count_include_pad: bool = False,
    divisor: int | None = None,
    input_zero_point: int = 0,
    output_zero_point: int = 0,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Returns the mean of each window. Integers round as in TOSA."""
    window = (kernel, stride, padding, dilation, ceil_mode)
    own = (window, count_include_pad, divisor, input_zero_point, output_zero_point)
    return run(describe_average, (target, channels_last, *own), out, as_operand(x))


def lp_pool(
    x: object,
    p: float,
    kernel: PerAxis,
    stride: PerAxis | None = None,
    padding: Padding = 0,
    dilation: PerAxis = 1,
    *,
    ceil_mode: bool = False,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Returns `sum(abs(window) ** p) ** (1 / p)` for each window."""
    if not isinstance(p, (int, float, numbers.Real)):
        raise TypeError(f"p must be a number, but is {p!r}")
    window = (kernel, stride, padding, dilation, ceil_mode)
    arguments = (target, channels_last, window, _ir.spell_exponent(p))
    return run(_describe_lp, arguments, out, as_operand(x))


def max_pool_to_size(
    x: object,
    size: PerAxis,
    *,
    return_indices: bool = False,
    index_dtype: DTypeLike = np.int64,
    channels_last: bool = False,
    out: Out = None,
    target: str = "cpu",
) -> Any:
    """Returns the greatest element of each of `size` bins: PyTorch's adaptive pooling."""
    indices = _name_indices(return_indices, index_dtype)
    arguments = (target, channels_last, "max_pool_to_size", size, indices)
    return run(describe_size, arguments, out, as_operand(x))


def avg_pool_to_size(
    x: object,
    size: PerAxis,
    *,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Returns the mean of each of `size` bins: PyTorch's adaptive pooling."""
    arguments = (target, channels_last, "avg_pool_to_size", size)
    return run(describe_size, arguments, out, as_operand(x))


def _pool_globally(
    op: str, x: object, channels_last: bool, out: Operand | None, target: str
) -> Any:
    """Pools whole planes. An op takes 1 to 3 spatial axes, so any other number is merged to one."""
    array = as_operand(x)
    if 3 <= array.ndim <= 5 and out is None:
        return run(describe_size, (target, channels_last, op, 1), None, array)
    if array.ndim < 2:
        raise ValueError(f"expected a batch and a channel axis, but the shape is {array.shape}")
    batch, channels = array.shape[0], array.shape[-1 if channels_last else 1]
    spatial = array.shape[1:-1] if channels_last else array.shape[2:]

    def arrange(*sizes: int) -> tuple[int, ...]:
        return (batch, *sizes, channels) if channels_last else (batch, channels, *sizes)

    shape, view = arrange(*[1] * len(spatial)), None
    if out is not None:
        view = as_destination(out, "out")
        if view.shape != shape:
            raise ValueError(f"out must have shape {shape}, but has {view.shape}")
        view = view.reshape(arrange(1))
    flat = array.reshape(arrange(math.prod(spatial)))
    result = run(describe_size, (target, channels_last, op, 1), view, flat)
    return result.reshape(shape) if out is None else out


def global_max_pool(
    x: object, *, channels_last: bool = False, out: Operand | None = None, target: str = "cpu"
) -> Any:
    """Returns the greatest element of each plane, in an array of the input's rank."""
    return _pool_globally("max_pool_to_size", x, channels_last, out, target)


def global_avg_pool(
    x: object, *, channels_last: bool = False, out: Operand | None = None, target: str = "cpu"
) -> Any:
    """Returns the mean of each plane, in an array of the input's rank."""
    return _pool_globally("avg_pool_to_size", x, channels_last, out, target)


def max_unpool(
    x: object,
    indices: object,
    size: PerAxis,
    *,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Returns planes of `size` that are zero but for each element of `x` at its index."""
    array, places = as_operand(x), as_operand(indices)
    if places.dtype.kind not in "iu" or not np.can_cast(places.dtype, np.int64):
        raise TypeError(f"indices must be integers that fit in int64, but are {places.dtype}")
    if places.shape != array.shape:
        raise ValueError(f"indices must have shape {array.shape}, but have {places.shape}")
    is_narrow = places.dtype == np.int32
    if not is_narrow and not isinstance(places, DeviceArray):
        places = places.astype(np.int64, copy=False)
    arguments = (target, channels_last, "max_unpool", size, "i32" if is_narrow else "i64")
    return run(describe_size, arguments, out, array, places)
