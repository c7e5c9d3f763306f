"""Writes MLIR text. All IR that the package compiles is written by a `FunctionWriter`."""

import itertools
import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mlir_pool._arrays import Array

#: The sizes of a tensor, with None for a size that is known only at run time.
Shape = tuple[int | None, ...]


class TensorType(NamedTuple):
    """A ranked tensor type. `element` is MLIR's name of the element type."""

    element: str
    shape: Shape

    def __str__(self) -> str:
        sizes = "".join("?x" if size is None else f"{size}x" for size in self.shape)
        return f"tensor<{sizes}{self.element}>"


class Value(NamedTuple):
    """An SSA value that is not a tensor."""

    name: str
    type: str


class Tensor(NamedTuple):
    """An SSA value that is a tensor."""

    name: str
    type: TensorType
    #: Its elements, if it is a constant.
    constant: Array | None = None
    #: The name of an earlier tensor that is known to have the same sizes.
    sized_like: str = ""


#: A constant that follows a keyword in an op's syntax. True stands for a keyword that is a flag by
#: itself, and a tuple for a list of integers.
Option = bool | int | str | tuple[int, ...]
#: Keywords with their options, in the order of the op's syntax. This can be part of a cache key.
Options = tuple[tuple[str, Option], ...]
#: All that follows an op's plain operands: its options, and the operands that have a keyword.
Words = tuple[tuple[str, Option | Value | Tensor], ...]


def options(**keywords: Option | None) -> Options:
    """Returns `keywords` as `Options`, without those that are None or False."""
    return tuple([(key, x) for key, x in keywords.items() if x is not None and x is not False])


def keyword_operands(**keywords: Value | Tensor | None) -> Words:
    """Returns the optional operands `keywords` as `Words`, without those that are None."""
    return tuple([(key, x) for key, x in keywords.items() if x is not None])


def spell_exponent(p: float) -> str:
    """Returns the option `p` of an Lp norm. Only the hexadecimal form can spell every float."""
    return f"(0x{struct.pack('>d', float(p)).hex().upper()})"


def _spell_option(keyword: str, option: Option | Value | Tensor) -> str:
    if option is True:
        return keyword
    if isinstance(option, Value | Tensor):
        return f"{keyword} {option.name}"
    return f"{keyword} {list(option) if isinstance(option, tuple) else option}"


def _join(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def _shape_type(extents: int) -> str:
    return f"!pool.shape<{extents}>"


def _operand_type(value: tuple[int, ...] | int) -> str:
    return _shape_type(len(value)) if isinstance(value, tuple) else "i32"


class FunctionWriter:
    """Writes one function, with one op on each line.

    Values are numbered, so that no name that a user chose reaches the IR.
    """

    def __init__(self) -> None:
        self._arguments: list[Value | Tensor] = []
        self._lines: list[str] = []
        self._names = (f"%{number}" for number in itertools.count())

    @property
    def next_line(self) -> int:
        """The line on which the next op will be. The function's signature is on line 1."""
        return len(self._lines) + 2

    def tensor_argument(self, type: TensorType) -> Tensor:
        """Adds a tensor to the function's arguments."""
        self._arguments.append(tensor := Tensor(next(self._names), type))
        return tensor

    def argument_like(self, value: tuple[int, ...] | int) -> Value:
        """Adds an argument of the type that `constant` would give `value`."""
        self._arguments.append(argument := Value(next(self._names), _operand_type(value)))
        return argument

    def constant(self, value: tuple[int, ...] | int) -> Value:
        """Defines a tuple as a `!pool.shape`, or an integer as an `i32`."""
        if isinstance(value, tuple):
            return self._define(f"pool.const_shape {list(value)}", _operand_type(value))
        return self._define(f"arith.constant {value}", _operand_type(value))

    def tensor_constant(self, array: Array, element: str) -> Tensor:
        """Defines `array` as a tensor whose element type is `element`."""
        type = TensorType(element, array.shape)
        data = f'"0x{array.tobytes().hex()}"' if array.size else ""
        # The versions of MLIR differ in how they pack booleans.
        if array.size and element == "i1":
            data = str(array.tolist()).lower()
        return Tensor(self._define(f"arith.constant dense<{data}>", str(type)).name, type, array)

    def same_pad(
        self, x: Tensor, dims: range, kernel: Value, stride: Value, dilation: Value, *, lower: bool
    ) -> Value:
        """Computes the pads of "same" padding for the dimensions `dims` of `x`."""
        sizes = [self._read_size(x, dim).name for dim in dims]
        size = self._define(f"pool.make_shape {_join(sizes)}", _shape_type(len(dims)))
        type = _shape_type(2 * len(dims))
        words = keyword_operands(dilation=dilation) + options(lower=lower)
        (name,) = self._write_op("pool.same_pad", [size, kernel, stride], words, [type])
        return Value(name, type)

    def op(
        self, name: str, operands: Sequence[Value | Tensor], words: Words, *types: TensorType
    ) -> list[Tensor]:
        """Adds an op whose results have `types`, and returns those results.

        The op must have the syntax that all front ops share: its plain `operands`, its keywords
        with their options, and then its function type.
        """
        return list(map(Tensor, self._write_op(name, operands, words, types), types))

    def name_value(self) -> str:
        """Returns a new name, for a value that a line of the caller's defines."""
        return next(self._names)

    def write(self, line: str) -> None:
        self._lines.append(line)

    def finish(self, name: str, results: Sequence[Tensor]) -> str:
        """Returns the text of the function `name`, which returns `results`."""
        arguments = _join(f"{x.name}: {x.type}" for x in self._arguments)
        types = _join(y.type for y in results)
        lines = [*self._lines, f"return {_join(y.name for y in results)} : {types}"]
        return "\n  ".join([f"func.func @{name}({arguments}) -> ({types}) {{", *lines]) + "\n}\n"

    def _define(self, op: str, type: str) -> Value:
        """Adds an op whose syntax ends in the type of its one result."""
        name = next(self._names)
        self._lines.append(f"{name} = {op} : {type}")
        return Value(name, type)

    def _read_size(self, x: Tensor, dim: int) -> Value:
        if (size := x.type.shape[dim]) is not None:
            return self._define(f"arith.constant {size}", "index")
        position, name = self._define(f"arith.constant {dim}", "index"), next(self._names)
        self._lines.append(f"{name} = tensor.dim {x.name}, {position.name} : {x.type}")
        return Value(name, "index")

    def _write_op(
        self,
        name: str,
        operands: Sequence[Value | Tensor],
        words: Words,
        types: Sequence[TensorType | str],
    ) -> list[str]:
        names = [next(self._names) for _ in types]
        all_operands = [*operands, *(x for _, x in words if isinstance(x, Value | Tensor))]
        parts = [
            f"{_join(names)} = {name} {_join(x.name for x in operands)}",
            *itertools.starmap(_spell_option, words),
            f": ({_join(x.type for x in all_operands)}) -> ({_join(types)})",
        ]
        self._lines.append(" ".join(parts))
        return names
