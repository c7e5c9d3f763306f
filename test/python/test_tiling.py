"""The core op under upstream's tiling and fusion."""

import random

import numpy as np
import pytest

import mlir_pool as mp
from differential import as_tuple, run_guarded
from linalg_runner import assert_same_meaning, only_function
from pool_opt import pool_opt, tile
from pooling_cases import Case, assert_agrees, random_case
from test_front_ends import tosa


def loop_body(source):
    return source[source.index("scf.for") : source.rindex("scf.yield")]


@pytest.mark.parametrize("seed", range(40))
def test_tiles_with_a_fused_producer(seed):
    draw = random.Random(seed)
    op = draw.choice(["max_pool", "avg_pool", "max_pool_to_size", "avg_pool_to_size"])
    case = random_case(seed, op, "f32")
    case.batch, case.channels = case.batch or 1, case.channels or 1
    x = case.source().split("%x: ")[1].split(">")[0] + ">"
    source = (
        case.source()
        .replace("%x: ", "%raw: ")
        .replace("{\n", f"{{\n%x = arith.negf %raw : {x}\n", 1)
    )
    core = pool_opt(
        source, "--pool-infer-shapes", "--pool-to-core", "--convert-elementwise-to-linalg"
    )
    sizes = [draw.choice([0, 1, 2, 5]) for _ in case.shape]
    sizes[2 if case.channels_first else 1] = draw.choice([1, 2, 3])
    tiled = tile(core.stdout, "pool.reduce_window", sizes)
    print(source, tiled)
    assert "pool.reduce_window" in loop_body(tiled)
    assert "arith.negf" in loop_body(tiled)

    arguments = case.arguments(seed)
    expected = as_tuple(mp.compile(source, "reference").f(*arguments))
    for results in run_guarded(only_function(tiled), arguments, expected):
        for found, wanted in zip(results, expected, strict=True):
            assert_agrees(found, wanted, None if "max" in op else 12)


def test_an_epilogue_sees_absolute_positions():
    """Upstream's average computes each divisor from the output's position."""
    lowering = "--pass-pipeline=builtin.module(func.func(tosa-to-linalg-named))"
    source = pool_opt(tosa("avg", "f32", "2", ", acc_type = f32"), lowering).stdout
    core = pool_opt(source, "--linalg-to-pool").stdout
    assert "pool.position" in core
    assert_same_meaning(source, tile(core, "pool.reduce_window", [0, 2, 4], "tile_using_for"))


def test_tiling_an_empty_batch():
    source = Case("max_pool_to_size", "f32", [6], batch=0, shapes={"size": [4]}).source()
    core = pool_opt(source, "--pool-infer-shapes", "--pool-to-core").stdout
    tiled = tile(core, "pool.reduce_window", [0, 2], "tile_using_for")
    assert only_function(tiled)(np.ones((0, 6, 1), np.float32)).shape == (0, 4, 1)
