#!/usr/bin/env bash
# Shows that pool-opt emits the same IR whether Clang or GCC has built it, though the two evaluate
# the arguments of a call in opposite orders. Run it after utils/test.sh. CI has no time for it.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

cmake --preset gcc -DMLIR_DIR="$llvm_prefix/lib/cmake/mlir"
ninja -C build-gcc pool-opt
utils/fuzz.sh same_output build/bin/pool-opt build-gcc/bin/pool-opt "$@"
