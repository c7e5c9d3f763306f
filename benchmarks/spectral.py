"""Times the transforms beside SciPy, PyTorch and FFTW, and spectral pooling beside `torch.fft`."""

import argparse
import ctypes
import math
import re
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import scipy.fft
import torch

import mlir_pool as mp
from mlir_pool import _arrays
from mlir_pool._arrays import Array
from timing import compare_in_turns, format_table, time_turn
from workloads import WORKLOADS, Runner, read_workloads

SIZES = [(2**n,) for n in range(6, 13)] + [(n, n) for n in (32, 56, 224, 256)]
ELEMENTS = 1 << 18
FEATURE_MAPS = "resnet-stem$|vgg|googlenet|inception-branch$|densenet|sppf|pspnet|c3d|audio"

fftw = ctypes.CDLL(f"{sys.prefix}/lib/libfftw3f.so")


def plan_with_fftw(x: Array, y: Array) -> Callable[[], Array]:
    """Returns a function that transforms each item of the batch `x` into `y` with FFTW.

    FFTW chooses its plan by timing trial runs, which overwrite both arrays. So fill `x` afterwards.
    """
    sizes, batch = (ctypes.c_int * (x.ndim - 1))(*x.shape[1:]), len(x)
    is_real = x.dtype.kind == "f"
    make = fftw.fftwf_plan_many_dft_r2c if is_real else fftw.fftwf_plan_many_dft
    make.restype = ctypes.c_void_p
    layouts = [value for a in (x, y) for value in (a.ctypes, None, 1, a.size // batch)]
    plan = ctypes.c_void_p(make(len(sizes), sizes, batch, *layouts, *[-1] * (not is_real), 0))

    def run() -> Array:
        fftw.fftwf_execute(plan)
        return y

    return run


def compare(calls: dict[str, Callable[[], Any]]) -> list[float]:
    """Checks that all `calls` agree with `calls["ours"]`, which must come first, and times them.

    Returns our time in microseconds, followed by each other call's time divided by ours.
    """
    ours = np.asarray(calls["ours"]())
    for name, call in calls.items():
        if np.linalg.norm(np.asarray(call()) - ours) > 1e-5 * np.linalg.norm(ours):
            raise SystemExit(f"{name} disagrees with mlir-pool")
    runners = {name: Runner(call, None) for name, call in calls.items()}
    ratios = compare_in_turns(runners, "ours")
    return [1e6 * time_turn(runners["ours"]), *list(ratios.values())[1:]]


def make_input(shape: Sequence[int], is_real: bool) -> Array:
    parts = np.random.default_rng(0).standard_normal((*shape, 2), np.float32)
    x = parts[..., 0] if is_real else parts.view(np.complex64)[..., 0]
    return _arrays.plain_copy(x, x.dtype)


def time_transform(size: tuple[int, ...], is_real: bool) -> list[float]:
    x = make_input((ELEMENTS // math.prod(size), *size), is_real)
    name, axes = "rfftn" if is_real else "fftn", tuple(range(1, x.ndim))
    tensor, y = torch.from_numpy(x), getattr(mp.fft, name)(x, axes=axes)
    own = _arrays.empty(x.shape, x.dtype)
    planned = plan_with_fftw(own, y)
    own[...] = x
    return compare(
        {
            "ours": lambda: getattr(mp.fft, name)(x, axes=axes),
            "SciPy": lambda: getattr(scipy.fft, name)(x, axes=axes),
            "PyTorch": lambda: getattr(torch.fft, name)(tensor, dim=axes),
            "FFTW": planned,
        }
    )


def pool_with_torch(x: Any, size: list[int]) -> Any:
    """Computes spectral pooling with `torch.fft`: transforms, keeps low frequencies, inverts."""
    dims = list(range(2, x.dim()))
    y = torch.fft.rfftn(x, dim=dims, norm="forward")[..., : size[-1] // 2 + 1]
    for dim, m in zip(dims[:-1], size, strict=False):
        low, high = y.narrow(dim, 0, m // 2 + 1), y.narrow(dim, -(m // 2), m // 2)
        if m % 2 == 0:
            low.select(dim, -1).add_(high.select(dim, 0))
            high = high.narrow(dim, 1, m // 2 - 1)
        y = torch.cat([low, high], dim)
    if size[-1] % 2 == 0:
        y[..., -1] *= 2
    return torch.fft.irfftn(y, size, dims, norm="forward")


def time_pooling(shape: list[int], channels_last: bool) -> list[float]:
    size = [n // 2 for n in shape[2:]]
    x = torch.from_numpy(make_input(shape, is_real=True))
    x = x.movedim(1, -1).contiguous().movedim(-1, 1) if channels_last else x
    return compare(
        {"ours": lambda: mp.torch.spectral_pool(x, size), "torch": lambda: pool_with_torch(x, size)}
    )


def compare_prime(batch: int) -> float:
    def make_runner(length: int) -> Runner:
        x = make_input((batch, length), is_real=False)
        return Runner(lambda: mp.fft.fftn(x, axes=[1]), None)

    runners = {"power": make_runner(8192), "prime": make_runner(10007)}
    return compare_in_turns(runners, "power")["prime"]


def format_rows(rows: dict[str, list[float]], times: Sequence[int]) -> Iterator[list[str]]:
    """Yields the cells of each row, and then a row with the geometric means of the ratios.

    The columns whose numbers are in `times` hold microseconds, and the others hold ratios.
    """
    for name, row in rows.items():
        yield [name, *(f"{x:.0f}" if i in times else f"{x:.2f}" for i, x in enumerate(row))]
    means = map(statistics.geometric_mean, zip(*rows.values(), strict=True))
    yield ["**geometric mean**", *("" if i in times else f"{x:.2f}" for i, x in enumerate(means))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="of the names of the rows")
    only = re.compile(parser.parse_args().only)
    mp.set_num_threads(1)
    torch.set_num_threads(1)

    rows = {
        name: time_transform(size, is_real=False) + time_transform(size, is_real=True)
        for size in SIZES
        if only.search(name := "x".join(map(str, size)))
    }
    peers = ["SciPy", "PyTorch", "FFTW"]
    header = ["size", "`fftn`", *peers, "`rfftn`", *peers]
    print(format_table(header, format_rows(rows, (0, 4))), end="\n\n")

    rows = {
        f"{w.name}, {'x'.join(map(str, w.shape[1:]))}": [
            figure for is_last in (False, True) for figure in time_pooling(w.shape, is_last)
        ]
        for w in read_workloads(WORKLOADS)
        if re.search(FEATURE_MAPS, w.name) and only.search(w.name)
    }
    header = ["feature map", "channels first", "`torch.fft`", "channels last", "`torch.fft`"]
    print(format_table(header, format_rows(rows, (0, 2))), end="\n\n")
    print(
        f"A length of 10007 takes {compare_prime(1):.1f} times as long as 8192, "
        f"and {compare_prime(32):.1f} times in a batch of 32."
    )


if __name__ == "__main__":
    main()
