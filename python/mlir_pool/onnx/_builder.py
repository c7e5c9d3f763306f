"""Writes the body of a function as MLIR text."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from mlir_pool._arrays import Array
from mlir_pool._ir import tensor_type

#: None where only the run time knows.
Shape = tuple[int | None, ...]


class Value(NamedTuple):
    """A value of the IR, and its type."""

    name: str
    type: str


class Tensor(NamedTuple):
    """A ranked tensor, and its elements if they are constant."""

    name: str
    element: str
    shape: Shape
    constant: Array | None = None

    @property
    def type(self) -> str:
        """As MLIR spells it."""
        return tensor_type(tuple("?" if n is None else n for n in self.shape), self.element)


#: A constant, or the name of an `index`.
Index = int | str


class Builder:
    """Values are numbered, so that no name of the model's reaches the IR."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._numbers = itertools.count()

    def name(self) -> str:
        """Returns a name that is not in use."""
        return f"%{next(self._numbers)}"

    def add(self, op: str) -> str:
        """Adds an op with one result, and returns the name of that."""
        name = self.name()
        self.lines.append(f"{name} = {op}")
        return name

    def tensor(self, element: str, shape: Shape, op: str) -> Tensor:
        """Adds an op whose text ends in the type of its result, which `op` leaves out."""
        result = Tensor("", element, shape)
        return result._replace(name=self.add(f"{op} {result.type}"))

    def index(self, value: Index) -> str:
        """Returns the name of `value`."""
        return value if isinstance(value, str) else self.add(f"arith.constant {value} : index")

    def compute(self, op: str, left: Index, right: Index) -> str:
        """Adds an op of `arith` on two indices."""
        return self.add(f"arith.{op} {self.index(left)}, {self.index(right)} : index")

    def product(self, factors: Sequence[Index]) -> Index:
        """Multiplies, and folds what is constant."""
        total: Index = 1
        for factor in factors:
            if isinstance(total, int) and isinstance(factor, int):
                total *= factor
            else:
                total = self.compute("muli", total, factor)
        return total

    def sizes(self, x: Tensor) -> list[Index]:
        """Returns the size of each dimension."""
        return [
            self.add(f"tensor.dim {x.name}, {self.index(dim)} : {x.type}") if size is None else size
            for dim, size in enumerate(x.shape)
        ]

    def shape(self, extents: Sequence[Index]) -> Value:
        """Makes a `!pool.shape`."""
        kind = f"!pool.shape<{len(extents)}>"
        if all(isinstance(extent, int) for extent in extents):
            return Value(self.add(f"pool.const_shape {list(extents)} : {kind}"), kind)
        names = ", ".join(map(self.index, extents))
        return Value(self.add(f"pool.make_shape {names} : {kind}"), kind)

    def cast(self, x: Tensor, shape: Shape) -> Tensor:
        """Gives `x` sizes that it is checked to have."""
        if shape == x.shape:
            return x
        return self.tensor(x.element, shape, f"tensor.cast {x.name} : {x.type} to")

    def collapse(self, x: Tensor, groups: list[list[int]]) -> Tensor:
        """Merges the dimensions in each group."""
        if len(groups) == len(x.shape):
            return x
        merged = [[x.shape[dim] for dim in group] for group in groups]
        shape = tuple(
            None if None in sizes else math.prod(size or 0 for size in sizes) for sizes in merged
        )
        return self.tensor(
            x.element, shape, f"tensor.collapse_shape {x.name} {groups} : {x.type} into"
        )

    def expand(self, x: Tensor, groups: list[list[int]], sizes: Sequence[Index]) -> Tensor:
        """Splits each dimension into a group of the dimensions that have `sizes`."""
        if len(sizes) == len(x.shape):
            return x
        shape = tuple(size if isinstance(size, int) else None for size in sizes)
        op = f"tensor.expand_shape {x.name} {groups} output_shape [{', '.join(map(str, sizes))}]"
        return self.tensor(x.element, shape, f"{op} : {x.type} into")
