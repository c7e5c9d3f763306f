# shellcheck shell=bash
# Sourced by the other scripts: where the toolchain is, and how ccache behaves.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# LLVM_PREFIX names an LLVM 22 build or install tree with MLIR and clang.
llvm_prefix=${LLVM_PREFIX:-/usr/lib/llvm-22}

# Without these, ccache refuses files that use a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
export PATH=$PWD/build/bin:$PWD/.venv/bin:$llvm_prefix/bin:$PATH
