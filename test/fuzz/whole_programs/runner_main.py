"""Wraps a program for mlir-runner, in a `@main` that calls it and prints its results as bits."""

import numpy as np

from .generate import Program
from .values import Type, join


class _Main:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, text: str) -> str:
        self.lines.append(f"%{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}"

    def index(self, number: int) -> str:
        return self.add(f"arith.constant {number} : index")

    def cast(self, name: str, source: Type, type: Type) -> str:
        return name if source == type else self.add(f"{type.kind}.cast {name} : {source} to {type}")

    def print(self, name: str, type: Type) -> None:
        """Adds loops that print the bits of each element of the array `name`, one to a line.

        The loops use the run-time sizes, so a wrong size shows as a wrong number of lines.
        """
        zero, one, counters = self.index(0), self.index(1), []
        for axis in range(type.rank):
            size = self.add(f"{type.kind}.dim {name}, {self.index(axis)} : {type}")
            counters.append(f"%counter{axis}")
            self.lines.append(f"scf.for {counters[-1]} = {zero} to {size} step {one} {{")
        load = "tensor.extract" if type.kind == "tensor" else "memref.load"
        element, bits = (
            self.add(f"{load} {name}[{join(counters)}] : {type}"),
            f"i{type.element[1:]}",
        )
        if type.is_float:
            element = self.add(f"arith.bitcast {element} : {type.element} to {bits}")
        self.lines += [f"vector.print {element} : {bits}", *"}" * type.rank]


def _dense(array: np.ndarray) -> str:
    return f'dense<"0x{array.tobytes().hex()}">'


def add_main(program: Program) -> str:
    """Returns the source of `program`, with a `@main` that calls `@f` on its arguments.

    `@main` prints the results, and then the buffers of the tensor and memref arguments.
    """
    main, globals_, given = _Main(), [], []
    printed: dict[int, tuple[str, Type]] = {}
    for argument in program.arguments:
        type, data = argument.type, program.buffers[argument.buffer]
        if type.kind == "scalar":
            given.append(main.add(f"arith.constant {type.literal(data[0])} : {type}"))
            continue
        if type.kind == "tensor":
            name = main.add(f"arith.constant {_dense(data)} : {type.static()}")
            printed[argument.buffer] = name, type.static()
        else:
            raw, symbol = Type("memref", "i8", (data.nbytes,)), f"@buffer{argument.buffer}"
            if argument.buffer not in printed:
                globals_.append(
                    f'memref.global "private" {symbol} : {raw} = {_dense(data)} {{alignment = 8}}'
                )
                printed[argument.buffer] = main.add(f"memref.get_global {symbol} : {raw}"), raw
            base, shift = printed[argument.buffer][0], main.index(argument.start * data.itemsize)
            name = main.add(f"memref.view {base}[{shift}][] : {raw} to {type.static()}")
        given.append(main.cast(name, type.static(), type))
    results = [(f"%result{i}", result.type) for i, result in enumerate(program.results)]
    main.lines.append(
        f"{join(name for name, _ in results)}{' = ' * bool(results)}func.call @f({join(given)}) : "
        f"({join(x.type for x in program.arguments)}) -> ({join(type for _, type in results)})"
    )
    for name, type in [*results, *printed.values()]:
        main.print(name, type)
    return "\n".join([program.source, *globals_, "func.func @main() {", *main.lines, "return\n}\n"])


def read_output(program: Program, output: str) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Parses what `@main` printed. Returns the results, and the argument buffers after the call."""
    numbers, taken = np.array(output.split(), np.int64), 0

    def take(like: np.ndarray) -> np.ndarray:
        nonlocal taken
        taken += like.size
        bits = numbers[taken - like.size : taken].astype(f"i{like.itemsize}")
        return bits.view(like.dtype).reshape(like.shape)

    results = [take(result.expected) for result in program.results]
    kinds = {argument.buffer: argument.type.kind for argument in program.arguments}
    buffers = list(program.buffers)
    for i, kind in kinds.items():
        if kind != "scalar":
            like = buffers[i].view(np.int8) if kind == "memref" else buffers[i]
            buffers[i] = take(like).view(buffers[i].dtype)
    if taken != len(numbers):
        raise ValueError(f"expected {taken} numbers from mlir-runner, found {len(numbers)}")
    return results, buffers
