"""What new processes and new shapes cost, with an empty cache on disk and with a full one."""

import copy
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time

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


def compare_on_images() -> float:
    """Returns the time of the converted network over that of the plain one.

    Each process gets the same images in another order, as a loader that shuffles gives them. The
    two networks take turns at going first, since the first sets up the convolutions for both.
    """
    sizes = random.Random(0)
    images = [torch.randn(1, 3, *sizes.sample(range(200, 400), 2)) for _ in range(_IMAGES)]
    random.shuffle(images)
    plain = models.resnet18().eval()
    seconds = {mlir_pool.torch.convert(copy.deepcopy(plain)): 0.0, plain: 0.0}
    with torch.inference_mode():
        plain(torch.randn(1, 3, 64, 64))
        for number, image in enumerate(images):
            for network in list(seconds)[:: 1 if number % 2 else -1]:
                start = time.perf_counter()
                network(image)
                seconds[network] += time.perf_counter() - start
    ours, theirs = seconds.values()
    return ours / theirs


def run_process(job: str, cache: str) -> float:
    environment = os.environ | {"POOL_CACHE_DIR": cache}
    return float(subprocess.check_output([sys.executable, __file__, job], env=environment))


def main() -> None:
    rounds = []
    for _ in range(_ROUNDS):
        with tempfile.TemporaryDirectory() as cache:
            rounds.append([run_process(job, cache) for job in ("call", "call", "images", "images")])
    call, second_call, cold, warm = map(statistics.median, zip(*rounds, strict=True))
    rows = [
        ["The first call of a pooling", f"{1e3 * call:.0f} ms", f"{1e3 * second_call:.1f} ms"],
        [f"ResNet-18 on {_IMAGES} sizes, over PyTorch's time", f"{cold:.2f}", f"{warm:.2f}"],
    ]
    print(f"\n{format_table(['in a new process', 'empty cache', 'full cache'], rows)}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print({"call": time_first_call, "images": compare_on_images}[sys.argv[1]]())
    else:
        main()
