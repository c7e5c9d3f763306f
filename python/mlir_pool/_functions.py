"""Pooling on arrays. Each function adapts its arguments to one op of the dialect."""

import math
import numbers
import re
from typing import Any, cast

import numpy as np

from mlir_pool import _arguments, _arrays, _ir, _kernels
from mlir_pool._arguments import Padding, PerAxis
from mlir_pool._arrays import Array
from mlir_pool._module import CompileError

Out = Array | tuple[Array, Array] | None

_ELEMENTS = {dtype: name for name, dtype in _arrays.DTYPES.items()}
_CONSTRAINT = re.compile(r"\[[a-z-]+\] expected .*")
_RESULT = re.compile(r"result (\d) of 'pool'")


def _run(
    op: str,
    arrays: list[Array],
    operands: list[_ir.Operand],
    options: str,
    channels_last: bool,
    out: Out,
    target: str,
    has_indices: bool = False,
    same: str = "",
) -> Any:
    """Runs `op`. The first of `operands` is a shape with an extent for each spatial axis."""
    x = arrays[0]
    element = _ELEMENTS.get(_arrays.in_native_order(x.dtype))
    if element is None:
        raise TypeError(f"cannot pool elements of type {x.dtype}")
    axes = len(cast(tuple[int, ...], operands[0][1]))
    if x.ndim not in (axes + 1, axes + 2):
        raise ValueError(
            f"{axes} spatial axes need an input of rank {axes + 2}, or {axes + 1} without a "
            f"batch axis, but its shape is {x.shape}"
        )
    form = _ir.Form(
        op, element, x.ndim, axes, bool(channels_last), options, bool(has_indices), same
    )
    try:
        kernel, takes_operands = _kernels.cache.get(target, form, tuple(operands), x.shape)
        values = [value for _, value in operands] if takes_operands else []
        return kernel(*arrays, *values, out=out)
    except (CompileError, TypeError, ValueError) as error:
        # The user never saw the IR, so its positions mean nothing.
        if constraint := _CONSTRAINT.search(str(error)):
            kind = TypeError if constraint[0].startswith("[element-type]") else ValueError
            raise kind(f"{op}: {constraint[0]}") from None
        raise type(error)(_RESULT.sub(r"out[\1]" if has_indices else "out", str(error))) from None


def _window(
    x: Array,
    kernel: PerAxis,
    stride: PerAxis | None,
    padding: Padding,
    dilation: PerAxis,
    ceil_mode: bool,
) -> tuple[list[_ir.Operand], str, str]:
    """Returns the operands, the options and the kind of same padding."""
    sizes = _arguments.first_per_axis("kernel", kernel, x.ndim)
    axes = len(sizes)
    operands: list[_ir.Operand] = [
        ("kernel", sizes),
        ("stride", sizes if stride is None else _arguments.per_axis("stride", stride, axes)),
        ("dilation", _arguments.per_axis("dilation", dilation, axes)),
    ]
    options = "allow_empty_windows"
    if not isinstance(padding, str):
        pads = _arguments.pads(padding, axes)
        return [*operands, ("pad", pads)], options + " ceil_mode" * bool(ceil_mode), ""
    if padding == "valid":
        return [*operands, ("pad", (0, 0) * axes)], options, ""
    if padding in ("same_upper", "same_lower"):
        return operands, options, padding.removeprefix("same_")
    raise ValueError(
        f"padding must be numbers, 'same_upper', 'same_lower' or 'valid', but is {padding!r}"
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
    nan_mode: str = "propagate",
    channels_last: bool = False,
    out: Out = None,
    target: str = "cpu",
) -> Any:
    """Returns the greatest element of each window, and with `return_indices` its place.

    `nan_mode` is "propagate", or "ignore" to skip NaNs.
    """
    if nan_mode not in ("propagate", "ignore"):
        raise ValueError(f"nan_mode must be 'propagate' or 'ignore', but is {nan_mode!r}")
    array = _arrays.as_array(x)
    operands, options, same = _window(array, kernel, stride, padding, dilation, ceil_mode)
    options += " ignore_nan" * (nan_mode == "ignore")
    return _run(
        "max_pool", [array], operands, options, channels_last, out, target, return_indices, same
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
    channels_last: bool = False,
    out: Array | None = None,
    target: str = "cpu",
) -> Any:
    """Returns the mean of each window. Integers round as in TOSA."""
    array = _arrays.as_array(x)
    operands, options, same = _window(array, kernel, stride, padding, dilation, ceil_mode)
    options += " count_include_pad" * bool(count_include_pad)
    if divisor is not None:
        options += f" divisor {_arguments.integer('divisor', divisor)}"
    zero_points: list[_ir.Operand] = [
        ("input_zp", _arguments.integer("input_zero_point", input_zero_point, 32)),
        ("output_zp", _arguments.integer("output_zero_point", output_zero_point, 32)),
    ]
    if input_zero_point or output_zero_point or not _arrays.is_float(array.dtype):
        operands += zero_points
    return _run("avg_pool", [array], operands, options, channels_last, out, target, same=same)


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
    out: Array | None = None,
    target: str = "cpu",
) -> Any:
    """Returns `sum(abs(window) ** p) ** (1 / p)` for each window."""
    if not isinstance(p, numbers.Real):
        raise TypeError(f"p must be a number, but is {p!r}")
    array = _arrays.as_array(x)
    operands, options, same = _window(array, kernel, stride, padding, dilation, ceil_mode)
    # As bits, since MLIR has no other spelling for every float.
    options = f"p(0x{np.float64(p).view(np.uint64):016X}) {options}"
    return _run("lp_pool", [array], operands, options, channels_last, out, target, same=same)


