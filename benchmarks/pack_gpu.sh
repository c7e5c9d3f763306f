#!/usr/bin/env bash
# Builds the project, and packs the GPU benchmark into build/gpu-benchmark.
# Arguments go to pack_gpu.py; try --help.
set -euo pipefail
source "$(dirname "$0")/../utils/environment.sh"

utils/build.sh >&2
rm -rf build/gpu-benchmark
python benchmarks/pack_gpu.py build/gpu-benchmark "$@"
