#!/usr/bin/env bash
# Builds the project, installs the peers into .peers and times them all.
# Arguments go to benchmark.py; try --help.
set -euo pipefail
source "$(dirname "$0")/../utils/environment.sh"

utils/build.sh >&2
python utils/install_peers.py .peers >&2
# The benchmark says so if one of these is missing, and goes on without it.
(install_system_packages libxnnpack-dev libpthreadpool-dev) >&2 || true
pip --python .peers/bin/python install --quiet --no-deps --root-user-action=ignore \
  --disable-pip-version-check -r benchmarks/requirements.txt >&2 || true
clang++ -O3 -march=native -std=c++17 -fopenmp=libomp -shared -fPIC benchmarks/Peers.cpp \
  -isystem .peers/include -L.peers/lib -Wl,-rpath,"$PWD/.peers/lib" -ldnnl -o build/lib/libpeers.so
# OpenMP spins for this many milliseconds after a call, and the next contender has to wait.
KMP_BLOCKTIME=10 PYTHONPATH=build/python exec .peers/bin/python benchmarks/benchmark.py "$@"