def _size(size: PerAxis, x: Array) -> list[_ir.Operand]:
    return [("size", _arguments.first_per_axis("size", size, x.ndim))]


def max_pool_to_size(
    x: object,
    size: PerAxis,
    *,
    return_indices: bool = False,
    channels_last: bool = False,
    out: Out = None,
    target: str = "cpu",
) -> Any:
    """Returns the greatest element of each of `size` bins: PyTorch's adaptive pooling."""
    array = _arrays.as_array(x)
    return _run(
        "max_pool_to_size",
        [array],
        _size(size, array),
        "",
        channels_last,
        out,
        target,
        return_indices,
    )


def avg_pool_to_size(
    x: object,
    size: PerAxis,
    *,
    channels_last: bool = False,
    out: Array | None = None,
    target: str = "cpu",
) -> Any:
    """Returns the mean of each of `size` bins: PyTorch's adaptive pooling."""
    array = _arrays.as_array(x)
    return _run("avg_pool_to_size", [array], _size(size, array), "", channels_last, out, target)


def _pool_globally(op: str, x: object, channels_last: bool, out: Array | None, target: str) -> Any:
    """Any number of spatial axes, none included, pool like a single one."""
    array = _arrays.as_array(x)
    if array.ndim < 2:
        raise ValueError(f"expected a batch and a channel axis, but the shape is {array.shape}")
    batch, channels = array.shape[0], array.shape[-1 if channels_last else 1]
    spatial = array.shape[1:-1] if channels_last else array.shape[2:]

    def arrange(*sizes: int) -> tuple[int, ...]:
        return (batch, *sizes, channels) if channels_last else (batch, channels, *sizes)

    shape, view = arrange(*[1] * len(spatial)), None
    if out is not None:
        view = _arrays.as_destination(out, "out")
        if view.shape != shape:
            raise ValueError(f"out must have shape {shape}, but has {view.shape}")
        view = view.reshape(arrange(1))
    flat = array.reshape(arrange(math.prod(spatial)))
    result = _run(op, [flat], [("size", (1,))], "", channels_last, view, target)
    return result.reshape(shape) if out is None else out


def global_max_pool(
    x: object, *, channels_last: bool = False, out: Array | None = None, target: str = "cpu"
) -> Any:
    """Returns the greatest element of each plane, in an array of the input's rank."""
    return _pool_globally("max_pool_to_size", x, channels_last, out, target)


def global_avg_pool(
    x: object, *, channels_last: bool = False, out: Array | None = None, target: str = "cpu"
) -> Any:
    """Returns the mean of each plane, in an array of the input's rank."""
    return _pool_globally("avg_pool_to_size", x, channels_last, out, target)


def max_unpool(
    x: object,
    indices: object,
    size: PerAxis,
    *,
    channels_last: bool = False,
    out: Array | None = None,
    target: str = "cpu",
) -> Any:
    """Returns planes of `size` that are zero but for each element of `x` at its index."""
    array, places = _arrays.as_array(x), _arrays.as_array(indices)
    if places.dtype.kind not in "iu" or not np.can_cast(places.dtype, np.int64):
        raise TypeError(f"indices must be integers that fit in int64, but are {places.dtype}")
    if places.shape != array.shape:
        raise ValueError(f"indices must have shape {array.shape}, but have {places.shape}")
    arrays = [array, places.astype(np.int64, copy=False)]
    return _run("max_unpool", arrays, _size(size, array), "", channels_last, out, target)
