"""What new processes and new shapes cost, with an empty cache on disk and with a full one."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
import torch
from torchvision import models

import mlir_pool as mp
import mlir_pool.torch
from timing import format_table

_ROUNDS, _IMAGES = 3, 40


def time_first_call() -> float:
    x = np.ones((1, 64, 112, 112), np.float32)
    start = time.perf_counter()
    mp.max_pool(x, 3, 2, 1)
    return time.perf_counter() - start


def time_images(converts: bool) -> float:
    """Each process gets the same images in another order, as a loader that shuffles gives them."""
    sizes = random.Random(0)
    images = [torch.randn(1, 3, *sizes.sample(range(200, 400), 2)) for _ in range(_IMAGES)]
    random.shuffle(images)
    network = models.resnet18().eval()
    with torch.inference_mode():
        network(torch.randn(1, 3, 64, 64))
        start = time.perf_counter()
        if converts:
            mlir_pool.torch.convert(network)
        for image in images:
            network(image)
        return time.perf_counter() - start


_JOBS: dict[str, Callable[[], float]] = {
    "call": time_first_call,
    "plain": lambda: time_images(converts=False),
    "converted": lambda: time_images(converts=True),
}


def time_process(job: str, cache: str) -> float:
    environment = os.environ | {"POOL_CACHE_DIR": cache}
    return float(subprocess.check_output([sys.executable, __file__, job], env=environment))


def main() -> None:
    rounds = []
    for _ in range(_ROUNDS):
        with tempfile.TemporaryDirectory() as cache:
            jobs = ("call", "call", "converted", "plain", "converted")
            rounds.append([time_process(job, cache) for job in jobs])
    call, second_call, cold, plain, warm = map(statistics.median, zip(*rounds, strict=True))
    rows = [
        ["The first call of a pooling", f"{1e3 * call:.0f} ms", f"{1e3 * second_call:.1f} ms", ""],
        [f"ResNet-18 on {_IMAGES} sizes of image", *(f"{x:.2f} s" for x in (cold, warm, plain))],
    ]
    print(f"\n{format_table(['in a new process', 'empty cache', 'full cache', 'PyTorch'], rows)}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(_JOBS[sys.argv[1]]())
    else:
        main()
