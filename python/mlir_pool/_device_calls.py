"""A call of a compiled function in which some array is on a device."""

import itertools
from typing import NamedTuple

from mlir_pool import _arrays, _device, _native
from mlir_pool._arrays import Array
from mlir_pool._device import DeviceArray, Operand
from mlir_pool._parameters import Parameter

#: An operand as the extension module takes it.
_Native = Array | tuple[_native.DeviceBuffer, tuple[int, ...]]


def _to_native(operands: list[Operand]) -> list[_Native]:
    return [x._to_native() if isinstance(x, DeviceArray) else x for x in operands]


class Call(NamedTuple):
    native: _native.Function
    #: What the function was compiled for.
    target: str
    arguments: list[Parameter]
    results: list[Parameter]

    def run(self, values: tuple[object, ...], out: tuple[object, ...] | None) -> tuple[object, ...]:
        """Queues the call, and returns its results. Scalars and shapes are on the host."""
        inputs = list(map(self._to_operand, self.arguments, values))
        sizes = iter(self.native.result_sizes_on_device(_to_native(inputs)))
        shapes = [tuple(itertools.islice(sizes, len(p.shape))) for p in self.results]
        if out is None:
            outputs = list(map(self._allocate, self.results, shapes))
        else:
            outputs = list(map(self._to_output, self.results, out, shapes))
        self.native.enqueue(_to_native(inputs), _to_native(outputs))
        return out or tuple(
            y if isinstance(y, DeviceArray) else p.to_python(y)
            for p, y in zip(self.results, outputs, strict=True)
        )

    def _to_operand(self, parameter: Parameter, value: object) -> Operand:
        if parameter.is_array and isinstance(value, DeviceArray):
            return self._check(parameter, value)
        if parameter.kind == "memref":
            raise TypeError(self._demand_device(parameter))
        return parameter.to_input(value)

    def _to_output(self, parameter: Parameter, value: object, shape: tuple[int, ...]) -> Operand:
        if not parameter.is_array:
            return parameter.to_destination(value)
        if not isinstance(value, DeviceArray):
            raise TypeError(self._demand_device(parameter))
        if value.shape != shape:
            raise ValueError(f"{parameter.label} must have shape {shape}, but has {value.shape}")
        return self._check(parameter, value)

    def _allocate(self, parameter: Parameter, shape: tuple[int, ...]) -> Operand:
        if parameter.is_array:
            return DeviceArray(shape, parameter.dtype, self.target)
        return _arrays.empty(shape, parameter.dtype)

    def _check(self, parameter: Parameter, array: DeviceArray) -> DeviceArray:
        if not _device.is_same_device(array.target, self.target):
            raise ValueError(
                f"{parameter.label} is on {array.target!r}, but the function is for {self.target!r}"
            )
        _device.require_type(array, parameter.dtype, parameter.label)
        return array

    @staticmethod
    def _demand_device(parameter: Parameter) -> str:
        return f"{parameter.label} may be written to, so it must be on the device like the others"
