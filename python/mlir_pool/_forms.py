"""The functions, of one op each, that the pooling and transform calls compile.

A form is what all calls of one kind have in common: the op, the element type, the rank and the
options. The kernel cache decides how much else is constant in a kernel of that form.
"""

from collections.abc import Collection
from typing import NamedTuple

from mlir_pool import _ir
from mlir_pool._ir import FunctionWriter, Options, Shape, TensorType

#: The name of the function in each module that a form writes.
FUNCTION = "pool"

#: A shape or a zero point, with the name that the op gives that operand.
Operand = tuple[str, tuple[int, ...] | int]

#: The operands that the syntax introduces by a keyword, in its order.
_KEYWORD_OPERANDS = ("dilation", "input_zp", "output_zp")
_OPS_THAT_TAKE_INDICES = ("max_unpool", "max_pool_grad", "max_unpool_grad")


class PoolingForm(NamedTuple):
    """A pooling, an unpooling or a gradient, without its sizes and the values of its operands."""

    op: str
    element: str
    rank: int
    spatial_rank: int
    channels_last: bool
    options: Options
    #: The type of the indices that the op returns or takes. One that takes them has i64 by default.
    indices: str = ""
    #: "upper" or "lower" for same padding, which takes the place of a pad operand.
    same: str = ""
    #: The type of the result's elements, if it is not that of the input's.
    widened: str = ""

    @property
    def has_indices(self) -> bool:
        """Whether the op has indices as a second result."""
        return bool(self.indices) and self.op not in _OPS_THAT_TAKE_INDICES

    @property
    def operands_that_follow_the_shape(self) -> Collection[str]:
        """The size of an unpooling or a gradient is that of the layer's input."""
        return ("size",) if self.op == "max_unpool" or self.op.endswith("_grad") else ()

    def keep_channels(self, shape: Shape) -> Shape:
        channels = self.rank - 1 - (0 if self.channels_last else self.spatial_rank)
        return tuple(size if dim == channels else None for dim, size in enumerate(shape))

    def make_source(
        self, shape: Shape, operands: tuple[Operand, ...], run_time: Collection[str]
    ) -> str:
        """The operands in `run_time` are arguments that follow the arrays."""
        writer, dynamic = FunctionWriter(), (None,) * self.rank
        x = writer.tensor_argument(TensorType(self.element, shape))
        arrays = [x]
        if self.op in _OPS_THAT_TAKE_INDICES:
            # The gradient of an unpooling has indices of its result's shape, not of its input's.
            sizes = dynamic if self.op == "max_unpool_grad" else x.type.shape
            arrays.append(writer.tensor_argument(TensorType(self.indices or "i64", sizes)))

        values = {
            name: writer.argument_like(value) if name in run_time else writer.constant(value)
            for name, value in operands
        }
        if self.same:
            end = self.rank - self.channels_last
            window = values["kernel"], values["stride"], values["dilation"]
            dims = range(end - self.spatial_rank, end)
            values["pad"] = writer.same_pad(x, dims, *window, lower=self.same == "lower")

        # An op that has a window writes `size` after a keyword. The others take it by position.
        keywords = (*_KEYWORD_OPERANDS, "size") if "kernel" in values else _KEYWORD_OPERANDS
        words = _ir.keyword_operands(**{name: values.pop(name, None) for name in keywords})
        words += self.options + _ir.options(channels_first=not self.channels_last)
        elements = [self.widened or self.element] + [self.indices] * self.has_indices
        types = [TensorType(element, dynamic) for element in elements]
        results = writer.op(f"pool.{self.op}", [*arrays, *values.values()], words, *types)
        return writer.finish(FUNCTION, results)


class SpectralForm(NamedTuple):
    """A Fourier transform or a spectral pooling, whose lengths are always constants."""

    op: str
    element: str
    #: The input's sizes on the dimensions where they must be static, and None on the others.
    lengths: Shape
    result_rank: int
    #: The operand `size`, or an empty tuple for an op that has none.
    size: tuple[int, ...]
    options: Options
    has_indices: bool = False
    operands_that_follow_the_shape: tuple[str, ...] = ()

    def keep_channels(self, shape: Shape) -> Shape:
        return (None,) * len(shape)

    def make_source(
        self, shape: Shape, operands: tuple[Operand, ...], run_time: Collection[str]
    ) -> str:
        """A kernel for a dynamic `shape` still has the form's lengths."""
        writer = FunctionWriter()
        x = writer.tensor_argument(
            TensorType(self.element, self.lengths if None in shape else shape)
        )
        sizes = [writer.constant(self.size)] if self.size else []
        type = TensorType(self.element, (None,) * self.result_rank)
        return writer.finish(
            FUNCTION, writer.op(f"pool.{self.op}", [x, *sizes], self.options, type)
        )
