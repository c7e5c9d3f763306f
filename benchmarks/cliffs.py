"""Hunts for slow paths: times drawn layers against PyTorch and the floor."""

import functools
import statistics
import sys
from dataclasses import dataclass

import numpy as np

import mlir_pool as mp
import peer_native
import peer_pytorch
from drawn_layers import draw_case
from mlir_pool import _arrays
from timing import format_table, time_turn
from workloads import Case, Runner

_ROUNDS = 3


@dataclass(frozen=True)
class Row:
    seed: int
    name: str
    seconds: float
    over_floor: float
    #: PyTorch's time over ours, or None if it has no such pooling.
    speedup: float | None


def _agrees(case: Case, runner: Runner) -> bool:
    """The tolerance allows for PyTorch's sums in a narrow type, and its rounding of integers."""
    assert runner.read
    found, expected = runner.read(), case.expected[0].astype(np.float64)
    is_float = _arrays.is_float(case.input.dtype)
    tolerance = 0 if case.workload.is_max else 1e-4 if case.input.itemsize > 2 else 5e-2
    return np.allclose(found, expected, tolerance, tolerance if is_float else bool(tolerance))


def measure(seed: int, threads: int) -> Row:
    case = draw_case(seed)
    function = mp.compile(case.source()).pool
    results = function(case.input)
    # The reference would take most of the time, so PyTorch checks our result.
    case.expected = results if case.workload.has_indices else (results,)
    name = f"{case.workload.name}, channels {case.layout}"
    routes = list(peer_pytorch.prepare(case, threads))
    right = [route for route in routes if _agrees(case, route)]
    if routes and not right:
        sys.exit(f"seed {seed}, {name}: our result differs from PyTorch's")
    ours = Runner(functools.partial(function, case.input, out=case.expected), None)
    runners = [ours, *peer_native.prepare_floor(case, threads), *right]
    turns = [[time_turn(runner) for runner in runners] for _ in range(_ROUNDS)]
    seconds, floor, *theirs = map(statistics.median, zip(*turns, strict=True))
    return Row(seed, name, seconds, seconds / floor, min(theirs) / seconds if theirs else None)


def measure_all(seeds: range, threads: int) -> list[Row]:
    mp.set_num_threads(threads)
    return [measure(seed, threads) for seed in seeds]


def summarize(rows: list[Row]) -> str:
    speedups = [row.speedup for row in rows if row.speedup]
    floors = [row.over_floor for row in rows]
    return (
        f"Of {len(rows)} drawn layers, PyTorch can do {len(speedups)}. On those we are "
        f"{statistics.median(speedups):.1f} times as fast in the median, and {min(speedups):.2f} "
        f"times at least. Over the floor, the median is {statistics.median(floors):.1f}, and the "
        f"most {max(floors):.0f}."
    )


def _format_rows(rows: list[Row]) -> str:
    header = ["layer", "seed", "µs", "over the floor", "PyTorch over ours"]
    cells = (
        [
            r.name,
            str(r.seed),
            f"{1e6 * r.seconds:.1f}",
            f"{r.over_floor:.1f}",
            f"{r.speedup:.2f}" if r.speedup else "",
        ]
        for r in rows
    )
    return format_table(header, cells)


def format_worst(rows: list[Row], count: int) -> str:
    """Returns two tables, of the `count` worst layers against PyTorch and against the floor."""
    against_pytorch = sorted((row for row in rows if row.speedup), key=lambda row: row.speedup or 0)
    against_floor = sorted(rows, key=lambda row: -row.over_floor)
    return "\n\n".join(_format_rows(table[:count]) for table in (against_pytorch, against_floor))
