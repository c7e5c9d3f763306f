"""Compiled modules and their functions."""

import contextlib
import dataclasses
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mlir_pool import _arrays, _device_calls, _native, _parameters
from mlir_pool._arrays import Array
from mlir_pool._device import DeviceArray, Operand
from mlir_pool._parameters import Parameter

_UNNAMED = b"<source>"


class CompileError(Exception):
    """The IR does not compile. The message holds MLIR's diagnostics."""


@contextlib.contextmanager
def raising_compile_errors() -> Iterator[None]:
    """Turns the `ValueError` of the extension module into a `CompileError` with the same fields."""
    try:
        yield
    except ValueError as error:
        compile_error = CompileError(str(error))
        vars(compile_error).update(vars(error))
        raise compile_error from None


def _unpack(results: tuple[object, ...]) -> Any:
    """Returns a single result by itself, several as a tuple, and None for none."""
    return results[0] if len(results) == 1 else results or None


class Function:
    """A compiled function. Any number of threads may call it at once."""

    def __init__(self, native: _native.Function, target: str) -> None:
        self.name = native.name
        self._target = target
        self._native = native
        self._arguments = _parameters.describe(self.name, "argument", native.arguments)
        self._results = _parameters.describe(self.name, "result", native.results)
        self._memrefs = [i for i, p in enumerate(self._arguments) if p.kind == "memref"]
        self._has_static_results = all(-1 not in p.shape for p in self._results)
        parameters = self._arguments + self._results
        # Tensors, and the shapes among the arguments, can go to the kernel as they are. Booleans
        # may have to be normalized.
        self._may_skip_adapting = all(
            p.kind in ("tensor", "shape") and p.dtype != bool for p in parameters
        ) and all(p.kind == "tensor" for p in self._results)
        self._dtypes = tuple(None if p.kind == "shape" else p.dtype for p in parameters)
        self._makers = [_arrays.maker(p.shape, p.dtype) for p in self._results]

    def __repr__(self) -> str:
        return f"<mlir_pool.Function {self.name!r}>"

    def __call__(self, *arguments: object, out: Operand | tuple[Operand, ...] | None = None) -> Any:
        """Runs the function, and returns its result, or a tuple of several.

        A tensor is an array and is never written. A memref is a NumPy array and is
        updated in place. A `!pool.shape` is a tuple. `out` receives the results.
        If any array is a `DeviceArray`, the results stay on its device.
        """
        if out is None:
            given = None
            if self._may_skip_adapting and self._has_static_results:
                results = tuple([make() for make in self._makers])
                if self._native.try_run(arguments, results, self._dtypes):
                    return _unpack(results)
        else:
            given = tuple(out) if isinstance(out, (tuple, list)) else (out,)
            if self._may_skip_adapting and self._native.try_run(arguments, given, self._dtypes):
                return _unpack(given)
        return _unpack(self._adapt_and_run(arguments, given))

    def _label_results(self, labels: list[str]) -> None:
        """Sets what messages call the results, for a caller who knows them by other names."""
        self._results = [
            dataclasses.replace(result, label=label)
            for result, label in zip(self._results, labels, strict=True)
        ]

    def _adapt_and_run(
        self, arguments: tuple[object, ...], out: tuple[object, ...] | None
    ) -> tuple[object, ...]:
        """The general path of a call. It copies each array that the kernel cannot use as it is."""
        if len(arguments) != len(self._arguments):
            raise TypeError(
                f"'{self.name}' takes {len(self._arguments)} arguments, but got {len(arguments)}"
            )
        if out is not None and len(out) != len(self._results):
            raise TypeError(
                f"'{self.name}' has {len(self._results)} results, but out holds {len(out)} arrays"
            )
        if DeviceArray in map(type, arguments + (out or ())):
            call = _device_calls.Call(self._native, self._target, self._arguments, self._results)
            return call.run(arguments, out)
        inputs = list(map(Parameter.to_input, self._arguments, arguments))
        # Each pair is an array of the caller's, and the array that the kernel writes in its place.
        written = [
            (self._arguments[i].to_destination(arguments[i]), inputs[i]) for i in self._memrefs
        ]
        for (first, copy), (second, _) in itertools.permutations(written, 2):
            if first is not copy and np.shares_memory(first, second):
                raise ValueError(f"memrefs of '{self.name}' overlap, so they must be contiguous")
        # A tensor must keep its values while the kernel writes to a memref.
        for i, parameter in enumerate(self._arguments):
            shares = (np.may_share_memory(inputs[i], plain) for _, plain in written)
            if parameter.kind != "memref" and any(shares):
                inputs[i] = inputs[i].copy()
        if out is None:
            outputs = self._allocate_results(inputs)
        else:
            destinations = list(map(Parameter.to_destination, self._results, out))
            for i, destination in enumerate(destinations):
                others = destinations[:i] + [array for array, _ in written]
                if any(np.shares_memory(destination, other) for other in others):
                    raise ValueError(
                        f"{self._results[i].label} overlaps a memref argument or another result"
                    )
            outputs = [self._stand_in(array, inputs) for array in destinations]
            written += zip(destinations, outputs, strict=True)

        self._native.run(inputs, outputs)
        for destination, source in written:
            if destination is not source:
                destination[...] = source
        return out or tuple(map(Parameter.to_python, self._results, outputs))

    def _allocate_results(self, inputs: list[Array]) -> list[Array]:
        if self._has_static_results:
            return [make() for make in self._makers]
        sizes = iter(self._native.result_sizes(inputs))
        return [
            _arrays.empty(tuple(itertools.islice(sizes, len(p.shape))), p.dtype)
            for p in self._results
        ]

    @staticmethod
    def _stand_in(destination: Array, inputs: list[Array]) -> Array:
        """Returns `destination` if the kernel can write it, or else a new array."""
        dtype = _arrays.in_native_order(destination.dtype)
        is_usable = _arrays.is_plain(destination, dtype)
        for array in inputs:
            is_usable = is_usable and not np.may_share_memory(array, destination)
        return destination if is_usable else _arrays.empty(destination.shape, dtype)


