#!/usr/bin/env bash
# Writes the op and pass references from TableGen, into docs or the given folder.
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
