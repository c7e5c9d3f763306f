"""The shape of a pooling's result, and its errors, both as PyTorch has them."""

import contextlib
from collections.abc import Sequence

import torch
from torch import Tensor


def _call(function: str, x: Tensor, arguments: Sequence[object]) -> tuple[int, ...]:
    result = getattr(torch.nn.functional, function)(x, *arguments)
    return tuple((result[0] if isinstance(result, tuple) else result).shape)


def infer(function: str, axes: int, x: Tensor, *arguments: object) -> tuple[int, ...]:
    """Returns the shape that PyTorch's `function` gives for `x`, or raises its error.

    The function is called on an empty batch, for which it checks its arguments but pools nothing.
    """
    function = f"{function}{axes}d"
    if type(x) in (Tensor, torch.nn.Parameter) and not x.is_meta:
        empty = x.new_empty((0, *x.shape[-axes - 1 :]))
        # After an error, the call on `x` raises it again, with the real sizes in the message.
        with contextlib.suppress(RuntimeError):
            return (*x.shape[: -axes - 1], *_call(function, empty, arguments)[1:])
    return _call(function, x, arguments)
