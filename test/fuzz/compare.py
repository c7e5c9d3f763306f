"""Compares random ops with the reference, and shrinks each failure to a small .mlir file."""

import tempfile
import time
from functools import partial
from pathlib import Path

from differential import host_isas
from gpu_devices import use_software_drivers
from isolation import as_comment, isolate, make_parser, run_all
from object_runner import build_caller
from random_trials import draw_trial

SECONDS_TO_SHRINK = 60


def shrink(trial, outcome, callers):
    """Returns the simplest variant of a failing `trial` that is found in time, and its outcome.

    It keeps any simplification after which the trial is still valid and fails in the same way.
    """
    deadline, steps = time.monotonic() + SECONDS_TO_SHRINK, iter(trial.simplify())
    while time.monotonic() < deadline and (smaller := next(steps, None)):
        if isolate(smaller.validate)[0] == "ok":
            found = isolate(partial(smaller.check, callers))
            if found[0] == outcome[0]:
                trial, outcome, steps = smaller, found, iter(smaller.simplify())
    return trial, outcome


def run_trial(machine, callers, seed):
    for attempt in range(100):
        trial = draw_trial(seed, machine, attempt)
        outcome = isolate(partial(trial.check, callers))
        if outcome == ("ok", True):
            return trial.label, None
        if outcome[0] != "ok":
            trial, outcome = (
                shrink(trial, outcome, callers) if outcome[0] != "hang" else (trial, outcome)
            )
            return outcome[0], as_comment(f"{trial}\n{outcome[1]}") + trial.source()
    return "refused", as_comment(f"Every case like this one was refused: {trial}") + trial.source()


def main():
    parser = make_parser(__doc__)
    parser.add_argument("--target", choices=["cpu", "vulkan", "aarch64", "metal"], default="cpu")
    options = parser.parse_args()
    use_software_drivers()
    host_isas()
    machine = "aarch64" if options.target == "aarch64" else "x86_64"
    with tempfile.TemporaryDirectory() as folder:
        callers = {machine: build_caller(machine, Path(folder))}
        run_all(options, partial(run_trial, options.target, callers))


if __name__ == "__main__":
    main()
