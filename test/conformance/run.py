"""Runs TOSA's conformance tests of its poolings through pool-opt and the JIT.

A positive test must pass --pool-validate, before and after --tosa-to-pool, and then give a result
that TOSA's verifier accepts. An ERROR_IF test must be refused by pool-opt, for its own fault.
"""

import argparse
import collections
import functools
import math
import multiprocessing
import os
import random
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import ml_dtypes
import numpy as np

import generator
import invalid_graphs
import mlir_pool as mp
import tosa_programs
from gpu_devices import LAVAPIPE, use_software_drivers
from pool_opt import HAS_ADAPTIVE_TOSA, pool_opt

OPS = ["avg_pool2d", "max_pool2d"]
ADAPTIVE_OPS = [f"{op}_adaptive" for op in OPS]
#: One seed gives an op at least this many tests of each kind of ERROR_IF that it has.
ERRORS_PER_SEED = 18
#: TOSA stores these in .npy files as plain bytes.
NARROW_FLOATS = {
    "bf16": ml_dtypes.bfloat16,
    "f8e4m3": ml_dtypes.float8_e4m3fn,
    "f8e5m2": ml_dtypes.float8_e5m2,
}
#: What the message must say for each kind of ERROR_IF. The generator's windows are all constants,
#: so these come from upstream's verifiers, which pool-opt runs first.
REASONS = {
    "InputZeroPointNotZero": "input zero point must be zero",
    "OutputZeroPointNotZero": "output zero point must be zero",
    "KernelSmallerOne": "kernel values to be >= 1",
    "StrideSmallerOne": "stride values to be >= 1",
    "PadSmallerZero": "padding values to be >= 0",
    "PadLargerEqualKernel": "padding to be less than the",
    "PoolingOutputShapeMismatch": "did not match expected",
    "PoolingOutputShapeNonInteger": "to be wholly divisible by",
    "WrongInputList": r"expected \d+ operands|requires a single operand",
    "WrongOutputList": "requires one result",
    "WrongRank": "must be 4[D-]",
}


@dataclass
class Job:
    test: generator.Test
    targets: list[str]
    #: Whether to make sure, too, that TOSA's verifier refuses a wrong result.
    has_control: bool = False


def validate_flag(test, description):
    """--pool-validate for the least target that the test says it needs."""
    needs = description["test_requirements"]
    version = "1.1.draft" if test.op in ADAPTIVE_OPS else "1.0"
    profile = needs["profiles_supported"][0].removeprefix("tosa-").replace("-", "_")
    extensions = [name.removeprefix("tosa-ext-") for name in needs.get("extensions_required", [])]
    return (
        f"--pool-validate=specification_version={version} level=8k profiles={profile}"
        f" extensions={','.join(extensions) or 'none'}"
    )


@functools.lru_cache(maxsize=4)
def compile_graph(source, validate, target):
    """Up to six neighbouring tests share a graph, and differ only in their data."""
    imported = pool_opt(source, validate, "--tosa-to-pool", validate, check=False)
    assert imported.returncode == 0, imported.stderr
    assert "_pool2d" not in imported.stdout, "--tosa-to-pool has left the op"
    return mp.compile(imported.stdout, target).main


def check_positive(job, folder, description):
    source = tosa_programs.translate(folder)
    stored = [np.load(folder / name) for name in description["ifm_file"]]
    arrays = [x.view(NARROW_FLOATS.get(job.test.element, x.dtype)) for x in stored]
    tosa_programs.run_reference_model(folder)
    for target in job.targets:
        result = compile_graph(source, validate_flag(job.test, description), target)(*arrays)
        if job.test.element in NARROW_FLOATS:
            result = result.view(np.uint8 if stored[0].dtype == np.uint8 else result.dtype)
        inaccuracy = tosa_programs.find_inaccuracy(folder, description, result)
        assert inaccuracy is None, f"on {target}: {inaccuracy}"
    if job.has_control:
        wrong = (~result.view(np.uint8)).view(result.dtype)
        assert tosa_programs.find_inaccuracy(folder, description, wrong), "any result passes"


