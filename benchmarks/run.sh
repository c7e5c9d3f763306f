#!/usr/bin/env bash
# Builds the project, installs the peers into .peers and times them all.
# Arguments go to benchmark.py; try --help.
set -euo pipefail
source "$(dirname "$0")/../utils/environment.sh"

utils/build.sh >&2
python utils/install_peers.py .peers >&2
clang++ -O3 -march=native -std=c++17 -fopenmp=libomp -shared -fPIC benchmarks/Peers.cpp \
  -isystem .peers/include -L.peers/lib -Wl,-rpath,"$PWD/.peers/lib" -ldnnl -o build/lib/libpeers.so
PYTHONPATH=build/python exec .peers/bin/python benchmarks/benchmark.py "$@"
