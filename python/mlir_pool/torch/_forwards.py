"""Gives one module a `forward` that runs with the interception of pooling calls, or without it.

The module keeps its class, since models and PyTorch's own tools test for exact classes.
"""

import functools
from collections.abc import Callable
from types import MethodType
from typing import Any, NoReturn

from torch import nn

from mlir_pool.torch._interception import run_intercepted, run_outside
from mlir_pool.torch._internals import REPLICATE_METHOD


class _Forward:
    """Stands for the bound `forward` of the class of `module`."""

    def __init__(self, module: nn.Module, intercepts: bool) -> None:
        self.module, self.intercepts = module, intercepts

    @property
    def __wrapped__(self) -> Any:
        return MethodType(type(self.module).forward, self.module)

    def __getattr__(self, name: str) -> Any:
        if name not in ("__code__", "__func__", "__name__", "__qualname__", "__self__"):
            raise AttributeError(name)
        return getattr(self.__wrapped__, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return _create_forward, (self.module, self.intercepts)


@functools.cache
def _make_class(name: str) -> type[_Forward]:
    def call(self: _Forward, /, *args: Any, **kwargs: Any) -> Any:
        run = run_intercepted if self.intercepts else run_outside
        return run(type(self.module).forward, self.module, *args, **kwargs)

    # `torch.compile` limits how often it compiles one code object, so classes must not share one.
    call.__code__ = call.__code__.replace(co_name=f"forward_of_{name}")
    return type("Forward", (_Forward,), {"__call__": call})


def _create_forward(module: nn.Module, intercepts: bool) -> _Forward:
    return _make_class(type(module).__name__)(module, intercepts)


def refuse_scripting() -> NoReturn:
    raise RuntimeError(
        "TorchScript cannot compile a converted module; call mlir_pool.torch.revert on it first"
    )


def extend_repr(module: nn.Module, original: Any = None) -> str:
    """The `extra_repr` of a converted module."""
    own = (original or type(module)).extra_repr(module)
    return ", ".join(filter(None, [own, "backend=mlir_pool"]))


def _create_attached(
    create: Callable[..., Any], arguments: tuple[Any, ...], intercepts: bool
) -> Any:
    """Pickles name this function."""
    attach(module := create(*arguments), intercepts)
    return module


def _leave_out_attributes(state: object) -> object:
    if not isinstance(state, dict):
        return state
    return {name: value for name, value in state.items() if name not in _ATTRIBUTES}


def _reduce(module: nn.Module, intercepts: bool, protocol: int) -> tuple[Any, ...]:
    """Gives a copy attributes of its own, since those of `module` would run `module`."""
    create, arguments, *rest = type(module).__reduce_ex__(module, protocol)
    plain = tuple(map(_leave_out_attributes, arguments))
    return _create_attached, (create, plain, intercepts), *map(_leave_out_attributes, rest)


def _replicate(module: nn.Module) -> Any:
    """A copy for `nn.DataParallel`. That runs on GPUs, so it has nothing to intercept."""
    detach(replica := getattr(type(module), REPLICATE_METHOD)(module))
    return replica


_ATTRIBUTES = ("forward", "extra_repr", "__prepare_scriptable__", "__reduce_ex__", REPLICATE_METHOD)


def attach(module: nn.Module, intercepts: bool) -> None:
    """Does nothing if something has replaced the `forward` of `module` already."""
    attributes = vars(module)
    if not any(name in attributes for name in _ATTRIBUTES):
        attributes["forward"] = _create_forward(module, intercepts)
        attributes["__prepare_scriptable__"] = refuse_scripting
        attributes["__reduce_ex__"] = functools.partial(_reduce, module, intercepts)
        attributes[REPLICATE_METHOD] = functools.partial(_replicate, module)
        if intercepts:
            attributes["extra_repr"] = functools.partial(extend_repr, module)


def detach(module: nn.Module) -> None:
    if isinstance(vars(module).get("forward"), _Forward):
        for name in _ATTRIBUTES:
            vars(module).pop(name, None)
