"""Checks and times whole networks before and after `mlir_pool.torch.convert`."""

import copy
import statistics
import sys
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

    Only ResNet-18 and its stem have trained weights. The others have random ones.
    """
    torch.manual_seed(0)
    resnet = models.resnet18()
    weights = huggingface_hub.hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
    resnet.load_state_dict(safetensors.torch.load_file(weights))
    yield "ResNet stem", torch.nn.Sequential(*list(resnet.children())[:4]), 224
    yield "ResNet-18", resnet, 224
    yield "DenseNet-121", models.densenet121(), 224
    yield "Inception-v3", models.inception_v3(init_weights=False), 299


def _compare(original: Any, converted: Any, x: Any) -> float:
    """Returns the speedup of `converted`."""
    runners = {
        "original": Runner(partial(original, x), None),
        "converted": Runner(partial(converted, x), None),
    }
    with torch.inference_mode():
        torch.testing.assert_close(converted(x), original(x), rtol=1e-4, atol=1e-4)
        return statistics.median(
            compare_in_turns(runners, "converted")["original"] for _ in range(5)
        )


def measure_eager(network: Any, side: int, layout: Any) -> Iterator[float]:
    """Yields the speedup of the converted network over the original, on one thread and on two."""
    original = copy.deepcopy(network).eval().to(memory_format=layout)
    converted = mlir_pool.torch.convert(copy.deepcopy(original))
    x = torch.randn(1, 3, side, side).contiguous(memory_format=layout)
    for threads in (1, 2):
        torch.set_num_threads(threads)
        yield _compare(original, converted, x)


def measure_compiled(network: Any, side: int) -> float:
    """The same under `torch.compile`, on two threads."""
    torch.set_num_threads(2)
    torch.compiler.reset()
    converted = mlir_pool.torch.convert(copy.deepcopy(network).eval())
    pair = (torch.compile(model, fullgraph=True) for model in (network.eval(), converted))
    return _compare(next(pair), next(pair), torch.randn(1, 3, side, side))


def main() -> None:
    layouts = (torch.contiguous_format, torch.channels_last)
    rows = []
    for name, network, side in load_networks():
        speedups = [x for layout in layouts for x in measure_eager(network, side, layout)]
        rows.append([name, *(f"{x:.2f}" for x in [*speedups, measure_compiled(network, side)])])
        print(*rows[-1], file=sys.stderr)
    header = [
        "inference",
        "first, 1 thread",
        "first, 2",
        "last, 1 thread",
        "last, 2",
        "compiled, 2",
    ]
    print(f"\n{format_table(header, rows)}")


if __name__ == "__main__":
    main()
