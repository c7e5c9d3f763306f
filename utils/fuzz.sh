#!/usr/bin/env bash
# Runs test/fuzz/NAME.py, after utils/test.sh has set things up: utils/fuzz.sh NAME --help
set -euo pipefail
source "$(dirname "$0")/environment.sh"

PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}test/python:benchmarks/gpu exec python "test/fuzz/$1.py" "${@:2}"
