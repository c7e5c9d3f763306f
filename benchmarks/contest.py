"""Times our kernels and other libraries on the same cases.

A *peer* is another library. A *contender* is anything that is timed: our kernel, a peer, stock MLIR
or the *floor*, which is a loop that only reads the input and writes the output. The peers and stock
MLIR are our *rivals*. A contender may have several *routes*, or ways to compute a case, each of
which is a `Runner`.
"""

import functools
import importlib
import math
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

import agreement
import mlir_pool as mp
import peer_native
import peer_onnxruntime
import peer_pytorch
import peer_stock_mlir
from mlir_pool import _arrays
from timing import ROUNDS, format_table, time_turn, wait_until_idle
from workloads import Case, Runner

OURS, FLOOR = "ours", "floor"
#: These peers are timed if they can be loaded.
_OPTIONAL_PEERS = ("OpenVINO", "XNNPACK", "IREE")

Contender = Callable[[Case, int], Iterator[Runner]]


@dataclass(frozen=True)
class Row:
    name: str
    layout: str
    #: The time of one call in seconds, for each contender that supports this case.
    times: dict[str, float]
    has_indices: bool

    @property
    def fastest_rival(self) -> str:
        return min(self.times.keys() - {OURS, FLOOR}, key=self.times.__getitem__)

    @property
    def speedup(self) -> float:
        return self.times[self.fastest_rival] / self.times[OURS]

    @property
    def over_floor(self) -> float:
        return self.times[OURS] / self.times[FLOOR]


def prepare_ours(case: Case, threads: int, isa: str) -> Iterator[Runner]:
    mp.set_num_threads(threads)
    outputs = tuple(case.new_output(i) for i in range(len(case.expected)))
    run = functools.partial(mp.compile(case.source(), isa=isa).pool, case.input, out=outputs)
    run()
    for found, expected in zip(outputs, case.expected, strict=True):
        comparison = agreement.compare(found, expected)
        if comparison.unequal if case.workload.is_max else comparison.wrong:
            sys.exit(f"{case.workload.name}: our result differs from the reference")
    yield Runner(run, None)


def find_contenders(isa: str) -> dict[str, Contender]:
    contenders: dict[str, Contender] = {
        OURS: functools.partial(prepare_ours, isa=isa),
        "PyTorch": peer_pytorch.prepare,
        "onnxruntime": peer_onnxruntime.prepare,
        "oneDNN": peer_native.prepare_onednn,
    }
    for name in _OPTIONAL_PEERS:
        try:
            contenders[name] = importlib.import_module(f"peer_{name.lower()}").prepare
        except (ImportError, OSError) as error:
            print(f"{name} is left out: {error}", file=sys.stderr)
    return contenders | {"stock MLIR": peer_stock_mlir.prepare, FLOOR: peer_native.prepare_floor}


def is_right(case: Case, runner: Runner) -> bool:
    """Runs `runner` once, and returns whether its result agrees with the reference.

    An integer average may be off by one, because each library rounds it in its own way.
    """
    runner.run()
    if runner.read is None:
        return True
    found, expected = runner.read(), case.expected[0]
    if not _arrays.is_float(expected.dtype) and not case.workload.is_max:
        return bool(np.abs(found.astype(np.int32) - expected).max() <= 1)
    return agreement.compare(found, expected).wrong == 0


def measure(case: Case, contenders: dict[str, Contender], threads: int) -> Row:
    """Times every contender on `case`, and keeps the time of its fastest route.

    The routes take turns, so that a change in the machine's speed affects them all alike.
    """
    label = f"{case.workload.name}, channels {case.layout}"
    entries: list[tuple[str, Runner, list[float]]] = []
    for name, prepare in contenders.items():
        for runner in prepare(case, threads):
            if is_right(case, runner):
                entries.append((name, runner, []))
            else:
                print(f"{label}: a wrong result of {name} is left out", file=sys.stderr)
    for _ in range(ROUNDS):
        rivals = (min(t) for name, _, t in entries if t and name not in (OURS, FLOOR))
        fastest = min(rivals, default=math.inf)
        for name, runner, times in entries:
            # To save time, another contender's route gets no more turns once it is three times as
            # slow as the fastest rival.
            if name == OURS or not times or min(times) < 3 * fastest:
                if threads > 1:
                    wait_until_idle()
                times.append(time_turn(runner))
    best: dict[str, float] = {}
    for name, _, times in entries:
        best[name] = min(best.get(name, math.inf), statistics.median(times))
    row = Row(case.workload.name, case.layout, best, case.workload.has_indices)
    print(f"{label}, {threads} thread(s): speedup {row.speedup:.2f}", file=sys.stderr)
    return row


def format_rows(rows: list[Row], contenders: list[str]) -> str:
    """Returns Markdown with a table of times for each layout, and a summary of its speedups."""
    parts = []
    for layout in dict.fromkeys(row.layout for row in rows):
        own = [row for row in rows if row.layout == layout]
        names = [name for name in contenders if any(name in row.times for row in own)]
        cells = (
            [row.name]
            + [f"{1e6 * row.times[name]:.1f}" if name in row.times else "" for name in names]
            + [f"{row.speedup:.2f}"]
            for row in own
        )
        speedups = [row.speedup for row in own]
        parts += [
            format_table([f"channels {layout}", *names, "speedup"], cells),
            f"Speedup: {statistics.median(speedups):.2f} median, "
            f"{statistics.geometric_mean(speedups):.2f} geometric mean, "
            f"{min(speedups):.2f} least. Over the floor: "
            f"{statistics.geometric_mean(row.over_floor for row in own):.2f}.",
        ]
    return "\n\n".join(parts)
