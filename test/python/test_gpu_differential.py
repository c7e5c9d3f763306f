"""Seeded random ops on Vulkan, compared with the reference.

The Vulkan validation layers are on, and also check each kernel with SPIRV-Tools' validator.
"""

import dataclasses
import itertools

import numpy as np
import pytest

import mlir_pool as mp
from differential import check_case
from gpu_devices import DEVICES, GPU_STRATEGIES, LAVAPIPE, SWIFTSHADER
from mlir_pool._arrays import DTYPES
from pooling_cases import TYPES, Case, assert_agrees, random_case

OPS_AND_TYPES = [(op, element) for op, elements in TYPES.items() for element in elements]


def needs_f64(case):
    return case.element == "f64" or (case.p or 0) > 2


def draw_cases(device, *settings):
    for seed in itertools.count():
        case = random_case(seed, *settings)
        if 0 not in case.shape and not (device == SWIFTSHADER and needs_f64(case)):
            yield seed, case


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
def test_f32(op, seed, device):
    check_case(random_case(seed, op, "f32"), seed, target=device)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("op", "element"), OPS_AND_TYPES)
def test_every_op_and_type(op, element, device, dynamic):
    if device == SWIFTSHADER and element == "f64" and op.startswith(("avg", "lp", "sum")):
        with pytest.raises(mp.CompileError, match="needs f64"):
            check_case(next(draw_cases(LAVAPIPE, op, element, dynamic))[1], 0, target=device)
        return
    device = LAVAPIPE if element == "f64" else device
    seed, case = next(draw_cases(device, op, element, dynamic))
    check_case(case, seed, target=device)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("op", [op for op in TYPES if op != "max_unpool"])
@pytest.mark.parametrize(
    "schedule",
    [
        *GPU_STRATEGIES,
        # Sizes that the compiler would not choose, such as blocks that do not divide the output.
        "direct, block = [1, 1, 1]",
        "direct, block = [2, 4, 1], threads = 32",
        "direct, block = [1, 1, 4]",
        "staged, block = [1, 2, 1], threads = 20",
        "tiled, block = [2, 5, 3], threads = 20",
        "tiled, block = [3, 8, 1]",
        "subgroup, block = [1, 3, 2]",
        "workgroup, block = [2, 1, 2], threads = 64",
    ],
)
def test_every_strategy_on_every_op(op, schedule, device):
    accepted = 0
    for seed, case in itertools.islice(draw_cases(device, op), 300):
        try:
            forced = dataclasses.replace(case, gpu_schedule=f"strategy = {schedule}")
            check_case(forced, seed, target=device)
        except mp.CompileError as error:
            if "cannot run with" not in str(error):
                raise
        else:
            accepted += 1
        if accepted == 2:
            break
    assert accepted == 2


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("element", ["f32", "f16", "ui8", "i64"])
@pytest.mark.parametrize("indices", [False, True])
@pytest.mark.parametrize(("stride", "pad"), [(1, 1), (2, 1), (2, 0)])
def test_vector_loads_along_the_columns(stride, pad, indices, element, device):
    shapes = {"kernel": [2 + pad] * 2, "stride": [stride] * 2, "pad": [pad] * 4}
    case = Case("max_pool", element, [6, 32], 1, 3, True, shapes, indices=indices)
    check_case(case, seed=1, target=device)


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize(
    ("op", "window", "stride", "dilation"),
    [("max_pool", 5, 1, 1), ("max_pool", 4, 2, 3), ("avg_pool", 3, 1, 1), ("avg_pool", 5, 2, 1)],
)
def test_windows_of_a_block_share_work(op, window, stride, dilation, channels_first):
    """An i8 has many ties, so the indices show whether the taps stay in order."""
    shapes = {"kernel": [window] * 2, "stride": [stride] * 2, "pad": [2, 1, 1, 2]}
    shapes |= {"dilation": [dilation] * 2} if dilation > 1 else {}
    case = Case(op, "i8", [23, 24], 1, 2, channels_first, shapes, indices=op == "max_pool")
    case.gpu_schedule = "strategy = direct, block = [3, 6, 1]"
    check_case(case, seed=window, target=LAVAPIPE)


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("strategy", ["direct", "staged", "tiled"])
@pytest.mark.parametrize(
    ("op", "element", "indices", "stride"),
    [("max_pool", "i8", True, 1), ("max_pool", "f16", False, 2), ("avg_pool", "f32", False, 1)],
)
def test_a_block_with_a_depth(op, element, indices, stride, strategy, channels_first):
    shapes = {"kernel": [4, 2, 3], "stride": [stride, 1, 1], "pad": [2, 1, 1, 0, 1, 1]}
    case = Case(op, element, [8, 5, 6], 2, 2, channels_first, shapes, indices=indices)
    case.gpu_schedule = f"strategy = {strategy}, block = [3, 2, 2, 1]"
    check_case(case, seed=stride, target=LAVAPIPE)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("element", "indices"), [("f32", True), ("f16", False), ("ui8", True)])
