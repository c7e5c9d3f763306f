"""Pools booleans as the bytes 0 and 1."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlir_pool import _arrays
from mlir_pool._arrays import Array
from mlir_pool._calls import Out
from mlir_pool._device import DeviceArray, Operand


def to_bytes(x: Operand) -> Array:
    if isinstance(x, DeviceArray):
        raise TypeError("booleans must be on the host; put them on the device as uint8")
    # NumPy takes any byte but 0 for true.
    return np.asarray(x.view(np.uint8) != 0).view(np.uint8)


def select(pool: Callable[..., Any], out: Out, x: Operand, *more: object) -> Any:
    """Calls `pool(out, x, *more)`, whose first result holds elements of the booleans `x`."""
    outputs: Any = out
    if out is not None:
        first, *rest = out if isinstance(out, tuple | list) and out else [out]
        array = _arrays.as_destination(first, "out")
        if array.dtype != bool:
            raise TypeError(f"out must have elements of type bool, but has {array.dtype}")
        outputs = (array.view(np.uint8), *rest)
    results = pool(outputs, to_bytes(x), *more)
    y, *indices = results if isinstance(results, tuple) else [results]
    # The minimum of an empty window is 255.
    y = np.minimum(y, 1, out=y).view(bool)
    if out is not None:
        return out
    return (y, *indices) if indices else y
