"""Pooling on arrays. Each function adapts its arguments to one op of the dialect."""

import functools
import numbers
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mlir_pool import _arguments, _arrays, _booleans, _forms, _ir
from mlir_pool._arguments import Padding, PerAxis
from mlir_pool._arrays import DType
from mlir_pool._axes import Axes, Layout
from mlir_pool._calls import Describe, Op, Out, run
from mlir_pool._device import DeviceArray, Operand, as_operand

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
    if padding in ("same", "same_upper", "same_lower"):
        return Op(name, operands, options, "lower" if padding == "same_lower" else "upper")
    raise ValueError(
        "padding must be numbers, 'same', 'same_upper', 'same_lower' or 'valid', "
        f"but is {padding!r}"
    )


def _name_indices(return_indices: bool, index_dtype: DTypeLike) -> str:
    """Returns MLIR's name for the type of the indices, or an empty string if there are none."""
    if index_dtype is np.int64:
        return "i64" if return_indices else ""
    dtype = np.dtype(index_dtype)
    if dtype not in (np.dtype(np.int32), np.dtype(np.int64)):
        raise TypeError(f"index_dtype must be int32 or int64, but is {dtype}")
    return _arrays.ELEMENTS[dtype] if return_indices else ""


def _describe_nan_mode(nan_mode: str) -> _ir.Options:
    if nan_mode not in ("propagate", "ignore"):
        raise ValueError(f"nan_mode must be 'propagate' or 'ignore', but is {nan_mode!r}")
    return _ir.options(ignore_nan=nan_mode == "ignore")


def _describe_extremum(
    rank: int, _: DType, name: str, window: Window, indices: str, nan_mode: str
) -> Op:
    op = _describe_window(name, rank, window)
    return op._replace(options=op.options + _describe_nan_mode(nan_mode), indices=indices)


def _describe_zero_points(dtype: DType, of_input: int, of_output: int) -> list[_forms.Operand]:
    """Quantized types always have these operands, so that one shared kernel serves any value."""
    zero_points: list[_forms.Operand] = [
        ("input_zp", _arguments.integer("input_zero_point", of_input, 32)),
        ("output_zp", _arguments.integer("output_zero_point", of_output, 32)),
    ]
    is_quantized = not _arrays.is_float(dtype) and dtype.itemsize <= 2
    return zero_points if of_input or of_output or is_quantized else []


def _describe_sum(rank: int, dtype: DType, window: Window, of_input: int, of_output: int) -> Op:
    op = _describe_window("sum_pool", rank, window)
    zero_points = _describe_zero_points(dtype, of_input, of_output)
    if of_input or of_output:
        op.operands.extend(zero_points)
    # As in NumPy. A zero point could make the sum of a narrower unsigned type negative.
    is_unsigned = dtype.kind == "u" and (dtype.itemsize == 8 or not (of_input or of_output))
    return op if _arrays.is_float(dtype) else op._replace(widened="ui64" if is_unsigned else "i64")


def _describe_count(rank: int, dtype: DType, *arguments: Any) -> Op:
    return _describe_sum(rank, dtype, *arguments)._replace(widened="i64")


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
    op.operands.extend(_describe_zero_points(dtype, input_zero_point, output_zero_point))
    return op._replace(options=options)


def _describe_lp(rank: int, _: DType, window: Window, exponent: str) -> Op:
    op = _describe_window("lp_pool", rank, window)
    return op._replace(options=_ir.options(p=exponent) + op.options)


def describe_size(
    rank: int, _: DType, name: str, size: PerAxis, indices: str = "", nan_mode: str = "propagate"
) -> Op:
    """Returns the op `name`, whose one shape operand is the spatial size of its result."""
    operand = ("size", _arguments.first_per_axis("size", size, rank))
    return Op(name, [operand], _describe_nan_mode(nan_mode), indices=indices)


def _run(
    describe: Describe,
    arguments: tuple[Any, ...],
    out: Out,
    x: Operand,
    *more: Operand,
    axes: Axes | None,
    extents: tuple[str, PerAxis] | None,
    selects: bool = False,
) -> Any:
    """Like `run`, but takes `axes`. If the op `selects` among the elements, it takes booleans.

    `extents` names and holds the kernel or the size. Without them, the op pools whole planes.
    """
    is_boolean = selects and x.dtype.kind == "b"
    if axes is None and not is_boolean:
        return run(describe, arguments, out, x, *more)
    pool = functools.partial(run, describe, arguments)
    if axes is not None:
        target, channels_last, *own = arguments
        layout = Layout(x.shape, axes, channels_last, extents)
        pool = functools.partial(layout.run, functools.partial(run, describe, (target, True, *own)))
    return _booleans.select(pool, out, x, *more) if is_boolean else pool(out, x, *more)


def _pool_extremum(
    op: str,
    x: object,
    window: Window,
    indices: str,
    nan_mode: str,
    axes: Axes | None,
    channels_last: bool,
    out: Out,
    target: str,
) -> Any:
    arguments = (target, channels_last, op, window, indices, nan_mode)
    extents = ("kernel", window[0])
    return _run(
        _describe_extremum, arguments, out, as_operand(x), axes=axes, extents=extents, selects=True
    )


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
    axes: Axes | None = None,
    channels_last: bool = False,
    out: Out = None,
    target: str = "cpu",
) -> Any:
    """Returns the greatest element of each window, and with `return_indices` also its index.

    `nan_mode` is "propagate", or "ignore" to skip NaNs.
    """
    window = (kernel, stride, padding, dilation, ceil_mode)
    indices = _name_indices(return_indices, index_dtype)
    return _pool_extremum(
        "max_pool", x, window, indices, nan_mode, axes, channels_last, out, target
    )


