"""The elementwise operators that exporters write around a pooling, with ONNX's broadcasting."""

import functools
from collections.abc import Callable, Sequence

import onnx

from mlir_pool._arrays import DTYPES, ELEMENTS, DType
from mlir_pool._ir import FunctionWriter, Tensor, Value
from mlir_pool.onnx._loops import Input, Loops, Size, is_float

#: A power with a whole exponent up to this becomes multiplications.
_MOST_WHOLE_EXPONENT = 64


def broadcast_sizes(loops: Loops, shapes: Sequence[Sequence[Size]]) -> list[Size]:
    """Sizes that differ only at run time give the greater, so that a load fails its check."""
    sizes: list[Size] = []
    for dim in range(-max(map(len, shapes)), 0):
        given = [shape[dim] for shape in shapes if len(shape) >= -dim and shape[dim] != 1]
        if len({size for size in given if isinstance(size, int)}) > 1:
            raise ValueError(f"it cannot broadcast the sizes {given} of the axis {dim}")
        size = given[0] if given else 1
        for other in given[1:]:
            size = loops.if_equal(
                size, 1, other, loops.if_equal(other, 1, size, loops.index("maxsi", size, other))
            )
        sizes.append(size)
    return sizes


def load_broadcast(loops: Loops, x: Tensor, sizes: Sequence[Size], position: list[Value]) -> Value:
    """Loads the element of `x`, which has `sizes`, for `position` in the broadcast result."""
    pairs = zip(sizes, position[len(position) - len(sizes) :], strict=True)
    return loops.extract(x, [loops.if_equal(size, 1, 0, index) for size, index in pairs])


def _map(
    writer: FunctionWriter,
    operands: Sequence[Tensor],
    scalar: Callable[..., Value],
    element: str = "",
) -> list[Tensor]:
    """Applies `scalar(loops, *elements)`. The result has the last operand's type, or `element`."""
    if any(name.startswith("u") for name in (element, *(x.type.element for x in operands))):
        raise NotImplementedError("it does not take unsigned integers")
    loops, element = Loops(writer), element or operands[-1].type.element
    origins = {x.sized_like or x.name: x for x in operands if x.type.shape}
    sizes = broadcast_sizes(loops, [loops.get_sizes(x) for x in origins.values()] or [[]])
    # Indexing maps let the op be fused and vectorized, but cannot broadcast a dynamic size.
    if len(origins) > 1 and any(None in x.type.shape for x in operands):
        shapes = [loops.get_sizes(x) for x in operands]

        def compute(position: list[Value], _: list[Value]) -> Value:
            pairs = zip(operands, shapes, strict=True)
            return scalar(loops, *(load_broadcast(loops, *pair, position) for pair in pairs))

        return [loops.generate(element, sizes, compute)]

    def align(x: Tensor) -> Input:
        numbered = enumerate(x.type.shape, len(sizes) - len(x.type.shape))
        return x, [None if size == 1 and sizes[dim] != 1 else dim for dim, size in numbered]

    y = loops.generate(element, sizes, lambda _, xs: scalar(loops, *xs), [*map(align, operands)])
    return [y._replace(sized_like=next(iter(origins)) if len(origins) == 1 else "")]


def _require_one_type(*operands: Tensor) -> None:
    if len(types := {x.type.element for x in operands}) > 1:
        raise ValueError(f"expected inputs of one type, found {sorted(types)}")


def _arithmetic(on_floats: str, on_integers: str) -> Callable[..., list[Tensor]]:
    """The converter of an operator that takes one input, or folds any number."""

    def scalar(loops: Loops, *xs: Value) -> Value:
        op = on_floats if is_float(xs[0].type) else on_integers
        if op.startswith("math."):
            return loops.compute(op, *xs)
        return functools.reduce(functools.partial(loops.compute, op), xs)

    def convert(writer: FunctionWriter, *operands: Tensor) -> list[Tensor]:
        _require_one_type(*operands)
        return _map(writer, operands, scalar)

    return convert


def _relu(writer: FunctionWriter, x: Tensor) -> list[Tensor]:
    op = "arith.maximumf" if is_float(x.type.element) else "arith.maxsi"
    return _map(writer, [x], lambda loops, y: loops.compute(op, y, loops.number(0, y.type)))


