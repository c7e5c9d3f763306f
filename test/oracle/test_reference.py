"""The reference interpreter against PyTorch."""

import itertools
import random

import numpy as np
import pytest
import torch
from torch.nn import functional

import mlir_pool as mp
from pooling_cases import Case, assert_agrees, random_array

SEEDS = range(40)


def draw_case(op, seed):
    """A case without a window, and its input as (N, C, spatial...)."""
    draw = random.Random(f"{op} {seed}")
    spatial = [draw.randint(7, 14) for _ in range(seed % 3 + 1)]
    case = Case(op, draw.choice(["f32", "f64"]), spatial, 2, 3, draw.random() < 0.5)
    x = random_array(np.random.default_rng(seed), [2, 3, *spatial], case.element)
    return draw, case, x


def draw_window(draw, case, most_dilation=1, padded=True):
    """Sets a window that PyTorch accepts, and returns its keyword arguments."""
    kernel = [draw.randint(1, 4) for _ in case.spatial]
    stride = [draw.randint(1, 4) for _ in case.spatial]
    pad = [draw.randint(0, k // 2) * padded for k in kernel]
    dilation = [draw.randint(1, most_dilation) for _ in case.spatial]
    ceil_mode = draw.random() < 0.5
    pads = list(itertools.chain.from_iterable(zip(pad, pad, strict=True)))
    case.shapes = {"kernel": kernel, "stride": stride, "pad": pads, "dilation": dilation}
    case.flags += ["ceil_mode"] * ceil_mode
    options = {"kernel_size": kernel, "stride": stride, "ceil_mode": ceil_mode}
    return options | {"padding": pad} if padded else options


def check(case, arrays, expected, summed=None):
    arrange = (lambda x: x) if case.channels_first else (lambda x: np.moveaxis(x, 1, -1))
    found = mp.compile(case.source(), "reference").f(*map(arrange, arrays))
    for ours, theirs in zip(found if case.indices else [found], expected, strict=True):
        assert_agrees(ours, arrange(theirs.numpy()), summed)


def pytorch(name, x, *arguments, **options):
    function = getattr(functional, f"{name}{x.ndim - 2}d")
    return function(torch.from_numpy(x), *arguments, **options)


@pytest.mark.parametrize("seed", SEEDS)
def test_max_pool(seed):
    draw, case, x = draw_case("max_pool", seed)
    options = draw_window(draw, case, most_dilation=2)
    case.indices = True
    dilation = case.shapes["dilation"]
    check(case, [x], pytorch("max_pool", x, dilation=dilation, return_indices=True, **options))


@pytest.mark.parametrize("seed", SEEDS)
def test_max_pool_with_uneven_pads(seed):
    """PyTorch can do these only by padding the input with -inf first."""
    draw, case, x = draw_case("max_pool", seed)
    options = draw_window(draw, case, most_dilation=2, padded=False) | {"ceil_mode": False}
    pads = [(draw.randint(0, 5), draw.randint(0, 5)) for _ in case.spatial]
    case.shapes["pad"] = list(itertools.chain.from_iterable(pads))
    case.flags = ["allow_empty_windows"]
    padded = np.pad(x, [(0, 0), (0, 0), *pads], constant_values=-np.inf)
    check(case, [x], [pytorch("max_pool", padded, dilation=case.shapes["dilation"], **options)])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rule", ["", "count_include_pad", "divisor -5"])
def test_avg_pool(rule, seed):
    draw, case, x = draw_case("avg_pool", seed)
    options = draw_window(draw, case) | {"count_include_pad": rule == "count_include_pad"}
    case.flags.append(rule)
    if "divisor" not in rule:
        expected = pytorch("avg_pool", x, **options)
    elif x.ndim > 3:
        expected = pytorch("avg_pool", x, divisor_override=-5, **options)
    else:  # PyTorch has no divisor in 1-D.
        for name, unit in (("kernel_size", 1), ("stride", 1), ("padding", 0)):
            options[name] = [unit, *options[name]]
        expected = pytorch("avg_pool", x[:, :, None], divisor_override=-5, **options)[:, :, 0]
    check(case, [x], [expected], summed=4)


@pytest.mark.parametrize("seed", SEEDS)
def test_lp_pool(seed):
    """PyTorch takes no absolute value, and rescales windows that ceil mode clips."""
    draw, case, x = draw_case("lp_pool", seed)
    options = draw_window(draw, case, padded=False) | {"ceil_mode": False}
    case.flags, case.p = [], draw.choice([1, 2, 2.5])
    for name in ("kernel_size", "stride"):
        options[name] = options[name][0] if x.ndim == 3 else tuple(options[name])
    check(case, [x], [pytorch("lp_pool", np.abs(x), case.p, **options)], summed=4)


@pytest.mark.parametrize("seed", SEEDS)
def test_pooling_to_a_size(seed):
    draw, case, x = draw_case("avg_pool_to_size", seed)
    size = case.shapes["size"] = [draw.randint(1, 16) for _ in case.spatial]
    check(case, [x], [pytorch("adaptive_avg_pool", x, size)], summed=1)
    case.op, case.indices = "max_pool_to_size", True
    check(case, [x], pytorch("adaptive_max_pool", x, size, return_indices=True))


@pytest.mark.parametrize("seed", SEEDS)
def test_max_unpool(seed):
    _, case, x = draw_case("max_unpool", seed)
    y, indices = pytorch("max_pool", x, 3, 2, return_indices=True)
    size = case.shapes["size"] = case.spatial
    case.spatial = list(y.shape[2:])
    expected = pytorch("max_unpool", y.numpy(), indices, 3, 2, output_size=size)
    check(case, [y.numpy(), indices.numpy()], [expected])


@pytest.mark.parametrize("seed", SEEDS)
def test_integers(seed):
    """PyTorch's quantized average rounds ties its own way, so this rounds its f64 one."""
    draw, case, _ = draw_case("avg_pool", seed)
    case.element = draw.choice(["i8", "ui8", "i16"])
    x = random_array(np.random.default_rng(seed), [2, 3, *case.spatial], case.element)
    options = draw_window(draw, case)
    mean = pytorch("avg_pool", x.astype(np.float64), count_include_pad=False, **options)
    nearest = torch.sign(mean) * torch.floor(mean.abs() + 0.5)
    check(case, [x], [torch.from_numpy(nearest.numpy().astype(x.dtype))])

    case.op, case.indices = "max_pool", True
    y, indices = pytorch("max_pool", x.astype(np.float64), return_indices=True, **options)
    check(case, [x], [torch.from_numpy(y.numpy().astype(x.dtype)), indices])