def test_a_workgroup_takes_vectors_of_channels(element, indices, device):
    shapes = {"kernel": [5, 7], "stride": [4, 3], "pad": [1, 2, 3, 0]}
    case = Case("max_pool", element, [9, 11], 2, 48, False, shapes, indices=indices)
    case.gpu_schedule = "strategy = workgroup, block = [1, 2, 32], threads = 32"
    check_case(case, seed=0, target=device)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("element", ["f16", "bf16", "f8E4M3FN", "f8E5M2"])
def test_every_narrow_float_converts_both_ways(element, device):
    """The mean of two adjacent floats lies halfway between them, which tests rounding to even."""
    dtype = DTYPES[element]
    x = np.arange(256**dtype.itemsize).astype(f"u{dtype.itemsize}").view(dtype).reshape(1, 1, -1)
    if element == "bf16":  # A GPU may flush f32's subnormals in a sum, and f32 may overflow.
        x = x[..., 0x200:0x7E00]
    for pool in (mp.avg_pool, mp.max_pool):
        assert_agrees(pool(x, 2, 1, target=device), pool(x, 2, 1, target="reference"))


@pytest.mark.parametrize("device", DEVICES)
def test_a_maximum_tells_subnormals_apart(device):
    x = np.array([[[1, 3, 2, 0, -1, -2]]], np.float32) * np.float32(2**-149)
    values, indices = mp.max_pool(x, 3, return_indices=True, target=device)
    assert indices.tolist() == [[[1, 3]]]
    assert values.tolist() == mp.max_pool(x, 3, target=device).tolist() == [[[3 * 2**-149, 0]]]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("channels_first", [False, True])
def test_one_kernel_serves_every_window(device, channels_first):
    window = {"kernel": [2] * 3, "stride": [1] * 3, "pad": [0] * 6, "dilation": [1] * 3}
    flags = ["ceil_mode", "allow_empty_windows"]
    general = Case("max_pool", "f32", [4] * 3, 1, 1, channels_first, window, flags=flags)
    general.run_time, general.dynamic_dims, general.indices = set(window), set(range(5)), True
    compiled, reference = (mp.compile(general.source(), t).f for t in (device, "reference"))
    cases = (x for x in draw_cases(device, "max_pool", "f32", False) if len(x[1].spatial) == 3)
    for seed, case in itertools.islice(cases, 25):
        case.batch, case.channels_first = case.batch or 1, channels_first
        arguments = [*case.arguments(seed), *(window | case.shapes).values()]
        np.testing.assert_equal(compiled(*arguments), reference(*arguments))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("element", ["f32", "bf16", "i8"])
@pytest.mark.parametrize(("op", "side"), [("max_pool", 7), ("avg_pool", 35)])
def test_staged_planes_of_odd_sizes(op, side, element, device):
    """No workgroup's planes start or end at a whole vector, and the last one has fewer."""
    shapes = {"kernel": [3, 3], "stride": [1, 1], "pad": [1] * 4}
    case = Case(op, element, [side, side], 1, 53, True, shapes)
    case.gpu_schedule = "strategy = staged, block = [3, 1, 1], threads = 32"
    check_case(case, seed=0, target=device)


def test_more_workgroups_than_fit_on_an_axis():
    shapes = {"kernel": [2], "stride": [1], "pad": [0, 0]}
    case = Case("max_pool", "i32", [150_001], shapes=shapes)
    case.gpu_schedule = "strategy = direct, block = [1, 1, 1], threads = 1"
    check_case(case, seed=0, target=LAVAPIPE)


def test_the_mean_of_very_many_ones_is_one():
    x = np.ones((1, 1, 2**25), np.float16)
    assert mp.global_avg_pool(x, target=LAVAPIPE).item() == 1
