"""The pooling layers that the benchmarks time.

A `Workload` is a layer as the JSON lists describe it. A `Case` is a workload in one layout, with
its input and its expected results.
"""

import functools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import mlir_pool as mp
from mlir_pool import _arrays
from mlir_pool._arrays import Array

WORKLOADS = Path(__file__).parent / "workloads.json"
OTHER_WORKLOADS = Path(__file__).parent / "other_workloads.json"


@dataclass(frozen=True)
class Workload:
    """One entry of a workload list. `shape` is (N, C, spatial...); pads are symmetric."""

    name: str
    op: str
    shape: list[int]
    dtype: str
    kernel: list[int] = field(default_factory=list)
    stride: list[int] = field(default_factory=list)
    pad: list[int] = field(default_factory=list)
    dilation: list[int] = field(default_factory=list)
    output_size: list[int] = field(default_factory=list)
    ceil_mode: bool = False
    count_include_pad: bool = False
    p: float = 0

    @property
    def spatial(self) -> list[int]:
        return self.shape[2:]

    @property
    def steps(self) -> list[int]:
        """The dilation of each axis."""
        return self.dilation or [1] * len(self.spatial)

    @property
    def is_max(self) -> bool:
        return "max" in self.op

    @property
    def has_indices(self) -> bool:
        return self.op.endswith("_with_indices")


@dataclass(frozen=True)
class Runner:
    """One way to compute a case, ready to be timed.

    `run` computes it once. `read` returns the latest result in the case's layout, for checking, and
    is None if the caller need not check it.
    """

    run: Callable[[], object]
    read: Callable[[], Array] | None


def read_workloads(path: Path) -> list[Workload]:
    return [Workload(**entry) for entry in json.loads(path.read_bytes())]


def shaped_type(kind: str, shape: Sequence[object], element: str) -> str:
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"


def read_cases(path: Path, only: str) -> Iterator[tuple[Workload, bool]]:
    """Yields `(workload, channels_last)` for each workload whose name matches the regex `only`.

    All come with channels first, and then all again with channels last.
    """
    workloads = [w for w in read_workloads(path) if re.search(only, w.name)]
    return ((w, channels_last) for channels_last in (False, True) for w in workloads)


class Case:
    """A workload in a layout, with random input and the reference's results."""

    def __init__(self, workload: Workload, channels_last: bool) -> None:
        self.workload = workload
        self.channels_last = channels_last
        batch, channels = workload.shape[:2]
        self.shape = [batch, *workload.spatial, channels] if channels_last else workload.shape

    @functools.cached_property
    def input(self) -> Array:
        dtype = _arrays.DTYPES[self.workload.dtype]
        random = np.random.default_rng(0)
        if not _arrays.is_float(dtype):
            return _arrays.plain_copy(random.integers(0, 256, self.shape).astype(dtype), dtype)
        values = random.standard_normal(self.shape, np.float32)
        # PyTorch's Lp pooling takes no magnitudes.
        return _arrays.plain_copy(np.abs(values) if self.workload.p else values, dtype)

    @functools.cached_property
    def expected(self) -> tuple[Array, ...]:
        results = mp.compile(self.source(), "reference").pool(self.input)
        return results if self.workload.has_indices else (results,)

    @property
    def layout(self) -> str:
        return "last" if self.channels_last else "first"

    def to_logical(self, array: Array) -> Array:
        """Views an array in this layout as (N, C, spatial...)."""
        return np.moveaxis(array, -1, 1) if self.channels_last else array

    def from_logical(self, array: Array) -> Array:
        return np.moveaxis(array, 1, -1) if self.channels_last else array

    def new_output(self, position: int = 0) -> Array:
        return _arrays.empty(self.expected[position].shape, self.expected[position].dtype)

    def window(self) -> tuple[list[int], list[int], list[int], list[int]] | None:
        """Returns the kernel, stride, low pads and high pads, or None for adaptive bins.

        For libraries that have no ceil mode, the high pads are enlarged to give the same output
        size.
        """
        w = self.workload
        if w.op.startswith("adaptive"):
            return None
        if w.op.startswith("global"):
            return w.spatial, [1] * len(w.spatial), [0] * len(w.spatial), [0] * len(w.spatial)
        outputs = self.to_logical(self.expected[0]).shape[2:]
        extents = [(k - 1) * d + 1 for k, d in zip(w.kernel, w.steps, strict=True)]
        axes = zip(w.spatial, outputs, extents, w.stride, w.pad, strict=True)
        return (
            w.kernel,
            w.stride,
            w.pad,
            [max((o - 1) * s + k - n - p, p) for n, o, k, s, p in axes],
        )

    def source(self) -> str:
        """Returns the MLIR text of a function @pool that computes this case."""
        w = self.workload
        if w.kernel:
            op = "max_pool" if w.is_max else f"{w.op}_pool"
            pads = [pad for pad in w.pad for _ in range(2)]
            shapes = {"kernel": w.kernel, "stride": w.stride, "pad": pads}
            shapes |= {"dilation": w.dilation} if w.dilation else {}
        else:
            op = "max_pool_to_size" if w.is_max else "avg_pool_to_size"
            shapes = {"size": w.output_size or [1] * len(w.spatial)}
        flags = [f"p({float(w.p)})"] if w.p else []
        flags += ["ceil_mode"] * w.ceil_mode + ["count_include_pad"] * w.count_include_pad
        flags += ["channels_first"] * (not self.channels_last)
        tensor = shaped_type("tensor", self.shape, w.dtype)
        types = {name: f"!pool.shape<{len(value)}>" for name, value in shapes.items()}
        elements = [w.dtype] + ["i64"] * w.has_indices
        results = ", ".join(shaped_type("tensor", "?" * len(w.shape), e) for e in elements)
        names = "%y, %indices" if w.has_indices else "%y"

        def lines() -> Iterator[str]:
            yield f"func.func @pool(%x: {tensor}) -> ({results}) {{"
            for name, value in shapes.items():
                yield f"  %{name} = pool.const_shape {value} : {types[name]}"
            operands = ", %".join(shapes).replace(", %dilation", " dilation %dilation")
            yield f"  {names} = pool.{op} %x, %{operands} {' '.join(flags)}"
            yield f"      : ({tensor}, {', '.join(types.values())}) -> ({results})"
            yield f"  return {names} : {results}\n}}"

        return "\n".join(lines())
