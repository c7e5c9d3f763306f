"""Checks and times whole networks before and after `mlir_pool.torch.convert`."""

import copy
import statistics
from collections.abc import Iterator
from functools import partial
from typing import Any

import huggingface_hub
import safetensors.torch
import torch
from torchvision import models

import mlir_pool.torch
from timing import compare_in_turns, format_table
from workloads import Runner


def load_networks() -> Iterator[tuple[str, Any, int]]:
    """Yields each network's name, the network, and the height and width of its square input.

    Only ResNet-18 has trained weights. The others have random ones.
    """
    torch.manual_seed(0)
    resnet = models.resnet18()
    weights = huggingface_hub.hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
    resnet.load_state_dict(safetensors.torch.load_file(weights))
    yield "ResNet-18", resnet, 224
    yield "DenseNet-121", models.densenet121(), 224
    yield "Inception-v3", models.inception_v3(init_weights=False), 299


def measure(network: Any, side: int, layout: Any) -> Iterator[float]:
    """Yields the speedup of the converted network over the original, on one thread and on two."""
    original = network.eval().to(memory_format=layout)
    converted = mlir_pool.torch.convert(copy.deepcopy(original))
    x = torch.randn(1, 3, side, side).contiguous(memory_format=layout)
    runners = {
        "original": Runner(partial(original, x), None),
        "converted": Runner(partial(converted, x), None),
    }
    for threads in (1, 2):
        torch.set_num_threads(threads)
        with torch.inference_mode():
            torch.testing.assert_close(converted(x), original(x))
            yield statistics.median(
                compare_in_turns(runners, "converted")["original"] for _ in range(5)
            )


def main() -> None:
    layouts = (torch.contiguous_format, torch.channels_last)
    rows = [
        [name, *(f"{x:.2f}" for layout in layouts for x in measure(network, side, layout))]
        for name, network, side in load_networks()
    ]
    header = ["inference", "first, 1 thread", "first, 2", "last, 1 thread", "last, 2"]
    print(f"\n{format_table(header, rows)}")


if __name__ == "__main__":
    main()
