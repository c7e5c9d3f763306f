"""Sends the calls of PyTorch's pooling functions to ours, while a converted module runs."""

import threading
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode, handle_torch_function, has_torch_function

from mlir_pool.torch import _functional

_NAMES = [name for name in dir(functional) if "pool" in name and hasattr(_functional, name)]
#: Our function for each of PyTorch's.
OURS = {getattr(functional, name): getattr(_functional, name) for name in _NAMES if name[0] != "_"}
OURS |= {getattr(torch, f"max_pool{n}d"): getattr(_functional, f"max_pool{n}d") for n in (1, 2, 3)}


class _Thread(threading.local):
    is_intercepting = False


_thread = _Thread()


def _may_be_recomputed() -> bool:
    """Whether hooks watch the saved tensors, as those of activation checkpointing do.

    That runs the call again outside the module, and then expects the same tensors to be saved.
    """
    if not torch.is_grad_enabled() or torch.compiler.is_compiling():
        return False
    try:
        with torch.autograd.graph.disable_saved_tensors_hooks("hooks are active"):
            return False
    except RuntimeError:
        return True


def _leave_mode(call: Callable[[], Any]) -> None:
    """Our mode answers a call of this with the result of `call`, in a tuple. Others give None."""


class PoolingMode(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        # While this method runs, PyTorch has taken the mode off its stack.
        if function is _leave_mode:
            return (args[0](),)
        kwargs = kwargs or {}
        if (
            function in OURS
            # A subclass of Tensor may override PyTorch's function, but cannot know ours.
            and all(kind is Tensor for kind in types)
            and not any(name in kwargs for name in ("out", "x", "self"))
            and not _may_be_recomputed()
        ):
            return OURS[function](*args, **kwargs)
        return function(*args, **kwargs)


def run_intercepted(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Calls `function` eagerly, with PyTorch's pooling functions replaced by ours."""
    # Each further mode would slow every op down again.
    if _thread.is_intercepting:
        return function(*args, **kwargs)
    try:
        _thread.is_intercepting = True
        with PoolingMode():
            return function(*args, **kwargs)
    finally:
        _thread.is_intercepting = False


def run_outside(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Calls `function` without the mode, which would add microseconds to each of its ops."""
    if torch.compiler.is_compiling() or not (_thread.is_intercepting and has_torch_function((0,))):
        return function(*args, **kwargs)

    def call() -> Any:
        try:
            _thread.is_intercepting = False
            return function(*args, **kwargs)
        finally:
            _thread.is_intercepting = True

    # If the user has entered a mode of their own on top of ours, both must stay.
    answer = handle_torch_function(_leave_mode, (), call)
    return answer[0] if answer else function(*args, **kwargs)
