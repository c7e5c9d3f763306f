"""Small inputs of the kinds on which other implementations have failed.

Each entry of corner_cases.json names what computed its result.
"""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import DEVICES
from mlir_pool import _gradients

CASES = json.loads(Path(__file__).with_name("corner_cases.json").read_bytes())


def to_array(values, shape, dtype):
    numbers = range(math.prod(shape)) if values == "arange" else map(float, values)
    return np.array(list(numbers), dtype).reshape(shape)


def compute(op, x, params, **options):
    if op == "max_unpool":
        indices = np.reshape(params["indices"], x.shape)
        return mp.max_unpool(x, indices, params["output_size"], **options)
    if op == "adaptive_avg_pool":
        return mp.avg_pool_to_size(x, params["output_size"], **options)
    x = np.pad(x, [(0, 0), (0, 0), *params.get("pre_pad_zero", [(0, 0)] * (x.ndim - 2))])
    padding = params.get("auto_pad", "").lower()
    padding = padding or list(zip(params["pad_begin"], params["pad_end"], strict=True))
    window = [params["kernel"], params["stride"], padding, params["dilation"]]
    options["ceil_mode"] = params["ceil_mode"]
    if op.endswith("_backward"):
        dy = to_array(params["grad_output"], params["grad_output_shape"], x.dtype)
        size, target = x.shape[2:], options["target"]
        if op == "avg_pool_backward":
            window = (*window, params["ceil_mode"])
            counts_pad = params["count_include_pad"]
            return _gradients.avg_pool_grad(dy, size, window, counts_pad, None, target=target)
        _, indices = mp.max_pool(x, *window, return_indices=True, **options)
        return _gradients.sized_grad(dy, indices, op="max_pool_grad", size=size, target=target)
    if op == "max_pool":
        return mp.max_pool(x, *window, **options)
    if op == "lp_pool":
        return mp.lp_pool(x, params["p"], *window, **options)
    return mp.avg_pool(
        x,
        *window,
        count_include_pad=params["count_include_pad"],
        divisor=params.get("divisor_override"),
        input_zero_point=params.get("zero_point", 0),
        output_zero_point=params.get("zero_point", 0),
        **options,
    )


@pytest.mark.parametrize("target", ["cpu", "reference", *DEVICES])
@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_corner_case(case, target):
    dtype = {"f32": np.float32, "i8": np.int8}[case["dtype"]]
    x, params = to_array(case["input"], case["shape"], dtype), case["params"]
    if "expected_error" in case:
        with pytest.raises(ValueError, match=r"\[output-size\]"):
            compute(case["op"], x, params, target=target)
        return
    expected = to_array(case["expected"], case["expected_shape"], dtype)
    found = compute(case["op"], x, params, target=target)
    np.testing.assert_allclose(found, expected, rtol=2e-7, strict=True)

    if "expected_indices" in case:
        found, indices = compute(case["op"], x, params, target=target, return_indices=True)
        np.testing.assert_array_equal(found, expected, strict=True)
        if params["index_mode"] == "tensor":
            planes = np.arange(math.prod(x.shape[:2])).reshape(*x.shape[:2], 1)
            indices += planes * x[0, 0].size
        assert indices.ravel().tolist() == case["expected_indices"]
