"""The custom ops `torch.ops.mlir_pool.*`, each with a fake kernel and a derivative.

Exported programs name these ops, so their schemas stay as they are. The last argument of
each is the layout of its results, in which it also reads its tensors.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from mlir_pool import _functions, _gradients
from mlir_pool._arrays import Array
from mlir_pool.torch import _shapes, _tensors

ops = torch.ops.mlir_pool
_library = torch.library.Library("mlir_pool", "DEF")

_TAGS = (torch.Tag.pt2_compliant_tag,)

Ints = list[int]


class Work(NamedTuple):
    """What an op makes of its arguments."""

    #: Of the results.
    shape: tuple[int, ...]
    #: Takes the tensors as arrays, `channels_last` and `out`.
    compute: Callable[..., object]


def _define(
    schema: str, plan: Callable[..., Work], derive: Callable[..., Tensor], has_indices: bool = False
) -> None:
    """`derive` takes the gradient, the input's shape, what is saved, and the other arguments."""
    name = schema.partition("(")[0]
    tensors = schema.count("Tensor")
    results = "(Tensor, Tensor)" if has_indices else "Tensor"
    _library.define(f"{schema[:-1]}, bool channels_last) -> {results}", tags=_TAGS)

    def run(*arguments: Any, is_fake: bool = False) -> Tensor | tuple[Tensor, ...]:
        x, channels_last = arguments[0], arguments[-1]
        shape, compute = plan(*arguments[:-1])
        dtypes = (x.dtype, torch.int64) if has_indices else (x.dtype,)
        outputs = [_tensors.empty(x, shape, channels_last, dtype) for dtype in dtypes]
        if not is_fake:
            _tensors.run(compute, channels_last, arguments[:tensors], outputs)
        return tuple(outputs) if has_indices else outputs[0]

    def save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.shape, ctx.arguments = list(inputs[0].shape), inputs[tensors:]
        if has_indices:
            ctx.mark_non_differentiable(output[1])
            ctx.set_materialize_grads(False)
            ctx.save_for_backward(output[1])
        elif name == "max_pool":
            ctx.save_for_backward(inputs[0])
        else:
            ctx.save_for_backward(*inputs[1:tensors])

    def backward(ctx: Any, gradient: Tensor | None, *_: Any) -> tuple[Tensor | None, ...]:
        others = (None,) * (tensors - 1 + len(ctx.arguments))
        if gradient is None:
            return None, *others
        return derive(gradient, ctx.shape, *ctx.saved_tensors, *ctx.arguments), *others

    _library.impl(name, run, "CPU")
    torch.library.register_fake(f"mlir_pool::{name}", partial(run, is_fake=True), lib=_library)
    torch.library.register_autograd(
        f"mlir_pool::{name}", backward, setup_context=save, lib=_library
    )


def _resize(x: Tensor, size: Ints) -> tuple[int, ...]:
    return (*x.shape[: -len(size)], *size)


def _plan_max(
    x: Tensor,
    kernel: Ints,
    stride: Ints,
    pad: Ints,
    dilation: Ints,
    ceil: bool,
    indices: bool = False,
) -> Work:
    window = (kernel, stride, pad, dilation)
    return Work(
        _shapes.infer("max_pool", len(kernel), x, *window, ceil, indices),
        lambda x, **rest: _functions.max_pool(
            x, *window, ceil_mode=ceil, return_indices=indices, **rest
        ),
    )


def _plan_average(
    x: Tensor,
    kernel: Ints,
    stride: Ints,
    pad: Ints,
    ceil: bool,
    counts_pad: bool,
    divisor: int | None,
) -> Work:
    # PyTorch has no divisor on one axis.
    options = (ceil, counts_pad) if len(kernel) == 1 else (ceil, counts_pad, divisor)
    return Work(
        _shapes.infer("avg_pool", len(kernel), x, kernel, stride, pad, *options),
        lambda x, **rest: _functions.avg_pool(
            x,
            kernel,
            stride,
            pad,
            ceil_mode=ceil,
            count_include_pad=counts_pad,
            divisor=divisor,
            **rest,
        ),
    )


