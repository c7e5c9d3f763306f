"""Seeded random ops, compiled and compared with the reference."""

import dataclasses
import itertools
import re

import numpy as np
import pytest

import mlir_pool as mp
from cpu_schedules import cpu_strategies, is_supported, vector_code
from differential import check_case, host_isas
from pooling_cases import TYPES, Case, random_case

OPS_AND_TYPES = [(op, element) for op, elements in TYPES.items() for element in elements]


def pick_isa(seed):
    return host_isas()[seed % len(host_isas())]


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
def test_f32(op, seed):
    check_case(random_case(seed, op, "f32"), seed, pick_isa(seed))


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(("op", "element"), OPS_AND_TYPES)
def test_every_type_in_every_rank_and_layout(op, element, dynamic):
    """Layouts alternate. Dynamic sizes are slow to compile, so each type gets one rank of them."""
    cases = ((seed, random_case(seed, op, element, dynamic)) for seed in itertools.count())
    for rank in [1 + TYPES[op].index(element) % 3] if dynamic else (1, 2, 3):
        channels_first = bool((rank + dynamic + TYPES[op].index(element)) % 2)
        seed, case = next(
            (seed, case)
            for seed, case in cases
            if (len(case.spatial), case.channels_first) == (rank, channels_first)
            and 0 not in case.shape
        )
        check_case(case, seed, pick_isa(seed))


#: For each lane axis, sizes that leave partial vectors and tiles, each with an unroll factor.
ODD_SIZES = {
    "channels": [
        (", lanes = 4, tile = [2, 3, 7]", 1),
        (", lanes = 4, tile = [3, 9, 7]", 2),
        (", lanes = 4, tile = [5, 9, 7]", 2),
        (", tile = [3, 9, 0]", 3),
    ],
    "columns": [
        (", tile = [2, 40, 0]", 2),
        (", lanes = 4, tile = [1, 2, 0]", 1),
        (", lanes = 8", 3),
        (", tile = [3, 9, 0]", 2),
    ],
}
STRATEGIES_AND_AXES = [
    (strategy, along)
    for strategy, along in itertools.product(cpu_strategies(), ODD_SIZES)
    if is_supported(f"{strategy}, along = {along}")
]


def test_no_strategy_is_left_out():
    assert {strategy for strategy, _ in STRATEGIES_AND_AXES} == set(cpu_strategies())


def check_next_accepted_case(seeds, op, strategy, fields):
    """Checks the first case from `seeds` that the schedule is not refused for."""
    for seed in seeds:
        schedule = f"strategy = {strategy}, {fields}"
        case = dataclasses.replace(random_case(seed, op), schedule=schedule)
        try:
            return check_case(case, seed, pick_isa(seed))
        except (mp.CompileError, ValueError) as error:
            if not re.search(f"cannot run with|the {strategy} strategy", str(error)):
                raise
    pytest.fail(f"no case takes {strategy}, {fields}")


@pytest.mark.parametrize("op", [op for op in TYPES if op != "max_unpool"])
@pytest.mark.parametrize("sizes", ["chosen", "odd"])
@pytest.mark.parametrize(("strategy", "along"), STRATEGIES_AND_AXES)
def test_every_strategy_on_every_op(op, sizes, strategy, along):
    seeds = iter(range(1000))
    for odd_sizes, unroll in ODD_SIZES[along]:
        fields = f"along = {along}"
        if sizes == "odd":
            fields += odd_sizes + f", unroll = {unroll}" * is_supported(f"{strategy}, unroll = 2")
        check_next_accepted_case(seeds, op, strategy, fields)


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize(
    ("op", "spatial", "channels", "shapes"),
    [
        ("max_pool", [99, 131], 19, {"kernel": [3, 3], "stride": [2, 2], "pad": [1, 1, 1, 1]}),
        ("avg_pool", [70, 90], 24, {"kernel": [9, 11], "stride": [1, 1], "pad": [4, 4, 5, 5]}),
        ("max_pool", [40, 2500], 1, {"kernel": [15, 21], "stride": [1, 1], "pad": [7, 7, 0, 9]}),
        ("avg_pool", [100_003], 2, {"kernel": [5], "stride": [3], "pad": [2, 2]}),
        ("avg_pool_to_size", [40, 41], 300, {"size": [1, 1]}),
        ("max_unpool", [50, 50], 9, {"size": [100, 101]}),
    ],
)
def test_work_that_is_split_among_threads(op, spatial, channels, shapes, channels_first):
    case = Case(op, "f32", spatial, 2, channels, channels_first, shapes)
    tasks = re.findall(r"scf\.forall \S+ in \((\d+)\)", vector_code(case.source()))
    assert int(tasks[-1]) > 1
    check_case(case, seed=2)


@pytest.mark.parametrize("channels", [1, 17, 33])
@pytest.mark.parametrize("element", ["i8", "i16", "f8E5M2", "bf16"])
def test_a_narrowed_last_lane_stays_in_its_buffer(element, channels):
    case = Case("avg_pool_to_size", element, [5], channels=channels, shapes={"size": [2]})
    case.schedule = f"strategy = direct, along = channels, lanes = {max(4, 2 * channels - 2)}"
    # Only AVX-512 has the fault, and avoids it with a store of one lane.
    assert re.search(r"vector\.store .*, vector<1x", vector_code(case.source(), "avx512"))
    check_case(case, seed=0)


@pytest.mark.parametrize("dynamic_dims", [set(), {1}])
@pytest.mark.parametrize("schedule", ["", "strategy = direct, along = channels"])
def test_the_mean_of_very_many_ones_is_one(schedule, dynamic_dims):
    case = Case("avg_pool_to_size", "f32", [2**25], shapes={"size": [1]}, schedule=schedule)
    case.dynamic_dims = dynamic_dims
    assert mp.compile(case.source()).f(np.ones(case.shape, np.float32)).item() == 1


@pytest.mark.parametrize("strategy", cpu_strategies())
@pytest.mark.parametrize("outlier", [np.nan, np.inf, 1e30])
def test_an_average_depends_on_its_own_window_alone(strategy, outlier):
    shapes = {"kernel": [9, 9], "stride": [1, 1], "pad": [0, 0, 0, 0]}
    case = Case("avg_pool", "f32", [40, 40], shapes=shapes, flags=["divisor 1"])
    case.schedule = f"strategy = {strategy}"
    x = np.ones(case.shape, np.float32)
    x[0, 20, 20] = outlier
    expected = np.full((1, 32, 32, 1), 81, np.float32)
    expected[0, 12:21, 12:21] = outlier
    np.testing.assert_array_equal(mp.compile(case.source()).f(x), expected)
