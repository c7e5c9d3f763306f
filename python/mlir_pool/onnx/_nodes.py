"""Maps each ONNX operator to ops.

A converter takes a node's inputs as arguments and its attributes as keywords. It checks them,
works out the types of the results, and writes a front op. Where no front op matches, it writes an
op of the internal `pool_onnx` dialect, which lib/Conversion/OnnxToPool lowers.
"""

from collections.abc import Callable, Sequence
from typing import Any

from mlir_pool._ir import (
    FunctionWriter,
    Options,
    Shape,
    Tensor,
    TensorType,
    keyword_operands,
    options,
    spell_exponent,
)

Ints = Sequence[int]


def _check_lengths(x: Tensor, kernel: Ints, **lists: tuple[Ints, int]) -> None:
    """Each of `lists` is an attribute, and the number of entries that it needs for each axis."""
    if not 1 <= len(kernel) <= 3:
        raise NotImplementedError(f"kernel_shape must have 1 to 3 entries, but is {kernel}")
    if len(x.type.shape) != len(kernel) + 2:
        raise ValueError(f"kernel_shape {kernel} needs an input of rank {len(kernel) + 2}")
    for name, (values, each) in lists.items():
        if values and len(values) != each * len(kernel):
            raise ValueError(f"{name} must have {each * len(kernel)} entries, but is {values}")


def _pool_windows(
    writer: FunctionWriter,
    op: str,
    x: Tensor,
    own: Options = (),
    *,
    kernel_shape: Ints = (),
    strides: Ints = (),
    pads: Ints = (),
    dilations: Ints = (),
    auto_pad: bytes = b"NOTSET",
    ceil_mode: int = 0,
    has_indices: bool = False,
) -> list[Tensor]:
    """Writes the front op `op`, with its `own` options and the window that ONNX describes."""
    _check_lengths(x, kernel_shape, strides=(strides, 1), pads=(pads, 2), dilations=(dilations, 1))
    axes = len(kernel_shape)
    kernel, stride, dilation = (
        writer.constant(tuple(values or [1] * axes))
        for values in (kernel_shape, strides, dilations)
    )
    if auto_pad in (b"SAME_UPPER", b"SAME_LOWER"):
        lower = auto_pad == b"SAME_LOWER"
        pad = writer.same_pad(x, range(2, 2 + axes), kernel, stride, dilation, lower=lower)
    elif auto_pad == b"VALID":
        pad = writer.constant((0, 0) * axes)
    elif auto_pad in (b"NOTSET", b""):
        # ONNX lists all low pads and then all high ones. A front op takes them axis by axis.
        pads = pads or [0, 0] * axes
        pad = writer.constant(tuple(n for axis in range(axes) for n in pads[axis::axes]))
        own += options(ceil_mode=bool(ceil_mode))
    else:
        raise ValueError(f"auto_pad cannot be {auto_pad!r}")

    words = keyword_operands(dilation=dilation) + own
    words += options(allow_empty_windows=True, channels_first=True)
    shape = x.type.shape[:2] + (None,) * axes
    types = [TensorType(element, shape) for element in [x.type.element] + ["i64"] * has_indices]
    return writer.op(f"pool.{op}", [x, kernel, stride, pad], words, *types)


def _max_pool(
    writer: FunctionWriter, x: Tensor, *, storage_order: int = 0, **window: Any
) -> list[Tensor]:
    y, *indices = _pool_windows(writer, "max_pool", x, **window)
    if not indices:
        return [y]
    words = options(column_major=bool(storage_order))
    return [y, *writer.op("pool_onnx.tensor_indices", [indices[0], x], words, indices[0].type)]


def _average_pool(
    writer: FunctionWriter, x: Tensor, *, count_include_pad: int = 0, **window: Any
) -> list[Tensor]:
    words = options(count_include_pad=bool(count_include_pad))
    return _pool_windows(writer, "avg_pool", x, words, **window)


def _lp_pool(writer: FunctionWriter, x: Tensor, *, p: float = 2, **window: Any) -> list[Tensor]:
    return _pool_windows(writer, "lp_pool", x, options(p=spell_exponent(p)), **window)


def _pool_planes(writer: FunctionWriter, op: str, x: Tensor, words: Options = ()) -> list[Tensor]:
    element, shape = x.type
    if len(shape) < 3:
        raise ValueError(f"expected an input of rank 3 or more, found rank {len(shape)}")
    type = TensorType(element, shape[:2] + (1,) * (len(shape) - 2))
    return writer.op(f"pool_onnx.{op}", [x], words, type)


def _global_max_pool(writer: FunctionWriter, x: Tensor) -> list[Tensor]:
    return _pool_planes(writer, "global_max_pool", x)


def _global_average_pool(writer: FunctionWriter, x: Tensor) -> list[Tensor]:
    return _pool_planes(writer, "global_avg_pool", x)


