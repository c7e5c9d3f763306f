"""Metal source gives the reference values, on a stand-in for Metal."""

import numpy as np
import pytest

import mlir_pool as mp
from differential import as_tuple
from gpu_devices import pool_compile
from metal_runner import compile_for_metal
from pooling_cases import Case, assert_agrees

WINDOW = {"kernel": [3, 3], "stride": [1, 2], "pad": [1, 1, 1, 0]}
BINS = {"size": [2, 1]}


def make_case(strategy, op, element, shapes, channels_first=False, **options):
    schedule = f"strategy = {strategy}" if strategy else ""
    return Case(
        op, element, [7, 16], 1, 4, channels_first, shapes, gpu_schedule=schedule, **options
    )


CASES = {
    "direct": make_case("direct", "max_pool", "f32", WINDOW, indices=True),
    "direct_columns": make_case("direct", "avg_pool", "f16", WINDOW, True),
    "direct_run_time": make_case(
        "direct", "avg_pool", "i8", WINDOW, run_time=set(WINDOW), dynamic_dims={0, 1, 2, 3}
    ),
    "tiled": make_case("tiled", "max_pool", "bf16", WINDOW, True),
    "tiled_power": make_case("tiled", "lp_pool", "f32", WINDOW, p=1.5),
    "subgroup_sum": make_case("subgroup", "avg_pool_to_size", "f32", BINS, True),
    "subgroup_max": make_case("subgroup, threads = 20", "max_pool_to_size", "f32", BINS, True),
    "workgroup": make_case("workgroup", "max_pool_to_size", "i64", BINS, indices=True),
    "scatter": make_case("", "max_unpool", "ui8", {"size": [9, 9]}),
}


class Transforms:
    """Passes, Bluestein's method and a product with a matrix."""

    op = "transforms"

    def source(self):
        x, half, y = "tensor<2x37x24xf32>", "tensor<2x37x13x2xf32>", "tensor<2x37x5xf32>"
        return f"""func.func @f(%x: {x}) -> ({half}, {y}) {{
          %size = pool.const_shape [5] : !pool.shape<1>
          %0 = pool.rfft %x axes [1, 2] scaling root : ({x}) -> {half}
          %1 = pool.spectral_pool %x, %size channels_first : ({x}, !pool.shape<1>) -> {y}
          return %0, %1 : {half}, {y}
        }}"""

    def arguments(self, seed):
        return [np.random.default_rng(seed).standard_normal((2, 37, 24), np.float32)]


CASES["transforms"] = Transforms()


@pytest.fixture(scope="module")
def functions(tmp_path_factory):
    sources = {name: case.source() for name, case in CASES.items()}
    return compile_for_metal(sources, tmp_path_factory.mktemp("metal"))


@pytest.mark.parametrize("name", CASES)
def test_metal_source_gives_the_reference_values(name, functions):
    case = CASES[name]
    reference = mp.compile(case.source(), "reference").f
    for seed in range(3):
        arguments = case.arguments(seed)
        found = functions[name](arguments)
        for y, expected in zip(found, as_tuple(reference(*arguments)), strict=True):
            assert_agrees(y, expected, None if "max" in case.op else 3)


def test_doubles_are_refused(tmp_path):
    environment = "#spirv.vce<v1.3, [Shader, Int64, Float64], []>, #spirv.resource_limits<>"
    source = f"""module attributes {{spirv.target_env = #spirv.target_env<{environment}>}} {{
      {make_case("", "avg_pool", "f64", WINDOW).source()} }}"""
    assert "f64, which Metal lacks" in pool_compile(source, tmp_path, "metal", check=False).stderr
