"""Times forward plus backward of each float workload, in PyTorch and in `mlir_pool.torch`."""

import argparse
import statistics
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from torch.nn import functional

import mlir_pool.torch
from timing import compare_in_turns, format_table
from workloads import WORKLOADS, Case, Runner, Workload, read_cases

DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
#: PyTorch is so slow on this layer that it would swamp the mean.
_OUTLIER = "boundary-loss-31"


def pool(library: ModuleType, w: Workload, x: Any) -> Any:
    axes = len(w.spatial)
    if not w.kernel:
        return getattr(library, f"adaptive_avg_pool{axes}d")(x, w.output_size or [1] * axes)
    if w.is_max:
        return getattr(library, f"max_pool{axes}d")(
            x, w.kernel, w.stride, w.pad, w.steps, w.ceil_mode
        )
    return getattr(library, f"avg_pool{axes}d")(
        x, w.kernel, w.stride, w.pad, w.ceil_mode, w.count_include_pad
    )


def measure(case: Case) -> list[float]:
    """Returns our speedup over PyTorch for forward plus backward, on one thread and on two."""
    w = case.workload
    x = torch.randn(case.shape, generator=torch.manual_seed(0)).to(DTYPES[w.dtype])
    x = (x.movedim(-1, 1) if case.channels_last else x).requires_grad_()
    dy = torch.randn_like(pool(functional, w, x))

    def step(library: ModuleType) -> Callable[[], Any]:
        return lambda: torch.autograd.grad(pool(library, w, x), x, dy)

    ours, theirs = step(mlir_pool.torch), step(functional)
    # f16 and bf16 need a loose tolerance, because PyTorch rounds the gradient to that type after
    # each addition.
    tolerance = 1e-4 if w.dtype == "f32" else 5e-2
    torch.testing.assert_close(ours(), theirs(), rtol=tolerance, atol=tolerance)
    speedups = []
    for threads in (1, 2):
        torch.set_num_threads(threads)
        runners = {"ours": Runner(ours, None), "theirs": Runner(theirs, None)}
        speedups.append(compare_in_turns(runners, "ours")["theirs"])
    return speedups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="of workload names")
    speedups: dict[str, list[float]] = {}
    for workload, channels_last in read_cases(WORKLOADS, parser.parse_args().only):
        if workload.dtype in DTYPES and workload.name != _OUTLIER:
            speedups.setdefault(workload.name, []).extend(measure(Case(workload, channels_last)))
    columns = list(zip(*speedups.values(), strict=True))
    speedups["**geometric mean**"] = list(map(statistics.geometric_mean, columns))
    header = ["forward plus backward", "first, 1 thread", "first, 2", "last, 1 thread", "last, 2"]
    print(
        format_table(header, ([name, *(f"{x:.2f}" for x in row)] for name, row in speedups.items()))
    )


if __name__ == "__main__":
    main()
