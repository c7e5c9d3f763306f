#!/usr/bin/env bash
# Runs the linters and the type checker, after utils/test.sh has set things up.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

find benchmarks cmake examples include lib python test tools unittests -regex '.*\.\(c\|cpp\|h\)' -print0 |
  xargs -0 clang-format --dry-run -Werror
ruff check --quiet
ruff format --quiet --check
mypy
mkdir -p build/docs
utils/generate_docs.sh build/docs
for page in ops.md passes.md internal-passes.md walkthrough.md; do
  diff docs/$page build/docs/$page || { echo "Run utils/generate_docs.sh." >&2; exit 1; }
done
python utils/check_layers.py build
with_huge_pages python utils/tidy.py build
clang-tidy --quiet benchmarks/Peers.cpp -- -std=c++17 -isystem .peers/include
clang-tidy --quiet examples/downstream/driver.cpp -- -std=c++17 -Iinclude -isystem build/include \
  -isystem "$llvm_prefix/include"
pool-compile examples/stem.mlir --target cpu -o build/stem
clang-tidy --quiet test/Inputs/CallKernel.c test/Inputs/FakeCpu.c --
clang-tidy --quiet examples/run_stem.c -- -DTHREADS -Iinclude -isystem build/stem
