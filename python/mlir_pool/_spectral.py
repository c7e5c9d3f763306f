"""Spectral pooling on arrays, and the calls of all spectral ops."""

from typing import Any, NamedTuple

from mlir_pool import _arguments, _arrays, _calls, _ir, _kernels
from mlir_pool._arguments import PerAxis
from mlir_pool._arrays import Array


class _Form(NamedTuple):
    op: str
    element: str
    #: The input's sizes where they must be static, and otherwise "?".
    lengths: tuple[int | str, ...]
    result_rank: int
    size: tuple[int, ...]
    options: str
    has_indices: bool = False

    def make_source(
        self, shape: tuple[int, ...] | None, operands: tuple[_ir.Operand, ...], constant: bool
    ) -> str:
        x = _ir.tensor_type(self.lengths if shape is None else shape, self.element)
        y = _ir.tensor_type(("?",) * self.result_rank, self.element)
        size = f"!pool.shape<{len(self.size)}>"
        line = f"%y = pool.{self.op} %x {self.options} : ({x}) -> {y}"
        if self.size:
            line = (
                f"%size = pool.const_shape {list(self.size)} : {size}\n"
                f"%y = pool.{self.op} %x, %size {self.options} : ({x}, {size}) -> {y}"
            )
        return f"func.func @pool(%x: {x}) -> {y} {{\n{line}\nreturn %y : {y}\n}}"


def run(
    op: str,
    x: Array,
    static: tuple[int, ...],
    size: tuple[int, ...],
    options: str,
    out: Array | None,
    target: str,
) -> Array:
    """Calls a spectral op. Its kernels never serve other sizes on the dimensions in `static`."""
    lengths = tuple([length if dim in static else "?" for dim, length in enumerate(x.shape)])
    rank = x.ndim + (op == "rfft") - (op == "irfft")
    form = _Form(op, _calls.get_element(x.dtype), lengths, rank, size, options)
    result: Array = _calls.serve(_kernels.Request(target, form, (), x.shape), out, x)
    return result


def _resample(
    op: str, x: Array, size: PerAxis, channels_last: bool, out: Array | None, target: str
) -> Array:
    sizes = _arguments.first_per_axis("size", size, x.ndim)
    end = x.ndim - bool(channels_last)
    dims = tuple(range(end - len(sizes), end))
    return run(op, x, dims, sizes, "" if channels_last else "channels_first", out, target)


def spectral_pool(
    x: object,
    size: PerAxis,
    *,
    channels_last: bool = False,
    out: Array | None = None,
    target: str = "cpu",
) -> Any:
    """Resamples each plane to `size` by keeping its lowest frequencies. The mean stays."""
    return _resample("spectral_pool", _arrays.as_array(x), size, channels_last, out, target)


def spectral_pool_grad(
    gradient: Array, size: PerAxis, *, channels_last: bool, out: Array | None
) -> Array:
    """The gradient of `spectral_pool`, whose input had the spatial sizes `size`."""
    return _resample("spectral_pool_grad", gradient, size, channels_last, out, "cpu")
