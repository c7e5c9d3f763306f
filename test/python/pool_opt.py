"""Runs `pool-opt`."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def pool_opt(source, *flags, check=True):
    command = [ROOT / "build/bin/pool-opt", *flags]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=check)
