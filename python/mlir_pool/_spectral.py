"""Spectral pooling on arrays, and the call that it shares with the Fourier transforms."""

from typing import Any

from mlir_pool import _arguments, _calls, _forms, _ir, _kernels
from mlir_pool._arguments import PerAxis
from mlir_pool._axes import Axes, Layout
from mlir_pool._device import Operand, as_operand


def run(
    op: str,
    x: Operand,
    static: tuple[int, ...],
    size: tuple[int, ...],
    options: _ir.Options,
    out: Operand | None,
    target: str,
) -> Any:
    """Calls a spectral op on `x`.

    `static` lists the dimensions whose sizes the op needs as constants. Inputs may share a kernel
    only if they agree on those. `size` is the op's operand of that name, or an empty tuple.
    """
    lengths = tuple([length if dim in static else None for dim, length in enumerate(x.shape)])
    # A complex tensor has one more dimension than a real one, for its two parts.
    rank = x.ndim + (op == "rfft") - (op == "irfft")
    form = _forms.SpectralForm(op, _calls.get_element(x.dtype), lengths, rank, size, options)
    return _calls.serve(_kernels.Request(target, form, (), x.shape), out, x)


def _resample(
    op: str, x: Operand, size: PerAxis, channels_last: bool, out: Operand | None, target: str
) -> Any:
    sizes = _arguments.first_per_axis("size", size, x.ndim)
    end = x.ndim - bool(channels_last)
    dims = tuple(range(end - len(sizes), end))
    return run(op, x, dims, sizes, _ir.options(channels_first=not channels_last), out, target)


def spectral_pool(
    x: object,
    size: PerAxis,
    *,
    axes: Axes | None = None,
    channels_last: bool = False,
    out: Operand | None = None,
    target: str = "cpu",
) -> Any:
    """Resamples each plane to `size` by keeping its lowest frequencies. The mean stays."""
    array = as_operand(x)
    if axes is None:
        return _resample("spectral_pool", array, size, channels_last, out, target)
    return Layout(array.shape, axes, channels_last, ("size", size)).run(
        lambda to, view: _resample("spectral_pool", view, size, True, to, target), out, array
    )


def spectral_pool_grad(
    gradient: Operand, size: PerAxis, *, channels_last: bool, out: Operand | None
) -> Any:
    """The gradient of `spectral_pool`, whose input had the spatial sizes `size`."""
    return _resample("spectral_pool_grad", gradient, size, channels_last, out, "cpu")
