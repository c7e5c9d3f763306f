"""The shape of a pooling's result, and its errors, both as PyTorch has them."""

import contextlib
from collections.abc import Sequence

import torch
from torch import Tensor


def _call(function: str, x: Tensor, arguments: Sequence[object]) -> tuple[int, ...]:
    result = getattr(torch.nn.functional, function)(x, *arguments)
    return tuple((result[0] if isinstance(result, tuple) else result).shape)


def infer(function: str, axes: int, x: Tensor, *arguments: object) -> tuple[int, ...]:
    """Asks PyTorch's `function` with an empty batch, which it checks but need not pool."""
    function = f"{function}{axes}d"
    if type(x) in (Tensor, torch.nn.Parameter) and not x.is_meta:
        empty = x.new_empty((0, *x.shape[-axes - 1 :]))
        # The call below raises the same error, with the real sizes in it.
        with contextlib.suppress(RuntimeError):
            return (*x.shape[: -axes - 1], *_call(function, empty, arguments)[1:])
    return _call(function, x, arguments)
