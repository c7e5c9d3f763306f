"""A maximum that records each winner's position in its window, and the gradient from those.

A position takes one byte, where an index into the plane takes eight. Only internal ops have them,
and those take the caller's arrays, so the results' shapes must be known.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mlir_pool import _calls, _forms, _kernels
from mlir_pool._arrays import Array
from mlir_pool._ir import Shape

Sizes = tuple[int, ...]

#: A position is a signed byte.
_MOST_POSITIONS = 128
#: Up to these limits, gathering the gradient is faster than scattering it.
_MOST_OVERLAP, _MOST_STRIDE = 32, 8


class Window(NamedTuple):
    kernel: Sizes
    stride: Sizes
    #: The same on both sides of each axis.
    pad: Sizes
    dilation: Sizes
    ceil_mode: bool

    def suits_positions(self) -> bool:
        extents = [(k - 1) * d + 1 for k, d in zip(self.kernel, self.dilation, strict=True)]
        if min(*extents, *self.stride) < 1 or max(self.stride) > _MOST_STRIDE:
            return False
        # `torch.compile` traces this, and cannot pass a generator to `math.prod`.
        overlap = math.prod([-(-e // s) for e, s in zip(extents, self.stride, strict=True)])
        return math.prod(extents) <= _MOST_POSITIONS and overlap <= _MOST_OVERLAP


class _Form(NamedTuple):
    """A function on memrefs, which takes its inputs and then its outputs."""

    op: str
    element: str
    rank: int
    channels_last: bool
    window: Window
    has_indices: bool = False
    operands_that_follow_the_shape: tuple[str, ...] = ()

    def keep_channels(self, shape: Shape) -> Shape:
        channels = self.rank - 1 - (0 if self.channels_last else len(self.window.kernel))
        return tuple(n if dim % self.rank == channels else None for dim, n in enumerate(shape))

    def make_source(
        self, shape: Shape, operands: tuple[_forms.Operand, ...], run_time: Collection[str]
    ) -> str:
        """`shape` has the sizes of the array that is pooled, and then those of the windows."""
        sizes = ["?" if size is None else str(size) for size in shape]
        planes, windows = "x".join(sizes[: self.rank]), "x".join(sizes[self.rank :])
        x, y = f"memref<{planes}x{self.element}>", f"memref<{windows}x{self.element}>"
        positions = f"memref<{windows}xi8>"
        w, end = self.window, self.rank - self.channels_last
        geometry = (
            f"dims {[*range(end - len(w.kernel), end)]} window {[*w.kernel]} strides {[*w.stride]} "
            f"dilations {[*w.dilation]} pads {[pad for pad in w.pad for _ in range(2)]}"
        )
        if self.op == "max_pool":
            op = f"reduce_window <maximumf> ins(%x : {x}) outs(%y, %at : {y}, {positions})"
            flags, arguments = "overhang" * w.ceil_mode, f"%x: {x}, %y: {y}, %at: {positions}"
        else:
            op = f"spread_windows ins(%y : {y}) indices(%at : {positions}) outs(%x : {x})"
            flags, arguments = "{overhang}" * w.ceil_mode, f"%y: {y}, %at: {positions}, %x: {x}"
        return f"""func.func @{_forms.FUNCTION}({arguments}) {{
          pool.{op} {geometry} {flags}
          return
        }}"""


def _run(form: _Form, x: Array, y: Array, inputs: tuple[Array, ...], out: _calls.Outputs) -> None:
    kernel, _ = _kernels.cache.get(_kernels.Request("cpu", form, (), x.shape + y.shape), x.size)
    out.served_by = kernel, inputs
    kernel._native.run([*inputs, *out], [])


def max_pool(x: Array, *, window: Window, channels_last: bool, out: _calls.Outputs) -> None:
    """Writes the maxima of the floats `x`, and their positions. All arrays must be plain."""
    form = _Form("max_pool", _calls.get_element(x.dtype), x.ndim, channels_last, window)
    _run(form, x, out[0], (x,), out)


def max_pool_grad(
    gradient: Array, positions: Array, *, window: Window, channels_last: bool, out: _calls.Outputs
) -> None:
    if positions.dtype != np.int8:
        raise ValueError(f"positions must be int8, but are {positions.dtype}")
    element = _calls.get_element(gradient.dtype)
    form = _Form("max_pool_grad", element, gradient.ndim, channels_last, window)
    _run(form, out[0], gradient, (gradient, positions), out)
