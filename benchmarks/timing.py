"""What the benchmarks share."""

import statistics
import time

from workloads import Runner

ROUNDS = 7
SECONDS_PER_TURN = 0.01


def time_turn(runner: Runner) -> float:
    """The median time of some calls in a row, after one to warm the caches."""
    runner.run()
    times: list[float] = []
    while sum(times) < SECONDS_PER_TURN and len(times) < 200:
        start = time.perf_counter()
        runner.run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def print_row(*cells: str) -> None:
    print(
        f"| {cells[0]:<20} | " + " | ".join(f"{cell:>11}" for cell in cells[1:]) + " |", flush=True
    )
