"""Writes the graph of an ERROR_IF test as MLIR.

`tosa-translate` refuses such a graph itself, so that `pool-opt` would never get to see it.
"""

import struct

_ELEMENTS = {
    "INT8": "i8",
    "INT16": "i16",
    "INT32": "i32",
    "FP16": "f16",
    "BF16": "bf16",
    "FP32": "f32",
    "FP8E4M3": "f8E4M3FN",
    "FP8E5M2": "f8E5M2",
}


def _write_attribute(name, value):
    if name == "acc_type":
        return f"{name} = {_ELEMENTS[value]}"
    if name == "nan_mode":
        return f"{name} = #tosa.nan_mode<{value}>"
    return f"{name} = array<i64: {', '.join(map(str, value))}>"


def to_mlir(graph):
    """`graph` is what `tosa_programs.read_graph` returns."""
    types, constants = {}, {}
    for tensor in graph["tensors"]:
        name, sizes = tensor["name"], "".join(f"{size}x" for size in tensor["shape"])
        types[name] = f"tensor<{sizes}{_ELEMENTS[tensor['type']]}>"
        constants[name] = f'dense<"0x{bytes(tensor["data"]).hex()}"> : {types[name]}'
    for shape in graph["shapes"]:
        name, rank = shape["name"], shape["rank"]
        types[name] = f"!tosa.shape<{rank}>"
        extents = list(struct.unpack(f"<{rank}q", bytes(shape["data"])))
        constants[name] = f"dense<{extents}> : tensor<{rank}xindex>"

    def list_values(names):
        return ", ".join(f"%{name}" for name in names)

    def list_types(names):
        return ", ".join(types[name] for name in names)

    lines = []
    for op in graph["operators"]:
        inputs, outputs = op["inputs"], op["outputs"]
        # A test of a wrong list of inputs or outputs may name one that has no type.
        for name in inputs + outputs:
            types.setdefault(name, types[graph["inputs"][0]])
        attributes = [_write_attribute(*item) for item in op["attribute"].items()]
        if op["op"].startswith("CONST"):
            attributes = [f"values = {constants[outputs[0]]}"]
        lines.append(
            (f"{list_values(outputs)} = " if outputs else "")
            + f'"tosa.{op["op"].lower()}"({list_values(inputs)}) <{{{", ".join(attributes)}}}>'
            + f" : ({list_types(inputs)}) -> ({list_types(outputs)})"
        )
    # Every input is an argument and nothing is returned, so that only the op can be at fault.
    written = {name for op in graph["operators"] for name in op["outputs"]}
    arguments = ", ".join(f"%{name}: {types[name]}" for name in types if name not in written)
    return "\n".join([f"func.func @main({arguments}) {{", *lines, "return", "}"])
