"""Subclasses of PyTorch's pooling modules that run on our ops."""

from typing import Any, TypeVar

from torch import Tensor, nn

from mlir_pool.torch import _functional

Model = TypeVar("Model", bound=nn.Module)


def _pool(self: Any, input: Tensor) -> Any:
    arguments = [getattr(self, name) for name in self.settings]
    return getattr(_functional, self.function)(input, *arguments)


def _unpool(self: Any, input: Tensor, indices: Tensor, output_size: list[int] | None = None) -> Any:
    window = (self.kernel_size, self.stride, self.padding)
    return getattr(_functional, self.function)(input, indices, *window, output_size)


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
    globals()[name] = type(name, (theirs,), members)
    return theirs, globals()[name]


_SUBCLASSES = dict(_subclass(family, axes) for family in _FAMILIES for axes in (1, 2, 3))


def convert(model: Model) -> Model:
    """Makes the pooling modules of `model` run on mlir-pool, in place, and returns it.

    They keep their settings and hooks. Subclasses of them, and calls of `torch.nn.functional`,
    stay as they are.
    """
    if not isinstance(model, nn.Module):
        raise TypeError(f"expected a torch.nn.Module, found {type(model).__name__}")
    for module in model.modules():
        if type(module) in _SUBCLASSES:
            module.__class__ = _SUBCLASSES[type(module)]
    return model
