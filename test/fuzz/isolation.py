"""Runs a fuzzer's trials in child processes, so that a crash or a hang does not end the run.

A trial is one random test, which its seed determines.
"""

import argparse
import collections
import contextlib
import functools
import multiprocessing
import os
import signal
import sys
import traceback
from pathlib import Path

_FORK = multiprocessing.get_context("fork")


def _serve(connection):
    while True:
        try:
            function, seconds = connection.recv()
        except EOFError:
            os._exit(0)
        signal.alarm(seconds)
        try:
            with contextlib.redirect_stdout(None):
                outcome = "ok", function()
        except BaseException as error:
            outcome = type(error).__name__, traceback.format_exc(-2)
        signal.alarm(0)
        connection.send(outcome)


@functools.cache
def _start_child():
    ours, theirs = _FORK.Pipe()
    if (child := os.fork()) == 0:
        ours.close()
        _serve(theirs)
    theirs.close()
    return child, ours


def isolate(function, seconds=120):
    """Calls `function` in a child process, and returns `("ok", its result)` if all goes well.

    Otherwise it returns the kind of failure and a description. The kind is "crash", "hang" or the
    name of an exception. The child is reused until it dies, because starting one takes longer than
    most trials.
    """
    child, connection = _start_child()
    connection.send((function, seconds))
    try:
        return connection.recv()
    except EOFError:
        _start_child.cache_clear()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return "hang" if status == -signal.SIGALRM else "crash", f"exit status {status}"


def make_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=0, help="of the first trial")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--failures", type=Path, default=Path("build/failures"), metavar="FOLDER")
    return parser


def run_all(options, trial, neighbours=1):
    """Runs `trial` on each seed in parallel, prints a summary, and exits with 1 if any failed.

    `trial(seed)` returns a label to count the trial under, and a report that is None unless it
    failed. Each report is saved as a .mlir file. Seeds are handed to the worker processes in runs
    of `neighbours`, so that consecutive trials can share work.
    """
    counts = collections.Counter()
    seeds = range(options.seed, options.seed + options.count)
    with _FORK.Pool(len(os.sched_getaffinity(0))) as pool:
        for seed, (label, report) in zip(seeds, pool.imap(trial, seeds, neighbours), strict=True):
            counts["FAILED" if report else label] += 1
            if report:
                options.failures.mkdir(parents=True, exist_ok=True)
                path = options.failures / f"{Path(sys.argv[0]).stem}-{seed}.mlir"
                path.write_text(report)
                print(f"{label}: {path}", flush=True)
            if counts.total() % 500 == 0:
                print(f"{counts.total()} done", file=sys.stderr)
    print(", ".join(f"{count} {label}" for label, count in sorted(counts.items())))
    sys.exit("FAILED" in counts)


def as_comment(text):
    return "".join(f"// {line}\n" for line in text.splitlines())
