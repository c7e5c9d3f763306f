"""Maps ONNX's pooling operators and reductions to ops.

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
from mlir_pool.onnx._loops import Loops, is_float
from mlir_pool.onnx._movement import normalize_axes, read_constants, transpose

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


def _pool_axes(
    writer: FunctionWriter,
    op: str,
    x: Tensor,
    dims: Ints,
    keeps_dims: int,
    gives_index: bool = False,
) -> list[Tensor]:
    """Pools the dimensions `dims`, in rising order, into one bin."""
    loops, rank = Loops(writer), len(x.type.shape)
    sizes = loops.get_sizes(x)
    others = [dim for dim in range(rank) if dim not in dims]
    before, after = others[: dims[0]], others[dims[0] :]
    if (order := [*before, *dims, *after]) != sorted(order):
        (x,) = transpose(writer, x, perm=order)
    merged = loops.reshape(
        x, [loops.multiply([sizes[i] for i in group]) for group in (before, dims, after)]
    )
    batch, _, channels = merged.type.shape
    types = [
        TensorType(name, (batch, 1, channels)) for name in [x.type.element] + ["i64"] * gives_index
    ]
    y = writer.op(f"pool.{op}", [merged, writer.constant((1,))], (), *types)[-1]
    shape = [
        1 if dim in dims else size for dim, size in enumerate(sizes) if keeps_dims or dim in others
    ]
    return [loops.reshape(y, shape)]


def _reduce(kind: str) -> Callable[..., list[Tensor]]:
    def convert(
        writer: FunctionWriter,
        x: Tensor,
        operand: Tensor | None = None,
        *,
        axes: Ints | None = None,
        keepdims: int = 1,
        noop_with_empty_axes: int = 0,
    ) -> list[Tensor]:
        if kind == "avg" and not is_float(x.type.element):
            raise NotImplementedError("it takes only floats")
        axes, rank = read_constants("axes", operand, axes), len(x.type.shape)
        dims = sorted(normalize_axes(axes or range(0 if noop_with_empty_axes else rank), rank))
        if not dims:
            return [x]
        if keepdims and dims == list(range(2, rank)):
            return _pool_planes(writer, f"global_{kind}_pool", x)
        return _pool_axes(writer, f"{kind}_pool_to_size", x, dims, keepdims)

    return convert


def _arg_max(
    writer: FunctionWriter,
    x: Tensor,
    *,
    axis: int = 0,
    keepdims: int = 1,
    select_last_index: int = 0,
) -> list[Tensor]:
    if select_last_index:
        raise NotImplementedError("it does not take select_last_index")
    dims = normalize_axes([axis], len(x.type.shape))
    return _pool_axes(writer, "max_pool_to_size", x, dims, keepdims, gives_index=True)


CONVERTERS: dict[str, Callable[..., list[Tensor]]] = {
    "MaxPool": _max_pool,
    "AveragePool": _average_pool,
    "LpPool": _lp_pool,
    "GlobalMaxPool": _global_max_pool,
    "GlobalAveragePool": _global_average_pool,
    "GlobalLpPool": _global_lp_pool,
    "MaxUnpool": _max_unpool,
    "ArgMax": _arg_max,
    "ReduceMax": _reduce("max"),
    "ReduceMean": _reduce("avg"),
}
