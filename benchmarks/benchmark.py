"""Times mlir-pool against other pooling libraries. docs/performance.md gives the method."""

# PyTorch is imported first, so that the process loads the C++ standard library that PyTorch needs
# and not the system's.
import torch  # noqa: F401

# isort: split
import argparse
from pathlib import Path

import cliffs
import contest
import report
from workloads import WORKLOADS, Case, read_cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", type=Path, default=WORKLOADS)
    parser.add_argument("--only", default="", metavar="REGEX", help="of workload names")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--isa", default="host", help="for our kernels alone")
    parser.add_argument(
        "--report",
        type=Path,
        metavar="FOLDER",
        help="runs both lists on one and two threads, and the other benchmarks, and writes "
        "performance.md and its chart there",
    )
    parser.add_argument(
        "--cliffs",
        type=int,
        metavar="SEED",
        help="times drawn layers from this seed on against PyTorch and the floor, worst first",
    )
    parser.add_argument("--count", type=int, default=300, help="of drawn layers")
    options = parser.parse_args()
    if options.cliffs is not None:
        seeds = range(options.cliffs, options.cliffs + options.count)
        drawn = cliffs.measure_all(seeds, options.threads)
        print(cliffs.format_worst(drawn, count=20), cliffs.summarize(drawn), sep="\n\n")
        return
    entries = list(read_cases(options.workloads, options.only))
    if not entries:
        parser.error(f"no workload matches {options.only!r}")
    contenders = contest.find_contenders(options.isa)
    if options.report:
        report.write(options.report, contenders, options.only)
        return
    rows = [contest.measure(Case(*entry), contenders, options.threads) for entry in entries]
    print(f"Times in microseconds\n\n{contest.format_rows(rows, list(contenders))}")


if __name__ == "__main__":
    main()