class Module:
    """The public functions of compiled IR, as attributes and by `module[name]`.

    Iterating gives their names.
    """

    def __init__(self, functions: list[Function]) -> None:
        self.__functions = {function.name: function for function in functions}

    def __repr__(self) -> str:
        return f"<mlir_pool.Module with {list(self)}>"

    def __iter__(self) -> Iterator[str]:
        return iter(self.__functions)

    def __dir__(self) -> list[str]:
        return list(self)

    def __getitem__(self, name: str) -> Function:
        return self.__functions[name]

    def __getattr__(self, name: str) -> Function:
        # `copy` and `pickle` look up attributes before `__init__` has run. Reading
        # `self.__functions` would then call this method again, without end.
        functions: dict[str, Function] = vars(self).get("_Module__functions", {})
        if name not in functions:
            raise AttributeError(
                f"the module has no public function '{name}'; it has {list(functions)}"
            )
        return functions[name]


def compile(
    source: str | bytes | os.PathLike[str], target: str = "cpu", *, isa: str = "host"
) -> Module:
    """Compiles MLIR text, bytecode, or a file of either.

    `target` is "cpu", "vulkan", "vulkan:" with a device's number or part of its name, or
    "reference" for the plain interpreter. `isa` limits CPU code to "sse4.2", "avx2",
    "avx512" or "neon". Raises `CompileError`.
    """
    name = _UNNAMED
    if isinstance(source, os.PathLike):
        name, source = os.fsencode(source), Path(source).read_bytes()
    elif isinstance(source, str):
        if source.endswith((".mlir", ".mlirbc")) and "\n" not in source:
            raise CompileError(f"a str is taken as MLIR text; for a file, pass Path({source!r})")
        source = source.encode()
    elif not isinstance(source, bytes):
        raise TypeError(f"expected MLIR text or a Path, found {type(source).__name__}")
    return compile_bytes(source, name, target, isa)


def compile_bytes(source: bytes, name: bytes, target: str, isa: str = "host") -> Module:
    """Compiles MLIR text or bytecode. `name` stands for the source in diagnostics."""
    if target not in ("cpu", "reference") and str(target).partition(":")[0] != "vulkan":
        raise ValueError(
            f"expected the target to be 'cpu', 'vulkan' or 'reference', found {target!r}"
        )
    if not isinstance(isa, str):
        raise TypeError(f"isa must be a str, but is {isa!r}")
    with raising_compile_errors():
        functions = _native.compile(source, name, target, isa)
    return Module([Function(function, target) for function in functions])


def load_cached(source: str, target: str) -> Module | None:
    """Returns what `compile` would, if the cache on disk has it."""
    functions = _native.load_cached(source.encode(), _UNNAMED, str(target))
    return Module([Function(function, target) for function in functions]) if functions else None