def check_negative(job, folder, description):
    source = invalid_graphs.to_mlir(tosa_programs.read_graph(folder))
    result = pool_opt(source, validate_flag(job.test, description), check=False)
    assert result.returncode == 1, f"pool-opt exits with {result.returncode} on\n{source}"
    assert re.search(REASONS[job.test.error], result.stderr), f"another reason: {result.stderr}"


#: The workers are forked, and find their jobs here. The generator's objects cannot be pickled.
_jobs = []


def run_job(number):
    """Returns what went wrong, or None."""
    job = _jobs[number]
    mp.set_num_threads(1)
    with tempfile.TemporaryDirectory() as root:
        check = check_negative if job.test.error else check_positive
        try:
            check(job, *job.test.write(root))
        except (AssertionError, RuntimeError, ValueError, mp.CompileError) as error:
            return f"{type(error).__name__}: {error}"
    return None


def draw_from_groups(tests, key, count, rng):
    """Yields a random list of up to `count` tests for each value of `key`, or all for None."""
    groups = collections.defaultdict(list)
    for test in tests:
        groups[key(test)].append(test)
    for group in groups.values():
        yield rng.sample(group, len(group) if count is None else min(len(group), count))


def choose_jobs(ops, options):
    rng = random.Random(options.seed)
    jobs = []
    for family in options.families:
        tests = generator.list_tests(ops, family, "positive", options.seed)
        count = options.count
        if count is None and family != "plain":
            count = options.sample
        for group in draw_from_groups(tests, lambda t: (t.op, t.element, t.is_special), count, rng):
            for place, test in enumerate(group):
                on_gpu = [options.device] if place < options.sample else []
                jobs.append(Job(test, ["cpu", *on_gpu], has_control=place == 0))
    seeds = range(options.seed, options.seed + math.ceil(options.errors / ERRORS_PER_SEED))
    tests = [x for seed in seeds for x in generator.list_tests(ops, "plain", "negative", seed)]
    for group in draw_from_groups(tests, lambda t: (t.op, t.error), options.errors, rng):
        jobs += [Job(test, []) for test in group]
    return sorted(jobs, key=lambda job: job.test.name)


def print_counts(ops, passed):
    """One row for each element type and target, and for each kind of error."""
    counts = collections.Counter()
    for job in passed:
        for target in job.targets:
            counts[f"{target}, {job.test.element}", job.test.op] += 1
        if job.test.error:
            counts[f"refused, {job.test.error}", job.test.op] += 1
    print(f"{'Passed':38}", *(f"{op:>20}" for op in ops))
    for row in sorted({row for row, _ in counts}):
        print(f"{row:38}", *(f"{counts[row, op]:20}" for op in ops))


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = functools.partial(parser.add_argument, type=int, metavar="N")
    add("--count", help="positive tests for each op and type (default: all of the plain family)")
    add("--sample", default=5, help="how many of those also run on Vulkan, and of other families")
    add("--errors", default=25, help="ERROR_IF tests for each op and kind of error")
    add("--seed", default=42)
    parser.add_argument(
        "--families", nargs="+", choices=generator.FAMILIES, default=list(generator.FAMILIES)
    )
    parser.add_argument("--device", default=LAVAPIPE, help="such as vulkan:NVIDIA")
    return parser.parse_args()


def main():
    options = parse_options()
    if options.device == LAVAPIPE:
        use_software_drivers()
    ops = OPS + ADAPTIVE_OPS if HAS_ADAPTIVE_TOSA else OPS
    _jobs.extend(choose_jobs(ops, options))
    passed = []
    workers = len(os.sched_getaffinity(0))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        failures = pool.map(run_job, range(len(_jobs)), chunksize=24)
        for done, (job, failure) in enumerate(zip(_jobs, failures, strict=True), 1):
            if failure:
                print(f"FAILED {job.test.name} ({job.test.family}): {failure}", flush=True)
            else:
                passed.append(job)
            if done % 1000 == 0:
                print(f"{done} of {len(_jobs)} done", file=sys.stderr)
    print_counts(ops, passed)
    if not HAS_ADAPTIVE_TOSA:
        print(f"Left out, since they need MLIR 23: {' and '.join(ADAPTIVE_OPS)}")
    print(f"{len(passed)} of {len(_jobs)} tests passed.")
    sys.exit(len(passed) != len(_jobs))


if __name__ == "__main__":
    main()
