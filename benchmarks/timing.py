"""What the benchmarks share."""

import statistics
import time
from collections.abc import Iterable, Sequence

from workloads import Runner

ROUNDS = 7
SECONDS_PER_TURN = 0.01
SECONDS_TO_WARM_UP = 0.002


def time_turn(runner: Runner) -> float:
    """The median time of some calls in a row, after others to warm the caches and the cores."""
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
    """Waits, for a second at most, until no worker of any library spins."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.001:
            return


def compare_in_turns(runners: dict[str, Runner], base: str) -> dict[str, float]:
    """Each runner's time over that of `base`, in the median round."""
    turns = [{name: time_turn(runner) for name, runner in runners.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(turn[name] / turn[base] for turn in turns) for name in runners}


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """In Markdown, with all columns but the first set to the right."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
