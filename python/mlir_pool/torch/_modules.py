"""Converts the modules of a model, by giving each a subclass of its class."""

import contextlib
import functools
from typing import Any, NoReturn, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from mlir_pool.torch import _functional
from mlir_pool.torch._callers import may_call_pooling
from mlir_pool.torch._interception import run_intercepted, run_outside

Model = TypeVar("Model", bound=nn.Module)

#: The class that each of our subclasses stands for.
_ORIGINALS: dict[type, type] = {}


def _derive(original: Any, **members: Any) -> Any:
    """Returns the subclass of `original` with `members`, and with what all converted ones have."""

    def extra_repr(self: Any) -> str:
        return ", ".join(filter(None, [original.extra_repr(self), "backend=mlir_pool"]))

    def refuse_scripting(self: Any) -> NoReturn:
        raise RuntimeError(
            "TorchScript cannot compile a converted module; call mlir_pool.torch.revert on it first"
        )

    members |= {"extra_repr": extra_repr, "__prepare_scriptable__": refuse_scripting}
    subclass = type(original)(original.__name__, (original,), members)
    _ORIGINALS[subclass] = original
    return subclass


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
    members = {
        "__module__": __name__,
        "function": f"{function}{axes}d",
        "settings": settings[:-1] if name == "AvgPool1d" else settings,
        "forward": _pool if settings else _unpool,
    }
    theirs = getattr(nn, name)
    # `pickle` looks the class up by its name in this module.
    globals()[name] = _derive(theirs, **members)
    return theirs, globals()[name]


_SUBCLASSES = dict(_subclass(family, axes) for family in _FAMILIES for axes in (1, 2, 3))


def _create_wrapped(original: type, intercepts: bool) -> Any:
    """Pickles name this function."""
    return object.__new__(_wrap(original, intercepts))


@functools.cache
def _wrap(original: Any, intercepts: bool) -> Any:
    """Returns a subclass of `original` whose `forward` runs with the interception, or without."""
    run = run_intercepted if intercepts else run_outside

    def forward(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return run(original.forward, self, *args, **kwargs)

    def reduce(self: Any, _: int) -> tuple[Any, ...]:
        return _create_wrapped, (original, intercepts), self.__getstate__()

    # `torch.compile` limits how often it compiles one code object, so classes must not share one.
    forward.__code__ = forward.__code__.replace(co_name=f"forward_of_{original.__name__}")
    return _derive(
        original,
        forward=functools.wraps(original.forward)(forward),
        __reduce_ex__=reduce,
        __module__=original.__module__,
        __qualname__=original.__qualname__,
    )


def _try_to_wrap(module: nn.Module, intercepts: bool) -> None:
    """Leaves a module alone if it is converted, or if something else depends on its exact class."""
    kind: Any = type(module)
    if (
        kind in _ORIGINALS
        or (kind.__reduce__, kind.__reduce_ex__) != (object.__reduce__, object.__reduce_ex__)
        or isinstance(module, torch.jit.ScriptModule)
        or parametrize.is_parametrized(module)
    ):
        return
    # A class may refuse subclasses in `__init_subclass__`, with an error of any type.
    with contextlib.suppress(Exception):
        module.__class__ = _wrap(kind, intercepts)


def _list_modules(model: object) -> list[nn.Module]:
    if not isinstance(model, nn.Module):
        raise TypeError(f"expected a torch.nn.Module, found {type(model).__name__}")
    return list(model.modules())


def convert(model: Model) -> Model:
    """Makes the poolings of `model` run on mlir-pool, in place, and returns it.

    That takes in its pooling modules, and the calls of `torch.nn.functional` in a `forward`.
    """
    callers = []
    for module in _list_modules(model):
        if type(module) in _SUBCLASSES:
            module.__class__ = _SUBCLASSES[type(module)]
        elif type(module) not in _ORIGINALS and may_call_pooling(module):
            _try_to_wrap(module, intercepts=True)
            callers.append(module)
    # Leaving the interception costs as much as one intercepted op, so it pays for whole blocks.
    for caller in callers:
        for child in caller.children():
            if any(True for _ in child.children()) and type(child).forward is not nn.Module.forward:
                _try_to_wrap(child, intercepts=False)
    return model


def revert(model: Model) -> Model:
    """Undoes `convert`, in place, and returns the model."""
    for module in _list_modules(model):
        if type(module) in _ORIGINALS:
            module.__class__ = _ORIGINALS[type(module)]
    return model
