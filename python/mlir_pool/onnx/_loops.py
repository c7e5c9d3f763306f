"""Writes the scalar code and the loops of the ONNX operators that are no poolings."""

import functools
import operator
from collections.abc import Callable, Sequence

from mlir_pool._ir import FunctionWriter, Tensor, TensorType, Value

#: A size or an index: a constant, or a value of type `index`.
Size = int | Value
#: A tensor, and for each of its dimensions the loop that runs along it, or None to read index 0.
Input = tuple[Tensor, Sequence[int | None]]

_FOLDS: dict[str, Callable[[int, int], int]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "floordivsi": operator.floordiv,
    "ceildivsi": lambda a, b: -(-a // b),
    "minsi": min,
    "maxsi": max,
}


def is_float(element: str) -> bool:
    return "f" in element


def _join(values: Sequence[Value | Tensor]) -> str:
    return ", ".join(value.name for value in values)


def _make_type(element: str, sizes: Sequence[Size]) -> TensorType:
    return TensorType(element, tuple(n if isinstance(n, int) else None for n in sizes))


class Loops:
    """Adds ops of upstream's dialects to the function of `writer`."""

    def __init__(self, writer: FunctionWriter) -> None:
        self.writer = writer

    def define(self, op: str, type: str) -> Value:
        """`op` is the whole text of an op whose one result has `type`."""
        self.writer.write(f"{(name := self.writer.name_value())} = {op}")
        return Value(name, type)

    def define_tensor(self, op: str, type: TensorType) -> Tensor:
        return Tensor(self.define(op, str(type)).name, type)

    def number(self, number: int, type: str) -> Value:
        return self.define(f"arith.constant {number}{'.0' * is_float(type)} : {type}", type)

    def compute(self, op: str, *operands: Value) -> Value:
        """Adds an op whose result has the type of its last operand."""
        return self.define(f"{op} {_join(operands)} : {operands[-1].type}", operands[-1].type)

    def compare(self, predicate: str, x: Value, y: Value) -> Value:
        op = "arith.cmpf" if is_float(x.type) else "arith.cmpi"
        return self.define(f"{op} {predicate}, {x.name}, {y.name} : {x.type}", "i1")

    def cast(self, op: str, x: Value, type: str) -> Value:
        return self.define(f"arith.{op} {x.name} : {x.type} to {type}", type)

    def to_value(self, size: Size) -> Value:
        return self.number(size, "index") if isinstance(size, int) else size

    def index(self, op: str, x: Size, y: Size) -> Size:
        """Applies the `arith` op `op`, at once if both operands are constants."""
        if isinstance(x, int) and isinstance(y, int):
            return _FOLDS[op](x, y)
        return self.compute(f"arith.{op}", self.to_value(x), self.to_value(y))

    def if_equal(self, x: Size, y: int, then: Size, otherwise: Size) -> Size:
        if isinstance(x, int):
            return then if x == y else otherwise
        is_equal = self.compare("eq", x, self.to_value(y))
        return self.compute("arith.select", is_equal, *map(self.to_value, (then, otherwise)))

    def multiply(self, sizes: Sequence[Size]) -> Size:
        return functools.reduce(functools.partial(self.index, "muli"), sizes) if sizes else 1

    def get_sizes(self, x: Tensor) -> list[Size]:
        return [
            self.define(f"tensor.dim {x.name}, {self.to_value(dim).name} : {x.type}", "index")
            if size is None
            else size
            for dim, size in enumerate(x.type.shape)
        ]

    def extract(self, x: Tensor, position: Sequence[Size]) -> Value:
        indices = _join([self.to_value(index) for index in position])
        return self.define(f"tensor.extract {x.name}[{indices}] : {x.type}", x.type.element)

    def read_sizes(self, x: Tensor) -> list[Size]:
        """Returns the integers in the vector or the scalar `x`."""
        if x.type.element not in ("i32", "i64") or len(x.type.shape) > 1:
            raise ValueError(f"expected a list of integers, found a {x.type}")
        if x.constant is not None:
            return [int(size) for size in x.constant.flat]
        if x.type.shape and x.type.shape[0] is None:
            raise NotImplementedError("the length of a list of sizes must be known")
        positions = [[i] for i in range(x.type.shape[0] or 0)] if x.type.shape else [[]]
        return [self.cast("index_cast", self.extract(x, at), "index") for at in positions]

    def list_sizes(self, sizes: Sequence[Size]) -> Tensor:
        """Returns `sizes` as a vector of i64."""
        values = [self.cast("index_cast", self.to_value(size), "i64") for size in sizes]
        type = TensorType("i64", (len(values),))
        return self.define_tensor(f"tensor.from_elements {_join(values)} : {type}", type)

    def reshape(self, x: Tensor, sizes: Sequence[Size]) -> Tensor:
        type, shape = _make_type(x.type.element, sizes), self.list_sizes(sizes)
        (y,) = self.writer.op("pool_onnx.reshape", [x, shape], (), type)
        return y

    def pad(self, x: Tensor, low: list[int], high: list[int], value: Value) -> Tensor:
        sizes = zip(x.type.shape, low, high, strict=True)
        type = x.type._replace(shape=tuple(n if n is None else n + a + b for n, a, b in sizes))
        result = self.define_tensor(f"tensor.pad {x.name} low{low} high{high} {{", type)
        self.writer.write(f"^bb0({', '.join(f'{self.writer.name_value()}: index' for _ in low)}):")
        self.writer.write(f"tensor.yield {value.name} : {value.type}")
        self.writer.write(f"}} : {x.type} to {type}")
        return result

    def generate(
        self,
        element: str,
        sizes: Sequence[Size],
        body: Callable[[list[Value], list[Value]], Value],
        inputs: Sequence[Input] = (),
    ) -> Tensor:
        """Returns the tensor of `sizes` whose elements are `body(position, elements of inputs)`."""
        type, rank = _make_type(element, sizes), len(sizes)
        if any(size is not None and size < 0 for size in type.shape):
            raise ValueError(f"its result would have a negative size: {type.shape}")
        dynamic = _join([size for size in sizes if isinstance(size, Value)])
        empty = self.define_tensor(f"tensor.empty({dynamic}) : {type}", type)

        def write_map(loops: Sequence[int | None]) -> str:
            results = ", ".join("0" if loop is None else f"d{loop}" for loop in loops)
            return f"affine_map<({', '.join(f'd{i}' for i in range(rank))}) -> ({results})>"

        maps = ", ".join(map(write_map, [*(loops for _, loops in inputs), range(rank)]))
        iterators = ", ".join(['"parallel"'] * rank)
        tensors = [x for x, _ in inputs]
        ins = f"ins({_join(tensors)} : {', '.join(str(x.type) for x in tensors)})" * bool(inputs)
        result = self.define_tensor(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} "
            f"{ins} outs({empty.name} : {type}) {{",
            type,
        )
        elements = [Value(self.writer.name_value(), x.type.element) for x in (*tensors, empty)]
        self.writer.write(f"^bb0({', '.join(f'{x.name}: {x.type}' for x in elements)}):")
        position = [self.define(f"linalg.index {dim} : index", "index") for dim in range(rank)]
        self.writer.write(f"linalg.yield {body(position, elements[:-1]).name} : {element}")
        self.writer.write(f"}} -> {type}")
        return result
