"""Checks whether a target's results lie within the error bounds that the reference finds."""

from dataclasses import dataclass

from mlir_pool import _arrays
from mlir_pool._arrays import Array
from mlir_pool._module import Function
from mlir_pool._parameters import Parameter


@dataclass(frozen=True)
class Verdict:
    """How the elements of one array compare with the reference's.

    All NaNs count as equal, and so do 0.0 and -0.0.
    """

    #: The number of elements that differ from the reference's.
    unequal: int
    #: The number of elements that lie outside their error bound.
    wrong: int
    #: The number of elements whose error bound is unknown, or as large as a typical element.
    unbounded: int
    #: The widest error bound among the floats that have a useful one.
    tolerance: float
    #: If `wrong` is not 0: the row-major index of the first wrong element, and the values that it
    #: may have.
    first_wrong: int
    expected: str


def _copy(parameter: Parameter, value: object) -> Array:
    return _arrays.plain_copy(parameter.to_input(value), parameter.dtype)


def judge(
    reference: Function, inputs: list[Array], outputs: list[Array], target: str
) -> list[Verdict]:
    """Gives a verdict on each of `outputs`, which `target` made of `inputs`.

    `outputs` holds the function's results, and then its memref arguments as the call left them.
    """
    count = len(reference._results)
    results = [
        _arrays.plain_copy(output, parameter.dtype)
        for parameter, output in zip(reference._results, outputs[:count], strict=True)
    ]
    arguments = list(map(_copy, reference._arguments, inputs))
    arguments_after = list(arguments)
    for i, output in zip(reference._memrefs, outputs[count:], strict=True):
        arguments_after[i] = _copy(reference._arguments[i], output)
    is_gpu = target.startswith("vulkan")
    verdicts = reference._native.judge(is_gpu, arguments, arguments_after, results)
    return [Verdict(*fields) for fields in verdicts[: len(outputs)]]
