#!/usr/bin/env bash
# Installs what is missing, builds, and runs the pooling in the stem of a ResNet.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

utils/build.sh
set -x
python examples/stem_input.py build/stem-input.npy
pool-run examples/stem.mlir --input build/stem-input.npy --output build/stem-output.npy \
  --check --benchmark
