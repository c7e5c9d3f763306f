"""Test cases for the spectral ops, each with its IR and the result that NumPy or SciPy gives."""

import math
import random
from dataclasses import dataclass

import numpy as np
import scipy.signal

from mlir_pool._arrays import DTYPES
from pooling_cases import tensor_type

OPS = ["fft", "rfft", "irfft", "spectral_pool", "spectral_pool_grad"]
LENGTHS = [1, 2, 3, 4, 5, 6, 7, 8, 12, 15, 16, 22, 31, 32, 37, 56, 64, 74, 101, 256, 300, 512, 1024]
TOLERANCES = {"f64": 1e-13, "f32": 1e-5, "f16": 1e-3, "bf16": 8e-3}
_NORMS = {"none": "backward", "length": "forward", "root": "ortho"}
_INVERSE_NORMS = {"none": "forward", "length": "backward", "root": "ortho"}


def assert_close(found, expected, tolerance=1e-5):
    assert found.shape == expected.shape
    error = np.linalg.norm((found.astype(expected.dtype) - expected).ravel())
    assert error <= tolerance * np.linalg.norm(expected.ravel())


def _to_parts(x):
    return np.stack([x.real, x.imag], -1)


@dataclass
class SpectralCase:
    op: str
    element: str
    #: The input's shape, without the last dimension of 2 that a complex input has.
    shape: list
    #: The dimensions that are transformed or pooled.
    axes: list
    size: list
    flag: str = ""
    scaling: str = "none"
    dynamic_dims: frozenset = frozenset()

    def source(self):
        parts = [2] * (self.op in ("fft", "irfft"))
        sizes = ["?" if i in self.dynamic_dims else n for i, n in enumerate(self.shape)]
        x = tensor_type(sizes + parts, self.element)
        y = tensor_type("?" * (len(sizes) + (self.op in ("fft", "rfft"))), self.element)
        options, kind = self.flag, f"!pool.shape<{len(self.size)}>"
        if "pool" not in self.op:
            options = f"axes {self.axes} {self.flag} scaling {self.scaling}"
        body = f"%y = pool.{self.op} %x {options} : ({x}) -> {y}"
        if self.size:
            body = (
                f"%size = pool.const_shape {self.size} : {kind}\n"
                f"  %y = pool.{self.op} %x, %size {options} : ({x}, {kind}) -> {y}"
            )
        return f"func.func @f(%x: {x}) -> {y} {{\n  {body}\n  return %y : {y}\n}}\n"

    def input(self, seed):
        shape = self.shape + [2] * (self.op in ("fft", "irfft"))
        return np.random.default_rng(seed).standard_normal(shape).astype(DTYPES[self.element])

    def truth(self, x):
        x = x.astype(np.float64)
        return self._resample(x) if "pool" in self.op else self._transform(x)

    def _resample(self, x):
        for axis, size in zip(self.axes, self.size, strict=True):
            if self.op == "spectral_pool":
                x = scipy.signal.resample(x, size, axis=axis)
            else:
                matrix = scipy.signal.resample(np.eye(size), x.shape[axis], axis=0)
                x = np.moveaxis(np.moveaxis(x, axis, -1) @ matrix, -1, axis)
        return x

    def _transform(self, x):
        x, axes = x if self.op == "rfft" else x[..., 0] + 1j * x[..., 1], self.axes
        if not axes:
            return x.real if self.op == "irfft" else _to_parts(x)
        if self.op == "irfft":
            s = [x.shape[axis] for axis in axes[:-1]] + self.size
            return np.fft.irfftn(x, s, axes, _INVERSE_NORMS[self.scaling])
        if self.flag == "inverse":
            return _to_parts(np.fft.ifftn(x, axes=axes, norm=_INVERSE_NORMS[self.scaling]))
        function = np.fft.rfftn if self.op == "rfft" and not self.flag else np.fft.fftn
        return _to_parts(function(x, axes=axes, norm=_NORMS[self.scaling]))


def _draw_shape(draw, rank):
    while math.prod(shape := draw.choices(LENGTHS[: draw.choice([9, 17, 99])], k=rank)) > 30000:
        pass
    return shape


def _draw_transform(draw, op, element):
    shape = _draw_shape(draw, draw.choice([1, 2, 2, 3, 4]))
    axes = draw.sample(range(len(shape)), min(draw.choice([0, *[1, 1, 2, 3] * 3]), len(shape)))
    scaling, has_flag = draw.choice(list(_NORMS)), draw.random() < 0.4
    if op != "irfft":
        flag = {"fft": "inverse", "rfft": "full"}[op] * has_flag
        return SpectralCase(op, element, shape, axes, [], flag, scaling)
    size = shape[axes[-1]] if axes else 1
    if axes:
        shape[axes[-1]] = draw.randint(1, size) if has_flag else size // 2 + 1
    return SpectralCase(op, element, shape, axes, [size], "", scaling)


def _draw_pooling(draw, op, element):
    count, is_first = draw.choice([1, 1, 2, 2, 3]), draw.random() < 0.5
    shape = _draw_shape(draw, count + draw.choice([1, 2]))
    dims = list(range(len(shape) - count - (not is_first), len(shape) - (not is_first)))
    size = [draw.choice([n for n in LENGTHS if n <= 3 * shape[dim]][-8:]) for dim in dims]
    return SpectralCase(op, element, shape, dims, size, "channels_first" * is_first)


def random_spectral_case(seed, op, elements):
    draw = random.Random(f"{op} {seed}")
    case = (_draw_pooling if "pool" in op else _draw_transform)(draw, op, draw.choice(elements))
    free = [dim for dim in range(len(case.shape)) if dim not in case.axes]
    case.dynamic_dims = frozenset(dim for dim in free if draw.random() < 0.3)
    return case
