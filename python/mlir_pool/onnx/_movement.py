"""The operators with which exporters compute shapes and move elements around a pooling."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from mlir_pool._arrays import DTYPES, ELEMENTS
from mlir_pool._ir import FunctionWriter, Tensor, TensorType, Value, options
from mlir_pool.onnx._elementwise import broadcast_sizes, load_broadcast
from mlir_pool.onnx._loops import Loops, Size, is_float

Ints = Sequence[int]

#: Exporters write the greatest int64 for "to the end". Within this, no sum of two overflows.
_FAR = 1 << 61
#: The most elements of a padded tensor, which is the compiler's limit for any size.
_MOST_PADDED = 1 << 48


def read_constants(name: str, operand: Tensor | None, attribute: Ints | None) -> Ints | None:
    """Reads a list that later opsets have as an input, and earlier ones as an attribute."""
    if operand is None:
        return attribute
    if operand.constant is None:
        raise NotImplementedError(f"its {name} must be constants")
    if operand.constant.dtype.kind != "i":
        raise ValueError(f"its {name} must be integers, but are {operand.constant.dtype}")
    return [int(number) for number in operand.constant.flat]


def normalize_axes(axes: Ints, rank: int) -> tuple[int, ...]:
    """Returns `axes`, of which negative ones count from the end, as dimensions."""
    dims = tuple(axis % rank for axis in axes if -rank <= axis < rank)
    if len(set(dims)) != len(axes):
        raise ValueError(f"expected distinct axes from {-rank} to {rank - 1}, found {axes}")
    return dims


def _squeeze(
    writer: FunctionWriter, x: Tensor, operand: Tensor | None = None, *, axes: Ints | None = None
) -> list[Tensor]:
    element, shape = x.type
    # In ONNX's reference, an empty attribute means all axes, but an empty input means none.
    axes = read_constants("axes", operand, axes or None)
    if axes is None:
        if None in shape:
            raise NotImplementedError("it needs axes, since a size of its input is not known")
        axes = [axis for axis, size in enumerate(shape) if size == 1]
    if not (dims := tuple(sorted(normalize_axes(axes, len(shape))))):
        return [x]
    if any(shape[dim] not in (1, None) for dim in dims):
        raise ValueError(f"the axes {axes} of a tensor of shape {shape} are not all of size 1")
    kept = tuple(size for dim, size in enumerate(shape) if dim not in dims)
    return writer.op("pool_onnx.squeeze", [x], options(axes=dims), TensorType(element, kept))


def _unsqueeze(
    writer: FunctionWriter, x: Tensor, operand: Tensor | None = None, *, axes: Ints | None = None
) -> list[Tensor]:
    if not (axes := read_constants("axes", operand, axes)):
        return [x]
    rank, sizes = len(x.type.shape) + len(axes), iter(x.type.shape)
    dims = tuple(sorted(normalize_axes(axes, rank)))
    type = x.type._replace(shape=tuple(1 if dim in dims else next(sizes) for dim in range(rank)))
    return writer.op("pool_onnx.unsqueeze", [x], options(axes=dims), type)


def _shape(
    writer: FunctionWriter, x: Tensor, *, start: int = 0, end: int | None = None
) -> list[Tensor]:
    if None not in (shape := x.type.shape[start:end]):
        return [writer.tensor_constant(np.array(shape, np.int64), "i64")]
    loops = Loops(writer)
    return [loops.list_sizes(loops.get_sizes(x)[start:end])]


def _reshape(
    writer: FunctionWriter, x: Tensor, shape: Tensor, *, allowzero: int = 0
) -> list[Tensor]:
    loops = Loops(writer)
    old, sizes = loops.get_sizes(x), loops.read_sizes(shape)
    if sizes.count(-1) > 1 or any(isinstance(size, int) and size < -1 for size in sizes):
        raise ValueError(f"cannot reshape to {sizes}")
    if not allowzero:
        sizes[: len(old)] = [loops.if_equal(n, 0, m, n) for n, m in zip(sizes, old, strict=False)]
    given = loops.multiply([loops.if_equal(size, -1, 1, size) for size in sizes])
    rest = loops.index("floordivsi", loops.multiply(old), loops.index("maxsi", given, 1))
    return [loops.reshape(x, [loops.if_equal(size, -1, rest, size) for size in sizes])]


def _flatten(writer: FunctionWriter, x: Tensor, *, axis: int = 1) -> list[Tensor]:
    loops = Loops(writer)
    sizes = loops.get_sizes(x)
    if abs(axis) > len(sizes):
        raise ValueError(f"expected an axis from {-len(sizes)} to {len(sizes)}, found {axis}")
    return [loops.reshape(x, [loops.multiply(sizes[:axis]), loops.multiply(sizes[axis:])])]


def transpose(writer: FunctionWriter, x: Tensor, *, perm: Ints | None = None) -> list[Tensor]:
    loops, dims = Loops(writer), range(len(x.type.shape))
    order = list(reversed(dims) if perm is None else perm)
    if sorted(order) != list(dims):
        raise ValueError(f"perm must order the {len(dims)} axes, but is {order}")
    sizes, source = loops.get_sizes(x), (x, [order.index(dim) for dim in dims])
    return [loops.generate(x.type.element, [sizes[i] for i in order], lambda _, y: y[0], [source])]


def _slice(
    writer: FunctionWriter, x: Tensor, *operands: Tensor | None, **attributes: Ints
) -> list[Tensor]:
    starts, ends, axes, steps = (
        read_constants(name, operand, attributes.get(name)) or []
        for name, operand in zip(
            ("starts", "ends", "axes", "steps"), (*operands, None, None, None, None), strict=False
        )
    )
    loops = Loops(writer)
    sizes = loops.get_sizes(x)
    dims, steps = normalize_axes(axes or range(len(starts)), len(sizes)), steps or [1] * len(starts)
    if not len(starts) == len(ends) == len(dims) == len(steps) or 0 in steps:
        raise ValueError("expected a start, an end and a step other than 0 for each axis")

    def place(given: int, size: Size, least: int, most: Size) -> Size:
        index = loops.index("addi", max(given, -_FAR), size) if given < 0 else min(given, _FAR)
        return loops.index("minsi", loops.index("maxsi", index, least), most)

    walks: dict[int, tuple[Size, int]] = {}
    for dim, start, end, given_step in zip(dims, starts, ends, steps, strict=True):
        step = max(-_FAR, min(given_step, _FAR))
        most = loops.index("subi", sizes[dim], int(step < 0))
        first, last = place(start, sizes[dim], 0, most), place(end, sizes[dim], -(step < 0), most)
        count = loops.index("ceildivsi", loops.index("subi", last, first), step)
        sizes[dim], walks[dim] = loops.index("maxsi", count, 0), (first, step)

    def load(position: list[Value], _: list[Value]) -> Value:
        source: list[Size] = list(position)
        for dim, (first, step) in walks.items():
            source[dim] = loops.index("addi", loops.index("muli", position[dim], step), first)
        return loops.extract(x, source)

    return [loops.generate(x.type.element, sizes, load)]


def _read_index(loops: Loops, indices: Tensor, position: Sequence[Size], size: Size) -> Size:
    """Reads an index on an axis of `size`. A negative one counts from the end."""
    if indices.type.element not in ("i32", "i64"):
        raise ValueError(f"expected indices of type int32 or int64, found a {indices.type}")
    index = loops.cast("index_cast", loops.extract(indices, position), "index")
    is_negative = loops.compare("slt", index, loops.to_value(0))
    wrapped = loops.to_value(loops.index("addi", index, size))
    return loops.compute("arith.select", is_negative, wrapped, index)


def _gather(writer: FunctionWriter, x: Tensor, indices: Tensor, *, axis: int = 0) -> list[Tensor]:
    loops = Loops(writer)
    sizes = loops.get_sizes(x)
    (dim,) = normalize_axes([axis], len(sizes))
    end = dim + len(indices.type.shape)

    def load(position: list[Value], _: list[Value]) -> Value:
        index = _read_index(loops, indices, position[dim:end], sizes[dim])
        return loops.extract(x, [*position[:dim], index, *position[end:]])

    shape = [*sizes[:dim], *loops.get_sizes(indices), *sizes[dim + 1 :]]
    return [loops.generate(x.type.element, shape, load)]


def _gather_nd(
    writer: FunctionWriter, x: Tensor, indices: Tensor, *, batch_dims: int = 0
) -> list[Tensor]:
    if not indices.type.shape:
        raise ValueError("its indices must have a rank of at least 1")
    loops = Loops(writer)
    sizes, (*outer, depth) = loops.get_sizes(x), loops.get_sizes(indices)
    if batch_dims or not isinstance(depth, int):
        raise NotImplementedError("it takes no batch_dims, and indices of a known length")
    if depth > len(sizes):
        raise ValueError(f"its indices have {depth} entries, for {len(sizes)} axes")

    def load(position: list[Value], _: list[Value]) -> Value:
        place = position[: len(outer)]
        source = [_read_index(loops, indices, [*place, i], sizes[i]) for i in range(depth)]
        return loops.extract(x, [*source, *position[len(outer) :]])

    return [loops.generate(x.type.element, [*outer, *sizes[depth:]], load)]


def _scatter_nd(
    writer: FunctionWriter,
    x: Tensor,
    indices: Tensor,
    updates: Tensor,
    *,
    reduction: bytes = b"none",
) -> list[Tensor]:
    """PyTorch writes an unpooling in this way, on flat tensors."""
    ranks = [len(tensor.type.shape) for tensor in (x, indices, updates)]
    if reduction != b"none" or ranks != [1, 2, 1] or indices.type.shape[1] != 1:
        raise NotImplementedError("it takes only flat tensors, and no reduction")
    loops, element = Loops(writer), x.type.element
    (size,), count = loops.get_sizes(x), loops.get_sizes(indices)[0]

    def read_place(position: list[Value], _: list[Value]) -> Value:
        index = _read_index(loops, indices, [position[1], 0], size)
        # An unpooling would skip the index -1, and not refuse it.
        index = loops.if_equal(index, -1, -2, index)
        return loops.cast("index_cast", loops.to_value(index), "i64")

    # This unpools the number of each update, counted from 1, so that 0 marks an element that stays.
    def number(position: list[Value], _: list[Value]) -> Value:
        return loops.cast("index_cast", loops.to_value(loops.index("addi", position[1], 1)), "i64")

    numbers, places = (loops.generate("i64", [1, count], body) for body in (number, read_place))
    plane = loops.define(
        f"pool.make_shape {loops.to_value(size).name} : !pool.shape<1>", "!pool.shape<1>"
    )
    type = TensorType("i64", (1, x.type.shape[0]))
    (winners,) = writer.op(
        "pool.max_unpool", [numbers, places, plane], options(channels_first=True), type
    )

    def choose(position: list[Value], old: list[Value]) -> Value:
        winner = loops.cast("index_cast", loops.extract(winners, [0, *position]), "index")
        update = loops.extract(updates, [loops.index("maxsi", loops.index("subi", winner, 1), 0)])
        return loops.compute(
            "arith.select", loops.compare("eq", winner, loops.to_value(0)), old[0], update
        )

    return [loops.generate(element, [size], choose, [(x, [0])])]


def _concat(writer: FunctionWriter, *parts: Tensor, axis: int = 1) -> list[Tensor]:
    element, first = parts[0].type
    if any(x.type.element != element or len(x.type.shape) != len(first) for x in parts):
        raise ValueError("expected inputs of one type and rank")
    (dim,) = normalize_axes([axis], len(first))
    columns = list(zip(*(x.type.shape for x in parts), strict=True))
    shape = [next((n for n in sizes if n is not None), None) for sizes in columns]
    shape[dim] = None if None in columns[dim] else sum(columns[dim])
    return writer.op(f"tensor.concat dim({dim})", parts, (), TensorType(element, tuple(shape)))


def _pad(
    writer: FunctionWriter,
    x: Tensor,
    operand: Tensor | None = None,
    filler: Tensor | None = None,
    axes: Tensor | None = None,
    *,
    mode: bytes = b"constant",
    pads: Ints | None = None,
    value: float = 0,
) -> list[Tensor]:
    """Exporters write this for the padding that a pooling's own attributes cannot express."""
    element, shape = x.type
    pads = read_constants("pads", operand, pads) or []
    if pads and not any(pads):
        return [x]
    if mode != b"constant" or min(pads, default=0) < 0:
        raise NotImplementedError("it takes only the mode 'constant', and no negative pads")
    named = read_constants("axes", axes, None)
    dims = normalize_axes(range(len(shape)) if named is None else named, len(shape))
    if len(pads) != 2 * len(dims):
        raise ValueError(f"expected two pads for each of {len(dims)} axes, found {pads}")
    if not pads:
        return [x]
    if value and not is_float(element):
        raise ValueError("its attribute value is for floats only")
    filler = filler or writer.tensor_constant(np.array(value, DTYPES[element]), element)
    if filler.type.element != element or any(size != 1 for size in filler.type.shape):
        raise ValueError(f"expected one value of type {element}, found a {filler.type}")
    low, high = [0] * len(shape), [0] * len(shape)
    for dim, before, after in zip(dims, pads, pads[len(dims) :], strict=False):
        low[dim], high[dim] = before, after
    if math.prod((n or 1) + a + b for n, a, b in zip(shape, low, high, strict=True)) > _MOST_PADDED:
        raise ValueError(f"the pads {pads} give more than 2^48 elements")
    loops = Loops(writer)
    return [loops.pad(x, low, high, loops.extract(filler, [0] * len(filler.type.shape)))]


