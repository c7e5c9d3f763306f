"""Configures lit. A test needs only `pool-opt` and LLVM's tools, unless it has a REQUIRES line.

| Feature | The build has |
|---|---|
| gtest | The unit tests, which need GoogleTest |
| jit | The thread pool, the JIT and its C API |
| python | The Python module |
| vulkan | The Vulkan runtime |
| metal | SPIRV-Cross, for Metal source |
| openmp | LLVM's OpenMP runtime, for a host's threads |
| plugin | The plugin, which needs MLIR as a shared library |

With `--param require-all-features`, a missing feature is an error, so that CI skips nothing.
The exception is `mlir-23`, which stands for MLIR 23 or later. A run without it says how many tests
it leaves out.
"""

import os
import re
import sys
from itertools import chain
from pathlib import Path

import lit.formats

FEATURES = {"gtest", "jit", "metal", "openmp", "plugin", "python", "vulkan"}

config.name = "mlir-pool"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".c", ".test"]
config.excludes = ["Inputs", "python"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = f"{config.pool_build_dir}/test"

config.available_features.update(FEATURES.intersection(config.pool_features))
# LLVM's own OpenMP runtime, or else the system's, which may be of another release.
openmp = next(
    chain(Path(config.llvm_library_dir).glob("libomp.so*"), Path("/usr/lib").glob("*/libomp.so.5")),
    None,
)
if openmp:
    config.available_features.add("openmp")
missing = FEATURES - config.available_features
if missing and "require-all-features" in lit_config.params:
    lit_config.fatal(f"this build lacks {', '.join(sorted(missing))}")

if config.mlir_version >= 23:
    config.available_features.add("mlir-23")
else:
    tests = (path for end in config.suffixes for path in Path(__file__).parent.rglob(f"*{end}"))
    count = sum(bool(re.search(rb"REQUIRES:.*mlir-23", path.read_bytes())) for path in tests)
    lit_config.note(f"{count} tests need MLIR 23 and are left out. utils/mlir23.sh runs them.")

config.environment["PATH"] = os.pathsep.join(
    [f"{config.pool_build_dir}/bin", config.llvm_tools_dir, os.environ["PATH"]]
)
config.environment["POOL_CACHE_DIR"] = ""
# For utils/sanitize.sh.
for name in ("ASAN_OPTIONS", "LD_PRELOAD", "UBSAN_OPTIONS"):
    config.environment[name] = os.environ.get(name, "")

suffix = config.shared_library_suffix
config.substitutions += [
    ("%build", config.pool_build_dir),
    ("%cmake", config.cmake),
    ("%mlir_dir", config.mlir_dir),
    ("%python", sys.executable),
    ("%examples", f"{config.pool_source_dir}/examples"),
    ("%pool_runtime", f"{config.pool_build_dir}/lib/libpool_runtime{suffix}"),
    ("%async_runtime", f"{config.llvm_library_dir}/libmlir_async_runtime{suffix}"),
    ("%c_runner_utils", f"{config.llvm_library_dir}/libmlir_c_runner_utils{suffix}"),
    ("%openmp", str(openmp)),
    ("%runner_utils", f"{config.llvm_library_dir}/libmlir_runner_utils{suffix}"),
]
