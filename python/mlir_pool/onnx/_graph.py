"""Converts an ONNX graph to an MLIR function."""

import contextlib
import copy
import inspect
import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from mlir_pool import _errors, _module, _native, _sources
from mlir_pool._arrays import ELEMENTS, Array, DType
from mlir_pool._ir import FunctionWriter, Tensor, TensorType
from mlir_pool.onnx import _constants, _elementwise, _movement, _poolings

Model: TypeAlias = onnx.ModelProto | str | os.PathLike[str]

CONVERTERS = _poolings.CONVERTERS | _elementwise.CONVERTERS | _movement.CONVERTERS
_OWN_DOMAINS = ("", "ai.onnx")


def load(model: Model) -> onnx.ModelProto:
    """Reads `model` if it is a path."""
    if isinstance(model, onnx.ModelProto):
        return model
    if not isinstance(model, str | os.PathLike):
        raise TypeError(f"expected an onnx.ModelProto or a path, found {type(model).__name__}")
    with open(model, "rb") as file:
        if kind := _sources.name_format(file.peek()):
            raise ValueError(f"{model} is {kind}, and no ONNX model")
        try:
            loaded = onnx.load(file, load_external_data=False)
            onnx.load_external_data_for_model(loaded, os.path.dirname(os.path.abspath(model)))
        except (DecodeError, onnx.checker.ValidationError) as error:
            raise ValueError(f"{model} is not a readable ONNX model: {error}") from None
    return loaded


