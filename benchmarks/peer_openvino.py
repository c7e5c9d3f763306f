"""Runs a benchmark case in OpenVINO's CPU plugin.

Its pooling ops take channels first, so a case with channels last gets a transpose on each side.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import openvino
from openvino import opset13 as ops

from workloads import Case, Runner

_core = openvino.Core()


def _pool(case: Case, x: Any) -> Any:
    w, window = case.workload, case.window()
    if w.op == "global_avg":
        return ops.reduce_mean(x, np.arange(2, len(w.shape)), keep_dims=True).outputs()
    if window is None:
        return ops.adaptive_avg_pool(x, np.array(w.output_size)).outputs()
    kernel, stride, low, high = window
    if not w.is_max:
        return ops.avg_pool(x, stride, low, high, kernel, not w.count_include_pad).outputs()
    node = ops.max_pool(x, stride, w.steps, low, high, kernel, axis=2)
    return node.outputs()[: len(case.expected)]


def prepare(case: Case, threads: int) -> Iterator[Runner]:
    # bf16 is no native NumPy type, so its arrays cannot be shared with OpenVINO.
    if case.workload.dtype == "bf16":
        return
    axes = list(range(case.input.ndim))
    parameter = ops.parameter(case.input.shape, case.input.dtype)
    if case.channels_last:
        pooled = _pool(case, ops.transpose(parameter, np.array([0, axes[-1], *axes[1:-1]])))
        results = [ops.transpose(y, np.array([0, *axes[2:], 1])).output(0) for y in pooled]
    else:
        results = _pool(case, parameter)
    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}
    # Turn off CPU pinning, which would also pin the calling thread while other libraries are timed.
    settings |= {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
    model = _core.compile_model(openvino.Model(results, [parameter]), "CPU", settings)
    request = model.create_infer_request()
    request.set_input_tensor(openvino.Tensor(case.input, shared_memory=True))
    yield Runner(
        lambda: request.infer(share_outputs=True), lambda: request.get_output_tensor(0).data
    )
