"""Times the schedules that each pooling of a function can take, and keeps the best.

The function is always timed whole, with one op's schedule changed at a time. So a schedule that
hinders fusion, or that leaves the caches cold for the next op, is charged for that.
"""

import functools
import itertools
import json
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from mlir_pool import _compare, _module, _native, _repeats
from mlir_pool._arrays import Array
from mlir_pool._device import to_device
from mlir_pool._module import Function

#: The schedules that are tried for an op: so many of each strategy, and so many in all.
_LEAST_OF_A_STRATEGY, _MOST_CANDIDATES = 3, 24
#: The fastest few are timed again, in turns with the schedule that the op has had.
_FINALISTS, _FINAL_ROUNDS = 3, 7
_SECONDS_PER_TURN, _MOST_CALLS_PER_TURN = 0.01, 200
#: A smaller gain may be noise, and is not worth an attribute.
_LEAST_GAIN = 1.05


class WrongResultError(ValueError):
    """A schedule has changed a result by more than rounding can explain."""


@dataclass
class TunedOp:
    #: The op's name and line.
    label: str
    #: The seconds of a call with each schedule. An empty string stands for the op as it was.
    seconds: dict[str, float] = field(default_factory=dict)
    #: The schedule that was kept, or an empty string.
    best: str = ""
    #: The time with the op as it was, over that with the fastest schedule.
    gain: float = 1


def _choose_candidates(schedules: list[str]) -> list[str]:
    """`schedules` has the fastest by the estimate first, but that may be wrong about a strategy."""

    def get_strategy(schedule: str) -> str:
        return schedule.split(",")[0]

    groups = itertools.groupby(sorted(schedules, key=get_strategy), get_strategy)
    leaders = [s for _, group in groups for s in itertools.islice(group, _LEAST_OF_A_STRATEGY)]
    kept = set(itertools.islice(dict.fromkeys(leaders + schedules), _MOST_CANDIDATES))
    return [schedule for schedule in schedules if schedule in kept]


def _time_turn(call: Callable[[], object]) -> float:
    times: list[float] = []
    call()
    while sum(times) < _SECONDS_PER_TURN and len(times) < _MOST_CALLS_PER_TURN:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


class Tuner:
    def __init__(
        self, source: bytes, entry: str, inputs: list[Array], target: str, checks: bool = True
    ) -> None:
        """With `checks`, the reference judges each result that no earlier schedule has given."""
        self._source, self._entry, self._inputs, self._target = source, entry, inputs, target
        self._checks = checks
        self._schedules: list[str] = []
        self._accepted: set[int] = set()
        self._buffers: tuple[list[Any], list[Array]] | None = None

    def get_source(self) -> bytes:
        """Returns the text of the module, with the schedules that have been kept."""
        return _native.apply_schedules(self._source, self._schedules)

    def tune(self, report: Callable[[str], None]) -> Iterator[TunedOp]:
        """Yields each op once it is done. `report` gets a line for each schedule."""
        with _module.raising_compile_errors():
            ops = json.loads(_native.list_schedules(self._source, self._entry, self._target))
        for op in ops:
            self._schedules += [""] * (op["number"] + 1 - len(self._schedules))
            tuned = TunedOp(f"{op['name']} on line {op['line']}")
            self._tune_last(tuned, _choose_candidates(op["schedules"]), report)
            yield tuned

    def _tune_last(self, op: TunedOp, candidates: list[str], report: Callable[[str], None]) -> None:
        calls = {}
        for done, schedule in enumerate(["", *candidates]):
            self._schedules[-1] = schedule
            try:
                calls[schedule] = self._prepare()
            except WrongResultError as error:
                raise WrongResultError(f"{op.label}, {schedule or 'as it is'}: {error}") from None
            except (_module.CompileError, ValueError):
                # Schedules are listed before the whole pipeline has run, which may refuse one.
                if not schedule:
                    raise
                outcome = "cannot run"
            else:
                op.seconds[schedule] = _time_turn(calls[schedule])
                outcome = f"{1e6 * op.seconds[schedule]:.1f} us"
            report(f"{op.label} [{done}/{len(candidates)}] {schedule or 'as it is'}: {outcome}")

        finalists = ["", *sorted(filter(None, calls), key=op.seconds.__getitem__)[:_FINALISTS]]
        rounds = [{s: _time_turn(calls[s]) for s in finalists} for _ in range(_FINAL_ROUNDS)]
        gains = {s: statistics.median(r[""] / r[s] for r in rounds) for s in finalists}
        op.gain = gains[best := max(finalists, key=gains.__getitem__)]
        if op.gain >= _LEAST_GAIN:
            op.best = best
        self._schedules[-1] = op.best

    @functools.cached_property
    def _reference(self) -> Function:
        return _module.compile(self._source, "reference")[self._entry]

    def _check(self, function: Function) -> None:
        outputs = _repeats.call_on_copies(function, self._inputs)
        digest = hash(tuple(y.tobytes() for y in outputs))
        if digest not in self._accepted:
            verdicts = _compare.judge(self._reference, self._inputs, outputs, self._target)
            if wrong := sum(verdict.wrong for verdict in verdicts):
                raise WrongResultError(f"{wrong} elements differ from the reference")
            self._accepted.add(digest)

    def _make_buffers(self, function: Function) -> tuple[list[Any], list[Array]]:
        """Returns the arguments, and for a CPU the results."""
        if self._target == "cpu":
            return _repeats.make_host_buffers(function, self._inputs)
        pairs = zip(self._inputs, function._arguments, strict=True)
        return [to_device(p.to_input(x), self._target) if p.is_array else x for x, p in pairs], []

    def _prepare(self) -> Callable[[], object]:
        """Compiles with the current schedules, and returns a call that moves no array."""
        function = _module.compile(self.get_source(), self._target)[self._entry]
        if self._checks:
            self._check(function)
        # All schedules get the same buffers, whose places in memory affect the time.
        self._buffers = self._buffers or self._make_buffers(function)
        arguments, outputs = self._buffers

        def call() -> None:
            if self._target == "cpu":
                function._native.run(arguments, outputs)
            else:
                function(*arguments)
                _native.finish_devices()

        call()
        return call
