#!/usr/bin/env bash
# Times mlir_pool.torch next to PyTorch: forward plus backward, and then whole models.
set -euo pipefail
source "$(dirname "$0")/../utils/environment.sh"

utils/build.sh >&2
python utils/install_peers.py .peers "torchvision * cpu*" huggingface_hub safetensors >&2
export PYTHONPATH=build/python
.peers/bin/python benchmarks/training.py
.peers/bin/python benchmarks/models.py
