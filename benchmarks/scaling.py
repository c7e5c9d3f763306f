"""How our time grows with the window and the input, and what compiling and calling cost."""

import dataclasses
import functools
import itertools
import os
import statistics
import sys
import time
from collections.abc import Iterable, Iterator

import numpy as np
import torch

import agreement
import mlir_pool as mp
from timing import compare_in_turns, time_turn
from workloads import Case, Runner, Workload

#: One row of a table: a description of what was measured, and the ratio of two times.
Ratio = tuple[str, float]

_LAYOUTS = (False, True)
#: Results are checked only on a corner of the last plane, of this height and width, because the
#: reference would take minutes on the whole input.
_CHECKED_SIZE = 80


def _prepare(case: Case) -> Runner:
    function, w = mp.compile(case.source()).pool, case.workload
    output = function(case.input)
    corner = case.to_logical(case.input)[-1:, -1:, :_CHECKED_SIZE, :_CHECKED_SIZE]
    small = Case(dataclasses.replace(w, shape=list(corner.shape)), channels_last=False)
    small.input[...] = corner
    uncut = slice((_CHECKED_SIZE - w.kernel[0] + w.pad[0]) // w.stride[0])
    found, expected = (
        y[-1, -1, uncut, uncut] for y in (case.to_logical(output), small.expected[0])
    )
    if agreement.compare(found, expected).wrong:
        sys.exit(f"{w.name}: our result differs from the reference")
    return Runner(functools.partial(function, case.input, out=output), None)


def _square(op: str, shape: list[int], kernel: int, stride: int) -> Workload:
    name = f"{op} of {'x'.join(map(str, shape))}"
    return Workload(name, op, shape, "f32", [kernel] * 2, [stride] * 2, [kernel // 2] * 2)


def _compare_pair(small: Workload, large: Workload, channels_last: bool) -> Ratio:
    base = Case(small, channels_last)
    runners = {"small": _prepare(base), "large": _prepare(Case(large, channels_last))}
    return f"{small.name}, channels {base.layout}", compare_in_turns(runners, "small")["large"]


def compare_windows() -> Iterator[Ratio]:
    """Yields how many times as long a 63x63 window takes as a 7x7 one, on several inputs."""
    shapes = ([1, 16, 96, 96], [1, 64, 224, 224], [1, 3, 512, 512])
    for op, shape, layout in itertools.product(("max", "avg"), shapes, _LAYOUTS):
        yield _compare_pair(_square(op, shape, 7, 1), _square(op, shape, 63, 1), layout)


def compare_moving_means() -> Iterator[Ratio]:
    """Yields how many times as long a moving mean over 10,000 takes as one over 100."""
    for channels, channels_last in ((1, False), (3, True), (64, True)):
        x = np.random.default_rng(0).random((1, 4_000_000 // channels, channels), np.float32)
        sums = np.cumsum(np.insert(x, 0, 0, axis=1), axis=1, dtype=np.float64)
        runners = {}
        for window in (100, 10_000):
            expected = (sums[:, window:] - sums[:, :-window]) / window
            if not channels_last:
                expected = expected.swapaxes(1, 2)
            series = x if channels_last else x.swapaxes(1, 2)
            pool = functools.partial(mp.avg_pool, series, window, 1, channels_last=channels_last)
            if not np.allclose(output := pool(), expected, rtol=1e-4):
                sys.exit(f"a moving mean over {window} is wrong")
            runners[str(window)] = Runner(functools.partial(pool, out=output), None)
        yield f"{channels} channel(s)", compare_in_turns(runners, "100")["10000"]


def compare_sizes() -> Iterator[Ratio]:
    """Yields how many times as long an input of 1 GB takes as one of 100 MB.

    The input grows once by having more images, and once by having larger ones.
    """
    for layout in _LAYOUTS:
        stems = (_square("max", [batch, 64, 112, 112], 3, 2) for batch in (32, 320))
        yield _compare_pair(next(stems), next(stems), layout)
        images = (_square("avg", [1, 24, *size], 7, 1) for size in ([1024, 1024], [2560, 4096]))
        yield _compare_pair(next(images), next(images), layout)


def time_compiles(sources: Iterable[str]) -> list[float]:
    times = []
    os.environ["POOL_CACHE_DIR"] = ""
    for source in sources:
        start = time.perf_counter()
        mp.compile(source)
        times.append(time.perf_counter() - start)
    return times


def time_tiny_calls() -> tuple[float, float]:
    """Returns the seconds that a max pooling of 16 elements takes in mlir-pool and in PyTorch.

    That is the overhead of a call whose kernel is cached, including the allocation of its result.
    """
    x = np.zeros((1, 1, 4, 4), np.float32)
    calls = [
        functools.partial(mp.max_pool, x, 2),
        functools.partial(torch.nn.functional.max_pool2d, torch.from_numpy(x), 2),
    ]
    turns = [[time_turn(Runner(call, None)) for call in calls] for _ in range(21)]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    return ours, theirs
