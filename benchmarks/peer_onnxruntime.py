"""Runs a benchmark case in onnxruntime, with I/O binding so that no array is copied.

Each case is tried at two optimization levels, since only the higher uses a blocked channel layout.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

from workloads import Case, Runner

#: The ONNX opset of the models. From opset 19 on, onnxruntime's AveragePool is far slower.
_OPSET = 12


def _make_node(case: Case, outputs: list[str]) -> Any:
    """The standard ONNX node for the case with channels first, if there is one."""
    w = case.workload
    if w.op == "adaptive_avg":
        return None
    if w.op == "global_avg":
        return helper.make_node("GlobalAveragePool", ["x"], outputs)
    window: dict[str, Any] = {"kernel_shape": w.kernel, "strides": w.stride, "pads": w.pad * 2}
    window["ceil_mode"] = int(w.ceil_mode)
    if w.is_max:
        return helper.make_node("MaxPool", ["x"], outputs, dilations=w.steps, **window)
    window["count_include_pad"] = int(w.count_include_pad)
    return helper.make_node("AveragePool", ["x"], outputs, **window)


def _make_best_node(case: Case, outputs: list[str]) -> Any:
    """Returns the ONNX node that onnxruntime should run for `case`, or None if there is none.

    For 8-bit integers it uses onnxruntime's own `com.microsoft` ops where it needs them, which also
    support channels last. Other types have only the standard ops, with channels first.
    """
    w, node = case.workload, _make_node(case, outputs)
    if node is None or w.dtype not in ("i8", "ui8"):
        return None if case.channels_last or w.dtype == "bf16" else node
    if not w.is_max:
        node.op_type, node.domain = f"QLinear{node.op_type}", "com.microsoft"
        node.input.extend(["scale", "zero"] * 2)
        node.attribute.append(helper.make_attribute("channels_last", int(case.channels_last)))
    elif case.channels_last:
        node.op_type, node.domain = "NhwcMaxPool", "com.microsoft"
    return node


def prepare(case: Case, threads: int) -> Iterator[Runner]:
    outputs = {f"y{i}": case.new_output(i) for i in range(len(case.expected))}
    node = _make_best_node(case, list(outputs))
    if node is None:
        return
    values = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in ({"x": case.input} | outputs).items()
    ]
    constants = {"scale": np.ones((), np.float32), "zero": np.zeros((), case.input.dtype)}
    used = [numpy_helper.from_array(x, name) for name, x in constants.items() if name in node.input]
    model = helper.make_model(
        helper.make_graph([node], "pool", values[:1], values[1:], used),
        opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    levels = onnxruntime.GraphOptimizationLevel
    for level in (levels.ORT_ENABLE_BASIC, levels.ORT_ENABLE_ALL):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.graph_optimization_level = level
        try:
            session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        except NoKernel:
            return
        binding = session.io_binding()
        binding.bind_cpu_input("x", case.input)
        for name, y in outputs.items():
            binding.bind_output(name, "cpu", 0, y.dtype, y.shape, y.ctypes.data)
        # The session holds only raw pointers to the outputs, so the lambda also keeps them alive.
        yield Runner(functools.partial(session.run_with_iobinding, binding), lambda: outputs["y0"])