def get_inputs(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    """Returns the inputs that a caller must give. Old models also list their constants there."""
    constants = {
        x.name for x in (*graph.initializer, *(y.values for y in graph.sparse_initializer))
    }
    return [value for value in graph.input if value.name not in constants]


def _get_element(dtype: DType, name: str) -> str:
    if dtype not in ELEMENTS:
        raise NotImplementedError(f"'{name}' has elements of type {dtype}")
    return ELEMENTS[dtype]


def _get_input_type(value: onnx.ValueInfoProto) -> TensorType:
    tensor = value.type.tensor_type
    if not tensor.HasField("shape") or not tensor.elem_type:
        raise NotImplementedError(f"the input '{value.name}' must be a tensor of a known rank")
    element = _get_element(_elementwise.read_dtype(tensor.elem_type), value.name)
    # Some exporters write -1 for a symbolic size.
    known = [dim.HasField("dim_value") and dim.dim_value >= 0 for dim in tensor.shape.dim]
    sizes = [
        dim.dim_value if is_known else None
        for dim, is_known in zip(tensor.shape.dim, known, strict=True)
    ]
    return TensorType(element, tuple(sizes))


def _to_dense(sparse: onnx.SparseTensorProto) -> Array:
    values, indices = map(onnx.numpy_helper.to_array, (sparse.values, sparse.indices))
    dense = np.zeros(tuple(sparse.dims), values.dtype)
    # The indices are either flat, or have one entry for each axis.
    flat = indices if indices.ndim == 1 else np.ravel_multi_index(tuple(indices.T), dense.shape)
    if flat.size and not 0 <= flat.min() <= flat.max() < dense.size:
        raise ValueError(f"the sparse tensor '{sparse.values.name}' has an index out of range")
    dense.flat[flat] = values
    return dense


def _read_attribute(attribute: onnx.AttributeProto) -> Any:
    value = onnx.helper.get_attribute_value(attribute)
    if isinstance(value, onnx.SparseTensorProto):
        return _to_dense(value)
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def _read_constant(node: onnx.NodeProto) -> Array:
    if len(node.attribute) != 1:
        raise ValueError(f"{_describe(node)} must have exactly one value")
    (attribute,) = node.attribute
    dtypes = {"value_int": np.int64, "value_float": np.float32}
    return np.asarray(_read_attribute(attribute), dtypes.get(attribute.name.removesuffix("s")))


def _describe(node: onnx.NodeProto) -> str:
    kind = ".".join(filter(None, (node.domain, node.op_type)))
    return f"the {kind} node '{node.name}'" if node.name else f"a {kind} node"


class InvalidNodeError(onnx.checker.ValidationError, ValueError):  # type: ignore[misc]
    """ONNX's own error, which the tools report as they do any other bad input."""


def _check(model: onnx.ModelProto) -> None:
    """Raises an error for a node that we do not support, or that ONNX's own checker refuses."""
    for node in model.graph.node:
        if node.domain not in _OWN_DOMAINS or node.op_type not in (*CONVERTERS, "Constant"):
            raise NotImplementedError(
                f"cannot run {_describe(node)}: only poolings, and the nodes that "
                "exporters write around them, are supported"
            )
    context = onnx.checker.C.CheckerContext()
    context.ir_version = model.ir_version
    # ONNX's own domain has two names, and the checker knows only the empty one.
    context.opset_imports = {
        entry.domain.removeprefix("ai.onnx"): entry.version for entry in model.opset_import
    }
    for node in map(copy.copy, model.graph.node):
        node.domain = ""
        try:
            onnx.checker.check_node(node, context)
        except onnx.checker.ValidationError as error:
            raise InvalidNodeError(*error.args) from None


def _get_attributes(node: onnx.NodeProto) -> dict[str, Any]:
    """Returns the keywords for the converter of `node`."""
    attributes = {
        attribute.name: _read_attribute(attribute)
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
        """Makes an error name its node, since the user never saw the IR's lines."""
        try:
            yield
        except (_module.CompileError, ValueError) as error:
            fields = _errors.get_fields(error)
            if fields.line not in self.origins:
                raise
            problem = fields.constraint if fields.label else fields.detail
            raise type(error)(f"cannot run {self.origins[fields.line]}: {problem}") from None


def _convert_node(
    converter: Callable[..., list[Tensor]],
    writer: FunctionWriter,
    inputs: list[Tensor | None],
    attributes: dict[str, Any],
) -> list[Tensor]:
    try:
        inspect.signature(converter).bind(writer, *inputs, **attributes)
    except TypeError as error:
        raise NotImplementedError(f"this version of the operator is too old: {error}") from None
    return converter(writer, *inputs, **attributes)


def _evaluate(model: onnx.ModelProto) -> Array:
    """Returns the one output of a model without inputs."""
    converted = convert(model)
    with converted.naming_nodes():
        return np.asarray(_module.compile(converted.source, "reference")["main"]())


def convert(model: onnx.ModelProto) -> ConvertedModel:
    """Raises `NotImplementedError` for a node or a type that is not supported."""
    _check(model)
    writer, graph = FunctionWriter(), model.graph
    values = {x.name: writer.tensor_argument(_get_input_type(x)) for x in get_inputs(graph)}

    constants = {x.name: onnx.numpy_helper.to_array(x) for x in graph.initializer}
    constants |= {x.values.name: _to_dense(x) for x in graph.sparse_initializer}

    def find(name: str) -> Tensor:
        # A constant is written when it is first used, so an unused one may have any type.
        if (array := constants.pop(name, None)) is not None:
            values[name] = writer.tensor_constant(array, _get_element(array.dtype, name))
        if name not in values:
            raise ValueError(f"'{name}' is used, but no input or earlier node defines it")
        return values[name]

    def fold(name: str, end: int) -> None:
        """Gives `name` its value, if the nodes before `end` compute that from constants."""
        if find(name).constant is None and (
            part := _constants.extract_part(model, end, name, lambda x: find(x).constant)
        ):
            constants[name] = _evaluate(part)

    origins: dict[int, str] = {}
    for position, node in enumerate(graph.node):
        if node.op_type == "Constant":
            constants[node.output[0]] = _read_constant(node)
            continue
        first_line, attributes = writer.next_line, _get_attributes(node)
        try:
            # An empty name stands for an optional input that is left out. The checker refuses it
            # for a required one, but not in a list of any length.
            if "" in node.input and node.op_type in ("Concat", "Max", "Min"):
                raise ValueError("one of its inputs has no name")
            if node.op_type in _constants.TAKING_CONSTANTS:
                for name in filter(None, node.input[1:]):
                    fold(name, position)
            inputs = [find(name) if name else None for name in node.input]
            results = _convert_node(CONVERTERS[node.op_type], writer, inputs, attributes)
        except (NotImplementedError, ValueError) as error:
            raise type(error)(f"cannot run {_describe(node)}: {error}") from None
        values.update(zip(node.output, results, strict=False))
        origins |= dict.fromkeys(range(first_line, writer.next_line), _describe(node))

    if not graph.output:
        raise ValueError("the model has no output")
    return ConvertedModel(writer.finish("main", [find(y.name) for y in graph.output]), origins)


def to_mlir(model: Model) -> str:
    """Returns `model` as a function @main of public ops. Symbolic sizes are dynamic.

    Raises `NotImplementedError` for a node that is not supported, and `CompileError` for a node
    whose attributes do not fit its input.
    """
    converted = convert(load(model))
    with converted.naming_nodes(), _module.raising_compile_errors():
        return _native.lower_onnx_ops(converted.source)
