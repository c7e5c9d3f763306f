"""ONNX's backend interface."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

from mlir_pool import _arrays, _module
from mlir_pool.onnx import _constants, _graph


class PreparedModel(base.BackendRep):  # type: ignore[misc]
    """A compiled model. Any number of threads may run it at once."""

    def __init__(self, model: onnx.ModelProto, target: str) -> None:
        self._inputs = [value.name for value in _graph.get_inputs(model.graph)]
        self._outputs = base.namedtupledict("Outputs", [value.name for value in model.graph.output])
        self._model = _graph.convert(model)
        with self._model.naming_nodes():
            self._function = _module.compile(self._model.source, target)["main"]

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes one array, or a list or a dict of them. The outputs can be indexed by name too."""
        if isinstance(inputs, Mapping):
            if set(inputs) != set(self._inputs):
                raise TypeError(f"the model's inputs are {self._inputs}, but got {list(inputs)}")
            inputs = [inputs[name] for name in self._inputs]
        with self._model.naming_nodes():
            results = self._function(*(inputs if isinstance(inputs, (list, tuple)) else [inputs]))
        outputs: tuple[Any, ...] = self._outputs(
            *(results if isinstance(results, tuple) else [results])
        )
        return outputs


class Backend(base.Backend):  # type: ignore[misc]
    """Runs models that hold pooling nodes, and those that exporters write around them."""

    @classmethod
    def supports_device(cls, device: str) -> bool:
        """Only "CPU" is supported, since inputs and outputs are on the host for every target."""
        return device.partition(":")[0] == "CPU"

    @classmethod
    def is_compatible(cls, model: _graph.Model, device: str = "CPU", **kwargs: Any) -> bool:
        """Whether the backend knows every node and type of `model`."""
        try:
            _graph.convert(_graph.load(model))
        except NotImplementedError:
            return False
        return cls.supports_device(device)

    @classmethod
    def prepare(
        cls, model: _graph.Model, device: str = "CPU", target: str = "cpu", **kwargs: Any
    ) -> PreparedModel:
        """Compiles `model`, which may be a path. `target` is as in `mlir_pool.compile`."""
        if not cls.supports_device(device):
            raise NotImplementedError(f"expected the device 'CPU', found {device!r}")
        return PreparedModel(_graph.load(model), target)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Sequence[Any],
        device: str = "CPU",
        outputs_info: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Runs one node, at the opset `opset_version` or else the latest."""
        arrays = dict(zip(filter(None, node.input), map(_arrays.as_array, inputs), strict=True))
        graph = onnx.helper.make_graph([node], "node", [], [])
        for name in list(arrays)[1:] if node.op_type in _constants.TAKING_CONSTANTS else []:
            graph.initializer.append(onnx.numpy_helper.from_array(arrays.pop(name), name))
        for name, array in arrays.items():
            element = onnx.helper.np_dtype_to_tensor_dtype(
                np.dtype(_arrays.in_native_order(array.dtype))
            )
            graph.input.append(onnx.helper.make_tensor_value_info(name, element, array.shape))
        for name in filter(None, node.output):
            graph.output.add(name=name)
        version = kwargs.pop("opset_version", onnx.defs.onnx_opset_version())
        model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", version)])
        return cls.prepare(model, device, **kwargs).run(arrays)
