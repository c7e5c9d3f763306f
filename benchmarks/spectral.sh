#!/usr/bin/env bash
# Times the Fourier transforms and spectral pooling. Arguments go to spectral.py.
set -euo pipefail
source "$(dirname "$0")/../utils/environment.sh"

utils/build.sh >&2
python utils/install_peers.py .peers >&2
PYTHONPATH=build/python exec .peers/bin/python benchmarks/spectral.py "$@"
