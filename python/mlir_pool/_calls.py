"""From the arguments of a pooling function to a call of a kernel."""

import functools
import re
from collections.abc import Callable
from typing import Any, NamedTuple, cast

from mlir_pool import _arrays, _ir, _kernels, _native
from mlir_pool._arrays import Array, DType
from mlir_pool._module import CompileError

Out = Array | tuple[Array, Array] | None

CONSTRAINT = re.compile(r"\[[a-z-]+\] expected .*")
_RESULT = re.compile(r"result (\d) of 'pool'")


class Op(NamedTuple):
    """What a function makes of its arguments."""

    name: str
    #: The first is a shape with an extent for each spatial axis.
    operands: list[_ir.Operand]
    options: str = ""
    same: str = ""
    has_indices: bool = False


#: Takes the input's rank and type, and then a function's own arguments.
Describe = Callable[..., Op]


def get_element(dtype: DType) -> str:
    """Returns MLIR's name for `dtype`."""
    element = _arrays.ELEMENTS.get(_arrays.in_native_order(dtype))
    if element is None:
        raise TypeError(f"cannot pool elements of type {dtype}")
    return element


def _make_request(
    describe: Describe, shape: tuple[int, ...], dtype: DType, arguments: tuple[Any, ...]
) -> _kernels.Request:
    target, channels_last, *own = arguments
    op = describe(len(shape), dtype, *own)
    element = get_element(dtype)
    axes = len(cast(tuple[int, ...], op.operands[0][1]))
    if len(shape) not in (axes + 1, axes + 2):
        raise ValueError(
            f"{axes} spatial axes need an input of rank {axes + 2}, or {axes + 1} without a "
            f"batch axis, but its shape is {shape}"
        )
    form = _ir.Form(
        op.name, element, len(shape), axes, bool(channels_last), op.options, op.has_indices, op.same
    )
    return _kernels.Request(target, form, tuple(op.operands), shape)


# Checking the arguments takes longer than pooling a small array.
_recall_request = functools.lru_cache(4 * _kernels.MAX_KERNELS)(_make_request)


def run(describe: Describe, arguments: tuple[Any, ...], out: Out, x: Array, *more: Array) -> Any:
    """Pools `x`. `arguments` are the target, `channels_last` and those of `describe`."""
    frozen = _native.freeze(arguments)
    if frozen is None:
        request = _make_request(describe, x.shape, x.dtype, arguments)
    else:
        request = _recall_request(describe, x.shape, x.dtype, frozen)
    return serve(request, out, x, *more)


def serve(request: _kernels.Request, out: Out, *arrays: Array) -> Any:
    """Calls the kernel for `request`."""
    try:
        kernel, operands = _kernels.cache.get(request)
        return kernel(*arrays, *operands, out=out)
    except (CompileError, TypeError, ValueError) as error:
        # The user never saw the IR, so its positions mean nothing.
        if constraint := CONSTRAINT.search(str(error)):
            kind = TypeError if constraint[0].startswith("[element-type]") else ValueError
            raise kind(f"{request.form.op}: {constraint[0]}") from None
        name = r"out[\1]" if request.form.has_indices else "out"
        raise type(error)(_RESULT.sub(name, str(error))) from None
