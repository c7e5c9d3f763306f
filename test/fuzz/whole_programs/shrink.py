"""Shrinks a failing trial by giving simpler answers to the questions that generated it.

The package's docstring defines *trial*, *question* and *step*.
"""

import time
from collections.abc import Callable

from .trials import Trial, vary_trial


def _questions(trial: Trial) -> list[str]:
    """Returns the names of the questions that have a simpler answer than the one taken.

    Those that would drop a step or a result come first, because they shrink a program most.
    """
    keys = [key for key, position in reversed(trial.choices.taken.items()) if position]
    return sorted(keys, key=lambda key: ("present" not in key, "returns" not in key))


def shrink(
    trial: Trial, target: str, still_fails: Callable[[Trial], bool], seconds: float
) -> Trial:
    """Returns the smallest variant of `trial` that still fails and is found within `seconds`.

    It simplifies one answer at a time, until no such change keeps the failure.
    """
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
