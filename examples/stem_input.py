"""Writes an input for stem.mlir: a test picture after a ResNet's first layer.

That layer is a 7x7 convolution with stride 2 and a ReLU. Trained ones are mostly
edge detectors, so this uses 64 Gabor filters.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def main() -> None:
    """Saves an array of 1x112x112x64 floats."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="a .npy file")
    output = parser.parse_args().output

    y, x = np.mgrid[-112:112, -112:112]
    picture = np.cos((x**2 + y**2) / 150)  # Rings of every direction and frequency.

    v, u = np.mgrid[-3:4, -3:4]
    filters = [
        np.exp(-(u**2 + v**2) / 8) * np.sin(frequency * (u * np.cos(angle) + v * np.sin(angle)))
        for frequency in (0.4, 0.8, 1.2, 1.6)
        for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ]
    patches = sliding_window_view(np.pad(picture, 3), (7, 7))[::2, ::2]
    features = np.einsum("hwij,cij->hwc", patches, filters)
    np.save(output, np.maximum(features, 0).astype(np.float32)[np.newaxis])


if __name__ == "__main__":
    main()
