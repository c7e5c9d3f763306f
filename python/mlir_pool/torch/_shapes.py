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


def is_known(condition: bool) -> bool:
    """Whether a `condition` on sizes holds. In a trace, that is for all sizes that it may get."""
    if not torch.compiler.is_compiling():
        return condition
    # Importing this takes long, and only a trace needs it.
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    return bool(statically_known_true(condition))
