"""Converts an ONNX graph to an MLIR function."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import onnx

from mlir_pool import _errors, _module, _native
from mlir_pool._arrays import ELEMENTS, Array, DType
from mlir_pool._ir import FunctionWriter, Tensor, TensorType
from mlir_pool.onnx._nodes import CONVERTERS

_OWN_DOMAINS = ("", "ai.onnx")


def get_inputs(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    """Returns the inputs that a caller must give. Old models also list their constants there."""
    constants = {tensor.name for tensor in graph.initializer}
    return [value for value in graph.input if value.name not in constants]


def _get_element(dtype: DType, name: str) -> str:
    if dtype not in ELEMENTS or dtype.kind == "b":
        raise NotImplementedError(f"'{name}' has elements of type {dtype}")
    return ELEMENTS[dtype]


def _get_input_type(value: onnx.ValueInfoProto) -> TensorType:
    tensor = value.type.tensor_type
    if not tensor.HasField("shape") or not tensor.elem_type:
        raise NotImplementedError(f"the input '{value.name}' must be a tensor of a known rank")
    element = _get_element(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type), value.name)
    # Some exporters write -1 for a symbolic size.
    known = [dim.HasField("dim_value") and dim.dim_value >= 0 for dim in tensor.shape.dim]
    sizes = [
        dim.dim_value if is_known else None
        for dim, is_known in zip(tensor.shape.dim, known, strict=True)
    ]
    return TensorType(element, tuple(sizes))


def _read_constant(node: onnx.NodeProto) -> Array:
    (attribute,) = node.attribute
    value = onnx.helper.get_attribute_value(attribute)
    if attribute.name == "value":
        return np.asarray(onnx.numpy_helper.to_array(value))
    if attribute.name in ("value_int", "value_ints"):
        return np.array(value, np.int64)
    raise NotImplementedError(f"a Constant with {attribute.name} is not supported")


def _describe(node: onnx.NodeProto) -> str:
    kind = ".".join(filter(None, (node.domain, node.op_type)))
    return f"the {kind} node '{node.name}'" if node.name else f"a {kind} node"


def _check(model: onnx.ModelProto) -> None:
    """Raises an error for a node that we do not support, or that ONNX's own checker refuses."""
    for node in model.graph.node:
        if node.domain not in _OWN_DOMAINS or node.op_type not in (*CONVERTERS, "Constant"):
            raise NotImplementedError(
                f"cannot run {_describe(node)}: only {', '.join(CONVERTERS)} are supported"
            )
    context = onnx.checker.C.CheckerContext()
    context.ir_version = model.ir_version
    # ONNX's own domain has two names, and the checker knows only the empty one.
    context.opset_imports = {
        entry.domain.removeprefix("ai.onnx"): entry.version for entry in model.opset_import
    }
    for node in map(copy.copy, model.graph.node):
        node.domain = ""
        onnx.checker.check_node(node, context)


def _get_attributes(node: onnx.NodeProto) -> dict[str, Any]:
    """Returns the keywords for the converter of `node`."""
    attributes = {
        attribute.name: onnx.helper.get_attribute_value(attribute)
        for attribute in node.attribute
        # ONNX reserves names with this prefix for the private notes of tools.
        if not attribute.name.startswith("__")
    }
    if len(node.output) > 1 and node.output[1]:
        attributes["has_indices"] = True
    return attributes


class ConvertedModel(NamedTuple):
    """A model as a function @main, which may hold the internal `pool_onnx` ops."""

    source: str
    #: Describes the node that each line of `source` comes from.
    origins: dict[int, str]

    @contextlib.contextmanager
    def naming_nodes(self) -> Iterator[None]:
        """Makes a failed constraint name its node, since the user never saw the IR's lines."""
        try:
            yield
        except (_module.CompileError, ValueError) as error:
            fields = _errors.get_fields(error)
            if not fields.label or fields.line not in self.origins:
                raise
            raise type(error)(
                f"cannot run {self.origins[fields.line]}: {fields.constraint}"
            ) from None


def convert(model: onnx.ModelProto) -> ConvertedModel:
    """Raises `NotImplementedError` for a node or a type that is not supported."""
    if not isinstance(model, onnx.ModelProto):
        raise TypeError(f"expected an onnx.ModelProto, found {type(model).__name__}")
    _check(model)
    writer, graph = FunctionWriter(), model.graph
    values = {x.name: writer.tensor_argument(_get_input_type(x)) for x in get_inputs(graph)}

    def define(name: str, array: Array) -> None:
        values[name] = writer.tensor_constant(array, _get_element(array.dtype, name))

    def find(name: str) -> Tensor:
        if name not in values:
            raise ValueError(f"'{name}' is used, but no input or earlier node defines it")
        return values[name]

    for tensor in graph.initializer:
        define(tensor.name, onnx.numpy_helper.to_array(tensor))
    origins: dict[int, str] = {}
    for node in graph.node:
        if node.op_type == "Constant":
            define(node.output[0], _read_constant(node))
            continue
        first_line, attributes = writer.next_line, _get_attributes(node)
        try:
            # An empty name stands for an optional input that is left out.
            inputs = map(find, filter(None, node.input))
            results = CONVERTERS[node.op_type](writer, *inputs, **attributes)
        except (NotImplementedError, ValueError) as error:
            raise type(error)(f"cannot run {_describe(node)}: {error}") from None
        values.update(zip(node.output, results, strict=False))
        origins |= dict.fromkeys(range(first_line, writer.next_line), _describe(node))

    if not graph.output:
        raise ValueError("the model has no output")
    return ConvertedModel(writer.finish("main", [find(y.name) for y in graph.output]), origins)


def to_mlir(model: onnx.ModelProto) -> str:
    """Returns `model` as a function @main of public ops. Symbolic sizes are dynamic.

    Raises `NotImplementedError` for a node that is no pooling, and `CompileError` for a node
    whose attributes do not fit its input.
    """
    converted = convert(model)
    with converted.naming_nodes(), _module.raising_compile_errors():
        return _native.lower_onnx_ops(converted.source)
