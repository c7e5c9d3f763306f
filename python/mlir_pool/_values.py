"""The values that `pool-run` reads, makes up and writes."""

import contextlib
import os
import shutil
import tempfile
import tokenize
import types
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mlir_pool import _arrays, _sources
from mlir_pool._arrays import Array
from mlir_pool._parameters import Parameter

#: The dynamic sizes of a random input: that of its first dimension, and that of any other.
_RANDOM_BATCH = 2
_RANDOM_SIZE = 32


def read(text: str, parameter: Parameter) -> Array:
    """Reads a `.npy` file, or a scalar or a shape such as `3,3` from `text` itself."""
    if parameter.kind in ("scalar", "shape") and not text.endswith(".npy"):
        return _parse(text, parameter)
    try:
        with open(text, "rb") as file:
            if kind := _sources.name_format(file.peek()):
                raise ValueError(f"it is {kind}; save each array by itself, with numpy.save")
            # Given a file object, NumPy seeks in it, which fails on a pipe. So it gets only `read`.
            stream: Any = types.SimpleNamespace(read=file.read)
            array = np.lib.format.read_array(stream)
    except (SyntaxError, ValueError, tokenize.TokenError) as error:
        raise ValueError(f"{text} is not a readable .npy file: {error}") from None
    # The .npy format stores bf16 and fp8 as opaque bytes.
    dtype = parameter.dtype
    if array.dtype.kind == "V" and _is_opaque(dtype) and array.itemsize == dtype.itemsize:
        return array.view(dtype)
    if array.dtype.kind == "c" and parameter.shape[array.ndim :] == (2,):
        return np.stack([array.real, array.imag], -1)
    return array


def _is_opaque(dtype: _arrays.DType) -> bool:
    """Whether `dtype` is not one of NumPy's own, so that a .npy file cannot name it."""
    return not issubclass(dtype.type, np.number | np.bool_)


def _parse(text: str, parameter: Parameter) -> Array:
    number = float if _arrays.is_float(parameter.dtype) else int
    try:
        if parameter.kind == "shape":
            return parameter.to_input([int(x) for x in text.strip("[]()").split(",")])
        return parameter.to_input(number(text))
    except ValueError as error:
        raise ValueError(f"{parameter.label} cannot be {text!r}: {error}") from None


def make_up(parameter: Parameter, random: np.random.Generator) -> Array:
    """Returns random values for a tensor or a memref."""
    if parameter.kind in ("scalar", "shape"):
        raise ValueError(
            f"{parameter.label} is a {parameter.kind}, so --input must give it; "
            "there, `random` stands for a random array"
        )
    shape = [
        size if size >= 0 else _RANDOM_SIZE if axis else _RANDOM_BATCH
        for axis, size in enumerate(parameter.shape)
    ]
    if _arrays.is_float(parameter.dtype):
        return random.standard_normal(shape, np.float32).astype(parameter.dtype)
    return random.integers(0, 256, shape, np.uint8).astype(parameter.dtype)


def write(arrays: Mapping[str, Array | bytes]) -> None:
    """Saves each array as a `.npy` file, and bytes as they are.

    If one cannot be written, no file is changed.
    """
    with contextlib.ExitStack() as folders:
        drafts = {}
        for path, array in arrays.items():
            destination = Path(os.path.realpath(path))
            if path.endswith("/") or (destination.exists() and not destination.is_file()):
                raise ValueError(f"cannot write {path}: it is not a regular file")
            try:
                folder = folders.enter_context(tempfile.TemporaryDirectory(dir=destination.parent))
                drafts[destination] = draft = Path(folder, "draft.npy")
                if isinstance(array, bytes):
                    draft.write_bytes(array)
                else:
                    is_opaque = _is_opaque(array.dtype)
                    np.save(draft, array.view(f"V{array.itemsize}") if is_opaque else array)
                if destination.exists():
                    shutil.copymode(destination, draft)
            except OSError as error:
                raise ValueError(f"cannot write {path}: {error.strerror or error}") from None
        for destination, draft in drafts.items():
            draft.replace(destination)