def _global_lp_pool(writer: FunctionWriter, x: Tensor, *, p: float = 2) -> list[Tensor]:
    return _pool_planes(writer, "global_lp_pool", x, options(p=spell_exponent(p)))


def _read_shape(output_shape: Tensor, rank: int) -> Shape:
    """Returns the sizes that the tensor `output_shape` holds, as far as they are constants."""
    if output_shape.type not in (TensorType("i64", (rank,)), TensorType("i64", (None,))):
        raise ValueError(f"output_shape must hold {rank} sizes of type int64")
    if output_shape.constant is None:
        return (None,) * rank
    return tuple(map(int, output_shape.constant))


def _infer_unpooled_shape(shape: Shape, kernel: Ints, strides: Ints, pads: Ints) -> Shape:
    return shape[:2] + tuple(
        None
        if n is None
        else (n - 1) * strides[axis] + kernel[axis] - sum(pads[axis :: len(kernel)])
        for axis, n in enumerate(shape[2:])
    )


def _max_unpool(
    writer: FunctionWriter,
    x: Tensor,
    indices: Tensor,
    output_shape: Tensor | None = None,
    *,
    kernel_shape: Ints,
    strides: Ints = (),
    pads: Ints = (),
) -> list[Tensor]:
    _check_lengths(x, kernel_shape, strides=(strides, 1), pads=(pads, 2))
    (element, shape), axes = x.type, len(kernel_shape)
    pairs = list(zip(shape, indices.type.shape, strict=False))
    if len(indices.type.shape) != len(shape) or any(n != m for n, m in pairs if None not in (n, m)):
        raise ValueError(f"the indices must have the input's shape, {shape}")
    strides, pads = tuple(strides or [1] * axes), tuple(pads or [0, 0] * axes)
    if output_shape is None:
        sizes = _infer_unpooled_shape(shape, kernel_shape, strides, pads)
    else:
        sizes = _read_shape(output_shape, len(shape))
    least = 0 if 0 in shape else 1
    if any(size is not None and size < least for size in sizes):
        raise ValueError(f"each size of the output must be at least {least}")

    words = keyword_operands(output_shape=output_shape)
    words += options(kernel=tuple(kernel_shape), strides=strides, pads=pads)
    return writer.op("pool_onnx.max_unpool", [x, indices], words, TensorType(element, sizes))


def _read_axes(operand: Tensor | None, attribute: Ints | None) -> Ints | None:
    """The axes are an input from opset 13 on, and an attribute before that."""
    if operand is None:
        return attribute
    if operand.constant is None:
        raise NotImplementedError("its axes must be constants")
    return [int(axis) for axis in operand.constant.flat]


def _normalize_axes(axes: Ints, rank: int) -> tuple[int, ...]:
    """Returns `axes`, of which negative ones count from the end, as increasing dimensions."""
    dims = {axis % rank for axis in axes if -rank <= axis < rank}
    if len(dims) != len(axes):
        raise ValueError(f"expected distinct axes from {-rank} to {rank - 1}, found {axes}")
    return tuple(sorted(dims))


def _squeeze(
    writer: FunctionWriter, x: Tensor, operand: Tensor | None = None, *, axes: Ints | None = None
) -> list[Tensor]:
    element, shape = x.type
    axes = _read_axes(operand, axes)
    if axes is None:
        if None in shape:
            raise NotImplementedError("it needs axes, since a size of its input is not known")
        axes = [axis for axis, size in enumerate(shape) if size == 1]
    if not (dims := _normalize_axes(axes, len(shape))):
        return [x]
    if any(shape[dim] not in (1, None) for dim in dims):
        raise ValueError(f"the axes {axes} of a tensor of shape {shape} are not all of size 1")
    kept = tuple(size for dim, size in enumerate(shape) if dim not in dims)
    return writer.op("pool_onnx.squeeze", [x], options(axes=dims), TensorType(element, kept))


def _unsqueeze(
    writer: FunctionWriter, x: Tensor, operand: Tensor | None = None, *, axes: Ints | None = None
) -> list[Tensor]:
    if not (axes := _read_axes(operand, axes)):
        return [x]
    rank, sizes = len(x.type.shape) + len(axes), iter(x.type.shape)
    dims = _normalize_axes(axes, rank)
    type = x.type._replace(shape=tuple(1 if dim in dims else next(sizes) for dim in range(rank)))
    return writer.op("pool_onnx.unsqueeze", [x], options(axes=dims), type)


CONVERTERS: dict[str, Callable[..., list[Tensor]]] = {
    "MaxPool": _max_pool,
    "AveragePool": _average_pool,
    "LpPool": _lp_pool,
    "GlobalMaxPool": _global_max_pool,
    "GlobalAveragePool": _global_average_pool,
    "GlobalLpPool": _global_lp_pool,
    "MaxUnpool": _max_unpool,
    "Squeeze": _squeeze,
    "Unsqueeze": _unsqueeze,
}
