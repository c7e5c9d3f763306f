#!/usr/bin/env bash
# Installs what is missing, builds, and runs all the tests and the linters.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

utils/build.sh
# Two Vulkan drivers that need no GPU: lavapipe, and the SwiftShader that Chromium ships.
install_system_packages chromium-common mesa-vulkan-drivers vulkan-validationlayers
install_system_packages g++ libc6-dev-arm64-cross libgcc-12-dev-arm64-cross qemu-user
python utils/install_peers.py .peers

POOL_NO_APT=1 LLVM_PREFIX=$llvm_prefix utils/demo.sh
lit --succinct --verbose --no-progress-bar --param require-all-features build/test
pytest --numprocesses=auto --dist=worksteal test/python
# Most of what follows leaves a core idle.
utils/lint.sh &
linters=$!
PYTHONPATH=build/python .peers/bin/python -m pytest test/oracle
utils/fuzz.sh compare --count 12
utils/fuzz.sh compare --count 12 --target aarch64
utils/fuzz.sh compare --count 2 --target metal
utils/fuzz.sh programs --count 200
utils/fuzz.sh programs --count 30 --target vulkan
utils/fuzz.sh programs --count 40 --target passes
utils/fuzz.sh mutate --count 40
utils/fuzz.sh manifests --count 2
# The benchmark checks each contender's result. Its times do not matter here.
benchmarks/run.sh --only "head|ett" --report build/benchmark-report
PYTHONPATH=build/python .peers/bin/python benchmarks/training.py --only head >/dev/null
benchmarks/spectral.sh --only '^64$|sppf' >/dev/null
python benchmarks/forms.py --only densenet >/dev/null
benchmarks/pack_gpu.sh --only 'head|stem-i8|segnet'
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r build/gpu-benchmark/. "$copy"
.peers/bin/python "$copy/run_on_gpu.py" --device llvmpipe --only 'head|-1$' >/dev/null
wait $linters
echo "All tests and linters passed."
