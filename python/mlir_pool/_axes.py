"""Pools any axes of an array, by viewing it as (batch, those axes..., channels)."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from mlir_pool._arguments import PerAxis, per_axis
from mlir_pool._calls import Out
from mlir_pool._device import DeviceArray, Operand, as_destination

Axes = int | Sequence[int]


class Layout:
    """The pooled axes of an array of `shape`."""

    def __init__(
        self,
        shape: tuple[int, ...],
        axes: Axes,
        channels_last: bool,
        extents: tuple[str, PerAxis] | None,
    ) -> None:
        """`extents` names and holds the kernel or the size. Without them, the axes are merged."""
        if channels_last:
            raise ValueError("give either axes or channels_last, since each says what is pooled")
        try:
            self.dims = normalize_axis_tuple(axes, len(shape), "axes")
        except TypeError:
            raise TypeError(f"axes must hold integers, but is {axes!r}") from None
        if extents and not 1 <= len(self.dims) <= 3:
            raise ValueError(f"axes must name 1 to 3 axes, but is {axes!r}")
        if extents:
            per_axis(*extents, len(self.dims))
        first = min(self.dims, default=0)
        self._places = tuple(range(first, first + len(self.dims)))
        others = [size for dim, size in enumerate(shape) if dim not in self.dims]
        self._before, self._after = others[:first], others[first:]
        self._merges = extents is None

    def run(self, pool: Callable[..., Any], out: Out, *arrays: Operand) -> Any:
        """Calls `pool(out, *arrays)` on the views, and returns its results as the user's."""
        inputs = [self._merge(self._gather(array)) for array in arrays]
        if out is None:
            results = pool(None, *inputs)
            if isinstance(results, tuple):
                return tuple(map(self._restore, results))
            return self._restore(results)
        is_pair = isinstance(out, tuple | list)
        outputs: Any = out if is_pair else [out]
        gathered = list(map(self._gather_out, outputs))
        merged = tuple(map(self._merge, gathered))
        try:
            pool(merged if is_pair else merged[0], *inputs)
        except ValueError:
            # The kernel's message would give the shapes of the views.
            results = self.run(pool, None, *arrays)
            wanted = (results[0] if isinstance(results, tuple) else results).shape
            if wrong := [np.shape(x) for x in outputs if np.shape(x) != wanted]:
                raise ValueError(f"out must have shape {wanted}, but has {wrong[0]}") from None
            raise
        for destination, written in zip(gathered, merged, strict=True):
            # Reshaping has made a copy if the strides did not allow a view.
            if isinstance(destination, np.ndarray) and not np.may_share_memory(
                destination, written
            ):
                destination[...] = written.reshape(destination.shape)
        return out

    def _gather(self, array: Operand) -> Operand:
        """Brings the pooled axes side by side, in the order in which they were named."""
        if self.dims == self._places:
            return array
        if isinstance(array, DeviceArray):
            raise ValueError("on a device, axes must be neighbours in rising order")
        return np.moveaxis(array, self.dims, self._places)

    def _gather_out(self, out: object) -> Operand:
        array = as_destination(out, "out")
        others = [size for dim, size in enumerate(array.shape) if dim not in self.dims]
        rank = len(self._before + self._after) + len(self.dims)
        if array.ndim != rank or others != self._before + self._after:
            raise ValueError(
                f"out must have the input's rank, and its sizes on the axes that are not pooled, "
                f"but has the shape {array.shape}"
            )
        return self._gather(array)

    def _merge(self, array: Operand) -> Operand:
        sizes = [array.shape[dim] for dim in self._places]
        pooled = [math.prod(sizes)] if self._merges else sizes
        return array.reshape(math.prod(self._before), *pooled, math.prod(self._after))

    def _restore(self, result: Operand) -> Operand:
        sizes = (1,) * len(self.dims) if self._merges else result.shape[1:-1]
        array = result.reshape((*self._before, *sizes, *self._after))
        if isinstance(array, DeviceArray) or self.dims == self._places:
            return array
        return np.ascontiguousarray(np.moveaxis(array, self._places, self.dims))
