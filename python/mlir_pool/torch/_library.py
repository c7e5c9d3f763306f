"""Registers a custom op with PyTorch, and calls it."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.utils.module_tracker import ModuleTracker

from mlir_pool import _native
from mlir_pool.torch import _internals, _layouts, _tensors
from mlir_pool.torch._tensors import Work

_library = torch.library.Library("mlir_pool", "DEF")

_MAX_PLANS = 1024


def _is_in_dual_level(x: Tensor) -> bool:
    """Whether forward-mode AD is on, in which PyTorch silently gives a custom op a slope of 0."""
    return forward_ad.unpack_dual(x).primal is not x


def is_transformed(x: Tensor) -> bool:
    """Whether forward-mode AD or `torch.func` is active. Custom ops support neither."""
    return _internals.is_in_torch_func() or _is_in_dual_level(x)


class Op:
    """A custom op. Its arguments are its tensors, its options and `channels_last`.

    Where it can, a call skips the dispatcher, which takes longer than pooling a small tensor.
    `plan` takes the first tensor and the options. `derive` takes the gradient, the input's shape,
    the indices or the saved input if there are any, the options and `channels_last`.
    """

    def __init__(
        self,
        name: str,
        options: str,
        plan: Callable[..., Work],
        derive: Callable[..., Tensor],
        *,
        takes_indices: bool = False,
        gives_indices: bool = False,
        saves_input: bool = False,
        index_type: torch.dtype = torch.int64,
    ) -> None:
        self._plan, self._derive = plan, derive
        self._tensors = 1 + takes_indices
        self._gives_indices, self._saves_input = gives_indices, saves_input
        self._index_type = index_type
        self._plans: dict[object, Work] = {}

        tensors = "Tensor x" + ", Tensor indices" * takes_indices
        results = "(Tensor, Tensor)" if gives_indices else "Tensor"
        schema = f"{name}({tensors}, {options}, bool? channels_last) -> {results}"
        _library.define(schema, tags=(torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout))
        _library.impl(name, self._dispatch, "CPU")
        self._op = getattr(torch.ops.mlir_pool, name).default
        torch.library.register_fake(self._op, self._fake, lib=_library)
        torch.library.register_autograd(
            self._op, self._backward, setup_context=self._save, lib=_library
        )
        methods = {"forward": self._forward, "backward": self._backward}
        self._recorded: Any = type(name, (torch.autograd.Function,), methods)

    def __call__(self, *arguments: Any) -> Any:
        if not _internals.may_skip_dispatcher(arguments[: self._tensors]):
            return self._op(*arguments)
        if arguments[0].requires_grad and torch.is_grad_enabled():
            return self._recorded.apply(*arguments)
        return self._run(*arguments)

    def _get_layout(self, arguments: tuple[Any, ...]) -> bool:
        if arguments[-1] is None:
            return _layouts.arrives_channels_last(arguments[0], len(arguments[self._tensors]))
        return bool(arguments[-1])

    def _allocate(self, x: Tensor, work: Work, channels_last: bool) -> list[Tensor]:
        dtypes = (x.dtype, self._index_type) if self._gives_indices else (x.dtype,)
        return [_tensors.empty(x, work.shape, channels_last, dtype) for dtype in dtypes]

    def _fake(self, *arguments: Any) -> Any:
        x, options = arguments[0], arguments[self._tensors : -1]
        outputs = self._allocate(x, self._plan(x, *options), self._get_layout(arguments))
        return tuple(outputs) if self._gives_indices else outputs[0]

    def _recall_plan(self, tensors: tuple[Tensor, ...], options: tuple[Any, ...]) -> Work:
        x, last = tensors[0], tensors[-1]
        if (frozen := _native.freeze(options)) is None:
            return self._plan(x, *options)
        if (
            work := self._plans.get(key := (x.shape, x.dtype, last.shape, last.dtype, frozen))
        ) is None:
            if len(self._plans) >= _MAX_PLANS:
                self._plans.clear()
            work = self._plans[key] = self._plan(x, *frozen)
        return work

    def _dispatch(self, *arguments: Any) -> Any:
        # Under `torch.func.jvp`, a kernel does not see the tangents. In a backward pass it does.
        x = arguments[0]
        if _is_in_dual_level(x) and (
            not ModuleTracker().is_bw or forward_ad.unpack_dual(x).tangent is not None
        ):
            raise NotImplementedError(f"{self._op.name()} has no forward-mode derivative")
        return self._run(*arguments)

    def _run(self, *arguments: Any) -> Any:
        x, channels_last = arguments[0], self._get_layout(arguments)
        work = self._recall_plan(arguments[: self._tensors], arguments[self._tensors : -1])
        outputs = self._allocate(x, work, channels_last)
        work.run(channels_last, arguments[: self._tensors], outputs)
        return tuple(outputs) if self._gives_indices else outputs[0]

    def _save(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.shape, ctx.options = list(inputs[0].shape), inputs[self._tensors :]
        if self._gives_indices:
            ctx.mark_non_differentiable(output[1])
            ctx.set_materialize_grads(False)
            ctx.save_for_backward(output[1])
        else:
            # The indices are saved if the op takes any, and `x` only if the gradient reads it.
            x, *indices = inputs[: self._tensors]
            ctx.save_for_backward(*([x, *indices] if self._saves_input else indices))

    def _forward(self, ctx: Any, *arguments: Any) -> Any:
        output = self._run(*arguments)
        self._save(ctx, arguments, output)
        return output

    def _backward(self, ctx: Any, gradient: Tensor | None, *_: Any) -> tuple[Tensor | None, ...]:
        others = (None,) * (self._tensors - 1 + len(ctx.options))
        if gradient is None:
            return None, *others
        rest = (ctx.shape, *ctx.saved_tensors, *ctx.options)
        primal, tangent = forward_ad.unpack_dual(gradient)
        if tangent is None:
            return self._derive(gradient, *rest), *others
        # The derivative is linear in the gradient.
        dual = forward_ad.make_dual(self._derive(primal, *rest), self._derive(tangent, *rest))
        return dual, *others
