"""Defines a custom op, and a shortcut to it for eager calls."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import _C, Tensor

from mlir_pool import _native
from mlir_pool.torch import _tensors

_library = torch.library.Library("mlir_pool", "DEF")

_PLAIN_KEYS = functools.reduce(
    _C.DispatchKeySet.add,
    [
        getattr(_C.DispatchKey, key)
        for key in ("AutogradCPU", "AutocastCPU", "ADInplaceOrView", "BackendSelect")
    ],
    _C.DispatchKeySet(_C.DispatchKey.CPU),
).raw_repr()


class Work(NamedTuple):
    """What an op makes of its arguments."""

    #: Of the results.
    shape: tuple[int, ...]
    #: Takes the tensors as arrays, `channels_last` and `out`.
    compute: Callable[..., object]


def _is_plain(tensors: tuple[Tensor, ...]) -> bool:
    """Whether nothing traces, profiles or overrides a call on `tensors`."""
    if torch.compiler.is_compiling() or torch.overrides.has_torch_function(tensors):
        return False
    keys = _C._dispatch_tls_local_include_set().raw_repr()
    for tensor in tensors:
        keys |= _C._dispatch_keys(tensor).raw_repr()
    return not (keys & ~_PLAIN_KEYS or torch.autograd.profiler._is_profiler_enabled)


def define(
    schema: str, plan: Callable[..., Work], derive: Callable[..., Tensor], has_indices: bool = False
) -> Callable[..., Any]:
    """Returns a function that does what the op does.

    Where it can, that skips the dispatcher, which takes longer than pooling a small tensor.
    `plan` takes the first tensor and the arguments that are not tensors. `derive` takes the
    gradient, the input's shape, what is saved, and those arguments.
    """
    name = schema.partition("(")[0]
    tensors = schema.count("Tensor")
    results = "(Tensor, Tensor)" if has_indices else "Tensor"
    _library.define(
        f"{schema[:-1]}, bool channels_last) -> {results}", tags=(torch.Tag.pt2_compliant_tag,)
    )
    op = getattr(torch.ops.mlir_pool, name).default
    plans: dict[object, Work] = {}

    def allocate(x: Tensor, shape: tuple[int, ...], channels_last: bool) -> tuple[Tensor, ...]:
        y = _tensors.empty(x, shape, channels_last, x.dtype)
        return (y, _tensors.empty(x, shape, channels_last, torch.int64)) if has_indices else (y,)

    def fake(x: Tensor, *rest: Any) -> Any:
        outputs = allocate(x, plan(x, *rest[tensors - 1 : -1]).shape, rest[-1])
        return outputs if has_indices else outputs[0]

    def run(*arguments: Any) -> Any:
        x, options, channels_last = arguments[0], arguments[tensors:-1], arguments[-1]
        key = (x.shape, x.dtype, _native.freeze(options))
        if (work := plans.get(key)) is None:
            if len(plans) >= 1024:
                plans.clear()
            work = plan(x, *(key[2] or options))
            if key[2]:
                plans[key] = work
        outputs = allocate(x, work.shape, channels_last)
        _tensors.run(work.compute, channels_last, arguments[:tensors], outputs)
        return outputs if has_indices else outputs[0]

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

    def forward(ctx: Any, *arguments: Any) -> Any:
        output = run(*arguments)
        save(ctx, arguments, output)
        return output

    def backward(ctx: Any, gradient: Tensor | None, *_: Any) -> tuple[Tensor | None, ...]:
        others = (None,) * (tensors - 1 + len(ctx.arguments))
        if gradient is None:
            return None, *others
        return derive(gradient, ctx.shape, *ctx.saved_tensors, *ctx.arguments), *others

    _library.impl(name, run, "CPU")
    torch.library.register_fake(op, fake, lib=_library)
    torch.library.register_autograd(op, backward, setup_context=save, lib=_library)
    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    recorded: Any = type(name.title().replace("_", ""), (torch.autograd.Function,), methods)

    def call(*arguments: Any) -> Any:
        if not _is_plain(arguments[:tensors]):
            return op(*arguments)
        if arguments[0].requires_grad and torch.is_grad_enabled():
            return recorded.apply(*arguments)
        return run(*arguments)

    return call
