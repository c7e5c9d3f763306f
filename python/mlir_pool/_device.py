"""Arrays that stay on a GPU from one call to the next."""

import atexit
import math
import operator
from typing import Any, NoReturn

import numpy as np

from mlir_pool import _arrays, _native
from mlir_pool._arrays import Array, DType

_COMPLEX = (np.dtype(np.complex64), np.dtype(np.complex128))

# A driver must not be unloaded while it still runs kernels.
atexit.register(_native.finish_devices)


class DeviceArray:
    """A row-major array in the memory of a GPU. `to_device` makes one, and `np.asarray` reads it.

    A function that gets one runs on its device, returns its results there, and does not wait.
    """

    __slots__ = ("_buffer", "dtype", "shape", "target")

    def __init__(
        self,
        shape: tuple[int, ...],
        dtype: DType,
        target: str,
        buffer: _native.DeviceBuffer | None = None,
    ) -> None:
        """Without a `buffer`, the elements are uninitialized, as an `out` may be."""
        self.shape: tuple[int, ...] = tuple(map(operator.index, shape))
        self.dtype: DType = np.dtype(dtype)
        self.target = target
        if min(self.shape, default=0) < 0:
            raise ValueError(f"the shape {shape} has a negative size")
        if self.nbytes >= 1 << 62:
            raise ValueError(f"an array of shape {shape} is too large")
        self._buffer = buffer or _native.DeviceBuffer(target, self.nbytes)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __repr__(self) -> str:
        return f"<mlir_pool.DeviceArray of {self.shape} {self.dtype} on {self.target!r}>"

    def __array__(self, dtype: DType | None = None, copy: bool | None = None) -> Array:
        """Waits for the calls so far, and copies the elements to the host."""
        if copy is False:
            raise ValueError("an array on a device can reach the host only as a copy")
        array = _arrays.empty(self.shape, self.dtype)
        self._buffer.read(_as_bytes(array))
        return array if dtype is None else array.astype(dtype, copy=False)

    def __bool__(self) -> bool:
        return bool(np.asarray(self))

    def __reduce__(self) -> NoReturn:
        raise TypeError("cannot pickle or copy an array on a device; call np.asarray on it first")

    def reshape(self, *shape: Any) -> "DeviceArray":
        """Returns a view with another shape, as NumPy's method does."""
        # NumPy checks the sizes on an array that takes no memory.
        sizes = np.broadcast_to(np.uint8(0), self.shape).reshape(*shape).shape
        return self._view(sizes, self.dtype)

    def _view(self, shape: tuple[int, ...], dtype: DType) -> "DeviceArray":
        """The same bytes as other elements."""
        return DeviceArray(shape, dtype, self.target, self._buffer)

    def _to_native(self) -> tuple[_native.DeviceBuffer, tuple[int, ...]]:
        return self._buffer, self.shape


#: What a kernel reads or writes.
Operand = Array | DeviceArray


def _as_bytes(array: Array) -> Array:
    return array.reshape(-1).view(np.uint8)


def is_same_device(first: str, second: str) -> bool:
    """Whether two targets are one, as "vulkan" and "vulkan:0" may be."""
    if first == second or not all(str(name).startswith("vulkan") for name in (first, second)):
        return first == second
    return _native.get_device_number(first) == _native.get_device_number(second)


def to_device(x: object, target: str = "vulkan") -> DeviceArray:
    """Copies `x` to the Vulkan device that `target` names, as in `mlir_pool.compile`."""
    if not isinstance(target, str):
        raise TypeError(f"target must be a str, but is {target!r}")
    if isinstance(x, DeviceArray) and is_same_device(x.target, target):
        return x
    array = _arrays.as_array(x)
    dtype = _arrays.in_native_order(array.dtype)
    if dtype not in _arrays.ELEMENTS and dtype not in _COMPLEX:
        raise TypeError(f"cannot put elements of type {array.dtype} on a device")
    if dtype.kind == "b":  # NumPy takes any nonzero byte for true, but a kernel expects 1.
        array = np.asarray(array.view(np.uint8) != 0)
    copy = DeviceArray(array.shape, dtype, target)
    plain = array if _arrays.is_plain(array, dtype) else _arrays.plain_copy(array, dtype)
    copy._buffer.write(_as_bytes(plain))
    return copy


def as_operand(value: object) -> Operand:
    """Returns an array on a device as it is, and anything else as a NumPy array."""
    return value if isinstance(value, DeviceArray) else _arrays.as_array(value)


def as_destination(value: object, label: str) -> Operand:
    """Like `as_operand`, for an array to write to, which `label` names in messages."""
    return value if isinstance(value, DeviceArray) else _arrays.as_destination(value, label)


def choose_target(target: str, *operands: object) -> str:
    """Returns the device of those `operands` that are on one, or else `target`.

    "cpu" is every function's default, so it yields to a device.
    """
    for operand in operands:
        if isinstance(operand, DeviceArray):
            if target != "cpu" and not is_same_device(target, operand.target):
                raise ValueError(
                    f"an array is on {operand.target!r}, but the call is on {target!r}"
                )
            target = operand.target
    return target


def require_type(array: DeviceArray, dtype: DType, label: str) -> None:
    """Raises unless `array` has `dtype`. Converting it would take a trip to the host."""
    if array.dtype != dtype:
        raise TypeError(f"{label} must have elements of type {dtype}, but has {array.dtype}")
