#!/usr/bin/env bash
# Writes the op and pass references from TableGen, and the IR of the walk-through from pool-opt,
# into docs or the given folder.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

folder=${1:-docs}
tablegen() { mlir-tblgen -I include -I "$llvm_prefix/include" "$@"; }

tablegen -gen-dialect-doc -dialect=pool include/pool/Dialect/IR/PoolOps.td |
  grep -vE '^(\[TOC\]$|Traits: |Interfaces: |Effects: )' | cat --squeeze-blank >"$folder/ops.md"
{
  echo "# Passes"
  tablegen -gen-pass-doc include/pool/Dialect/Transforms/Passes.td
  tablegen -gen-pass-doc include/pool/Conversion/Passes.td
} >"$folder/passes.md"
{
  echo "# Internal passes"
  echo
  echo "These are steps of the pipelines. They have names so that they can be tested and debugged,"
  echo "and may change in any release. [Passes](passes.md) has the public ones."
  for library in Conversion/OnnxToPool Program Codegen/Common Codegen/CPU Codegen/GPU Codegen/GPU/SPIRV; do
    printf '\n## `lib/%s`\n' $library
    tablegen -gen-pass-doc lib/$library/Passes.td
  done
} >"$folder/internal-passes.md"
walkthrough=$(python utils/run_console_blocks.py docs/walkthrough.md)
echo "$walkthrough" >"$folder/walkthrough.md"
