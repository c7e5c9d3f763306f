"""The gradient ops on arrays. `size` holds the spatial sizes of the result."""

from mlir_pool._arrays import Array, DType
from mlir_pool._calls import Op, run
from mlir_pool._functions import Window, describe_average, describe_size

Sizes = tuple[int, ...]


def _describe_average(
    rank: int, dtype: DType, size: Sizes, window: Window, counts_pad: bool, divisor: int | None
) -> Op:
    op = describe_average(rank, dtype, window, counts_pad, divisor, 0, 0)
    return op._replace(name="avg_pool_grad", operands=[*op.operands, ("size", size)])


def avg_pool_grad(
    gradient: Array,
    size: Sizes,
    window: Window,
    count_include_pad: bool,
    divisor: int | None,
    *,
    channels_last: bool = False,
    out: Array | None = None,
    target: str = "cpu",
) -> object:
    """The gradient of `avg_pool`."""
    arguments = (target, channels_last, size, window, count_include_pad, divisor)
    return run(_describe_average, arguments, out, gradient)


def sized_grad(
    *arrays: Array,
    op: str,
    size: Sizes,
    channels_last: bool = False,
    out: Array | None = None,
    target: str = "cpu",
) -> object:
    """Runs `op`, a gradient that needs no window. `arrays` holds the gradient and any indices."""
    return run(describe_size, (target, channels_last, op, size), out, *arrays)
