"""The shape of a pooling's result, and its errors, both as PyTorch has them."""

import functools
from collections.abc import Sequence

import torch
from torch import Tensor


def _call(function: str, x: Tensor, arguments: Sequence[object]) -> Tensor:
    result = getattr(torch.nn.functional, function)(x, *arguments)
    return result[0] if isinstance(result, tuple) else result


@functools.lru_cache(1024)
def _probe(
    function: str, shape: tuple[int, ...], dtype: torch.dtype, arguments: tuple[object, ...]
) -> tuple[int, ...]:
    return tuple(_call(function, torch.empty((0, *shape), dtype=dtype), arguments).shape[1:])


def infer(function: str, axes: int, x: Tensor, *arguments: object) -> tuple[int, ...]:
    """Asks PyTorch's `function` with an empty batch, which it checks but need not pool."""
    function = f"{function}{axes}d"
    if (type(x) is not Tensor and type(x) is not torch.nn.Parameter) or x.is_meta:
        return tuple(_call(function, x, arguments).shape)
    frozen = tuple([tuple(value) if type(value) is list else value for value in arguments])
    shape = tuple(x.shape)
    try:
        return shape[: -axes - 1] + _probe(function, shape[-axes - 1 :], x.dtype, frozen)
    except RuntimeError:
        pass
    # This raises the same error, with the real sizes in it.
    return tuple(_call(function, x, arguments).shape)
