"""Installs PyTorch, onnxruntime and oneDNN from conda-forge into a folder.

The tests use PyTorch as an oracle and the benchmark times all three. They come
from conda-forge because it has CPU-only builds and a current oneDNN.
"""

import argparse
import asyncio
import os
import sys
from pathlib import Path

import rattler

PACKAGES = (
    # The extension module is built for this minor version.
    f"python {sys.version_info.major}.{sys.version_info.minor}.*",
    # The tests use TorchScript, which PyTorch 2.16 no longer has.
    "pytorch-cpu >=2.10,<2.14",
    "onnxruntime >=1.24 *cpu*",
    "onednn 3.* omp*",
    "fftw",
    # The tests use kinds of test cases that ONNX 1.24 no longer has.
    "onnx <1.23",
    "numpy",
    "matplotlib-base",
    "ml_dtypes",
    "pytest",
    "scipy",
    "spirv-tools >=2026",
)


async def install(prefix: Path, packages: list[str]) -> None:
    """Solves for `packages` and installs them into `prefix`."""
    records = await rattler.solve(
        ["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False)


def main() -> None:
    """Installs the packages, unless the folder already has them all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("more", nargs="*", metavar="PACKAGE")
    parser.add_argument("--only", nargs="+", default=PACKAGES, help="in the place of the peers")
    options = parser.parse_args()
    prefix, packages = options.prefix.resolve(), [*options.only, *options.more]
    stamp = prefix / "requested-packages.txt"
    if stamp.exists() and set(stamp.read_text().splitlines()) >= set(packages):
        return
    print(f"Installing {', '.join(p.split()[0] for p in packages)} into {prefix}", flush=True)
    asyncio.run(install(prefix, packages))
    stamp.write_text("\n".join(packages))
    # Rattler's threads are still running, and can crash an interpreter that is shutting down.
    os._exit(0)


if __name__ == "__main__":
    main()
