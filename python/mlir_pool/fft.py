"""Fourier transforms, with the signatures and the results of those in `numpy.fft`.

Each also takes a `target`, as in `mlir_pool.compile`.
"""

import operator
from collections.abc import Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from mlir_pool import _arrays, _spectral
from mlir_pool._arrays import Array, DType

__all__ = ["fftn", "ifftn", "irfftn", "rfftn"]

_Sizes = Sequence[int | None] | None
_Axes = Sequence[int] | None

_F32, _F64 = np.dtype(np.float32), np.dtype(np.float64)
_COMPLEX: dict[DType, DType] = {_F32: np.dtype(np.complex64), _F64: np.dtype(np.complex128)}
#: The scaling of a forward transform and of an inverse one.
_SCALINGS = {
    None: ("none", "length"),
    "backward": ("none", "length"),
    "ortho": ("root", "root"),
    "forward": ("length", "none"),
}


def _get_real_type(dtype: DType) -> DType:
    if dtype.kind in "biu":
        return _F64
    if dtype.kind in "fc" or dtype in _arrays.DTYPES.values():
        size = dtype.itemsize // (2 if dtype.kind == "c" else 1)
        if size <= 8:
            return _F64 if size == 8 else _F32
    raise TypeError(f"cannot transform elements of type {dtype}")


def _get_steps(x: Array, s: _Sizes, axes: _Axes, is_half: bool) -> list[tuple[int, int]]:
    """Returns each axis with its length. With `is_half`, `x` has half of the last."""
    if axes is None:
        axes = range(x.ndim) if s is None else range(-len(s), 0)
    if s is not None and len(s) != len(axes):
        raise ValueError(f"s and axes must have one length, but are {s} and {axes}")
    steps = []
    for i, given in enumerate(axes):
        axis, length = normalize_axis_index(given, x.ndim), None if s is None else s[i]
        if length is None and is_half and i == len(axes) - 1:
            length = 2 * (x.shape[axis] - 1)
        elif length is None or length == -1:
            length = x.shape[axis]
        # The op checks that too, but only after the padding.
        if not 1 <= operator.index(length) <= 1 << 24:
            raise ValueError(
                f"the length on axis {axis} must be at least 1 and at most 2^24, but is {length}"
            )
        steps.append((axis, operator.index(length)))
    return steps


def _resize(x: Array, steps: list[tuple[int, int]]) -> Array:
    """Crops `x`, or pads it with zeros."""
    for axis, length in steps:
        if length > x.shape[axis]:
            x = np.pad(x, [(0, (length - n) * (dim == axis)) for dim, n in enumerate(x.shape)])
        elif length < x.shape[axis]:
            x = x[(slice(None),) * axis + (slice(length),)]
    return x


def _as_parts(x: Array) -> Array:
    return x[..., None].view(x.real.dtype)


def _run(
    op: str,
    x: Array,
    steps: list[tuple[int, int]],
    scaling: str,
    out: Array | None,
    target: str,
) -> Array:
    """Does `op` over distinct axes. `out`, if any, has the result's type."""
    real = _get_real_type(x.dtype)
    axes, flag = [axis for axis, _ in steps], ""
    size: tuple[int, ...] = ()
    if op == "irfft":
        size = (steps[-1][1] if steps else 1,)
        steps = steps[:-1] + [(axis, length // 2 + 1) for axis, length in steps[-1:]]
    x = _resize(x, steps)
    if op == "fft" and x.dtype.kind != "c":
        op, flag = "rfft", "full"
    elif op == "ifft":
        op, flag = "fft", "inverse"
    if op == "rfft":
        x, static = x.astype(real, copy=False), tuple(axes)
    else:
        x, static = _as_parts(x.astype(_COMPLEX[real], copy=False)), (*axes, x.ndim)
    options = f"axes {axes} {flag} scaling {scaling}"
    if op == "irfft":
        return _spectral.run(op, x, static, size, options, out, target)
    parts = _spectral.run(
        op, x, static, size, options, out if out is None else _as_parts(out), target
    )
    return parts.view(_COMPLEX[real])[..., 0]


def _transform(
    op: str, a: object, s: _Sizes, axes: _Axes, norm: str | None, out: Array | None, target: str
) -> Array:
    x = _arrays.as_array(a)
    if norm not in _SCALINGS:
        raise ValueError(f"norm must be 'backward', 'ortho' or 'forward', but is {norm!r}")
    if op == "rfft" and x.dtype.kind == "c":
        raise TypeError(f"rfftn takes real numbers, but got {x.dtype}")
    scaling = _SCALINGS[norm][op in ("ifft", "irfft")]
    steps = _get_steps(x, s, axes, op == "irfft")
    # An op takes each axis once. Repeats go one by one, in NumPy's order.
    while len(dict(steps)) < len(steps):
        if op == "irfft":
            x = _run("ifft", x, [steps.pop(0)], scaling, None, target)
        else:
            x = _run(op, x, [steps.pop()], scaling, None, target)
            op = "fft" if op == "rfft" else op
    if out is None:
        return _run(op, x, steps, scaling, None, target)
    view, real = _arrays.as_destination(out, "out"), _get_real_type(x.dtype)
    if view.dtype == (real if op == "irfft" else _COMPLEX[real]):
        _run(op, x, steps, scaling, view, target)
        return out
    result = _run(op, x, steps, scaling, None, target)
    if view.shape != result.shape:
        raise ValueError(f"out must have shape {result.shape}, but has {view.shape}")
    np.copyto(view, result)
    return out


def fftn(
    a: object,
    s: _Sizes = None,
    axes: _Axes = None,
    norm: str | None = None,
    out: Array | None = None,
    *,
    target: str = "cpu",
) -> Array:
    """Returns the discrete Fourier transform over `axes`, cropped or padded to `s` first."""
    return _transform("fft", a, s, axes, norm, out, target)


def ifftn(
    a: object,
    s: _Sizes = None,
    axes: _Axes = None,
    norm: str | None = None,
    out: Array | None = None,
    *,
    target: str = "cpu",
) -> Array:
    """Returns the inverse of `fftn`."""
    return _transform("ifft", a, s, axes, norm, out, target)


def rfftn(
    a: object,
    s: _Sizes = None,
    axes: _Axes = None,
    norm: str | None = None,
    out: Array | None = None,
    *,
    target: str = "cpu",
) -> Array:
    """Returns `fftn` of a real array, without the negative frequencies of the last of `axes`."""
    return _transform("rfft", a, s, axes, norm, out, target)


def irfftn(
    a: object,
    s: _Sizes = None,
    axes: _Axes = None,
    norm: str | None = None,
    out: Array | None = None,
    *,
    target: str = "cpu",
) -> Array:
    """Returns the inverse of `rfftn`. `s` holds the sizes of the result."""
    return _transform("irfft", a, s, axes, norm, out, target)
