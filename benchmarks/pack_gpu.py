"""Writes the GPU benchmark, compiled, to a folder that runs on a machine without MLIR."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from _mlir_pool_tools import find
from gpu_cases import list_cases

ROOT = Path(__file__).parents[1]


def for_desktop_gpus(source: str) -> str:
    """Puts `source` in a module whose target is what NVIDIA's and AMD's GPUs and lavapipe have."""
    capabilities = "Shader, Int64, Float64, GroupNonUniform, GroupNonUniformArithmetic"
    capabilities += ", Int8, Int16, StorageBuffer8BitAccess, StorageBuffer16BitAccess"
    limits = """max_compute_shared_memory_size = 32768, max_compute_workgroup_invocations = 1024,
        max_compute_workgroup_size = [1024, 1024, 64]"""
    target = f"#spirv.vce<v1.3, [{capabilities}], []>, #spirv.resource_limits<{limits}>"
    return f"module attributes {{spirv.target_env = #spirv.target_env<{target}>}} {{\n{source}}}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="of workload names")
    parser.add_argument("--random", default="400", metavar="COUNT", help="of random tests")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for path in (*(ROOT / "benchmarks/gpu").glob("*.py"), find("libpool_vulkan.so")):
        shutil.copy(path, options.folder)

    cases = list_cases(options.only)
    command = [str(find("pool-compile")), "-", "--target=spirv", "-o"]
    for entry, source in cases:
        folder = options.folder / entry["bundle"]
        subprocess.run([*command, folder], input=for_desktop_gpus(source).encode(), check=True)
    (options.folder / "cases.json").write_text(json.dumps([entry for entry, _ in cases]))
    pack_random = [f"{ROOT}/utils/fuzz.sh", "pack_random", f"{options.folder.resolve()}/random"]
    environment = os.environ | {"POOL_FUZZ_PYTHON": sys.executable}
    subprocess.run([*pack_random, "--count", options.random], env=environment, check=True)
    print(f"Copy {options.folder} to a machine with a GPU, and run run_on_gpu.py in it.")


if __name__ == "__main__":
    main()
