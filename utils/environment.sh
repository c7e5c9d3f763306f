# shellcheck shell=bash
# Sourced by the other scripts: where the toolchain is, and how ccache behaves.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# LLVM_PREFIX names a build or install tree of LLVM with MLIR and clang. Without it, the
# scripts use Debian's packages of the version POOL_LLVM_VERSION.
llvm_version=${POOL_LLVM_VERSION:-22}
llvm_prefix=${LLVM_PREFIX:-/usr/lib/llvm-$llvm_version}

# Without these, ccache refuses files that use a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
# Tests and benchmarks are to compile, and to leave the user's cache of kernels alone.
export POOL_CACHE_DIR=${POOL_CACHE_DIR-}
export PATH=$PWD/build/bin:$PWD/.venv/bin:$llvm_prefix/bin:$PATH

# Runs a command with huge pages for its heap, which speeds up Clang by a tenth or more.
with_huge_pages() {
  GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864 "$@"
}

install_system_packages() {
  [[ -z ${POOL_NO_APT:-} ]] || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  # Debian 12 has LLVM 22 only in its security suite, which a bare root does not list.
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if grep -qx VERSION_CODENAME=bookworm /etc/os-release &&
    ! grep -rqs '^[^#]*bookworm-security' /etc/apt/sources.list /etc/apt/sources.list.d; then
    mkdir -p build
    { cat /etc/apt/sources.list 2>/dev/null || true; } >build/sources.list
    echo "deb http://deb.debian.org/debian-security bookworm-security main" >>build/sources.list
    apt+=(-o "Dir::Etc::SourceList=$PWD/build/sources.list")
  fi
  if ! { "${apt[@]}" update &&
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null; }; then
    echo "Could not install them. See 'Without root' in docs/building.md." >&2
    exit 1
  fi
}

# Installs ptxas and nvdisasm into .venv. Neither needs a GPU, or the rest of CUDA.
install_nvidia_tools() {
  pip install --quiet --disable-pip-version-check --no-deps \
    nvidia-cuda-nvcc==13.2.86 nvidia-cuda-nvdisasm==13.2.86
}
