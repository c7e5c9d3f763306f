"""Measures how far the chosen schedules of drawn layers are from the best, and fits the weights."""

import argparse
import re
import statistics
import subprocess
import sys
from pathlib import Path

import mlir_pool as mp
from drawn_layers import draw_case
from mlir_pool._tuner import TunedOp, Tuner
from timing import format_table
from workloads import Case

_ROOT = Path(__file__).parents[1]
_WEIGHTS = _ROOT / "lib/Codegen/CPU/Schedule/CostWeights.h"


def tune(case: Case) -> TunedOp | None:
    """Returns None for a layer that needs no kernel."""
    tuner = Tuner(case.source().encode(), "pool", [case.input], "cpu", checks=False)
    return next(tuner.tune(lambda _: None), None)


def _with_timings(case: Case, op: TunedOp, number: int) -> str:
    pairs = ", ".join(
        f"[{schedule}, {time:e}]" for schedule, time in op.seconds.items() if schedule
    )
    source = case.source().replace("@pool", f"@pool{number}")
    return source.replace("      : (", f"      {{fit.timings = [{pairs}]}} : (")


def fit(timings: Path) -> None:
    """Rewrites the weights in the compiler's source."""
    passes = ["--pool-infer-shapes", "--pool-to-core", "--canonicalize", "--pool-fit-cpu-cost"]
    command = [str(_ROOT / "build/bin/pool-opt"), str(timings), *passes, "-o", "/dev/null"]
    remarks = subprocess.run(command, check=True, stderr=subprocess.PIPE, text=True).stderr
    text = _WEIGHTS.read_text(encoding="utf-8")
    for name, value in re.findall(r"remark: (\w+) = (\S+)", remarks):
        print(f"{name} = {value}")
        text = re.sub(rf"(double {name} = )[\d.]+", rf"\g<1>{float(value):g}", text)
    _WEIGHTS.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--fit", action="store_true", help=f"rewrite {_WEIGHTS.name}")
    options = parser.parse_args()
    mp.set_num_threads(1)
    rows, sources = [], []
    for seed in range(options.seed, options.seed + options.count):
        case = draw_case(seed)
        if op := tune(case):
            name = f"{case.workload.name}, channels {case.layout}"
            print(f"seed {seed}, {name}: {op.gain:.2f}", file=sys.stderr)
            rows.append((op.gain, name, str(seed), op.best))
            sources.append(_with_timings(case, op, seed))
    worst = ([name, seed, f"{gain:.2f}", best] for gain, name, seed, best in sorted(rows)[:-11:-1])
    print(format_table(["layer", "seed", "chosen over best", "best"], worst))
    gains = [row[0] for row in rows]
    print(f"\nGeometric mean {statistics.geometric_mean(gains):.2f}, worst {max(gains):.2f}")
    if options.fit:
        timings = _ROOT / "build/timings.mlir"
        timings.write_text("\n".join(sources), encoding="utf-8")
        fit(timings)


if __name__ == "__main__":
    main()
