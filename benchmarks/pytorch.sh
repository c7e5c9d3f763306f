#!/usr/bin/env bash
# Times mlir_pool.torch next to PyTorch: forward plus backward, whole models, and first calls.
set -euo pipefail
source "$(dirname "$0")/../utils/environment.sh"

utils/build.sh >&2
python utils/install_peers.py .peers "torchvision * cpu*" huggingface_hub safetensors >&2
export PYTHONPATH=build/python
.peers/bin/python benchmarks/training.py
.peers/bin/python benchmarks/models.py
.peers/bin/python benchmarks/first_calls.py
