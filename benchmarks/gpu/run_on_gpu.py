"""Checks and times the kernels in this folder, beside PyTorch and a copy on the device.

It needs PyTorch, the Vulkan loader and a driver, and nothing of MLIR.
"""

import argparse
import json
import re
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

from pool_vulkan import Array, Buffer, Bundle, Device, VulkanError

HERE = Path(__file__).parent
TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
TYPES |= {"i8": torch.int8, "ui8": torch.uint8, "i64": torch.int64}
#: A case that moves more than this is not served by a GPU's cache.
LARGE_BYTES = 128 << 20

Entry = dict[str, Any]


def pool(case: Entry, x: Any) -> list[Any]:
    """PyTorch's results, for `x` as (N, C, spatial...)."""
    rank = x.ndim - 2
    if not case["kernel"]:
        return [getattr(functional, f"adaptive_avg_pool{rank}d")(x, case["output_size"] or 1)]
    window = (case["kernel"], case["stride"], case["pad"])
    if case["op"] == "avg":
        average = getattr(functional, f"avg_pool{rank}d")
        return [average(x, *window, case["ceil_mode"], case["count_include_pad"])]
    has_indices = case["op"] == "max_with_indices"
    results = getattr(functional, f"max_pool{rank}d")(
        x, *window, case["dilation"] or 1, ceil_mode=case["ceil_mode"], return_indices=has_indices
    )
    return list(results) if has_indices else [results]


def is_right(case: Entry, found: Any, expected: Any) -> bool:
    if case["op"].startswith("max"):
        return bool(torch.equal(found, expected.to(found.dtype)))
    if not found.is_floating_point():  # Halves round away from zero.
        return bool(torch.equal(found.float(), (expected * (1 + 2**-20)).round()))
    tolerance = 2 * torch.finfo(found.dtype).eps
    return bool(torch.allclose(found.float(), expected, rtol=tolerance, atol=1e-5))


def median_of(measure: Callable[[], float]) -> float:
    times = [measure()]
    while len(times) < 4 or (len(times) < 50 and sum(times) < 0.2):
        times.append(measure())
    return statistics.median(times[1:])


def time_pytorch(case: Entry, x: Any) -> float | None:
    """Replays a graph of one call, which leaves out the launch, as our timestamps do."""
    try:
        pool(case, x)
    except RuntimeError:  # Not for this type.
        return None
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        pool(case, x)

    def measure() -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        # The device is kept busy until the graph is queued behind the first event.
        torch.cuda._sleep(200_000)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1e3

    return median_of(measure)


def measure(device: Device, case: Entry) -> dict[str, float]:
    """Times in seconds, and the bytes that the case moves."""
    place = "cuda" if torch.cuda.is_available() else "cpu"
    channel = -1 if case["channels_last"] else 1
    shape = torch.empty(case["shape"], device="meta").movedim(1, channel).shape
    x = (40 * torch.randn(shape, device=place)).to(TYPES[case["dtype"]])
    x = x / 32 if x.is_floating_point() else x
    expected = [y.movedim(1, channel) for y in pool(case, x.movedim(channel, 1).float())]

    elements = [case["dtype"], "i64"][: len(expected)]
    found = [torch.empty(y.shape, dtype=TYPES[e]) for y, e in zip(expected, elements, strict=True)]
    host = x.cpu()
    source, *sinks = (Buffer(device, y.nbytes) for y in (host, *found))
    source.write(host.data_ptr())
    arguments = [Array(case["dtype"], shape, source)]
    results = [Array(e, y.shape, b) for e, y, b in zip(elements, found, sinks, strict=True)]
    bundle = Bundle(device, HERE / case["bundle"])
    bundle.run("pool", arguments, results)
    for y, sink, wanted in zip(found, sinks, expected, strict=True):
        sink.read(y.data_ptr())
        if not is_right(case, y, wanted.cpu()):
            sys.exit(f"{case['bundle']}: the result differs from PyTorch's")

    moved = sum(buffer.size for buffer in (source, *sinks))
    first, second = Buffer(device, moved // 2), Buffer(device, moved // 2)
    row = {"bytes": moved, "ours": median_of(lambda: bundle.run("pool", arguments, results))}
    row["copy"] = median_of(lambda: second.copy_from(first))
    if place == "cuda" and (seconds := time_pytorch(case, x.movedim(channel, 1))):
        row["PyTorch"] = seconds
    return row


def summarize(rows: list[dict[str, float]]) -> None:
    if speedups := [row["PyTorch"] / row["ours"] for row in rows if "PyTorch" in row]:
        mean = statistics.geometric_mean(speedups)
        print(f"Speedup over PyTorch: {mean:.2f} geometric mean, {min(speedups):.2f} least")
    if shares := [row["copy"] / row["ours"] for row in rows if row["bytes"] > LARGE_BYTES]:
        mean = statistics.geometric_mean(shares)
        print(f"Of the copy's bandwidth, on large cases: {mean:.0%}, {min(shares):.0%} least")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="of names such as vgg.*-last-64"
    )
    parser.add_argument("--device", help="its number, or part of its name")
    options = parser.parse_args()
    cases = json.loads((HERE / "cases.json").read_bytes())
    cases = [case for case in cases if re.search(options.only, case["bundle"])]
    try:
        device = Device(HERE / "libpool_vulkan.so", options.device)
    except VulkanError as error:
        sys.exit(str(error))
    torch.manual_seed(0)
    columns = ("ours", "PyTorch", "copy")
    print(f"{device.info.name.decode()}, in microseconds\n\n| case | {' | '.join(columns)} |")
    print("| --- | ---: | ---: | ---: |")
    rows = []
    for case in cases:
        if case["bytes"] > device.info.binding_bytes:
            print(f"| {case['bundle']} | too large for the device | | |")
            continue
        rows.append(row := measure(device, case))
        cells = (f"{1e6 * row[name]:.1f}" if name in row else "" for name in columns)
        print(f"| {case['bundle']} | {' | '.join(cells)} |", flush=True)
    print(f"\n{len(rows)} of {len(cases)} cases ran, and each agrees with PyTorch.")
    if device.info.is_software:
        print("This is a software driver, so its times say nothing about a GPU.")
    else:
        summarize(rows)
    sys.exit(0 if rows else "no case ran")


if __name__ == "__main__":
    main()