def _expand(writer: FunctionWriter, x: Tensor, shape: Tensor) -> list[Tensor]:
    loops = Loops(writer)
    own = loops.get_sizes(x)
    sizes = broadcast_sizes(loops, [own, loops.read_sizes(shape)])
    return [loops.generate(x.type.element, sizes, lambda at, _: load_broadcast(loops, x, own, at))]


def _constant_of_shape(
    writer: FunctionWriter, shape: Tensor, *, value: object = np.float32(0)
) -> list[Tensor]:
    array, loops = np.asarray(value).reshape(()), Loops(writer)
    if array.dtype not in ELEMENTS:
        raise NotImplementedError(f"its value has the type {array.dtype}")
    x = writer.tensor_constant(array, ELEMENTS[array.dtype])
    return [loops.generate(x.type.element, loops.read_sizes(shape), lambda _, y: y[0], [(x, [])])]


def _range(writer: FunctionWriter, start: Tensor, limit: Tensor, delta: Tensor) -> list[Tensor]:
    if (element := start.type.element) not in ("i32", "i64"):
        raise NotImplementedError("it takes only int32 and int64")
    if any(size != 1 for x in (start, limit, delta) for size in x.type.shape):
        raise ValueError("its inputs must be scalars")
    loops = Loops(writer)
    (first,), (end,), (step,) = map(loops.read_sizes, (start, limit, delta))
    if step == 0:
        raise ValueError("its delta is 0")
    count = loops.index("maxsi", loops.index("ceildivsi", loops.index("subi", end, first), step), 0)

    def compute(position: list[Value], _: list[Value]) -> Value:
        number = loops.index("addi", loops.index("muli", position[0], step), first)
        return loops.cast("index_cast", loops.to_value(number), element)

    return [loops.generate(element, [count], compute)]


CONVERTERS: dict[str, Callable[..., list[Tensor]]] = {
    "Concat": _concat,
    "ConstantOfShape": _constant_of_shape,
    "Expand": _expand,
    "Flatten": _flatten,
    "Gather": _gather,
    "GatherND": _gather_nd,
    "Identity": lambda _, x: [x],
    "Pad": _pad,
    "Range": _range,
    "Reshape": _reshape,
    "ScatterND": _scatter_nd,
    "Shape": _shape,
    "Slice": _slice,
    "Squeeze": _squeeze,
    "Transpose": transpose,
    "Unsqueeze": _unsqueeze,
}
