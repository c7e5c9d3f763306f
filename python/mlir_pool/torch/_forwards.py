"""Gives one module a `forward` that runs with the interception of pooling calls, or without it.

The module keeps its class, since models and PyTorch's own tools test for exact classes. So all that
changes are attributes of the instance, which take the place of the class's methods.
"""

import functools
import inspect
import weakref
from collections.abc import Callable
from types import MethodType
from typing import Any, NoReturn

import torch
from torch import nn

from mlir_pool.torch._interception import PoolingMode, run_intercepted, run_outside
from mlir_pool.torch._internals import REPLICATE_METHOD

_Function = Callable[..., Any]
_ATTRIBUTES = ("forward", "extra_repr", "__prepare_scriptable__", "__reduce_ex__", REPLICATE_METHOD)


def _create_forward(kind: Any, intercepts: bool) -> _Function:
    def forward(self: nn.Module, /, *args: Any, **kwargs: Any) -> Any:
        if not torch.compiler.is_compiling():
            run = run_intercepted if intercepts else run_outside
            return run(type(self).forward, self, *args, **kwargs)
        if not intercepts:
            return type(self).forward(self, *args, **kwargs)
        with PoolingMode():
            return type(self).forward(self, *args, **kwargs)

    # `torch.compile` limits how often it compiles one code object, so classes must not share one.
    # For the same reason, the code above calls no helper while it is compiled.
    forward.__code__ = forward.__code__.replace(co_name=f"forward_of_{kind.__name__}")
    # Unlike `inspect.signature`, `inspect.getfullargspec` does not look through a wrapper.
    vars(forward)["__signature__"] = inspect.signature(kind.forward)
    return functools.wraps(kind.forward)(forward)


#: For each class, the `forward` without the interception and that with it. Instances must share
#: them, or `torch.compile` would compile each instance again.
_forwards: weakref.WeakKeyDictionary[type, list[_Function]] = weakref.WeakKeyDictionary()


def refuse_scripting() -> NoReturn:
    raise RuntimeError(
        "TorchScript cannot compile a converted module; call mlir_pool.torch.revert on it first"
    )


def extend_repr(module: nn.Module, original: Any = None) -> str:
    """The `extra_repr` of a converted module."""
    own = (original or type(module)).extra_repr(module)
    return ", ".join(filter(None, [own, "backend=mlir_pool"]))


def _is_ours(name: str, value: object) -> bool:
    """Whether `attach` has set this attribute. The user may have replaced it since."""
    if name not in _ATTRIBUTES:
        return False
    function = value.func if isinstance(value, functools.partial) else value
    return getattr(function, "__globals__", None) is globals()


def _leave_out_ours(state: object) -> object:
    if not isinstance(state, dict):
        return state
    return {name: value for name, value in state.items() if not _is_ours(name, value)}


def _create_attached(create: _Function, arguments: tuple[Any, ...], intercepts: bool) -> Any:
    """Pickles name this function."""
    attach(module := create(*arguments), intercepts)
    return module


def _reduce(module: nn.Module, intercepts: bool, protocol: int) -> tuple[Any, ...]:
    """Gives a copy attributes of its own, since those of `module` would run `module`."""
    kind: Any = type(module)
    create, arguments, *rest = kind.__reduce_ex__(module, protocol)
    plain = tuple(map(_leave_out_ours, arguments))
    return _create_attached, (create, plain, intercepts), *map(_leave_out_ours, rest)


def _replicate(module: nn.Module) -> Any:
    """A copy for `nn.DataParallel`. That runs on GPUs, so it has nothing to intercept."""
    detach(replica := getattr(type(module), REPLICATE_METHOD)(module))
    return replica


def attach(module: nn.Module, intercepts: bool) -> None:
    """Does nothing if something has replaced the `forward` of `module` already."""
    kind, attributes = type(module), vars(module)
    # A class's own `__copy__` may hand our attributes on. That of an fx graph does not.
    copies_itself = hasattr(kind, "__copy__") and not isinstance(module, torch.fx.GraphModule)
    has_plain_method = inspect.isfunction(inspect.getattr_static(kind, "forward"))
    if copies_itself or not has_plain_method or any(name in attributes for name in _ATTRIBUTES):
        return
    if kind not in _forwards:
        _forwards[kind] = [_create_forward(kind, False), _create_forward(kind, True)]
    attributes["forward"] = MethodType(_forwards[kind][intercepts], module)
    attributes["__prepare_scriptable__"] = refuse_scripting
    attributes["__reduce_ex__"] = functools.partial(_reduce, module, intercepts)
    attributes[REPLICATE_METHOD] = functools.partial(_replicate, module)
    if intercepts:
        attributes["extra_repr"] = functools.partial(extend_repr, module)


def detach(module: nn.Module) -> None:
    for name in _ATTRIBUTES:
        if _is_ours(name, vars(module).get(name)):
            del vars(module)[name]
