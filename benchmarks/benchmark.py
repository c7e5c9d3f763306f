"""Times mlir-pool next to its peers. docs/performance.md gives the method."""

# PyTorch comes first: it needs its own C++ library, not the system's.
import peer_pytorch

# isort: split
import argparse
import functools
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import mlir_pool as mp
import peer_native
import peer_onnxruntime
import peer_stock_mlir
from mlir_pool import _arrays, _compare
from timing import ROUNDS, print_row, time_turn
from workloads import Case, Runner, read_workloads

OURS, FLOOR = "ours", "floor"
PEERS = ("PyTorch", "onnxruntime", "oneDNN")
#: Long enough for the spinning workers of OpenMP and onnxruntime to go idle.
SECONDS_TO_SETTLE = 0.25

Times = dict[str, float]
Contender = Callable[[Case, int], Iterator[Runner]]


def prepare_ours(case: Case, threads: int, isa: str) -> Iterator[Runner]:
    mp.set_num_threads(threads)
    outputs = tuple(case.new_output(i) for i in range(len(case.expected)))
    run = functools.partial(mp.compile(case.source(), isa=isa).pool, case.input, out=outputs)
    run()
    for found, expected in zip(outputs, case.expected, strict=True):
        comparison = _compare.compare(found, expected)
        if comparison.unequal if case.workload.is_max else comparison.wrong:
            sys.exit(f"{case.workload.name}: our result differs from the reference")
    yield Runner(run, None)


def is_right(case: Case, runner: Runner) -> bool:
    """Peers round integer averages in their own ways, so those may be off by one."""
    runner.run()
    if runner.read is None:
        return True
    found, expected = runner.read(), case.expected[0]
    if not _arrays.is_float(expected.dtype) and not case.workload.is_max:
        return bool(np.abs(found.astype(np.int32) - expected).max() <= 1)
    return _compare.compare(found, expected).wrong == 0


def measure(case: Case, contenders: dict[str, Contender], threads: int) -> Times:
    """The time of each contender's fastest route, over turns that alternate."""
    entries: list[tuple[str, Runner, list[float]]] = []
    for name, prepare in contenders.items():
        for runner in prepare(case, threads):
            if is_right(case, runner):
                entries.append((name, runner, []))
            else:
                print(
                    f"{case.workload.name}: a wrong result of {name} is left out", file=sys.stderr
                )
    for _ in range(ROUNDS):
        fastest = min((min(t) for name, _, t in entries if t and name in PEERS), default=math.inf)
        for name, runner, times in entries:
            # One turn is enough to rule out a route that is far behind.
            if name == OURS or not times or min(times) < 3 * fastest:
                time.sleep(SECONDS_TO_SETTLE if threads > 1 else 0)
                times.append(time_turn(runner))
    best: Times = {}
    for name, _, times in entries:
        best[name] = min(best.get(name, math.inf), statistics.median(times))
    return best


def speedup(times: Times) -> float:
    return min(times[name] for name in PEERS if name in times) / times[OURS]


def print_summary(label: str, rows: list[Times]) -> None:
    if not rows:
        return
    speedups = [speedup(times) for times in rows]
    over_floor = statistics.geometric_mean(times[OURS] / times[FLOOR] for times in rows)
    print(
        f"{label} ({len(rows)}): speedup {statistics.geometric_mean(speedups):.2f} geometric mean, "
        f"{statistics.median(speedups):.2f} median, {min(speedups):.2f} least; "
        f"{over_floor:.2f} times the floor"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", type=Path, default=Path(__file__).parent / "workloads.json")
    parser.add_argument("--only", default="", metavar="REGEX", help="of workload names")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--isa", default="host", help="for our kernels alone")
    options = parser.parse_args()
    workloads = [w for w in read_workloads(options.workloads) if re.search(options.only, w.name)]
    contenders: dict[str, Contender] = {
        OURS: functools.partial(prepare_ours, isa=options.isa),
        "PyTorch": peer_pytorch.prepare,
        "onnxruntime": peer_onnxruntime.prepare,
        "oneDNN": peer_native.prepare_onednn,
        "stock MLIR": peer_stock_mlir.prepare,
        FLOOR: peer_native.prepare_floor,
    }

    for channels_last in (False, True):
        print(f"\nChannels {'last' if channels_last else 'first'}, in microseconds\n")
        print_row("workload", *contenders, "speedup")
        print_row("---", *["---:"] * (len(contenders) + 1))
        rows = []
        for workload in workloads:
            times = measure(Case(workload, channels_last), contenders, options.threads)
            cells = [f"{1e6 * times[name]:.1f}" if name in times else "" for name in contenders]
            print_row(workload.name, *cells, f"{speedup(times):.2f}")
            rows.append(times)
        print()
        print_summary("All", rows)
        is_plain = [w.dtype == "f32" and w.op in ("max", "avg") for w in workloads]
        print_summary(
            "f32 max and avg", [r for r, keep in zip(rows, is_plain, strict=True) if keep]
        )


if __name__ == "__main__":
    main()
