"""Metal source gives the reference values, on a stand-in for Metal."""

import numpy as np
import pytest

import mlir_pool as mp
from differential import as_tuple
from gpu_devices import GPU_STRATEGIES
from guard_pages import SIDES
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
    "direct_pairs": make_case("direct, block = [1, 2, 2]", "max_pool", "f16", WINDOW),
    "direct_bytes": make_case("direct, block = [1, 1, 2]", "min_pool", "ui8", WINDOW),
    "staged": make_case("staged", "avg_pool", "i8", WINDOW, True),
    "tiled": make_case("tiled", "max_pool", "bf16", WINDOW, True),
    "tiled_power": make_case("tiled", "lp_pool", "f32", WINDOW, p=1.5),
    "subgroup_sum": make_case("subgroup", "avg_pool_to_size", "f32", BINS, True),
    "subgroup_max": make_case("subgroup, threads = 20", "max_pool_to_size", "f32", BINS, True),
    "workgroup": make_case("workgroup", "max_pool_to_size", "i64", BINS, indices=True),
    "subgroup_minimum": make_case("subgroup", "min_pool", "f32", WINDOW),
    "scatter": make_case("", "max_unpool", "ui8", {"size": [9, 9]}),
}
# A strategy without a case of its own above gets a plain maximum.
for name in GPU_STRATEGIES:
    if not any(case.startswith(name) for case in CASES):
        CASES[name] = make_case(name, "max_pool", "f32", WINDOW)


class Transforms:
    """A case that uses each algorithm: butterflies, Bluestein's method and a matrix product."""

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


#: IR that computes %r from the elements %x and %y, and the same function in NumPy.
FLOAT_OPS = {
    "cancel": ("%s = arith.addf %x, %y : !e %r = arith.subf %s, %y : !e", lambda x, y: x + y - y),
    "divide": ("%c = arith.constant 41.0 : !e %r = arith.divf %x, %c : !e", lambda x, _: x / 41),
    "zero": ("%c = arith.constant 0.0 : !e %r = arith.mulf %x, %c : !e", lambda x, _: x * 0),
    "root": ("%r = math.sqrt %x : !e", lambda x, _: np.sqrt(x)),
    "nan": (
        "%c = math.isnan %x : !e %r = arith.select %c, %y, %x : !e",
        lambda x, y: np.where(np.isnan(x), y, x),
    ),
    "infinity": (
        "%c = math.isinf %x : !e %r = arith.select %c, %y, %x : !e",
        lambda x, y: np.where(np.isinf(x), y, x),
    ),
}
PRODUCTS = {"mului": np.uint32, "mulsi": np.int32}


def elementwise(body, element):
    return f"""!e = {element}
    !t = tensor<64x!e>
    #each = affine_map<(i) -> (i)>
    func.func @f(%xs: !t, %ys: !t) -> !t {{
      %empty = tensor.empty() : !t
      %rs = linalg.generic {{indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}}
          ins(%xs, %ys : !t, !t) outs(%empty : !t) {{
      ^bb0(%x: !e, %y: !e, %unused: !e):
        {body}
        linalg.yield %r : !e
      }} -> !t
      return %rs : !t
    }}"""


@pytest.fixture(scope="module")
def functions(tmp_path_factory):
    sources = {name: case.source() for name, case in CASES.items()}
    sources |= {name: elementwise(body, "f32") for name, (body, _) in FLOAT_OPS.items()}
    for name in PRODUCTS:
        sources[name] = elementwise(f"%low, %r = arith.{name}_extended %x, %y : !e", "i32")
    return compile_for_metal(sources, tmp_path_factory.mktemp("metal"))


@pytest.mark.parametrize("name", CASES)
def test_metal_source_gives_the_reference_values(name, functions):
    case = CASES[name]
    reference = mp.compile(case.source(), "reference").f
    for seed, side in enumerate(SIDES * 2):
        arguments = case.arguments(seed)
        found = functions[name](arguments, side=side)
        for y, expected in zip(found, as_tuple(reference(*arguments)), strict=True):
            assert_agrees(y, expected, None if "max" in case.op else 3)


@pytest.mark.parametrize("name", FLOAT_OPS)
def test_fast_math_changes_no_result(name, functions):
    x, y = np.random.default_rng(0).standard_normal((2, 64), np.float32)
    x[:6], y[6:9] = [np.nan, np.inf, -np.inf, -0.0, 41, 0], [np.nan, np.inf, 1e9]
    with np.errstate(invalid="ignore"):
        expected = FLOAT_OPS[name][1](x, y)
    (found,) = functions[name]([x, y])
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(np.signbit(found[found == 0]), np.signbit(expected[found == 0]))


@pytest.mark.parametrize("name", PRODUCTS)
def test_the_upper_half_of_a_product(name, functions):
    edges = np.array([0, 1, 0xFFFF, 0x10000, 2**31 - 1, 2**31, 0x9E3779B9, 2**32 - 1], np.uint32)
    x, y = edges.repeat(8).view(PRODUCTS[name]), np.tile(edges, 8).view(PRODUCTS[name])
    (found,) = functions[name]([x.view(np.int32), y.view(np.int32)])
    expected = [a * b >> 32 for a, b in zip(x.tolist(), y.tolist(), strict=True)]
    assert found.view(x.dtype).tolist() == expected
