"""A seeded draw of ordinary layers, over every op, type, layout and rank."""

import math
import random

from workloads import Case, Workload

_OPS = {
    "max": 4,
    "max_with_indices": 3,
    "avg": 4,
    "lp": 1,
    "adaptive_avg": 2,
    "adaptive_max": 1,
    "adaptive_max_with_indices": 1,
    "global_avg": 1,
    "global_max": 0.5,
    "global_max_with_indices": 1,
}
_FLOATS = ["f32"] * 4 + ["f16", "bf16", "f64"]
_CHANNELS = [1, 2, 3, 3, 4, 5, 7, 8, 12, 16, 24, 32, 48, 64, 96, 100, 128, 256, 512, 1024]
#: The sizes of an axis, and of a large window, by the number of axes.
_SIZES = {1: (32, 20000), 2: (7, 400), 3: (4, 64)}
_LARGE_WINDOWS = {1: 200, 2: 21, 3: 5}
#: A layer has at least and at most so many elements, and PyTorch visits at most so many taps.
_ELEMENTS, _MOST_TAPS = (20_000, 4_000_000), 30_000_000


def _between(draw: random.Random, least: float, most: float) -> int:
    """A number whose logarithm is uniform."""
    return round(math.exp(draw.uniform(math.log(least), math.log(most))))


def _draw_window(draw: random.Random, op: str, rank: int) -> dict[str, list[int]]:
    size = draw.choice([2, 2, 3, 3, 3, 4, 5, _between(draw, 4, _LARGE_WINDOWS[rank])])
    stride = draw.choice([1, 2, size])
    window = {"kernel": [size] * rank, "stride": [stride] * rank, "pad": [0] * rank}
    if op != "lp" and draw.random() < 0.5:
        window["pad"] = [(size - 1) // 2] * rank
    if rank > 1 and draw.random() < 0.15:
        for values, plain in zip(window.values(), (1, 1, 0), strict=True):
            values[0] = plain
    if op.startswith("max") and draw.random() < 0.1:
        window["dilation"] = [2] * rank
    return window


def _draw_workload(draw: random.Random, op: str, rank: int, dtype: str) -> Workload | None:
    side = _between(draw, *_SIZES[rank])
    spatial = [draw.choice([side, side, _between(draw, *_SIZES[rank])]) for _ in range(rank)]
    shape = [draw.choice([1, 1, 2, 4, 8, 32]), draw.choice(_CHANNELS), *spatial]
    if not _ELEMENTS[0] <= math.prod(shape) <= _ELEMENTS[1]:
        return None
    name = f"{op} {dtype} {'x'.join(map(str, shape))}"
    if op.startswith("global"):
        return Workload(name, op, shape, dtype)
    if op.startswith("adaptive"):
        size = [_between(draw, 2, n) for n in spatial]
        return Workload(f"{name} to {'x'.join(map(str, size))}", op, shape, dtype, output_size=size)
    window = _draw_window(draw, op, rank)
    taps = math.prod(shape) * math.prod(window["kernel"]) / math.prod(window["stride"])
    if taps > _MOST_TAPS or 2 * max(window["kernel"]) > min(spatial):
        return None
    name += "".join(f" {key[0]}{'x'.join(map(str, values))}" for key, values in window.items())
    p = draw.choice([1, 2, 2, 3, 2.5]) if op == "lp" else 0
    return Workload(
        name + (f" L{p}" if p else ""),
        op,
        shape,
        dtype,
        window["kernel"],
        window["stride"],
        window["pad"],
        window.get("dilation", []),
        count_include_pad=op == "avg" and draw.random() < 0.5,
        p=p,
    )


def draw_case(seed: int) -> Case:
    draw = random.Random(seed)
    (op,) = draw.choices(list(_OPS), list(_OPS.values()))
    rank = draw.choice([1, 2, 2, 2, 3])
    dtype = draw.choice(_FLOATS + ([] if op == "lp" else ["i8", "ui8"]))
    workload = None
    while workload is None:
        workload = _draw_workload(draw, op, rank, dtype)
    return Case(workload, channels_last=draw.random() < 0.5)
