#!/usr/bin/env bash
# Installs what is missing, then builds the tools into build/bin and the Python
# package into .venv. Further arguments go to CMake.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

packages=(ca-certificates ccache cmake git libtbb-dev ninja-build python3-dev python3-venv zlib1g-dev)
if [[ -z ${LLVM_PREFIX:-} ]]; then
  packages+=(clang-22 clang-format-22 clang-tidy-22 libmlir-22-dev lld-22 llvm-22-dev
    llvm-22-tools mlir-22-tools)
fi

install_system_packages() {
  local package missing=() as_root=()
  for package in "${packages[@]}"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null; }; then
    echo "Could not install them. See 'Without root' in docs/building.md." >&2
    exit 1
  fi
}

[[ -n ${POOL_NO_APT:-} ]] || install_system_packages

[[ -x .venv/bin/pip ]] || python3 -m venv .venv
if ! cat requirements-dev.txt pyproject.toml | cmp -s - .venv/installed-from; then
  pip install --quiet --disable-pip-version-check -r requirements-dev.txt
  pip install --quiet --disable-pip-version-check --no-build-isolation --no-deps -e .
  cat requirements-dev.txt pyproject.toml >.venv/installed-from
fi

if [[ ! -f build/build.ninja ]] || (($#)); then
  cmake --preset default -DMLIR_DIR="$llvm_prefix/lib/cmake/mlir" "$@"
fi
ninja -C build
