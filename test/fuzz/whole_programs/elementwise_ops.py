"""Steps that add elementwise ops on tensors. The package's docstring defines *step*."""

from collections.abc import Callable

import numpy as np

from . import linalg_text, operands
from .arithmetic import DIVISIONS, apply, binary_op, conversion_op, convert
from .builder import Arrays, Builder
from .values import Type, Value

OPERATIONS = {"add": 5, "sub": 3, "mul": 3, "max": 3, "min": 1, "xor": 1}
OPERATIONS |= {"div": 3, "rem": 1, "floordiv": 1}
NAMED = ("add", "sub", "mul", "max", "min")
#: Computes a scalar in the body of a `linalg.generic` for all iterations at once, as a NumPy array
#: that broadcasts to the op's shape.
Getter = Callable[[Arrays], np.ndarray]


def draw_operation(b: Builder, type: Type, divides: bool = True) -> str:
    names = [name for name in OPERATIONS if divides or name not in DIVISIONS]
    return b.pick("operation", {name: OPERATIONS[name] for name in names if binary_op(name, type)})


def _draw_element(b: Builder, type: Type) -> str:
    return b.pick("element", [e for e in ("f32", "i32", "i8", "f16") if e != type.element])


class Generic:
    """A `linalg.generic` whose body is a chain of scalar ops on the elements of `x`."""

    def __init__(self, b: Builder, x: Value) -> None:
        self.b, self.type = b, x.type
        self.loops = [f"d{i}" for i in range(x.type.rank)]
        self.inputs, self.indices = [x], [self.loops]
        self.out: Value | None = None
        self.body: list[str] = []
        self.last = "%in0"
        self.compute: Getter = lambda arrays: arrays[x]

    def _add_line(self, text: str) -> str:
        self.body.append(f"%t{len(self.body)} = {text}")
        return self.body[-1].split()[0]

    def _add_input(self, x: Value, indices: list[str]) -> str:
        self.inputs.append(x)
        self.indices.append(indices)
        return f"%in{len(self.inputs) - 1}"

    def _draw_operand(self, is_divisor: bool) -> tuple[str, Getter]:
        b, type = self.b, self.type
        low = 1 if is_divisor else -3
        kinds = {"scalar": 4, "table": 3, "tensor": 3, "position": 1, "out": 1}
        kind = b.pick("operand", kinds)
        axis = b.pick("axis", range(type.rank)[::-1])
        along = [-1 if i == axis else 1 for i in range(type.rank)]
        if kind == "scalar":
            number = operands.some_scalar(b, "scalar", type.element, low, 3)
            return number.name, lambda arrays: arrays[number]
        if kind == "table":
            table = operands.new_tensor(b, type.with_axes([axis]), low, 3)
            name = self._add_input(table, [self.loops[axis]])
            return name, lambda arrays: arrays[table].reshape(along)
        if kind == "position":
            name = self._add_line(f"linalg.index {axis} : index")
            integer = "i32" if type.is_float else type.element
            name = self._add_line(f"arith.index_cast {name} : index to {integer}")
            if type.is_float:
                name = self._add_line(f"arith.sitofp {name} : i32 to {type.element}")
            positions = convert(np.arange(type.shape[axis]), type.dtype).reshape(along)
            getter: Getter = lambda arrays: positions  # noqa: E731
        else:
            other = operands.tensor_like(b, "other", type)
            getter = lambda arrays: arrays[other]  # noqa: E731
            if kind == "out" and not self.out:
                name, self.out = "%out0", other
            else:
                name = self._add_input(other, self.loops)
        if not is_divisor:
            return name, getter
        one = operands.constant(b, type.element, 1)
        name = self._add_line(f"arith.maxsi {name}, {one} : {type.element}")
        return name, lambda arrays: np.maximum(getter(arrays), 1)

    def add_operation(self) -> None:
        operation, before = draw_operation(self.b, self.type), self.compute
        name, operand = self._draw_operand(operation in DIVISIONS)
        op = binary_op(operation, self.type)
        self.last = self._add_line(f"{op} {self.last}, {name} : {self.type.element}")
        self.compute = lambda arrays: apply(operation, before(arrays), operand(arrays))

    def add_conversion(self) -> None:
        source, before = self.type, self.compute
        type = self.type = source.but(element=_draw_element(self.b, source))
        op = conversion_op(source, type)
        self.last = self._add_line(f"{op} {self.last} : {source.element} to {type.element}")
        self.compute = lambda arrays: convert(before(arrays), type.dtype)

    def finish(self) -> Value:
        out = self.out or operands.destination(self.b, self.type)
        body = [*self.body, f"linalg.yield {self.last} : {self.type.element}"]
        iterators = ["parallel"] * self.type.rank
        text = linalg_text.generic(self.inputs, [out], [*self.indices, self.loops], iterators, body)
        return self.b.offer(*self.b.emit(text, [out.type], lambda arrays: [self.compute(arrays)]))


