#!/usr/bin/env bash
# Installs what is missing, then builds the tools into build/bin and the Python
# package into .venv. Further arguments go to CMake.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

packages=(ca-certificates ccache cmake git libtbb-dev ninja-build python3-dev python3-venv zlib1g-dev)
packages+=(libspirv-cross-c-shared-dev libvulkan-dev nlohmann-json3-dev pkg-config)
packages+=(libgtest-dev)
if [[ -z ${LLVM_PREFIX:-} ]]; then
  packages+=({clang,lld}-"$llvm_version" {libmlir,llvm}-"$llvm_version"-dev
    {llvm,mlir}-"$llvm_version"-tools)
fi

install_system_packages "${packages[@]}"

[[ -x .venv/bin/pip ]] || python3 -m venv .venv
if ! cat requirements-dev.txt pyproject.toml | cmp -s - .venv/installed-from; then
  pip install --quiet --disable-pip-version-check -r requirements-dev.txt
  # This installs the scripts alone. The package is the one that CMake assembles.
  pip install --quiet --disable-pip-version-check --no-build-isolation --no-deps \
    --config-settings wheel.cmake=false --config-settings wheel.py-api=py3 .
  echo "$PWD/build/python" >"$(echo .venv/lib/python3*/site-packages)/mlir_pool.pth"
  cat requirements-dev.txt pyproject.toml >.venv/installed-from
fi

if [[ ! -f build/build.ninja ]] || (($#)); then
  cmake --preset default -DMLIR_DIR="$llvm_prefix/lib/cmake/mlir" "$@"
fi
with_huge_pages ninja -C build
