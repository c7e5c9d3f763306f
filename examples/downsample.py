"""Shrinks a test picture by max, average and spectral pooling, and saves them side by side."""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import mlir_pool as mp

SIDE, FACTOR = 768, 4


def draw_rings() -> NDArray[np.float32]:
    """Rings that get finer away from the middle, and so show any aliasing."""
    y, x = np.mgrid[:SIDE, :SIDE] - SIDE / 2
    rings: NDArray[np.float32] = 0.5 + 0.4 * np.cos(0.6 * np.pi * (x * x + y * y) / SIDE, dtype="f")
    return rings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="a .png file")
    picture = draw_rings()[None, None]
    panels = [
        mp.max_pool(picture, FACTOR),
        mp.avg_pool(picture, FACTOR),
        mp.spectral_pool(picture, SIDE // FACTOR),
    ]
    row = np.hstack([np.pad(panel[0, 0], 4, constant_values=1) for panel in panels])
    Image.fromarray((255 * row.clip(0, 1)).astype(np.uint8)).save(parser.parse_args().output)


if __name__ == "__main__":
    main()
