"""The IR of a function that holds one front op."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

#: A shape or a zero point, by the name that the op gives it.
Operand = tuple[str, tuple[int, ...] | int]

_KEYWORD_OPERANDS = ("dilation", "input_zp", "output_zp")
_INDEXED_OPS = ("max_unpool", "max_pool_grad", "max_unpool_grad")


class Form(NamedTuple):
    """All of an op but its sizes and the values of its operands."""

    op: str
    element: str
    rank: int
    spatial_rank: int
    channels_last: bool
    #: What follows the operands in the op's syntax.
    options: str
    has_indices: bool = False
    #: "upper" or "lower" for same padding, which takes the place of a pad operand.
    same: str = ""

    def make_source(
        self, shape: tuple[int, ...] | None, operands: tuple[Operand, ...], constant: bool
    ) -> str:
        """Returns a function @pool. Without `shape`, it takes inputs of any size.

        Unless they are `constant`, the operands are arguments that follow the arrays.
        """
        unknown = ("?",) * self.rank
        sizes = unknown if shape is None else shape
        types = {"x": tensor_type(sizes, self.element)}
        if self.op in _INDEXED_OPS:
            types["indices"] = tensor_type(
                unknown if self.op == "max_unpool_grad" else sizes, "i64"
            )
        arguments, body = list(types), []
        for name, value in operands:
            if isinstance(value, tuple):
                types[name] = f"!pool.shape<{len(value)}>"
                definition = f"pool.const_shape {list(value)}"
            else:
                types[name], definition = "i32", f"arith.constant {value}"
            if constant:
                body.append(f"%{name} = {definition} : {types[name]}")
            else:
                arguments.append(name)
        if self.same:
            types["pad"] = f"!pool.shape<{2 * self.spatial_rank}>"
            body += _same_pad(self, types)

        keywords = _KEYWORD_OPERANDS + ("size",) * ("kernel" in types)
        plain = [name for name in types if name not in keywords]
        keyed = [name for name in keywords if name in types]
        elements = [self.element] + ["i64"] * self.has_indices
        results = ", ".join(tensor_type(unknown, element) for element in elements)
        names = "%y, %i" if self.has_indices else "%y"
        body += [
            f"{names} = pool.{self.op} {', '.join(f'%{name}' for name in plain)}",
            *(f"{name} %{name}" for name in keyed),
            self.options + " channels_first" * (not self.channels_last),
            f": ({', '.join(types[name] for name in plain + keyed)}) -> ({results})",
            f"return {names} : {results}",
        ]
        signature = ", ".join(f"%{name}: {types[name]}" for name in arguments)
        return "\n".join([f"func.func @pool({signature}) -> ({results}) {{", *body, "}"])


def tensor_type(sizes: tuple[int | str, ...], element: str) -> str:
    return f"tensor<{''.join(f'{size}x' for size in sizes)}{element}>"


def _same_pad(form: Form, types: dict[str, str]) -> Iterator[str]:
    first = form.rank - form.spatial_rank - form.channels_last
    dims = range(first, first + form.spatial_rank)
    for dim in dims:
        yield f"%dim{dim} = arith.constant {dim} : index"
        yield f"%size{dim} = tensor.dim %x, %dim{dim} : {types['x']}"
    shape = types["kernel"]
    yield f"%sizes = pool.make_shape {', '.join(f'%size{dim}' for dim in dims)} : {shape}"
    yield (
        "%pad = pool.same_pad %sizes, %kernel, %stride dilation %dilation "
        f"{'lower' * (form.same == 'lower')} : ({', '.join([shape] * 4)}) -> {types['pad']}"
    )


def spell_exponent(p: float) -> str:
    """Returns the option of an Lp norm. MLIR can spell every float only by its bits."""
    return f"p(0x{struct.pack('>d', float(p)).hex().upper()})"
