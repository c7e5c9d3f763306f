"""Gives random ops and programs to two builds of `pool-opt`, which must print the same IR."""

import argparse
import difflib
import random
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import random_trials
from whole_programs import trials as programs

#: The IR is compared after each of these. What the passes between them do is upstream's.
WATCHED = (
    "linalg-to-pool,pool-avoid-upstream-faults,pool-choose-cpu-schedule,pool-create-entry-points,"
    "pool-decompose,pool-expand-arith,pool-expand-memref,pool-expose-failures,pool-insert-checks,"
    "pool-legalize-shaders,pool-lower-checks,pool-outline-tasks,pool-specialize-linalg,pool-to-core,"
    "pool-to-gpu,pool-to-linalg,pool-to-tosa,pool-to-vector,tosa-to-pool"
)
TO_CORE = "--tosa-to-pool --pool-infer-shapes --pool-to-core"
OTHER_ROUTES = [
    "--pool-specialize-linalg",
    "--pool-to-linalg --linalg-to-pool",
    "--pool-to-tosa --tosa-to-pool",
    f"{TO_CORE} --pool-insert-checks --pool-create-entry-points --pool-bufferize "
    "--pool-insert-checks=bufferized --pool-lower-checks",
]


def draw(seed: int) -> tuple[str, list[str]]:
    """A source, and the flags to give it to `pool-opt` with."""
    choose = random.Random(seed).choice
    machine = choose(["cpu", "cpu", "vulkan"])
    if choose([False, False, True]):
        source = programs.draw_trial(seed, machine).program.source
    else:
        # The machines without a JIT draw only the ops of the dialect, which all have a source.
        without_jit = "aarch64" if machine == "cpu" else "metal"
        source = random_trials.draw_trial(seed, without_jit, 0).source()
    if machine == "vulkan":
        return source, ["--pool-lower-to-spirv"]
    lowering = f"--pool-lower-to-cpu=isa={choose(['sse4.2', 'avx2', 'avx512', 'neon'])}"
    return source, choose([lowering, lowering, choose(OTHER_ROUTES)]).split()


def run(tool: str, source: str, flags: list[str]) -> list[str]:
    """The IR after each watched pass, and last the final output."""
    command = [tool, "--mlir-disable-threading", f"--mlir-print-ir-after={WATCHED}", *flags]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    if result.returncode not in (0, 1) or "for the --" in result.stderr:
        raise RuntimeError(f"{command} failed:\n{result.stderr[-2000:]}")
    return [*re.split(r"(?=// -----// IR Dump)", result.stderr), f"The output\n{result.stdout}"]


def compare(tools: list[str], seed: int) -> str:
    """Returns "same", or else prints the first difference and returns where it is."""
    source, flags = draw(seed)
    for one, other in zip(*(run(tool, source, flags) for tool in tools), strict=False):
        if one != other:
            # A value that moves renumbers all the later ones.
            lines = [re.sub(r"%\w+", "%", text).splitlines() for text in (one, other)]
            lines = [x.splitlines() for x in (one, other)] if lines[0] == lines[1] else lines
            changes = list(difflib.unified_diff(*(x[:20000] for x in lines), lineterm="", n=2))
            print(f"Seed {seed}, {flags}", one.splitlines()[0], *changes[2:30], sep="\n")
            return one.splitlines()[0]
    return "same"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=500)
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.count)
    with ThreadPoolExecutor(2) as pool:
        outcomes = Counter(pool.map(partial(compare, options.tools), seeds))
    print(dict(outcomes))
    sys.exit(outcomes["same"] != options.count)


if __name__ == "__main__":
    main()
