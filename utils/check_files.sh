#!/usr/bin/env bash
# Shows that every file compiles and links without the unity build and the precompiled header,
# which can both hide a missing include. Run it after utils/build.sh. CI has no time for it.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

cmake --preset separate-files -DMLIR_DIR="$llvm_prefix/lib/cmake/mlir"
ninja -C build-separate-files -k 0
echo "Every file compiles by itself."
