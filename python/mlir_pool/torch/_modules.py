"""Converts the modules of a model, and reverts them."""

from collections.abc import Iterator
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from mlir_pool.torch import _forwards, _functional
from mlir_pool.torch._callers import may_call_pooling
from mlir_pool.torch._interception import run_outside

Model = TypeVar("Model", bound=nn.Module)


def _pool(self: Any, input: Tensor) -> Any:
    arguments = [getattr(self, name) for name in self.settings]
    return run_outside(getattr(_functional, self.function), input, *arguments)


def _unpool(self: Any, input: Tensor, indices: Tensor, output_size: list[int] | None = None) -> Any:
    window = (self.kernel_size, self.stride, self.padding)
    return run_outside(getattr(_functional, self.function), input, indices, *window, output_size)


_WINDOW = ("kernel_size", "stride", "padding")
#: The function of each kind of module, and the attributes that are its arguments.
_FAMILIES = {
    "MaxPool": ("max_pool", (*_WINDOW, "dilation", "ceil_mode", "return_indices")),
    "AvgPool": ("avg_pool", (*_WINDOW, "ceil_mode", "count_include_pad", "divisor_override")),
    "LPPool": ("lp_pool", ("norm_type", "kernel_size", "stride", "ceil_mode")),
    "AdaptiveMaxPool": ("adaptive_max_pool", ("output_size", "return_indices")),
    "AdaptiveAvgPool": ("adaptive_avg_pool", ("output_size",)),
    "MaxUnpool": ("max_unpool", ()),
}


def _subclass(family: str, axes: int) -> tuple[type, type]:
    name, (function, settings) = f"{family}{axes}d", _FAMILIES[family]
    theirs = getattr(nn, name)
    members = {
        "__module__": __name__,
        "function": f"{function}{axes}d",
        "settings": settings[:-1] if name == "AvgPool1d" else settings,
        "forward": _pool if settings else _unpool,
        "extra_repr": lambda self: _forwards.extend_repr(self, theirs),
        "__prepare_scriptable__": staticmethod(_forwards.refuse_scripting),
    }
    # `pickle` looks the class up by its name in this module.
    globals()[name] = type(name, (theirs,), members)
    return theirs, globals()[name]


_SUBCLASSES = dict(_subclass(family, axes) for family in _FAMILIES for axes in (1, 2, 3))
_ORIGINALS = {ours: theirs for theirs, ours in _SUBCLASSES.items()}


def _list_modules(model: object) -> list[nn.Module]:
    """Leaves out TorchScript's modules, which run no Python."""
    if not isinstance(model, nn.Module):
        raise TypeError(f"expected a torch.nn.Module, found {type(model).__name__}")
    return [module for module in model.modules() if not isinstance(module, torch.jit.ScriptModule)]


def _list_blocks(module: nn.Module) -> Iterator[nn.Module]:
    """The children that have children of their own, also those in lists and dicts."""
    for child in module.children():
        if type(child).forward is nn.Module.forward:
            yield from _list_blocks(child)
        elif any(True for _ in child.children()):
            yield child


def convert(model: Model, *, functional: bool = True) -> Model:
    """Makes the pooling modules of `model` run on mlir-pool, in place, and returns it.

    With `functional`, so do the calls of `torch.nn.functional` in a `forward`.
    """
    callers = []
    for module in _list_modules(model):
        if type(module) in _SUBCLASSES:
            module.__class__ = _SUBCLASSES[type(module)]
        elif functional and type(module) not in _ORIGINALS and may_call_pooling(module):
            _forwards.attach(module, intercepts=True)
            callers.append(module)
    for caller in callers:
        # Leaving the interception costs as much as one intercepted op, so it pays for whole blocks.
        # An encoder must leave it: without its fast path, it gives other values in the padding.
        blocks = set(_list_blocks(caller))
        for module in _list_modules(caller):
            if module in blocks or isinstance(module, nn.TransformerEncoder):
                _forwards.attach(module, intercepts=False)
    return model


def revert(model: Model) -> Model:
    """Undoes `convert`, in place, and returns the model."""
    for module in _list_modules(model):
        _forwards.detach(module)
        if type(module) in _ORIGINALS:
            module.__class__ = _ORIGINALS[type(module)]
    return model
