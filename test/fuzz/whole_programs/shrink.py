"""Makes a failing trial small."""

import time
from collections.abc import Callable

from .trials import Trial, vary_trial


def _questions(trial: Trial) -> list[str]:
    """Those whose answer could be simpler. Dropping a step or a result gains most, so is first."""
    keys = [key for key, position in reversed(trial.choices.taken.items()) if position]
    return sorted(keys, key=lambda key: ("present" not in key, "returns" not in key))


def shrink(
    trial: Trial, target: str, still_fails: Callable[[Trial], bool], seconds: float
) -> Trial:
    """Takes a simpler answer to one question at a time, for as long as that keeps the failure."""
    deadline, before = time.monotonic() + seconds, None
    while trial is not before:
        before = trial
        for key in _questions(trial):
            taken = trial.choices.taken.get(key, 0)
            for position in sorted({0, taken // 2, taken - 1} & set(range(taken))):
                if time.monotonic() > deadline:
                    return trial
                smaller = vary_trial(target, trial, {key: position})
                if smaller and smaller.size() < trial.size() and still_fails(smaller):
                    trial = smaller
                    break
    return trial
