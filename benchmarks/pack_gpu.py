"""Writes the GPU benchmark, compiled, to a folder that runs on a machine without MLIR."""

import argparse
import dataclasses
import json
import math
import shutil
import subprocess
from pathlib import Path

from mlir_pool import _arrays
from workloads import WORKLOADS, Case, read_cases

ROOT = Path(__file__).parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="of workload names")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for path in (*(ROOT / "benchmarks/gpu").glob("*.py"), ROOT / "build/lib/libpool_vulkan.so"):
        shutil.copy(path, options.folder)

    entries = []
    for listed, channels_last in read_cases(WORKLOADS, options.only):
        for batch in (1, 64):
            workload = dataclasses.replace(listed, shape=[batch, *listed.shape[1:]])
            case = Case(workload, channels_last)
            name = f"{workload.name}-{case.layout}-{batch}"
            command = [str(ROOT / "build/bin/pool-compile"), "-", "--target=spirv", "-o"]
            subprocess.run(
                [*command, options.folder / name], input=case.source().encode(), check=True
            )
            size = math.prod(workload.shape) * _arrays.DTYPES[workload.dtype].itemsize
            entry = {"bundle": name, "channels_last": channels_last, "bytes": size}
            entries.append(entry | dataclasses.asdict(workload))
    (options.folder / "cases.json").write_text(json.dumps(entries))
    print(f"Copy {options.folder} to a machine with a GPU, and run run_on_gpu.py in it.")


if __name__ == "__main__":
    main()