def _generic(b: Builder, x: Value) -> Value:
    generic = Generic(b, x)
    for i in range(b.pick("length", {1: 3, 2: 2, 3: 1})):
        with b.part(f"op{i}"):
            generic.add_operation()
    if not generic.out and b.chance("converts", 0.15):
        generic.add_conversion()
    return generic.finish()


def _binary(b: Builder, x: Value) -> Value:
    """Adds a binary op on `x`, written as `arith` on tensors, `linalg.map` or a named op."""
    operation = draw_operation(b, x.type)
    if operation in DIVISIONS:
        with b.part("divisor"):
            pair = [x, operands.new_tensor(b, x.type, 1, 4)]
    else:
        pair = [x, operands.tensor_like(b, "other", x.type)]
        pair = pair[::-1] if b.chance("swapped", 0.3) else pair
    op = binary_op(operation, x.type)
    form = b.pick("spelling", ["arith", "map", *["named"] * (operation in NAMED)])
    if operation == "xor" and x.type.dynamic and b.for_upstream:
        # Upstream crashes when it folds `x xor x` to a constant with dynamic sizes.
        form = "map"
    if form == "arith":
        first, second = (operands.cast(b, operand, x.type) for operand in pair)
        return b.define(f"{op} {first}, {second} : {x.type}", x.type, apply, operation, *pair)
    out = operands.destination(b, x.type)
    if form == "map":
        # The verifier of `linalg.map` requires the same dimensions to be dynamic in all operands.
        pair = [operands.cast(b, operand, out.type) for operand in pair]
        text = f"linalg.map {{{op}}} {linalg_text.arrays(pair, out)}"
    else:
        text = f"linalg.{operation} {linalg_text.arrays(pair, out)} -> {out.type}"
    return b.define(text, out.type, apply, operation, *pair)


def _copy(b: Builder, x: Value) -> Value:
    out = operands.destination(b, x.type)
    name, compute = ("abs", abs) if x.type.is_float and b.chance("abs", 0.6) else ("copy", np.copy)
    return b.define(
        f"linalg.{name} {linalg_text.arrays([x], out)} -> {out.type}", out.type, compute, x
    )


def _conversion(b: Builder, x: Value) -> Value:
    type = x.type.but(element=_draw_element(b, x.type))
    text = f"{conversion_op(x.type, type)} {x} : {x.type} to {type}"
    return b.define(text, type, convert, x, type.dtype)


def map_tensor(b: Builder, x: Value) -> Value:
    return b.pick("form", {_binary: 5, _generic: 7, _copy: 1, _conversion: 1})(b, x)


def elementwise(b: Builder) -> None:
    map_tensor(b, operands.some_tensor(b))


def sum_and_difference(b: Builder) -> None:
    """Adds a `linalg.generic` with two results, `first + x` and `second - x`.

    `first` and `second` are its inits, and are often the same tensor. Bufferization must then not
    update both in place.
    """
    x = operands.some_tensor(b)
    first, second = (operands.tensor_like(b, name, x.type) for name in ("first", "second"))
    loops, element = [f"d{i}" for i in range(x.type.rank)], x.type.element
    body = [
        f"%sum = {binary_op('add', x.type)} %out0, %in0 : {element}",
        f"%difference = {binary_op('sub', x.type)} %out1, %in0 : {element}",
        f"linalg.yield %sum, %difference : {element}, {element}",
    ]
    text = linalg_text.generic([x], [first, second], [loops] * 3, ["parallel"] * len(loops), body)

    def run(arrays: Arrays) -> list[np.ndarray]:
        return [apply("add", arrays[first], arrays[x]), apply("sub", arrays[second], arrays[x])]

    for result in b.emit(text, [first.type, second.type], run):
        b.offer(result)


def broadcast(b: Builder) -> None:
    """Adds a `linalg.broadcast` whose result has the shape of an existing tensor."""
    type = operands.some_tensor(b, lambda type: type.rank > 1).type
    added = sorted(b.order("axes", type.rank)[: b.pick("count", range(1, type.rank))])
    out = operands.destination(b, type)
    source = out.type.with_axes([axis for axis in range(type.rank) if axis not in added])
    x = operands.cast(b, operands.tensor_like(b, "source", source), source)
    text = f"linalg.broadcast {linalg_text.arrays([x], out)} dimensions = {added}"
    b.define(text, out.type, lambda x: np.broadcast_to(np.expand_dims(x, added), type.shape), x)
