#!/usr/bin/env bash
# Installs what is missing, builds, and runs all the tests and the linters.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

utils/build.sh
python utils/install_peers.py .peers

lit --succinct --verbose --no-progress-bar build/test
pytest --numprocesses=auto test/python
PYTHONPATH=build/python .peers/bin/python -m pytest test/oracle
# The benchmark checks each contender's result. Its times do not matter here.
benchmarks/run.sh --only "head|ett" --report build/benchmark-report
python benchmarks/forms.py --only densenet >/dev/null
utils/lint.sh
echo "All tests and linters passed."
