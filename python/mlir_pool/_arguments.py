"""The forms in which the pooling functions take sizes, windows and pads."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

PerAxis = int | Sequence[int]
Padding = int | Sequence[int | tuple[int, int]] | str


def integer(name: str, value: Any, bits: int = 64) -> int:
    """Returns `value`, which must be an integer that fits in `bits` signed bits."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must hold integers, but has {value!r}") from None
    if not -(1 << bits - 1) <= number < 1 << bits - 1:
        raise ValueError(f"{name} must fit in {bits} bits, but has {number}")
    return number


def _as_list(value: object) -> list[Any] | None:
    """Returns the items of `value`, or None if it is a single number."""
    is_single = not isinstance(value, Sequence) and getattr(value, "ndim", 0) == 0
    return None if is_single else list(value)  # type: ignore[call-overload]


def _for_each_axis(name: str, value: object, axes: int) -> list[Any]:
    items = _as_list(value)
    if items is None:
        return [value] * axes
    if len(items) != axes:
        raise ValueError(f"{name} must have one entry for each of {axes} spatial axes: {value!r}")
    return items


def per_axis(name: str, value: object, axes: int) -> tuple[int, ...]:
    """Returns one integer for each axis."""
    return tuple([integer(name, item) for item in _for_each_axis(name, value, axes)])


def first_per_axis(name: str, value: object, rank: int) -> tuple[int, ...]:
    """Returns one integer for each spatial axis, for the argument that decides their number.

    A single number means all axes of an input of `rank` but the batch and the channel.
    """
    items = _as_list(value)
    axes = max(rank - 2, 0) if items is None else len(items)
    if not 1 <= axes <= 3:
        raise ValueError(
            f"expected 1 to 3 spatial axes, but {name}={value!r} on an input of rank {rank} "
            f"gives {axes}; one number means all axes but the batch and the channel, "
            "unless axes= names them"
        )
    return per_axis(name, value if items is None else items, axes)


def pads(padding: object, axes: int) -> tuple[int, ...]:
    """Returns the low and the high pad of each axis in turn."""
    values: list[SupportsIndex] = []
    for item in _for_each_axis("padding", padding, axes):
        pair = _as_list(item)
        if pair is not None and len(pair) != 2:
            raise ValueError(f"padding must hold numbers or (low, high) pairs, but has {item!r}")
        values += pair or [item, item]
    return tuple([integer("padding", value) for value in values])
