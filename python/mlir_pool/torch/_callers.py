"""Finds the modules whose own code may call a pooling function.

Intercepting calls slows every other op down, so it is done only for those. A call that this misses
runs on PyTorch's kernel.
"""

import functools
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType

from torch import nn

from mlir_pool.torch._interception import OURS

#: The functions and Python modules that are searched from one `forward`.
_MOST_VISITS = 200


def _list_names(code: CodeType) -> Iterator[str]:
    """The globals, attributes and strings that `code` and its nested functions use."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _list_names(constant)
        elif isinstance(constant, str) and constant.isidentifier():
            yield constant


def _list_references(function: FunctionType, module: nn.Module) -> list[object]:
    """The objects that `function`, a method of `module` or a helper of one, may call."""
    names = set(_list_names(function.__code__))
    found: list[object] = [
        *(function.__defaults__ or ()),
        *(function.__kwdefaults__ or {}).values(),
    ]
    for cell in function.__closure__ or ():
        # Reading a cell that has no value yet raises.
        try:
            found.append(cell.cell_contents)
        except ValueError:
            continue
    for namespace in (function.__globals__, vars(module), *map(vars, type(module).__mro__)):
        found += [namespace[name] for name in names if name in namespace]
    # The loop also visits what it appends, which follows a path such as `package.utils.halve`.
    opened = set()
    for value in found:
        if isinstance(value, ModuleType | type) and id(value) not in opened:
            opened.add(id(value))
            found += [vars(value)[name] for name in names if name in vars(value)]
    return found


def may_call_pooling(module: nn.Module) -> bool:
    """Follows the functions that `forward` names. It does not look into child modules."""
    theirs = set(map(id, OURS))
    seen: set[int] = set()
    pending: list[object] = [inspect.getattr_static(type(module), "forward")]
    while pending and len(seen) < _MOST_VISITS:
        value = pending.pop()
        if id(value) in theirs:
            return True
        if isinstance(value, functools.partial):
            pending.append(value.func)
        elif isinstance(value, MethodType | staticmethod | classmethod):
            pending.append(value.__func__)
        elif isinstance(value, list | tuple | dict) and id(value) not in seen:
            seen.add(id(value))
            pending += filter(callable, value.values() if isinstance(value, dict) else value)
        elif isinstance(value, FunctionType) and id(value) not in seen:
            seen.add(id(value))
            # `getattr(functional, f"max_pool{n}d")` names a function only in part.
            if any("_pool" in str(x) and str(x).isidentifier() for x in value.__code__.co_consts):
                return True
            # Of the code in PyTorch, only that of its pooling modules is worth following.
            home = str(value.__globals__.get("__name__"))
            if not home.startswith("torch.") or home == nn.MaxPool2d.__module__:
                pending += _list_references(value, module)
            pending.append(getattr(value, "__wrapped__", None))
    return bool(pending)
