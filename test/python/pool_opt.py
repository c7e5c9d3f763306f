"""Runs `pool-opt`."""

import subprocess
from pathlib import Path

import mlir_pool

ROOT = Path(__file__).parents[2]
#: The build that the package is from.
BUILD = Path(mlir_pool.__file__).parents[2]
TOOLS = BUILD / "bin"


def pool_opt(source, *flags, check=True):
    command = [TOOLS / "pool-opt", *flags]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=check)
