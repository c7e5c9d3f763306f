#!/usr/bin/env bash
# Installs what is missing, builds, and runs all the tests and the linters.
# --compiler-only leaves out the linters, and all that needs PyTorch or the other peers.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

test_the_compiler() {
  POOL_NO_APT=1 LLVM_PREFIX=$llvm_prefix utils/demo.sh
  lit --succinct --verbose --no-progress-bar --param require-all-features build/test
  pytest --numprocesses=auto --dist=worksteal test/python
}

test_generated_inputs() {
  utils/fuzz.sh compare --count 12 --target aarch64
  utils/fuzz.sh compare --count 2 --target metal
  utils/fuzz.sh programs --count 200
  utils/fuzz.sh programs --count 30 --target vulkan
  utils/fuzz.sh programs --count 20 --target guest
  utils/fuzz.sh programs --count 10 --target gpu-guest
  utils/fuzz.sh programs --count 40 --target passes
  utils/fuzz.sh mutate --count 40
  utils/fuzz.sh manifests --count 2
  utils/tosa_conformance.sh --families plain --count 1 --sample 1 --errors 2
}

utils/build.sh
# Two Vulkan drivers that need no GPU: lavapipe, and the SwiftShader that Chromium ships.
install_system_packages chromium-common mesa-vulkan-drivers vulkan-validationlayers
# OpenMP is one of the ways in which a host runs our parallel loops.
install_system_packages libomp-dev
install_system_packages g++ libc6-dev-arm64-cross qemu-user
install_system_packages "libgcc-$(g++ -dumpversion)-dev-arm64-cross"
install_nvidia_tools

if [[ ${1:-} == --compiler-only ]]; then
  install_system_packages spirv-tools
  test_the_compiler
  POOL_FUZZ_PYTHON=python test_generated_inputs
  echo "All tests of the compiler passed."
  exit
fi

[[ -n ${LLVM_PREFIX:-} ]] || install_system_packages clang-{format,tidy}-"$llvm_version"
python utils/install_peers.py .peers
# PyTorch's exporter needs a newer ONNX Script than conda-forge has.
pip --python .peers/bin/python install --quiet --no-deps --root-user-action=ignore \
  --disable-pip-version-check onnx-ir==1.2.0 onnxscript==0.7.2
test_the_compiler
# Most of what follows leaves a core idle.
utils/lint.sh &
linters=$!
PYTHONPATH=build/python .peers/bin/python -m pytest test/oracle
utils/fuzz.sh compare --count 12
test_generated_inputs
# The benchmark checks each contender's result. Its times do not matter here.
benchmarks/run.sh --only "head|ett" --report build/benchmark-report
PYTHONPATH=build/python .peers/bin/python benchmarks/training.py --only head >/dev/null
benchmarks/spectral.sh --only '^64$|sppf' >/dev/null
python benchmarks/forms.py --only densenet >/dev/null
python benchmarks/guest.py --only head >/dev/null
benchmarks/fusion.sh --only residual >/dev/null
benchmarks/gpu_cost.sh --only 'resnet-(head|stem$)|fft-1024' >/dev/null
benchmarks/pack_gpu.sh --random 12 --only 'head|stem(-i8)?$|segnet|densenet|fft-1024'
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r build/gpu-benchmark/. "$copy"
.peers/bin/python "$copy/run_on_gpu.py" --device llvmpipe --only 'small$' >/dev/null
wait $linters
echo "All tests and linters passed."