def _sign(writer: FunctionWriter, x: Tensor) -> list[Tensor]:
    def scalar(loops: Loops, y: Value) -> Value:
        zero, sign = loops.number(0, y.type), y
        for predicate, number in (("gt", 1), ("lt", -1)):
            holds = loops.compare(("o" if is_float(y.type) else "s") + predicate, y, zero)
            sign = loops.compute("arith.select", holds, loops.number(number, y.type), sign)
        return sign

    return _map(writer, [x], scalar)


def _greater_or_equal(writer: FunctionWriter, x: Tensor, y: Tensor) -> list[Tensor]:
    _require_one_type(x, y)
    predicate = "oge" if is_float(x.type.element) else "sge"
    return _map(writer, [x, y], lambda loops, *xs: loops.compare(predicate, *xs), "i1")


def _where(writer: FunctionWriter, condition: Tensor, x: Tensor, y: Tensor) -> list[Tensor]:
    _require_one_type(x, y)
    return _map(writer, [condition, x, y], lambda loops, *xs: loops.compute("arith.select", *xs))


def _convert(loops: Loops, x: Value, type: str) -> Value:
    if x.type == type:
        return x
    if type == "i1":
        return loops.compare("une" if is_float(x.type) else "ne", x, loops.number(0, x.type))
    widens = DTYPES[type].itemsize > DTYPES[x.type].itemsize
    if is_float(x.type) and is_float(type):
        if DTYPES[type].itemsize == DTYPES[x.type].itemsize:
            x = loops.cast("extf", x, "f32")
        return loops.cast("extf" if widens else "truncf", x, type)
    if x.type == "i1":
        return loops.cast("uitofp" if is_float(type) else "extui", x, type)
    if is_float(x.type) or is_float(type):
        return loops.cast("sitofp" if is_float(type) else "fptosi", x, type)
    return loops.cast("extsi" if widens else "trunci", x, type)


def read_dtype(code: int) -> DType:
    if code not in onnx.helper.get_all_tensor_dtypes():
        raise ValueError(f"{code} is not one of ONNX's element types")
    dtype: DType = onnx.helper.tensor_dtype_to_np_dtype(code)
    return dtype


def _cast(writer: FunctionWriter, x: Tensor, *, to: int, **_: object) -> list[Tensor]:
    """The other attributes concern only fp8."""
    element = ELEMENTS.get(read_dtype(to), "")
    if not element or element.startswith("f8"):
        raise NotImplementedError(f"it cannot cast to {onnx.helper.tensor_dtype_to_string(to)}")
    return _map(writer, [x], lambda loops, y: _convert(loops, y, element), element)


def _pow(writer: FunctionWriter, x: Tensor, exponent: Tensor) -> list[Tensor]:
    if not is_float(element := x.type.element):
        raise NotImplementedError("its base must be a float")
    is_number = exponent.constant is not None and not exponent.type.shape
    p = float(exponent.constant) if is_number else 0  # type: ignore[arg-type]

    def scalar(loops: Loops, base: Value, power: Value) -> Value:
        if 1 <= p <= _MOST_WHOLE_EXPONENT and p == int(p):
            count = loops.number(int(p), "i32")
            return loops.define(f"math.fpowi {base.name}, {count.name} : {element}, i32", element)
        return loops.compute("math.powf", base, _convert(loops, power, element))

    return _map(writer, [x, exponent], scalar, element)


CONVERTERS: dict[str, Callable[..., list[Tensor]]] = {
    "Abs": _arithmetic("math.absf", "math.absi"),
    "Add": _arithmetic("arith.addf", "arith.addi"),
    "Cast": _cast,
    "Div": _arithmetic("arith.divf", "arith.divsi"),
    "Floor": _arithmetic("math.floor", "math.floor"),
    "GreaterOrEqual": _greater_or_equal,
    "Max": _arithmetic("arith.maximumf", "arith.maxsi"),
    "Min": _arithmetic("arith.minimumf", "arith.minsi"),
    "Mul": _arithmetic("arith.mulf", "arith.muli"),
    "Pow": _pow,
    "Relu": _relu,
    "Sign": _sign,
    "Sub": _arithmetic("arith.subf", "arith.subi"),
    "Where": _where,
}
