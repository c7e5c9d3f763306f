"""Runs a benchmark case in PyTorch, by every function and tensor form that can compute it."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from mlir_pool._arrays import Array
from workloads import Case, Runner


def _inputs(case: Case) -> Iterator[Any]:
    logical = case.to_logical(case.input)
    if case.workload.dtype == "bf16":
        tensor = torch.from_numpy(logical.view(np.int16)).view(torch.bfloat16)
    else:
        tensor = torch.from_numpy(logical)
    # PyTorch has channels-last kernels only for 2-D and 3-D pooling, so a 1-D case is also tried as
    # a 2-D one of height 1.
    for view in [tensor, tensor.unsqueeze(2)] if tensor.ndim == 3 else [tensor]:
        yield view
        if case.workload.dtype in ("i8", "ui8"):
            with warnings.catch_warnings(action="ignore"):
                yield torch._make_per_tensor_quantized_tensor(view, 1.0, 0)


def _calls(case: Case, x: Any) -> Iterator[Callable[[], Any]]:
    w = case.workload
    rank = x.ndim - 2
    if w.op == "global_avg":
        yield functools.partial(torch.mean, x, tuple(range(2, x.ndim)), keepdim=True)
    if w.op == "global_max":
        yield functools.partial(torch.amax, x, tuple(range(2, x.ndim)), keepdim=True)
    if not w.kernel:
        size = [1] * rank + w.output_size
        name = f"adaptive_{'max' if w.is_max else 'avg'}_pool{rank}d"
        yield functools.partial(getattr(functional, name), x, size[-rank:])
        return
    window = [([1, *w.kernel])[-rank:], [1, *w.stride][-rank:], [0, *w.pad][-rank:]]
    if w.p:
        kernel = window[0][0] if rank == 1 else window[0]
        yield functools.partial(getattr(functional, f"lp_pool{rank}d"), x, w.p, kernel, window[1])
        return
    if w.is_max:
        arguments = [x, *window, [1, *w.steps][-rank:], w.ceil_mode]
        name = f"max_pool{rank}d_with_indices"
        if not w.has_indices:
            yield functools.partial(getattr(torch, f"max_pool{rank}d"), *arguments)
    else:
        arguments = [x, *window, w.ceil_mode, w.count_include_pad]
        name = f"avg_pool{rank}d"
    function = getattr(torch._C._nn, name, None) or getattr(torch, name)
    yield functools.partial(function, *arguments)
    if rank > 1 and not x.is_quantized:
        with contextlib.suppress(RuntimeError):  # Not for this type.
            yield functools.partial(function, *arguments, out=function(*arguments))


def _read(case: Case, call: Callable[[], Any]) -> Array:
    result = call()
    y = result[0] if isinstance(result, tuple) else result
    values = (y.int_repr() if y.is_quantized else y.double()).numpy()
    return case.from_logical(values.reshape(case.to_logical(case.expected[0]).shape))


def prepare(case: Case, threads: int) -> Iterator[Runner]:
    torch.set_num_threads(threads)
    for x in _inputs(case):
        for call in _calls(case, x):
            try:
                call()
            except RuntimeError:  # Not for this type.
                continue
            yield Runner(call, functools.partial(_read, case, call))
