"""An ONNX graph as a function of pool ops."""

import copy

import numpy as np
import onnx

from mlir_pool._arrays import ELEMENTS, Array, DType
from mlir_pool.onnx._builder import Builder, Tensor
from mlir_pool.onnx._nodes import CONVERTERS

_OWN_DOMAINS = ("", "ai.onnx")


def get_inputs(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    """Old models list their constants among the inputs too."""
    constants = {tensor.name for tensor in graph.initializer}
    return [value for value in graph.input if value.name not in constants]


def _get_element(dtype: DType, name: str) -> str:
    if dtype not in ELEMENTS or dtype.kind == "b":
        raise NotImplementedError(f"'{name}' has elements of type {dtype}")
    return ELEMENTS[dtype]


def _declare(b: Builder, value: onnx.ValueInfoProto) -> Tensor:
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
    return Tensor(b.name(), element, tuple(sizes))


def _define(b: Builder, array: Array, name: str) -> Tensor:
    data = f'"0x{array.tobytes().hex()}"' if array.size else ""
    element = _get_element(array.dtype, name)
    return b.tensor(element, array.shape, f"arith.constant dense<{data}> :")._replace(
        constant=array
    )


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
    for node in model.graph.node:
        if node.domain not in _OWN_DOMAINS or node.op_type not in (*CONVERTERS, "Constant"):
            raise NotImplementedError(
                f"cannot run {_describe(node)}: only {', '.join(CONVERTERS)} are supported"
            )
    context = onnx.checker.C.CheckerContext()
    context.ir_version = model.ir_version
    # The checker knows the domain only by its empty name.
    context.opset_imports = {
        entry.domain.removeprefix("ai.onnx"): entry.version for entry in model.opset_import
    }
    for node in map(copy.copy, model.graph.node):
        node.domain = ""
        onnx.checker.check_node(node, context)


def to_mlir(model: onnx.ModelProto) -> str:
    """Returns `model` as a function @main of pool ops. Symbolic sizes are dynamic.

    Raises `NotImplementedError` for a node that is no pooling.
    """
    return convert(model)[0]


def convert(model: onnx.ModelProto) -> tuple[str, dict[int, str]]:
    """Returns that function, and which node each of its lines is from."""
    if not isinstance(model, onnx.ModelProto):
        raise TypeError(f"expected an onnx.ModelProto, found {type(model).__name__}")
    _check(model)
    b, graph = Builder(), model.graph
    values = {value.name: _declare(b, value) for value in get_inputs(graph)}
    arguments = ", ".join(f"{x.name}: {x.type}" for x in values.values())
    for tensor in graph.initializer:
        values[tensor.name] = _define(b, onnx.numpy_helper.to_array(tensor), tensor.name)

    def find(name: str) -> Tensor:
        if name not in values:
            raise ValueError(f"'{name}' is used, but no input or earlier node defines it")
        return values[name]

    origins: dict[int, str] = {}
    for node in graph.node:
        if node.op_type == "Constant":
            values[node.output[0]] = _define(b, _read_constant(node), node.output[0])
            continue
        attributes = {
            a.name: onnx.helper.get_attribute_value(a)
            for a in node.attribute
            if not a.name.startswith("__")  # ONNX leaves these to tools.
        }
        first_line = len(b.lines) + 2
        if len(node.output) > 1 and node.output[1]:
            attributes["has_indices"] = True
        try:
            results = CONVERTERS[node.op_type](
                b, *map(find, filter(None, node.input)), **attributes
            )
        except (NotImplementedError, ValueError) as error:
            raise type(error)(f"cannot run {_describe(node)}: {error}") from None
        values.update(zip(node.output, results, strict=False))
        origins |= dict.fromkeys(range(first_line, len(b.lines) + 2), _describe(node))

    results = [find(value.name) for value in graph.output]
    if not results:
        raise ValueError("the model has no output")
    types = ", ".join(x.type for x in results)
    b.lines.append(f"return {', '.join(x.name for x in results)} : {types}")
    head = f"func.func @main({arguments}) -> ({types}) {{"
    return "\n  ".join([head, *b.lines]) + "\n}\n", origins
