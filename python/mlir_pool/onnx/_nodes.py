"""Each ONNX operator as pool ops. A converter takes its inputs and its attributes."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from mlir_pool._ir import spell_exponent
from mlir_pool.onnx._builder import Builder, Index, Tensor, Value

Ints = Sequence[int]


def _pool(
    b: Builder, op: str, operands: Sequence[Tensor | Value], words: str, *results: Tensor
) -> list[Tensor]:
    """Adds a front op. `words` follow its plain operands, and may name the last of `operands`."""
    named = [result._replace(name=b.name()) for result in results]
    plain = [x.name for x in operands if f"{x.name} " not in words]
    b.lines.append(
        f"{', '.join(y.name for y in named)} = pool.{op} {', '.join(plain)} {words}channels_first"
        f" : ({', '.join(x.type for x in operands)}) -> ({', '.join(y.type for y in named)})"
    )
    return named


def _check_lengths(x: Tensor, kernel: Ints, **lists: tuple[Ints | None, int]) -> None:
    if not 1 <= len(kernel) <= 3:
        raise NotImplementedError(f"kernel_shape must have 1 to 3 entries, but is {kernel}")
    if len(x.shape) != len(kernel) + 2:
        raise ValueError(f"kernel_shape {kernel} needs an input of rank {len(kernel) + 2}")
    for name, (values, each) in lists.items():
        if values and len(values) != each * len(kernel):
            raise ValueError(f"{name} must have {each * len(kernel)} entries, but is {values}")


def _slide(
    b: Builder,
    op: str,
    x: Tensor,
    words: str = "",
    *,
    kernel_shape: Ints = (),
    strides: Ints = (),
    pads: Ints = (),
    dilations: Ints = (),
    auto_pad: bytes = b"NOTSET",
    ceil_mode: int = 0,
    has_indices: bool = False,
) -> list[Tensor]:
    _check_lengths(x, kernel_shape, strides=(strides, 1), pads=(pads, 2), dilations=(dilations, 1))
    axes = len(kernel_shape)
    kernel, stride, dilation = (
        b.shape(v or [1] * axes) for v in (kernel_shape, strides, dilations)
    )
    if auto_pad in (b"SAME_UPPER", b"SAME_LOWER"):
        size, kind = b.shape(b.sizes(x)[2:]), f"!pool.shape<{2 * axes}>"
        text = (
            f"pool.same_pad {size.name}, {kernel.name}, {stride.name} dilation {dilation.name} "
            f"{'lower ' * (auto_pad == b'SAME_LOWER')}: ({', '.join([size.type] * 4)}) -> {kind}"
        )
        pad = Value(b.add(text), kind)
    elif auto_pad == b"VALID":
        pad = b.shape([0, 0] * axes)
    elif auto_pad in (b"NOTSET", b""):
        pads = pads or [0, 0] * axes
        pad = b.shape([pads[axis + side] for axis in range(axes) for side in (0, axes)])
        words += "ceil_mode " * bool(ceil_mode)
    else:
        raise ValueError(f"auto_pad cannot be {auto_pad!r}")
    y = Tensor("", x.element, (*x.shape[:2], *[None] * axes))
    results = [y, y._replace(element="i64")] if has_indices else [y]
    words = f"dilation {dilation.name} {words}allow_empty_windows "
    return _pool(b, op, [x, kernel, stride, pad, dilation], words, *results)


def _to_tensor_indices(b: Builder, x: Tensor, indices: Tensor, column_major: bool) -> Tensor:
    """ONNX counts through the whole input, not through each plane."""
    sizes, rank = b.sizes(x), len(x.shape)
    loops = ", ".join(f"d{dim}" for dim in range(rank))
    iterators = ", ".join(['"parallel"'] * rank)
    result, element = b.name(), b.name()
    b.lines += [
        f"{result} = linalg.generic {{indexing_maps = [affine_map<({loops}) -> ({loops})>],",
        f"    iterator_types = [{iterators}]}}",
        f"    outs({indices.name} : {indices.type}) {{",
        f"^bb0({element}: i64):",
    ]
    own = index = b.add(f"arith.index_cast {element} : i64 to index")
    batch, channel = (b.add(f"linalg.index {dim} : index") for dim in (0, 1))
    offset = b.compute("addi", b.compute("muli", batch, sizes[1]), channel)
    for size in reversed(sizes[2:]) if column_major else [b.product(sizes[2:])]:
        place = b.compute("remui", index, size) if column_major else index
        offset = b.compute("addi", b.compute("muli", offset, size), place)
        if column_major:
            index = b.compute("divui", index, size)
    is_empty = b.compute("cmpi slt,", own, 0)
    chosen = b.add(f"arith.select {is_empty}, {own}, {offset} : index")
    wide = b.add(f"arith.index_cast {chosen} : index to i64")
    b.lines += [f"linalg.yield {wide} : i64", f"}} -> {indices.type}"]
    return indices._replace(name=result)


def _max_pool(b: Builder, x: Tensor, *, storage_order: int = 0, **window: Any) -> list[Tensor]:
    y, *indices = _slide(b, "max_pool", x, **window)
    return [y, *(_to_tensor_indices(b, x, own, bool(storage_order)) for own in indices)]


def _average_pool(
    b: Builder, x: Tensor, *, count_include_pad: int = 0, **window: Any
) -> list[Tensor]:
    return _slide(b, "avg_pool", x, "count_include_pad " * bool(count_include_pad), **window)


def _lp_pool(b: Builder, x: Tensor, *, p: float = 2, **window: Any) -> list[Tensor]:
    return _slide(b, "lp_pool", x, f"{spell_exponent(p)} ", **window)


def _pool_globally(op: str) -> Callable[..., list[Tensor]]:
    def convert(b: Builder, x: Tensor, *, p: float = 2) -> list[Tensor]:
        rank = len(x.shape)
        if rank < 3:
            raise ValueError(f"expected an input of rank 3 or more, found rank {rank}")
        groups = [[0], [1], list(range(2, rank))]
        flat, one = b.collapse(x, groups), b.shape([1])
        y = Tensor("", x.element, (*x.shape[:2], 1))
        if op == "lp_pool":
            window = [b.shape(b.sizes(flat)[2:]), one, b.shape([0, 0])]
            (y,) = _pool(b, op, [flat, *window], f"{spell_exponent(p)} ", y)
        else:
            (y,) = _pool(b, op, [flat, one], "", y)
        return [b.expand(y, groups, b.sizes(y) + [1] * (rank - 3))]

    return convert


def _read_sizes(b: Builder, shape: Tensor, rank: int) -> list[Index]:
    if shape.element != "i64" or shape.shape not in ((rank,), (None,)):
        raise ValueError(f"output_shape must hold {rank} sizes of type int64")
    if shape.constant is not None:
        return [int(size) for size in shape.constant]
    shape = b.cast(shape, (rank,))
    sizes = [
        b.add(f"tensor.extract {shape.name}[{b.index(i)}] : {shape.type}") for i in range(rank)
    ]
    return [b.add(f"arith.index_cast {size} : i64 to index") for size in sizes]


def _max_unpool(
    b: Builder,
    x: Tensor,
    indices: Tensor,
    output_shape: Tensor | None = None,
    *,
    kernel_shape: Ints,
    strides: Ints = (),
    pads: Ints = (),
) -> list[Tensor]:
    _check_lengths(x, kernel_shape, strides=(strides, 1), pads=(pads, 2))
    rank, axes = len(x.shape), len(kernel_shape)
    pairs = list(zip(x.shape, indices.shape, strict=False))
    if len(indices.shape) != rank or any(n != m for n, m in pairs if None not in (n, m)):
        raise ValueError(f"the indices must have the input's shape, {x.shape}")
    if None in x.shape + indices.shape:
        for n, m in zip(b.sizes(x), b.sizes(indices), strict=True):
            message = "[indices-shape] expected indices of the input's shape"
            b.lines.append(f'cf.assert {b.compute("cmpi eq,", n, m)}, "{message}"')
        indices = b.cast(indices, x.shape)
    sizes = b.sizes(x) if output_shape is None else _read_sizes(b, output_shape, rank)
    for axis in range(axes) if output_shape is None else ():
        stride = strides[axis] if strides else 1
        rest = kernel_shape[axis] - stride - sum(pads[axis::axes])
        scaled = b.product([sizes[2 + axis], stride])
        sizes[2 + axis] = (
            scaled + rest if isinstance(scaled, int) else b.compute("addi", scaled, rest)
        )
    least = 0 if 0 in x.shape else 1
    if any(isinstance(size, int) and size < least for size in sizes):
        raise ValueError(f"each size of the output must be at least {least}")

    # The indices count through the whole output, so that is one plane of one channel.
    # A plane cannot be empty, so an empty input has no channel.
    count = b.product(b.sizes(x))
    planes = min(count, 1) if isinstance(count, int) else b.compute("minui", count, 1)

    def get_plane(elements: Index) -> Index:
        if isinstance(elements, int):
            return max(elements, 1)
        return b.compute("subi", b.compute("addi", elements, 1), planes)

    def flatten(tensor: Tensor) -> Tensor:
        return b.expand(
            b.collapse(tensor, [list(range(rank))]), [[0, 1]], [planes, get_plane(count)]
        )

    plane = get_plane(b.product(sizes))
    y = Tensor("", x.element, tuple(n if isinstance(n, int) else None for n in (planes, plane)))
    (y,) = _pool(b, "max_unpool", [flatten(x), flatten(indices), b.shape([plane])], "", y)
    return [b.expand(b.collapse(y, [[0, 1]]), [list(range(rank))], sizes)]


def _read_axes(operand: Tensor | None, attribute: Ints | None) -> Ints | None:
    if operand is None:
        return attribute
    if operand.constant is None:
        raise NotImplementedError("its axes must be constants")
    return [int(axis) for axis in operand.constant.flat]


def _group_units(units: Ints, rank: int) -> tuple[set[int], list[list[int]]]:
    """Returns `units` as positive axes, and a group for each other axis with the units by it."""
    axes = {axis % rank for axis in units if -rank <= axis < rank}
    if len(axes) != len(units):
        raise ValueError(f"expected distinct axes from {-rank} to {rank - 1}, found {units}")
    kept = [axis for axis in range(rank) if axis not in axes]
    bounds = [0, *kept[1:], rank] if kept else []
    return axes, [list(range(begin, end)) for begin, end in itertools.pairwise(bounds)]


def _squeeze(
    b: Builder, x: Tensor, operand: Tensor | None = None, *, axes: Ints | None = None
) -> list[Tensor]:
    axes = _read_axes(operand, axes)
    if axes is None:
        if None in x.shape:
            raise NotImplementedError("it needs axes, since a size of its input is not known")
        axes = [axis for axis, size in enumerate(x.shape) if size == 1]
    units, groups = _group_units(axes, len(x.shape))
    if any(x.shape[axis] not in (1, None) for axis in units):
        raise ValueError(f"the axes {axes} of a tensor of shape {x.shape} are not all of size 1")
    x = b.cast(x, tuple(1 if axis in units else size for axis, size in enumerate(x.shape)))
    return [b.collapse(x, groups)]


def _unsqueeze(
    b: Builder, x: Tensor, operand: Tensor | None = None, *, axes: Ints | None = None
) -> list[Tensor]:
    axes = _read_axes(operand, axes) or []
    rank = len(x.shape) + len(axes)
    units, groups = _group_units(axes, rank)
    sizes = iter(b.sizes(x))
    return [b.expand(x, groups, [1 if axis in units else next(sizes) for axis in range(rank)])]


CONVERTERS: dict[str, Callable[..., list[Tensor]]] = {
    "MaxPool": _max_pool,
    "AveragePool": _average_pool,
    "LpPool": _lp_pool,
    "GlobalMaxPool": _pool_globally("max_pool_to_size"),
    "GlobalAveragePool": _pool_globally("avg_pool_to_size"),
    "GlobalLpPool": _pool_globally("lp_pool"),
    "MaxUnpool": _max_unpool,
    "Squeeze": _squeeze,
    "Unsqueeze": _unsqueeze,
}
