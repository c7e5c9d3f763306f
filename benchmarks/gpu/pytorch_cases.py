"""Each case of the GPU benchmark in PyTorch, which gives its inputs and its expected results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional

TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
TYPES |= {"i8": torch.int8, "ui8": torch.uint8, "i64": torch.int64}
PLACE = "cuda" if torch.cuda.is_available() else "cpu"

#: One entry of cases.json, which pack_gpu.py writes.
Entry = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """The tensors are in the layout of the case's bundle."""

    arguments: list[Any]
    expected: list[Any]
    #: Computes the case in PyTorch. It raises `RuntimeError` for a type that PyTorch lacks.
    run: Callable[[], object]
    #: The absolute error that a sum of floats may have. None asks for equal results.
    tolerance: float | None


def pool(case: Entry, x: Any, with_indices: bool) -> list[Any]:
    """PyTorch's results, for `x` as (N, C, spatial...)."""
    rank = x.ndim - 2
    if not case["kernel"]:
        return [getattr(functional, f"adaptive_avg_pool{rank}d")(x, case["output_size"] or 1)]
    window = (case["kernel"], case["stride"], case["pad"])
    if case["op"] == "avg":
        average = getattr(functional, f"avg_pool{rank}d")
        return [average(x, *window, case["ceil_mode"], case["count_include_pad"])]
    results = getattr(functional, f"max_pool{rank}d")(
        x, *window, case["dilation"] or 1, ceil_mode=case["ceil_mode"], return_indices=with_indices
    )
    return list(results) if with_indices else [results]


def to_layout(case: Entry, x: Any) -> Any:
    return x.movedim(1, -1) if case["channels_last"] else x


def draw(case: Entry, shape: list[int]) -> Any:
    """A random tensor of `shape`, which is (N, C, spatial...), stored in the case's layout."""
    stored = to_layout(case, torch.empty(shape, device="meta")).shape
    dtype = TYPES[case["dtype"]]
    x = (torch.randn(stored, device=PLACE) * (1 if dtype.is_floating_point else 40)).to(dtype)
    return x.movedim(-1, 1) if case["channels_last"] else x


def prepare_pooling(case: Entry) -> Trial:
    x = draw(case, case["shape"])
    with_indices = case["op"] == "max_with_indices"
    y, *indices = pool(case, x.float(), with_indices)
    is_sum = x.is_floating_point() and not case["op"].startswith("max")
    if not x.is_floating_point():  # Halves round away from zero.
        y = (y * (1 + 2**-20)).round()
    return Trial(
        [to_layout(case, x)],
        [to_layout(case, result) for result in (y.to(x.dtype), *indices)],
        lambda: pool(case, x, with_indices),
        1e-5 if is_sum else None,
    )


def prepare_gradient(case: Entry) -> Trial:
    x = draw(case, case["shape"]).requires_grad_()
    y, *indices = pool(case, x, with_indices=case["op"] == "max")
    dy = draw(case, y.shape)

    def run() -> Any:
        return torch.autograd.grad(y, x, dy, retain_graph=True)[0]

    arguments = [to_layout(case, argument) for argument in (dy, *indices)]
    return Trial(arguments, [to_layout(case, run())], run, 1e-5)


def prepare_transform(case: Entry) -> Trial:
    x = torch.randn(case["shape"], dtype=torch.complex64, device=PLACE)

    def run() -> Any:
        return torch.fft.fftn(x, dim=tuple(range(1, x.ndim)))

    y = torch.view_as_real(run())
    return Trial([torch.view_as_real(x)], [y], run, 1e-5 * float(y.std()))


PREPARE = {"pooling": prepare_pooling, "gradient": prepare_gradient, "transform": prepare_transform}
