"""Timing and table helpers for all the benchmarks.

Code under comparison is timed in alternating *turns*, each a short burst of calls, so that a change
in the machine's speed affects all of it alike. In a *round*, each runner has one turn.
"""

import statistics
import time
from collections.abc import Iterable, Sequence

from workloads import Runner

ROUNDS = 7
SECONDS_PER_TURN = 0.01
SECONDS_TO_WARM_UP = 0.002


def time_turn(runner: Runner) -> float:
    """Times one turn: returns the median time in seconds of up to 200 calls in a row.

    Untimed calls come first, to warm up the caches and the cores.
    """
    start = time.perf_counter()
    while time.perf_counter() - start < SECONDS_TO_WARM_UP:
        runner.run()
    times: list[float] = []
    while sum(times) < SECONDS_PER_TURN and len(times) < 200:
        start = time.perf_counter()
        runner.run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def wait_until_idle() -> None:
    """Waits for about a second at most, until the process stops using the CPU.

    The worker threads of some libraries spin after a call, which would slow down the next turn.
    """
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.001:
            return


def compare_in_turns(runners: dict[str, Runner], base: str) -> dict[str, float]:
    """Returns each runner's time divided by that of the runner `base`, as a median over rounds."""
    turns = [{name: time_turn(runner) for name, runner in runners.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(turn[name] / turn[base] for turn in turns) for name in runners}


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Returns a Markdown table in which every column but the first is right-aligned."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
