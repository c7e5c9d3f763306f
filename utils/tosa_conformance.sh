#!/usr/bin/env bash
# Installs what is missing, builds, and runs TOSA's conformance tests of its poolings.
# Arguments go to test/conformance/run.py; try --help.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

utils/build.sh >&2
install_system_packages mesa-vulkan-drivers vulkan-validationlayers
# TOSA's tools need other versions of NumPy and ml_dtypes than those in .venv.
tools=build/tosa-tools
if ! cmp -s test/conformance/requirements.txt $tools/installed-from; then
  python -m venv --clear $tools
  $tools/bin/pip install --quiet --disable-pip-version-check -r test/conformance/requirements.txt
  cp test/conformance/requirements.txt $tools/installed-from
fi
PYTHONPATH=build/python:test/python exec $tools/bin/python test/conformance/run.py "$@"
