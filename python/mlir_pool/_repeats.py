"""Lets `pool-run` and the tuner call a function again and again on the same inputs."""

from mlir_pool import _arrays
from mlir_pool._arrays import Array
from mlir_pool._module import Function


def call_on_copies(function: Function, inputs: list[Array]) -> list[Array]:
    """Returns the results, and then the memref arguments. `inputs` stay as they are."""
    arguments = [x.copy() if i in function._memrefs else x for i, x in enumerate(inputs)]
    returned = function(*arguments)
    results = [returned] if len(function._results) == 1 else returned or []
    return [*map(_arrays.as_array, results), *(arguments[i] for i in function._memrefs)]


def make_host_buffers(function: Function, inputs: list[Array]) -> tuple[list[Array], list[Array]]:
    """Returns copies of the arguments, and room for the results, that a kernel takes as is."""
    arrays = [
        _arrays.plain_copy(parameter.to_input(x), parameter.dtype)
        for x, parameter in zip(inputs, function._arguments, strict=True)
    ]
    return arrays, function._allocate_results(arrays)
