#!/usr/bin/env bash
# Runs test/fuzz/NAME.py, after utils/test.sh has set things up: utils/fuzz.sh NAME --help
set -euo pipefail
source "$(dirname "$0")/environment.sh"

# POOL_FUZZ_PYTHON names a Python that has its own mlir_pool, such as one with the wheel. The default
# has the peers, which only `compare` on the CPU needs.
if [[ -z ${POOL_FUZZ_PYTHON:-} ]]; then
  POOL_FUZZ_PYTHON=.peers/bin/python PYTHONPATH=${PYTHONPATH:-build/python}
fi
export PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}test/python:test/oracle:benchmarks:benchmarks/gpu
exec "$POOL_FUZZ_PYTHON" "test/fuzz/$1.py" "${@:2}"
