"""Writes the GPU benchmark, compiled, to a folder that runs on a machine without MLIR."""

import argparse
import dataclasses
import itertools
import json
import math
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mlir_pool import _arrays
from workloads import WORKLOADS, Case, read_cases, shaped_type

ROOT = Path(__file__).parents[1]
BATCHES = (1, 64)
#: With its batch replaced, this workload would be the same as resnet-stem.
DUPLICATE = "resnet-stem-b32"
#: The workloads whose gradients are timed too.
GRADIENTS = ("resnet-stem", "vgg-pool1", "inception-branch", "densenet-transition")
#: The lengths of complex transforms, and about how many elements they have at a batch of 1.
TRANSFORMS = ([64], [1000], [1024], [4096], [256, 256])
TRANSFORM_ELEMENTS = 2**18

#: An entry of cases.json, and the source of its function @pool.
Packed = tuple[dict[str, Any], str]


def gradient_source(case: Case) -> str:
    """The gradient of a workload that has a window, and neither dilation nor ceil mode."""
    w = case.workload
    axes = zip(w.spatial, w.kernel, w.stride, w.pad, strict=True)
    pooled = [*w.shape[:2], *((n + 2 * p - k) // s + 1 for n, k, s, p in axes)]
    sizes = Case(dataclasses.replace(w, shape=pooled), case.channels_last).shape
    arguments = {"dy": shaped_type("tensor", sizes, w.dtype)}
    flags = ["count_include_pad"] * w.count_include_pad
    flags += ["channels_first"] * (not case.channels_last)
    if w.is_max:
        arguments["indices"] = shaped_type("tensor", sizes, "i64")
        shapes = {"size": w.spatial}
        op = "max_pool_grad %dy, %indices, %size"
    else:
        pads = [pad for pad in w.pad for _ in range(2)]
        shapes = {"kernel": w.kernel, "stride": w.stride, "pad": pads, "size": w.spatial}
        op = "avg_pool_grad %dy, %kernel, %stride, %pad size %size"
    types = {name: f"!pool.shape<{len(value)}>" for name, value in shapes.items()}
    result = shaped_type("tensor", case.shape, w.dtype)
    parameters = ", ".join(f"%{name}: {tensor}" for name, tensor in arguments.items())
    constants = (f"%{name} = pool.const_shape {shapes[name]} : {types[name]}" for name in shapes)
    return f"""func.func @pool({parameters}) -> {result} {{
      {" ".join(constants)}
      %dx = pool.{op} {" ".join(flags)} : ({", ".join((arguments | types).values())}) -> {result}
      return %dx : {result}
    }}"""


def list_poolings(only: str) -> Iterator[Packed]:
    for listed, channels_last in read_cases(WORKLOADS, only):
        for batch in BATCHES if listed.name != DUPLICATE else ():
            workload = dataclasses.replace(listed, shape=[batch, *listed.shape[1:]])
            case = Case(workload, channels_last)
            name = f"{workload.name}-{case.layout}-{batch}"
            size = math.prod(workload.shape) * _arrays.DTYPES[workload.dtype].itemsize
            entry = dataclasses.asdict(workload) | {"channels_last": channels_last, "bytes": size}
            yield entry | {"kind": "pooling", "bundle": name}, case.source()
            if workload.name in GRADIENTS:
                yield entry | {"kind": "gradient", "bundle": f"grad-{name}"}, gradient_source(case)


def list_transforms(only: str) -> Iterator[Packed]:
    for lengths, batch in itertools.product(TRANSFORMS, BATCHES):
        shape = [batch * TRANSFORM_ELEMENTS // math.prod(lengths), *lengths]
        name = "fft-" + "x".join(map(str, lengths))
        tensor = shaped_type("tensor", [*shape, 2], "f32")
        source = f"""func.func @pool(%x: {tensor}) -> {tensor} {{
          %y = pool.fft %x axes {list(range(1, len(shape)))} : ({tensor}) -> {tensor}
          return %y : {tensor}
        }}"""
        size = math.prod(shape) * 2 * _arrays.DTYPES["f32"].itemsize
        if re.search(only, name):
            entry = {"kind": "transform", "shape": shape, "bytes": size}
            yield entry | {"bundle": f"{name}-{batch}"}, source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="of workload names")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for path in (*(ROOT / "benchmarks/gpu").glob("*.py"), ROOT / "build/lib/libpool_vulkan.so"):
        shutil.copy(path, options.folder)

    cases = [*list_poolings(options.only), *list_transforms(options.only)]
    command = [str(ROOT / "build/bin/pool-compile"), "-", "--target=spirv", "-o"]
    for entry, source in cases:
        folder = options.folder / entry["bundle"]
        subprocess.run([*command, folder], input=source.encode(), check=True)
    (options.folder / "cases.json").write_text(json.dumps([entry for entry, _ in cases]))
    print(f"Copy {options.folder} to a machine with a GPU, and run run_on_gpu.py in it.")


if __name__ == "__main__":
    main()