def _plan_average_backward(
    gradient: Tensor,
    size: Ints,
    kernel: Ints,
    stride: Ints,
    pad: Ints,
    ceil: bool,
    counts_pad: bool,
    divisor: int | None,
) -> Work:
    window = (kernel, stride, pad, 1, ceil)
    return Work(
        _resize(gradient, size),
        lambda x, **rest: _gradients.avg_pool_grad(
            x, tuple(size), window, counts_pad, divisor, **rest
        ),
    )


def _plan_sized(function: Callable[..., object], **options: object) -> Callable[..., Work]:
    """For an op whose arguments are its tensors and the spatial sizes of its result."""

    def plan(x: Tensor, *rest: Any) -> Work:
        return Work(_resize(x, rest[-1]), partial(function, size=rest[-1], **options))

    return plan


def _unpool(x: Array, indices: Array, size: Ints, **rest: Any) -> object:
    """Unlike ours, PyTorch's refuses an index of -1."""
    plane = math.prod(size)
    if indices.size and indices.view(np.uint64).max() >= plane:
        worst = indices[(indices < 0) | (indices >= plane)][0]
        sizes = "x".join(map(str, size))
        raise RuntimeError(
            f"Found an invalid max index: {worst} (output volumes are of size {sizes})"
        )
    return _functions.max_unpool(x, indices, size, **rest)


def _derive_sized(transpose: str) -> Callable[..., Tensor]:
    """The derivative of such an op, which is linear, is its transpose."""

    def derive(gradient: Tensor, shape: Ints, *rest: Any) -> Tensor:
        *indices, size, channels_last = rest
        return getattr(ops, transpose)(gradient, *indices, shape[-len(size) :], channels_last)

    return derive


def _derive_max(gradient: Tensor, shape: Ints, indices: Tensor, kernel: Ints, *rest: Any) -> Tensor:
    return ops.max_pool_backward(gradient, indices, shape[-len(kernel) :], rest[-1])


def _derive_plain_max(gradient: Tensor, shape: Ints, x: Tensor, *rest: Any) -> Tensor:
    return _derive_max(gradient, shape, ops.max_pool_with_indices(x, *rest)[1], *rest)


def _derive_average(gradient: Tensor, shape: Ints, kernel: Ints, *rest: Any) -> Tensor:
    return ops.avg_pool_backward(gradient, shape[-len(kernel) :], kernel, *rest)


def _derive_average_backward(gradient: Tensor, _: Ints, size: Ints, *rest: Any) -> Tensor:
    return ops.avg_pool(gradient, *rest)


_WINDOW = "int[] kernel, int[] stride, int[] padding"
_MAX = f"Tensor x, {_WINDOW}, int[] dilation, bool ceil_mode"
_AVERAGE = f"{_WINDOW}, bool ceil_mode, bool count_include_pad, int? divisor"
_SIZED = "Tensor x, SymInt[] size"
_INDEXED = "Tensor x, Tensor indices, SymInt[] size"

_define(f"max_pool({_MAX})", _plan_max, _derive_plain_max)
_define(
    f"max_pool_with_indices({_MAX})",
    partial(_plan_max, indices=True),
    _derive_max,
    has_indices=True,
)
_define(f"avg_pool(Tensor x, {_AVERAGE})", _plan_average, _derive_average)
_define(
    f"avg_pool_backward({_SIZED}, {_AVERAGE})", _plan_average_backward, _derive_average_backward
)
_define(
    f"adaptive_max_pool({_SIZED})",
    _plan_sized(_functions.max_pool_to_size, return_indices=True),
    _derive_sized("max_pool_backward"),
    has_indices=True,
)
_define(
    f"adaptive_avg_pool({_SIZED})",
    _plan_sized(_functions.avg_pool_to_size),
    _derive_sized("adaptive_avg_pool_backward"),
)
_define(
    f"adaptive_avg_pool_backward({_SIZED})",
    _plan_sized(_gradients.sized_grad, op="avg_pool_to_size_grad"),
    _derive_sized("adaptive_avg_pool"),
)
_define(
    f"max_pool_backward({_INDEXED})",
    _plan_sized(_gradients.sized_grad, op="max_pool_grad"),
    _derive_sized("max_unpool_backward"),
)
_define(f"max_unpool({_INDEXED})", _plan_sized(_unpool), _derive_sized("max_unpool_backward"))
_define(
    f"max_unpool_backward({_INDEXED})",
    _plan_sized(_gradients.sized_grad, op="max_unpool_grad"),
    _derive_sized("max_pool_backward"),
)