def min_pool(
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
    axes: Axes | None = None,
    channels_last: bool = False,
    out: Out = None,
    target: str = "cpu",
) -> Any:
    """Returns the least element of each window, and with `return_indices` also its index.

    `nan_mode` is "propagate", or "ignore" to skip NaNs.
    """
    window = (kernel, stride, padding, dilation, ceil_mode)
    indices = _name_indices(return_indices, index_dtype)
    return _pool_extremum(
        "min_pool", x, window, indices, nan_mode, axes, channels_last, out, target
    )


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
    axes: Axes | None = None,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Returns the mean of each window. That of integers is rounded, up to 16 bits as in TOSA."""
    window = (kernel, stride, padding, dilation, ceil_mode)
    own = (window, count_include_pad, divisor, input_zero_point, output_zero_point)
    arguments = (target, channels_last, *own)
    return _run(
        describe_average, arguments, out, as_operand(x), axes=axes, extents=("kernel", kernel)
    )


def sum_pool(
    x: object,
    kernel: PerAxis,
    stride: PerAxis | None = None,
    padding: Padding = 0,
    dilation: PerAxis = 1,
    *,
    ceil_mode: bool = False,
    input_zero_point: int = 0,
    output_zero_point: int = 0,
    axes: Axes | None = None,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Returns the sum of each window. That of integers or booleans has 64 bits, as in NumPy."""
    window = (kernel, stride, padding, dilation, ceil_mode)
    arguments = (target, channels_last, window, input_zero_point, output_zero_point)
    array = as_operand(x)
    describe: Describe = _describe_sum
    if array.dtype.kind == "b":
        array, describe = _booleans.to_bytes(array), _describe_count
    return _run(describe, arguments, out, array, axes=axes, extents=("kernel", kernel))


def lp_pool(
    x: object,
    p: float,
    kernel: PerAxis,
    stride: PerAxis | None = None,
    padding: Padding = 0,
    dilation: PerAxis = 1,
    *,
    ceil_mode: bool = False,
    axes: Axes | None = None,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Returns `sum(abs(window) ** p) ** (1 / p)` for each window."""
    if not isinstance(p, (int, float, numbers.Real)):
        raise TypeError(f"p must be a number, but is {p!r}")
    window = (kernel, stride, padding, dilation, ceil_mode)
    arguments = (target, channels_last, window, _ir.spell_exponent(p))
    return _run(_describe_lp, arguments, out, as_operand(x), axes=axes, extents=("kernel", kernel))


def max_pool_to_size(
    x: object,
    size: PerAxis,
    *,
    return_indices: bool = False,
    index_dtype: DTypeLike = np.int64,
    nan_mode: str = "propagate",
    axes: Axes | None = None,
    channels_last: bool = False,
    out: Out = None,
    target: str = "cpu",
) -> Any:
    """Returns the greatest element of each of `size` bins: PyTorch's adaptive pooling."""
    indices = _name_indices(return_indices, index_dtype)
    arguments = (target, channels_last, "max_pool_to_size", size, indices, nan_mode)
    return _run(
        describe_size,
        arguments,
        out,
        as_operand(x),
        axes=axes,
        extents=("size", size),
        selects=True,
    )


def avg_pool_to_size(
    x: object,
    size: PerAxis,
    *,
    axes: Axes | None = None,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Returns the mean of each of `size` bins: PyTorch's adaptive pooling."""
    arguments = (target, channels_last, "avg_pool_to_size", size)
    return _run(describe_size, arguments, out, as_operand(x), axes=axes, extents=("size", size))


def _pool_globally(
    op: str,
    nan_mode: str,
    x: Operand,
    axes: Axes | None,
    channels_last: bool,
    out: Out,
    target: str,
) -> Any:
    # An op takes 1 to 3 spatial axes, so any other number is merged to one.
    if axes is None and not 3 <= x.ndim <= 5:
        if x.ndim < 2:
            raise ValueError(
                f"expected a batch and a channel axis, or axes=, but the shape is {x.shape}"
            )
        axes, channels_last = range(1, x.ndim - 1) if channels_last else range(2, x.ndim), False
    arguments = (target, channels_last, op, 1, "", nan_mode)
    selects = op == "max_pool_to_size"
    return _run(describe_size, arguments, out, x, axes=axes, extents=None, selects=selects)


def global_max_pool(
    x: object,
    *,
    nan_mode: str = "propagate",
    axes: Axes | None = None,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Returns the greatest element of each plane, in an array of the input's rank."""
    return _pool_globally(
        "max_pool_to_size", nan_mode, as_operand(x), axes, channels_last, out, target
    )


def global_avg_pool(
    x: object,
    *,
    axes: Axes | None = None,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Returns the mean of each plane, in an array of the input's rank."""
    return _pool_globally(
        "avg_pool_to_size", "propagate", as_operand(x), axes, channels_last, out, target
    )


def max_unpool(
    x: object,
    indices: object,
    size: PerAxis,
    *,
    axes: Axes | None = None,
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
    return _run(
        describe_size,
        arguments,
        out,
        array,
        places,
        axes=axes,
        extents=("size", size),
        selects=True,
    )
