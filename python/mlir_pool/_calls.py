"""Turns the arguments of a pooling function into a call of a compiled kernel."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, cast

from mlir_pool import _arrays, _device, _errors, _forms, _ir, _kernels, _native
from mlir_pool._arrays import Array, DType
from mlir_pool._device import DeviceArray, Operand
from mlir_pool._module import CompileError, Function

Out = Operand | tuple[Operand, Operand] | None


class Outputs(tuple[Array, ...]):
    """An `out` that learns which kernel has filled it, so that the caller can repeat the call."""

    #: The kernel, and the arrays that it took besides these.
    served_by: tuple[Function, tuple[Operand, ...]] | None = None


class Op(NamedTuple):
    """The op that a pooling function's arguments ask for. `PoolingForm` explains the fields."""

    name: str
    #: The first is a shape with an extent for each spatial axis.
    operands: list[_forms.Operand]
    options: _ir.Options = ()
    same: str = ""
    indices: str = ""
    widened: str = ""


#: Checks a pooling function's arguments and returns their op. It is called with the input's rank
#: and type, and then with the arguments that are particular to that function.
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
            f"batch axis, but its shape is {shape}; with axes=, an array of any rank works"
        )
    form = _forms.PoolingForm(
        op.name,
        element,
        len(shape),
        axes,
        bool(channels_last),
        op.options,
        op.indices,
        op.same,
        op.widened,
    )
    return _kernels.Request(target, form, tuple(op.operands), shape)


# Checking the arguments takes longer than pooling a small array, so the outcome is cached.
_recall_request = functools.lru_cache(4 * _kernels.MAX_KERNELS)(_make_request)


def run(
    describe: Describe, arguments: tuple[Any, ...], out: Out, x: Operand, *more: Operand
) -> Any:
    """Runs the op that `describe` gives on `x` and `more`.

    `arguments` holds the target, `channels_last`, and then the arguments for `describe`.
    """
    frozen = _native.freeze(arguments)
    if frozen is None:
        request = _make_request(describe, x.shape, x.dtype, arguments)
    else:
        request = _recall_request(describe, x.shape, x.dtype, frozen)
    return serve(request, out, x, *more)


def serve(request: _kernels.Request, out: Out, *arrays: Operand) -> Any:
    """Calls the kernel for `request`.

    The user never saw the IR, so errors name the op and `out`, and not lines and results.
    """
    if type(arrays[0]) is DeviceArray or len(arrays) > 1 or out is not None:
        outputs = out if isinstance(out, tuple | list) else (out,)
        target = _device.choose_target(request.target, *arrays, *outputs)
        request = request if target == request.target else request._replace(target=target)
    try:
        kernel, operands = _kernels.cache.get(request)
        if type(out) is Outputs and not operands:
            out.served_by = kernel, arrays
        return kernel(*arrays, *operands, out=out)
    except (CompileError, ValueError) as error:
        fields = _errors.get_fields(error)
        if fields.label:
            exception = TypeError if fields.label == "element-type" else ValueError
            raise exception(f"{request.form.op}: {fields.constraint}") from None
        if fields.is_about_one_result:
            name = _kernels.name_results(request.form)[fields.position]
            raise ValueError(f"{name} {fields.detail}") from None
        raise
