"""Finds the part of a graph that computes a constant, as exporters write one for pads."""

from collections.abc import Callable

import onnx

from mlir_pool._arrays import Array

#: The operators whose inputs after the first must be constants.
TAKING_CONSTANTS = ("Pad", "ReduceMax", "ReduceMean", "Slice", "Squeeze", "Unsqueeze")


def extract_part(
    model: onnx.ModelProto, end: int, name: str, get_known: Callable[[str], Array | None]
) -> onnx.ModelProto | None:
    """Returns a model without inputs whose output is `name`, or None if that needs an input.

    It takes nodes from before the position `end`, and initializers from `get_known`.
    """
    graph = onnx.helper.make_graph([], "part", [], [onnx.ValueInfoProto(name=name)])
    nodes, missing, seen = [], {name}, {"", name}
    for node in reversed(model.graph.node[:end]):
        if missing.isdisjoint(node.output):
            continue
        nodes.append(node)
        missing.difference_update(node.output)
        for operand in set(node.input) - seen:
            seen.add(operand)
            if (array := get_known(operand)) is None:
                missing.add(operand)
            else:
                graph.initializer.append(onnx.numpy_helper.from_array(array, operand))
    if missing:
        return None
    graph.node.extend(reversed(nodes))
    return onnx.ModelProto(
        ir_version=model.ir_version, opset_import=model.opset_import, graph=graph
    )
